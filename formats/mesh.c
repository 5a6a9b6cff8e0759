#include "formats/mesh.h"

#include <assimp/cimport.h>
#include <assimp/config.h>
#include <assimp/material.h>
#include <assimp/postprocess.h>
#include <assimp/scene.h>
#include <string.h>

#include "core/colour.h"
#include "core/text.h"
#include "formats/finder.h"
#include "formats/mesh_files.h"
#include "formats/picture.h"

typedef struct {
    const char *path, *folder;
    const struct aiScene *scene;
    bool flip;
} mesh_file;

/* One of a material's two pictures. */
typedef struct {
    enum aiTextureType types[2]; /* OBJ files often call a normal map a bump map */
    const char *given, *option, *usual_names[4];
    bool data;
} picture_slot;

void lm_surface_free(lm_surface *surface) {
    free(surface->positions);
    free(surface->normals);
    free(surface->uvs);
    free(surface->colours);
    free(surface->triangles);
    lm_image_free(&surface->material.texture);
    lm_image_free(&surface->material.normal_map);
    *surface = (lm_surface){0};
}

static bool is_gltf(const char *path) {
    return lm_text_ends_with(path, ".gltf") || lm_text_ends_with(path, ".glb");
}

static void flip_rows(lm_image *image) {
    for (int y = 0; y < image->height / 2; y++) {
        float *top = lm_image_row(image, y), *bottom = lm_image_row(image, image->height - 1 - y);
        for (int i = 0; i < image->width * image->channels; i++) {
            float kept = top[i];
            top[i] = bottom[i];
            bottom[i] = kept;
        }
    }
}

static const struct aiTexture *find_embedded(const struct aiScene *scene, const char *name) {
    for (unsigned i = 0; i < scene->mNumTextures; i++)
        if (name[0] == '*' ? strtoul(name + 1, NULL, 10) == i
                           : !strcmp(scene->mTextures[i]->mFilename.data, name))
            return scene->mTextures[i];
    return NULL;
}

char *lm_mesh_companion(const char *folder, char *name) {
    for (char *slash; (slash = strchr(name, '\\'));)
        *slash = '/';
    LM_AUTO(lm_finder) finder = {0};
    char *relative = lm_finder_locate(&finder, folder, name);
    if (!relative || lm_path_exists(relative))
        return relative;
    free(relative);
    return lm_finder_locate(&finder, folder, lm_path_name(name));
}

/* `name` is as the material has it: embedded, or a path from any system. */
static lm_status read_named(const mesh_file *file, char *name, const lm_read_options *reading,
                            lm_picture *picture, lm_error *err) {
    const struct aiTexture *embedded = find_embedded(file->scene, name);
    if (embedded) {
        LM_AUTO(lm_bytes) bytes = {lm_alloc(embedded->mWidth, 1), embedded->mWidth};
        if (!bytes.data)
            return LM_FAIL_MEMORY(err);
        memcpy(bytes.data, embedded->pcData, bytes.size);
        return lm_picture_decode(&bytes, file->path, reading, picture, err);
    }
    LM_AUTO_FREE char *path = lm_mesh_companion(file->folder, name);
    return path ? lm_picture_read(path, reading, picture, err) : LM_FAIL_MEMORY(err);
}

/* Scans often come as a bare mesh with its pictures beside it. */
static lm_status read_usual(const mesh_file *file, const picture_slot *slot,
                            const lm_read_options *reading, lm_picture *picture, lm_error *err) {
    static const char *const extensions[] = {"png", "jpg"};
    for (size_t i = 0; i < LM_COUNT(slot->usual_names) && slot->usual_names[i]; i++)
        for (size_t j = 0; j < LM_COUNT(extensions); j++) {
            LM_AUTO_FREE char *path =
                lm_format("%s/%s.%s", file->folder, slot->usual_names[i], extensions[j]);
            if (!path)
                return LM_FAIL_MEMORY(err);
            if (lm_path_exists(path))
                return lm_picture_read(path, reading, picture, err);
        }
    return LM_OK;
}

