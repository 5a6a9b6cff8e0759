#include "relight/scene/object.h"

#include <string.h>

#include "formats/file.h"

static void transform(float value[3], const lm_mat3 *rotation, double scale, lm_vec3 shift) {
    lm_vec3 turned = lm_mat3_apply(rotation, (lm_vec3){value[0], value[1], value[2]});
    lm_vec3 moved = lm_vec3_add(lm_vec3_scale(turned, scale), shift);
    memcpy(value, (float[]){moved.x, moved.y, moved.z}, 3 * sizeof *value);
}

void lm_object_move(lm_model *model, lm_mat3 rotation, double scale, lm_vec3 shift) {
    for (lm_surface *s = model->surfaces; s < model->surfaces + model->surface_count; s++)
        for (int i = 0; i < s->vertex_count; i++) {
            transform(s->positions[i], &rotation, scale, shift);
            transform(s->normals[i], &rotation, 1, (lm_vec3){0});
        }
}

/* Leaves `*found` NULL if there is none. */
static lm_status find_texture(const char *mesh, char **found, lm_error *err) {
    static const char *const kinds[] = {"texture", "albedo", "diffuse", "color"};
    const char *name = lm_path_name(mesh), *extension = strrchr(name, '.');
    for (const char *end = extension; end && end > name; end--)
        for (size_t i = 0; (end == extension || *end == '_') && i < 2 * LM_COUNT(kinds); i++) {
            char *path = lm_format("%.*s_%s.%s", (int)(end - mesh), mesh, kinds[i / 2],
                                   i % 2 ? "jpg" : "png");
            if (!path)
                return LM_FAIL_MEMORY(err);
            if (lm_path_exists(path)) {
                *found = path;
                return LM_OK;
            }
            free(path);
        }
    return LM_OK;
}

/* Only a mesh of one material: the picture cannot be meant for each of several. */
static lm_status adopt_texture(const char *path, lm_mesh_options options, lm_model *model,
                               lm_error *err) {
    const lm_surface *only = model->surfaces;
    if (model->surface_count > 1 || !only->uvs || only->colours || only->material.texture.pixels)
        return LM_OK;
    LM_AUTO_FREE char *texture = NULL;
    LM_TRY(find_texture(path, &texture, err));
    if (!texture)
        return LM_OK;
    options.texture = texture;
    lm_model_free(model);
    return lm_mesh_read(path, &options, model->surfaces, LM_MAX_SURFACES, &model->surface_count,
                        err);
}

static lm_status read_object(const char *name, lm_mesh_options options, lm_model *model,
                             lm_error *err) {
    int solid = lm_solid_find(name);
    if (solid >= 0 && (options.texture || options.normal_map))
        return LM_FAIL(err, LM_BAD_USAGE, "the %s takes no pictures; give them with a mesh file",
                       name);
    if (solid >= 0)
        return lm_model_add_solid(model, solid, (lm_material){{0.8f, 0.8f, 0.8f}}, err);
    if (!strpbrk(name, "./") && !lm_path_exists(name))
        return LM_FAIL(err, LM_BAD_USAGE, "%s: no such file or shape; give a mesh, or one of %s",
                       name, LM_SOLID_NAMES);
    options.crease = 60;
    LM_TRY(
        lm_mesh_read(name, &options, model->surfaces, LM_MAX_SURFACES, &model->surface_count, err));
    return adopt_texture(name, options, model, err);
}

void lm_object_stand(lm_model *model, lm_up_axis up, double size) {
    static const lm_mat3 upright[] = {
        [LM_UP_Y] = {{{1, 0, 0}, {0, 1, 0}, {0, 0, 1}}},
        [LM_UP_Z] = {{{1, 0, 0}, {0, 0, 1}, {0, -1, 0}}},
        [LM_UP_X] = {{{0, -1, 0}, {1, 0, 0}, {0, 0, 1}}},
        [LM_UP_MINUS_Y] = {{{-1, 0, 0}, {0, -1, 0}, {0, 0, 1}}},
        [LM_UP_MINUS_Z] = {{{1, 0, 0}, {0, 0, -1}, {0, 1, 0}}},
        [LM_UP_MINUS_X] = {{{0, 1, 0}, {-1, 0, 0}, {0, 0, 1}}},
    };
    lm_object_move(model, upright[up], 1, (lm_vec3){0});
    lm_box box = lm_model_bounds(model);
    double scale = size > 0 ? size / lm_box_extent(&box) : 1;
    lm_vec3 foot = {((double)box.low[0] + box.high[0]) / 2, box.low[1],
                    ((double)box.low[2] + box.high[2]) / 2};
    lm_object_move(model, upright[LM_UP_Y], scale, lm_vec3_scale(foot, -scale));
}

lm_status lm_object_load(const char *name, const lm_object_options *options, lm_model *model,
                         lm_error *err) {
    LM_TRY(read_object(name, options->mesh, model, err));
    lm_box box = lm_model_bounds(model);
    float extent = lm_box_extent(&box);
    if (!(extent > 0 && isfinite(extent)))
        return LM_FAIL(err, LM_BAD_DATA, "%s: the mesh has no size; export it again", name);
    lm_object_stand(model, options->up, options->size);
    return LM_OK;
}
