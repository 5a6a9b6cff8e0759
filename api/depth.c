/* A depth map's mesh, a cloud's outliers and a photograph's albedo, in memory. */
#include "api/depth.h"
#include "formats/mesh_write.h"
#include "relight/scene/meshing.h"
#include "relight/scene/retinex.h"

static lm_status take_filter(int neighbours, double deviations, int threads,
                             lm_outlier_filter *filter, lm_error *err) {
    if (neighbours < 0 || neighbours > LM_OUTLIER_MOST_NEIGHBOURS || !(deviations >= 0))
        return LM_FAIL(err, LM_BAD_USAGE,
                       "neighbours is 0 to %d and deviations at least 0, not %d and %g",
                       LM_OUTLIER_MOST_NEIGHBOURS, neighbours, deviations);
    *filter = (lm_outlier_filter){neighbours, deviations, lm_cpu_threads(threads)};
    return LM_OK;
}

static lm_status outliers(const float *points, size_t count, int neighbours, double deviations,
                          int threads, bool *kept, lm_error *err) {
    LM_REQUIRE(points, err);
    LM_REQUIRE(kept, err);
    lm_outlier_filter filter;
    LM_TRY(take_filter(neighbours, deviations, threads, &filter, err));
    return lm_outliers_find((const float(*)[3])points, count, &filter, kept, err);
}

lightmill_status lightmill_filter_outliers(const float *points, size_t count, int neighbours,
                                           double deviations, int threads, bool *kept) {
    return lm_api_status(
        outliers(points, count, neighbours, deviations, threads, kept, lm_api_error()));
}

lm_status lm_api_take_depth(const lightmill_image *values, const lightmill_meshing *how,
                            lm_depth *depth, lm_error *err) {
    int measure;
    LM_TRY(lm_api_take_choice("depth_kind", LM_DEPTH_MEASURES, how->depth_kind, &measure, err));
    LM_TRY(lm_api_take_copy(values, &depth->metres, err));
    if (values->channels != 1)
        return LM_FAIL(err, LM_BAD_USAGE, "the depth has %d channels; give one", values->channels);
    const double *k = how->intrinsics;
    if ((k[0] != 0) == (how->fov != 0) || !(how->fov >= 0 && how->fov < 180))
        return LM_FAIL(err, LM_BAD_USAGE, "give either intrinsics, or a fov under 180 degrees");
    lm_size size = {values->width, values->height};
    depth->camera = how->fov > 0 ? lm_camera_pinhole(size, how->fov * LM_DEGREE, LM_LONG_SIDE)
                                 : (lm_camera){LM_PINHOLE, size, k[0], k[1], k[2], k[3]};
    lm_depth_units units = {(lm_depth_measure)measure, how->depth_scale, how->near, how->far,
                            how->max_depth};
    if (units.scale == 0 && units.near == 0 && units.far == 0 && measure != LM_MEASURE_INVERSE)
        units.scale = 1;
    return lm_depth_calibrate(depth, &units, err);
}

static lm_status mesh(const lightmill_image *values, const lightmill_meshing *how,
                      lightmill_surface *out, lm_error *err) {
    LM_REQUIRE(how, err);
    LM_REQUIRE(out, err);
    lm_meshing meshing = {.fill = how->fill_holes, .edge = how->edge};
    LM_TRY(take_filter(how->neighbours, how->deviations, how->threads, &meshing.filter, err));
    if (!(how->edge >= 0 && how->max_depth >= 0))
        return LM_FAIL(err, LM_BAD_USAGE, "edge and max_depth are at least 0");
    LM_AUTO(lm_depth) depth = {0};
    LM_AUTO(lm_image) photo = {0};
    LM_TRY(lm_api_take_depth(values, how, &depth, err));
    if (how->image)
        LM_TRY(lm_api_take_copy(how->image, &photo, err));
    if (how->image && photo.channels != 3)
        return LM_FAIL(err, LM_BAD_USAGE, "the image has %d channels; give RGB", photo.channels);
    LM_AUTO(lm_surface) s = {0};
    LM_TRY(lm_depth_mesh(&depth, how->image ? &photo : NULL, &meshing, &s, &(lm_meshing_report){0},
                         err));
    *out = (lightmill_surface){s.vertex_count,         s.triangle_count, (float *)s.positions,
                               (float *)s.normals,     (float *)s.uvs,   (float *)s.colours,
                               (uint32_t *)s.triangles};
    s = (lm_surface){0};
    return lm_api_give_image(&depth.metres, &out->depth, err);
}

lightmill_status lightmill_mesh(const lightmill_image *depth, const lightmill_meshing *how,
                                lightmill_surface *surface) {
    return lm_api_status(mesh(depth, how, surface, lm_api_error()));
}

/* It borrows the arrays. */
static lm_surface inner(const lightmill_surface *s) {
    return (lm_surface){s->point_count,
                        s->triangle_count,
                        (float(*)[3])s->points,
                        (float(*)[3])s->normals,
                        (float(*)[2])s->uvs,
                        (float(*)[3])s->colours,
                        (uint32_t(*)[3])s->triangles};
}

void lightmill_surface_free(lightmill_surface *surface) {
    lm_surface arrays = inner(surface);
    lm_surface_free(&arrays);
    lightmill_image_free(&surface->depth);
    *surface = (lightmill_surface){0};
}

static lm_status write_surface(const char *path, const lightmill_surface *surface, lm_error *err) {
    LM_REQUIRE(path, err);
    LM_REQUIRE(surface, err);
    LM_REQUIRE(surface->points, err);
    if (surface->point_count < 0 || surface->triangle_count < 0)
        return LM_FAIL(err, LM_BAD_USAGE, "a surface's counts are at least 0");
    if (surface->triangle_count)
        LM_REQUIRE(surface->triangles, err);
    for (size_t i = 0; i < 3 * (size_t)surface->triangle_count; i++)
        if (surface->triangles[i] >= (uint32_t)surface->point_count)
            return LM_FAIL(err, LM_BAD_USAGE, "triangle %zu names point %u, but there are only %d",
                           i / 3, surface->triangles[i], surface->point_count);
    lm_surface arrays = inner(surface);
    return lm_mesh_write(path, &arrays, err);
}

lightmill_status lightmill_surface_write(const char *path, const lightmill_surface *surface) {
    return lm_api_status(write_surface(path, surface, lm_api_error()));
}

static lm_status retinex(const lightmill_image *image, double threshold, const char *space,
                         int threads, lightmill_image *out, lm_error *err) {
    int choice;
    lm_array array;
    LM_TRY(lm_api_take_choice("space", LM_RETINEX_SPACES, space, &choice, err));
    LM_TRY(lm_api_take_array(image, &array, err));
    if (!(threshold >= 0))
        return LM_FAIL(err, LM_BAD_USAGE, "threshold is at least 0, not %g", threshold);
    lm_retinex_request request = {threshold, (lm_retinex_space)choice, lm_cpu_threads(threads),
                                  .unclipped = true};
    array.light = false;
    LM_AUTO(lm_image) albedo = {0};
    LM_TRY(lm_retinex_array(&array, &request, &albedo, err));
    return lm_api_give_image(&albedo, out, err);
}

lightmill_status lightmill_retinex(const lightmill_image *image, double threshold,
                                   const char *space, int threads, lightmill_image *albedo) {
    return lm_api_status(retinex(image, threshold, space, threads, albedo, lm_api_error()));
}