/* A map of heights is grey, and a map of normals is mostly blue. */
static bool holds_normals(const lm_image *image) {
    double excess = 0;
    for (size_t i = 0; i < lm_image_values(image); i += 3)
        excess += image->pixels[i + 2] - image->pixels[i];
    return excess > 0.1 * (double)lm_image_area(image);
}

static lm_status read_slot(const mesh_file *file, const struct aiMaterial *material,
                           const picture_slot *slot, lm_image *image, lm_error *err) {
    lm_read_options reading = {.data = slot->data, .rgb = true, .opaque = true};
    LM_AUTO(lm_picture) picture = {0};
    struct aiString name = {0};
    for (int i = 0; i < 2 && !name.length; i++)
        aiGetMaterialString(material, AI_MATKEY_TEXTURE(slot->types[i], 0), &name);
    if (slot->given) {
        LM_TRY(lm_picture_read(slot->given, &reading, &picture, err));
        if (slot->data && !holds_normals(&picture.image))
            return LM_FAIL(err, LM_BAD_DATA,
                           "%s: not a tangent-space normal map, which is mostly "
                           "blue; bake one, or leave it out",
                           slot->given);
    } else if (name.length) {
        lm_status status = read_named(file, name.data, &reading, &picture, err);
        if (status != LM_OK) {
            lm_error_append(err, " (%s names this picture; --%s replaces it)", file->path,
                            slot->option);
            return status;
        }
    } else if (!is_gltf(file->path)) {
        LM_TRY(read_usual(file, slot, &reading, &picture, err));
    }
    if (file->flip)
        flip_rows(&picture.image);
    if (!slot->data || holds_normals(&picture.image))
        *image = lm_image_take(&picture.image);
    return LM_OK;
}

static lm_status read_material(const mesh_file *file, const lm_mesh_options *options,
                               const struct aiMesh *mesh, lm_material *out, lm_error *err) {
    const struct aiMaterial *material = file->scene->mMaterials[mesh->mMaterialIndex];
    const picture_slot colour = {{aiTextureType_BASE_COLOR, aiTextureType_DIFFUSE},
                                 options->texture,
                                 "texture",
                                 {"color", "colour", "albedo", "diffuse"}};
    const picture_slot normal = {{aiTextureType_NORMALS, aiTextureType_HEIGHT},
                                 options->normal_map,
                                 "normal-map",
                                 {"normal"},
                                 .data = true};
    if (mesh->mTextureCoords[0]) {
        LM_TRY(read_slot(file, material, &colour, &out->texture, err));
        LM_TRY(read_slot(file, material, &normal, &out->normal_map, err));
    } else if (options->texture || options->normal_map) {
        return LM_FAIL(err, LM_BAD_DATA,
                       "%s: it has no texture coordinates; export it with them, "
                       "or leave out the pictures",
                       file->path);
    }
    /* Only glTF means its colour as a factor; elsewhere it is what shows without a picture. */
    struct aiColor4D tint = {1, 1, 1, 1};
    bool painted = out->texture.pixels || mesh->mColors[0];
    if (!painted || (is_gltf(file->path) && !options->texture))
        aiGetMaterialColor(material, AI_MATKEY_COLOR_DIFFUSE, &tint);
    memcpy(out->colour, &tint, sizeof out->colour);
    return LM_OK;
}

