#include "core/layout.h"

#include <string.h>

#include "core/atlas.h"
#include "core/resize.h"
#include "core/text.h"

lm_status lm_layout_named(const char *name, lm_layout *layout, lm_error *err) {
    static const char *const names[][4] = {
        [LM_LAYOUT_LATLONG] = {"latlong", "lat-long", "equirectangular"},
        [LM_LAYOUT_CUBE] = {"cube", "cubemap"},
        [LM_LAYOUT_ANGULAR] = {"angular"},
        [LM_LAYOUT_MIRROR_BALL] = {"mirror-ball", "mirrorball", "ball", "sphere"},
    };
    for (size_t i = 0; i < LM_COUNT(names); i++)
        for (size_t k = 0; k < LM_COUNT(names[i]) && names[i][k]; k++)
            if (lm_text_distance(name, names[i][k]) == 0) {
                *layout = (lm_layout)i;
                return LM_OK;
            }
    return LM_FAIL(err, LM_BAD_USAGE,
                   "'%s' is not a layout; use latlong, cube, angular or mirror-ball", name);
}

lm_status lm_layout_check_size(lm_layout layout, lm_size size, lm_error *err) {
    if (layout == LM_LAYOUT_CUBE && !lm_cube_cross(size))
        return LM_FAIL(err, LM_BAD_DATA,
                       "%dx%d is not the size of a cube map; use a cross of 3x4 or 4x3 square "
                       "faces, such as 768x1024",
                       size.width, size.height);
    if (layout >= LM_LAYOUT_ANGULAR && size.width != size.height)
        return LM_FAIL(err, LM_BAD_DATA,
                       "%dx%d is not the size of an angular map or a mirror ball; use a square "
                       "that the disc just fills",
                       size.width, size.height);
    return LM_OK;
}

/* The height of the lat-long map of matching size. */
static int matching_height(lm_layout layout, lm_size size) {
    return layout == LM_LAYOUT_CUBE ? LM_MAX(size.width, size.height) / 2 : size.height;
}

lm_size lm_layout_matching_size(lm_layout from, lm_size size, lm_layout to) {
    int height = matching_height(from, size), face = (height + 1) / 2;
    if (to == LM_LAYOUT_CUBE)
        return (lm_size){3 * face, 4 * face};
    return (lm_size){to == LM_LAYOUT_LATLONG ? 2 * height : height, height};
}

static lm_projection project(lm_layout layout, const lm_cube *cube, lm_size size) {
    if (layout != LM_LAYOUT_CUBE)
        return (lm_projection){layout, NULL, size};
    return (lm_projection){layout, cube, {size.width / cube->columns, size.height / cube->rows}};
}

static void clear_empty_cells(const lm_projection *target, const lm_image *out, int threads) {
    const lm_cube *cube = target->cube;
    const int side = target->sheet.width;
    unsigned used = 0;
    for (int i = 0; i < LM_CUBE_FACES; i++)
        used |= 1u << (cube->faces[i].row * cube->columns + cube->faces[i].column);
#pragma omp parallel for num_threads(threads) if (threads > 1)
    for (int y = 0; y < out->height; y++)
        for (int column = 0; column < cube->columns; column++)
            if (!(used >> (y / side * cube->columns + column) & 1))
                memset(lm_image_at(out, column * side, y), 0, sizeof(float) * side * out->channels);
}

static lm_status draw(const lm_atlas *atlas, lm_layout to, lm_size size, int threads, lm_image *out,
                      lm_error *err) {
    LM_TRY(lm_image_create(out, size.width, size.height, atlas->texels.channels, err));
    const lm_projection target = project(to, lm_cube_cross(size), size);
    if (target.cube)
        clear_empty_cells(&target, out, threads);
    const lm_atlas_kernels *kernels = lm_atlas_kernels_get();
    const int sheets = lm_projection_sheets(&target);
#pragma omp parallel for collapse(2) schedule(dynamic) num_threads(threads) if (threads > 1)
    for (int sheet = 0; sheet < sheets; sheet++)
        for (int top = 0; top < target.sheet.height; top += LM_ATLAS_TILE)
            for (int left = 0; left < target.sheet.width; left += LM_ATLAS_TILE)
                kernels->draw(atlas, (lm_atlas_tile){&target, sheet, left, top}, out);
    return LM_OK;
}

/* `given_up` is released as soon as `image` is no longer needed. */
static lm_status convert(lm_array image, lm_image *given_up, lm_layout from, lm_layout to,
                         lm_size size, int threads, lm_image *out, lm_error *err) {
    /* Detail this many times finer than the target is filtered away first, which is faster than
     * sampling it and leaves less moire. */
    enum { FINEST = 3 };
    lm_size own = {image.width, image.height};
    LM_TRY(lm_image_check_size(size.width, size.height, err));
    LM_TRY(lm_layout_check_size(from, own, err));
    LM_TRY(lm_layout_check_size(to, size, err));
    if (from == LM_LAYOUT_LATLONG && to == from)
        return lm_resize_array(&image, size, false, threads, out, err);
    LM_AUTO(lm_image) reduced = {0};
    int enough = FINEST * matching_height(to, size);
    if (from == LM_LAYOUT_LATLONG && LM_MAX(own.height, own.width / 2) > enough) {
        own = (lm_size){LM_MIN(own.width, 2 * enough), LM_MIN(own.height, enough)};
        LM_TRY(lm_resize_array(&image, own, false, threads, &reduced, err));
        image = lm_array_of(&reduced);
    }
    LM_AUTO(lm_atlas) atlas = {0};
    LM_TRY(lm_atlas_create(&atlas, &image, project(from, lm_cube_cross(own), own), threads, err));
    lm_image_free(given_up);
    return draw(&atlas, to, size, threads, out, err);
}

lm_status lm_layout_convert(const lm_image *image, lm_layout from, lm_layout to, lm_size size,
                            int threads, lm_image *out, lm_error *err) {
    lm_array array = lm_array_of(image);
    LM_AUTO(lm_image) given_up = image == out ? lm_image_take(out) : (lm_image){0};
    return convert(array, &given_up, from, to, size, threads, out, err);
}

lm_status lm_layout_convert_array(const lm_array *image, lm_layout from, lm_layout to, lm_size size,
                                  int threads, lm_image *out, lm_error *err) {
    return convert(*image, &(lm_image){0}, from, to, size, threads, out, err);
}

lm_status lm_layout_unfold(const lm_image *image, const lm_cube *cube, lm_image *out,
                           lm_error *err) {
    lm_projection source = project(LM_LAYOUT_CUBE, cube, (lm_size){image->width, image->height});
    lm_size size = {4 * source.sheet.width, 2 * source.sheet.width};
    LM_AUTO(lm_atlas) atlas = {0};
    lm_array array = lm_array_of(image);
    LM_TRY(lm_atlas_create(&atlas, &array, source, 1, err));
    return draw(&atlas, LM_LAYOUT_LATLONG, size, 1, out, err);
}
