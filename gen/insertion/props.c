#include "gen/insertion/props.h"

#include <string.h>

#include "core/letters.h"
#include "core/text.h"

/* Beside the prop in use. */
#define KEPT_BYTES ((size_t)128 << 20)

static bool is_mesh(const char *path) {
    static const char *const endings[] = {".obj", ".ply", ".stl", ".glb", ".gltf",
                                          ".fbx", ".dae", ".3ds", ".off"};
    for (size_t i = 0; i < LM_COUNT(endings); i++)
        if (lm_text_ends_with(path, endings[i]))
            return true;
    return false;
}

static bool is_mesh_file(const char *path, bool is_folder) {
    return !is_folder && is_mesh(path);
}

static lm_status find_objects(const char *place, lm_inputs *found, lm_error *err) {
    if (lm_case_order(place, LM_BUILTIN) == 0) {
        for (int i = 0; lm_solid_name(i); i++)
            LM_TRY(lm_builtin_add(lm_solid_name(i), found, err));
        return LM_OK;
    }
    if (lm_path_is_folder(place)) {
        size_t before = found->count;
        LM_TRY(lm_inputs_walk(place, is_mesh_file, found, err));
        if (found->count == before)
            return LM_FAIL(err, LM_BAD_DATA,
                           "%s: no meshes in it; name OBJ, PLY, STL, glTF or FBX files, a folder "
                           "of them, or " LM_BUILTIN,
                           place);
        return LM_OK;
    }
    if (lm_path_exists(place))
        return lm_inputs_add(found, place, lm_path_name(place) - place, err);
    bool builtin = strncmp(place, LM_BUILTIN "/", sizeof LM_BUILTIN) == 0;
    if (builtin && lm_solid_find(place + sizeof LM_BUILTIN) >= 0)
        return lm_builtin_add(place + sizeof LM_BUILTIN, found, err);
    if (builtin || lm_solid_find(place) >= 0)
        return LM_FAIL(err, LM_BAD_USAGE,
                       "%s: no such file; for a built-in solid write " LM_BUILTIN
                       "/ and one of " LM_SOLID_NAMES,
                       place);
    return LM_FAIL_ERRNO(err, "%s: cannot open it", place);
}

/* A mesh is known by what was read, so that its pictures and materials count too. */
static lm_status read_object(const char *file, lm_model *model, lm_hash *hash, lm_error *err) {
    const char *solid = lm_builtin_name(file);
    if (!solid)
        LM_TRY(lm_input_check(file, &(struct stat){0}, err));
    LM_TRY(lm_object_load(solid ? solid : file, &(lm_object_options){.size = 1}, model, err));
    *hash = solid ? lm_hash_bytes(file, strlen(file)) : lm_model_hash(model);
    return LM_OK;
}

static lm_status identify(const char *file, const lm_folder_options *options, lm_cache *cache,
                          lm_subject *subject, lm_error *err) {
    (void)options, (void)cache;
    LM_AUTO(lm_model) model = {0};
    LM_TRY(read_object(file, &model, &subject->hash, err));
    if (!lm_form_measure(&model, &subject->form))
        return LM_FAIL(err, LM_BAD_DATA, "%s: its faces have no area; export it again", file);
    return (subject->file = strdup(file)) ? LM_OK : LM_FAIL_MEMORY(err);
}

const lm_subject_kind lm_object_subjects = {"meshes or folders of them", find_objects, is_mesh,
                                            identify};

static void describe(lm_prop *prop) {
    const lm_model *model = &prop->model;
    float grey = model->surfaces[0].material.colour[0];
    prop->plain = true;
    prop->centre.y = prop->scene.bounds.high[1] / 2;
    for (const lm_surface *s = model->surfaces; s < model->surfaces + model->surface_count; s++) {
        const lm_material *m = &s->material;
        prop->plain &= !m->texture.pixels && !s->colours && m->colour[0] == grey &&
                       m->colour[1] == grey && m->colour[2] == grey;
        for (int i = 0; i < s->vertex_count; i++) {
            lm_vec3 at = {s->positions[i][0], s->positions[i][1], s->positions[i][2]};
            prop->radius = fmax(prop->radius, lm_vec3_length(lm_vec3_sub(at, prop->centre)));
        }
        prop->bytes +=
            44 * (size_t)s->vertex_count + 100 * (size_t)s->triangle_count +
            (lm_image_values(&m->texture) + lm_image_values(&m->normal_map)) * sizeof(float);
    }
}

static lm_status load(const lm_subject *subject, lm_up_axis up, lm_prop *prop, lm_error *err) {
    LM_TRY(read_object(subject->file, &prop->model, &prop->hash, err));
    if (!lm_hash_equal(prop->hash, subject->hash))
        return LM_FAIL(err, LM_BAD_DATA,
                       "%s: it, its materials or its pictures have changed since the corpus was "
                       "planned; restore them, or start again in another folder",
                       subject->file);
    if (!lm_builtin_name(subject->file))
        lm_object_stand(&prop->model, up, 1);
    LM_TRY(lm_scene_create(&prop->model, &prop->scene, err));
    describe(prop);
    return LM_OK;
}

static void discard(lm_prop *prop) {
    lm_scene_free(&prop->scene);
    lm_model_free(&prop->model);
    free(prop);
}

/* Leaves room for one more. */
static void thin_out(lm_props *props) {
    size_t bytes = 0;
    int kept = 0;
    while (kept < LM_MIN(props->count, LM_KEPT_PROPS - 1) &&
           (bytes += props->items[kept]->bytes) <= KEPT_BYTES)
        kept++;
    while (props->count > kept)
        discard(props->items[--props->count]);
}

lm_status lm_props_get(lm_props *props, const lm_subject *subject, lm_up_axis up, lm_prop **prop,
                       lm_error *err) {
    int at = 0;
    while (at < props->count && !lm_hash_equal(props->items[at]->hash, subject->hash))
        at++;
    if (at == props->count) {
        thin_out(props);
        lm_prop *made = lm_alloc_zeroed(1, sizeof *made);
        if (!made)
            return LM_FAIL_MEMORY(err);
        lm_status status = load(subject, up, made, err);
        if (status) {
            discard(made);
            return status;
        }
        props->items[at = props->count++] = made;
    }
    *prop = props->items[at];
    for (; at > 0; at--)
        props->items[at] = props->items[at - 1];
    props->items[0] = *prop;
    return LM_OK;
}

void lm_props_free(lm_props *props) {
    while (props->count)
        discard(props->items[--props->count]);
}