static lm_status copy_geometry(const mesh_file *file, const struct aiMesh *mesh, lm_surface *out,
                               lm_error *err) {
    size_t count = mesh->mNumVertices;
    out->positions = lm_alloc(count, sizeof *out->positions);
    out->normals = lm_alloc_zeroed(count, sizeof *out->normals);
    out->triangles = lm_alloc(mesh->mNumFaces, sizeof *out->triangles);
    if (!out->positions || !out->normals || !out->triangles ||
        (mesh->mTextureCoords[0] && !(out->uvs = lm_alloc(count, sizeof *out->uvs))) ||
        (mesh->mColors[0] && !(out->colours = lm_alloc(count, sizeof *out->colours))))
        return LM_FAIL_MEMORY(err);
    out->vertex_count = (int)count;
    memcpy(out->positions, mesh->mVertices, count * sizeof *out->positions);
    if (mesh->mNormals)
        memcpy(out->normals, mesh->mNormals, count * sizeof *out->normals);
    bool linear = is_gltf(file->path);
    for (size_t i = 0; i < count; i++) {
        const float *at = out->positions[i];
        if (lm_mesh_check_vertex(at[0], at[1], at[2], err)) {
            lm_error_prefix(err, "%s", file->path);
            return LM_BAD_DATA;
        }
        if (mesh->mTextureCoords[0])
            memcpy(out->uvs[i], &mesh->mTextureCoords[0][i], sizeof *out->uvs);
        if (mesh->mColors[0])
            memcpy(out->colours[i], &mesh->mColors[0][i], sizeof *out->colours);
        for (int c = 0; c < 3 && out->colours && !linear; c++)
            out->colours[i][c] = (float)lm_colour_decode(out->colours[i][c], LM_SRGB);
    }
    for (unsigned i = 0; i < mesh->mNumFaces; i++)
        if (mesh->mFaces[i].mNumIndices == 3)
            memcpy(out->triangles[out->triangle_count++], mesh->mFaces[i].mIndices,
                   sizeof *out->triangles);
    return LM_OK;
}

static lm_status read_surfaces(const mesh_file *file, const lm_mesh_options *options,
                               lm_surface *surfaces, int capacity, int *count, lm_error *err) {
    for (unsigned i = 0; i < file->scene->mNumMeshes; i++) {
        const struct aiMesh *mesh = file->scene->mMeshes[i];
        if (!(mesh->mPrimitiveTypes & aiPrimitiveType_TRIANGLE))
            continue;
        if (*count == capacity)
            return LM_FAIL(err, LM_BAD_DATA, "%s: it has more than %d materials; merge some",
                           file->path, capacity);
        lm_surface *surface = &surfaces[(*count)++];
        LM_TRY(copy_geometry(file, mesh, surface, err));
        LM_TRY(read_material(file, options, mesh, &surface->material, err));
    }
    if (*count == 0)
        return LM_FAIL(err, LM_BAD_DATA,
                       "%s: it has no faces; points and lines must be meshed "
                       "first",
                       file->path);
    return LM_OK;
}

lm_status lm_mesh_read(const char *path, const lm_mesh_options *options, lm_surface *surfaces,
                       int capacity, int *count, lm_error *err) {
    *count = 0;
    LM_TRY(lm_file_check(path, err));
    LM_AUTO_FREE char *folder = lm_path_folder(path);
    if (!folder)
        return LM_FAIL_MEMORY(err);
    struct aiPropertyStore *properties = aiCreatePropertyStore();
    if (options->crease > 0)
        aiSetImportPropertyFloat(properties, AI_CONFIG_PP_GSN_MAX_SMOOTHING_ANGLE, options->crease);
    lm_mesh_files files = lm_mesh_files_start(err);
    const struct aiScene *scene = aiImportFileExWithProperties(
        path,
        aiProcess_ValidateDataStructure | aiProcess_Triangulate | aiProcess_SortByPType |
            aiProcess_PreTransformVertices | aiProcess_GenSmoothNormals |
            aiProcess_JoinIdenticalVertices,
        &files.io, properties);
    aiReleasePropertyStore(properties);
    if (!scene && !files.status)
        return LM_FAIL(err, LM_BAD_DATA,
                       "%s: not a mesh that can be read (%.200s); export it as "
                       "OBJ, GLB or PLY",
                       path, aiGetErrorString());
    mesh_file file = {path, folder, scene, options->flip};
    lm_status status =
        files.status ? files.status : read_surfaces(&file, options, surfaces, capacity, count, err);
    aiReleaseImport(scene);
    return status;
}

lm_status lm_mesh_check_vertex(double x, double y, double z, lm_error *err) {
    if (fabs(x) <= LM_MESH_FARTHEST && fabs(y) <= LM_MESH_FARTHEST && fabs(z) <= LM_MESH_FARTHEST)
        return LM_OK;
    return LM_FAIL(err, LM_BAD_DATA,
                   "a vertex is not finite, or lies beyond %g; scale the mesh, or export it again",
                   LM_MESH_FARTHEST);
}
