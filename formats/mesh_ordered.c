#include <string.h>

#include "core/random.h"
#include "formats/mesh_ordered_parts.h"

bool lm_ordered_mesh_is_named(const char *path) {
    return lm_text_ends_with(path, ".obj") || lm_text_ends_with(path, ".ply");
}

lm_status lm_reading_add_vertex(lm_mesh_reading *reading, const double position[3],
                                const float *colour, lm_error *err) {
    lm_surface *s = &reading->mesh->surface;
    size_t at = (size_t)s->vertex_count;
    if (at == LM_ORDERED_MAX_VERTICES)
        return LM_FAIL(err, LM_BAD_DATA, "it has more than %d vertices; use coarser meshes",
                       LM_ORDERED_MAX_VERTICES);
    LM_TRY(lm_mesh_check_vertex(position[0], position[1], position[2], err));
    if (at == reading->vertex_room)
        LM_TRY(lm_reserve(&s->positions, &reading->vertex_room, at + 1, sizeof *s->positions, err));
    for (int c = 0; c < 3; c++)
        s->positions[at][c] = (float)position[c];
    if (colour && (s->colours || !at)) {
        LM_TRY(lm_reserve(&s->colours, &reading->colour_room, at + 1, sizeof *s->colours, err));
        memcpy(s->colours[at], colour, sizeof *s->colours);
    } else if (s->colours) {
        free(s->colours);
        s->colours = NULL;
    }
    s->vertex_count++;
    return LM_OK;
}

lm_status lm_reading_add_polygon(lm_mesh_reading *reading, const uint32_t *corners, int count,
                                 lm_error *err) {
    lm_ordered_mesh *mesh = reading->mesh;
    lm_surface *s = &mesh->surface;
    size_t needed = (size_t)s->triangle_count + count - 2;
    if (count < 3)
        return LM_FAIL(err, LM_BAD_DATA, "a face has fewer than 3 corners; export it again");
    if (needed > 4 * (size_t)LM_ORDERED_MAX_VERTICES)
        return LM_FAIL(err, LM_BAD_DATA, "it has more than %d triangles; use coarser meshes",
                       4 * LM_ORDERED_MAX_VERTICES);
    if (needed > reading->triangle_room)
        LM_TRY(
            lm_reserve(&s->triangles, &reading->triangle_room, needed, sizeof *s->triangles, err));
    lm_random edges = {0};
    for (int i = 0, before = count - 1; i < count; before = i++) {
        edges.key += lm_random_bits(&(lm_random){(uint64_t)corners[before] << 32 | corners[i]});
        if (i >= 2)
            memcpy(s->triangles[s->triangle_count++],
                   (uint32_t[]){corners[0], corners[before], corners[i]}, sizeof *s->triangles);
    }
    mesh->topology += lm_random_bits(&edges);
    mesh->polygon_count++;
    return LM_OK;
}

static lm_status check(const lm_surface *s, lm_error *err) {
    if (!s->triangle_count)
        return LM_FAIL(err, LM_BAD_DATA, "it has no faces; export it as OBJ or PLY, with them");
    const uint32_t *corners = (const uint32_t *)s->triangles;
    for (int i = 0; i < 3 * s->triangle_count; i++)
        if (corners[i] >= (uint32_t)s->vertex_count)
            return LM_FAIL(err, LM_BAD_DATA,
                           "a face names a vertex beyond the %d that it has; export it again",
                           s->vertex_count);
    return LM_OK;
}

lm_status lm_ordered_mesh_read(const char *path, bool colour, lm_ordered_mesh *mesh,
                               lm_error *err) {
    *mesh = (lm_ordered_mesh){0};
    if (!lm_ordered_mesh_is_named(path))
        return LM_FAIL(err, LM_BAD_DATA,
                       "%s: only OBJ and PLY keep vertices in order; export it as one of those",
                       path);
    LM_AUTO(lm_bytes) bytes = {0};
    LM_TRY(lm_file_read(path, LM_ORDERED_MAX_BYTES, &bytes, err));
    lm_mesh_reading reading = {path, colour, mesh};
    lm_status status =
        (lm_text_ends_with(path, ".ply") ? lm_ply_parse : lm_obj_parse)(&reading, &bytes, err);
    status = status ? status : check(&mesh->surface, err);
    if (status)
        lm_error_prefix(err, "%s", path);
    return status;
}

void lm_ordered_mesh_free(lm_ordered_mesh *mesh) {
    lm_surface_free(&mesh->surface);
    *mesh = (lm_ordered_mesh){0};
}
