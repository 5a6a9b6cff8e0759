#include "core/atlas.h"

#include <omp.h>
#include <string.h>

float *lm_projection_corner(const lm_projection *projection, const lm_image *image, int sheet) {
    if (!projection->cube)
        return image->pixels;
    const lm_cube_face *face = &projection->cube->faces[sheet];
    return lm_image_at(image, face->column * projection->sheet.width,
                       face->row * projection->sheet.height);
}

void lm_atlas_free(lm_atlas *atlas) {
    lm_image_free(&atlas->texels);
    free(atlas->bright);
    *atlas = (lm_atlas){0};
}

/* The border is at -1 and at the sheet's size. */
static float *texel(const lm_atlas *atlas, int sheet, int x, int y) {
    return lm_image_at(&atlas->texels, x + 1, sheet * (atlas->projection.sheet.height + 2) + y + 1);
}

static void copy(const lm_atlas *atlas, float *to, const float *from, int count) {
    memmove(to, from, sizeof(float) * atlas->texels.channels * count);
}

/* Towards a pole texels grow too narrow to be sampled one by one. A mean over 2 `reach` + 1 of
 * them makes them about square and keeps the row's flux. `scratch` holds twice the row, as doubles.
 */
static void widen_row(float *row, int width, int channels, int reach, void *scratch) {
    enum { NARROW = 41 };
    int window = 2 * reach + 1, count = (width + window) * channels, length = width * channels;
    if (window <= NARROW) {
        float weights[NARROW], *padded = scratch;
        size_t margin = (size_t)reach * channels;
        for (int k = 0; k < window; k++)
            weights[k] = 1.0f / (float)window;
        memcpy(padded, row + length - margin, margin * sizeof *row);
        memcpy(padded + margin, row, length * sizeof *row);
        memcpy(padded + margin + length, row, margin * sizeof *row);
        lm_row_kernels_get()->blend(padded, channels, (lm_taps){0, window, weights}, length, row);
        return;
    }
    double *sums = scratch;
    for (int i = 0, from = (width - reach) * channels; i < count; i++) {
        sums[i] = i < channels ? 0 : sums[i - channels] + row[from++];
        from = from == length ? 0 : from;
    }
    const double share = 1.0 / window;
    for (int i = 0; i < length; i++)
        row[i] = (float)((sums[i + window * channels] - sums[i]) * share);
}

/* Interpolation gives the row at a pole 13/12 of its solid angle. Each row hands the surplus on to
 * the next, until it is a negligible part of a row. */
static void settle_pole(const lm_atlas *atlas, int pole, int step) {
    enum { ROWS = 32 };
    const lm_size size = atlas->projection.sheet;
    for (int i = 0; i < LM_MIN(ROWS, size.height / 4); i++) {
        float *row = texel(atlas, 0, 0, pole + i * step), share = 1.0f / (float)(24 * i + 12 + !i);
        const float *next = texel(atlas, 0, 0, pole + (i + 1) * step);
        for (int k = 0; k < size.width * atlas->texels.channels; k++)
            row[k] += (next[k] - row[k]) * share;
    }
}

static lm_status border_latlong(const lm_atlas *atlas, int threads, lm_error *err) {
    const int width = atlas->projection.sheet.width, height = atlas->projection.sheet.height;
    const size_t room = (size_t)2 * width * atlas->texels.channels;
    LM_AUTO_FREE double *sums = lm_alloc(room * threads, sizeof *sums);
    if (!sums)
        return LM_FAIL_MEMORY(err);
    settle_pole(atlas, 0, 1);
    settle_pole(atlas, height - 1, -1);
#pragma omp parallel for schedule(dynamic, 8) num_threads(threads) if (threads > 1)
    for (int y = 0; y < height; y++) {
        int reach = LM_MIN((int)(0.5 / sin((y + 0.5) * LM_PI / height) - 0.25), (width - 1) / 2);
        if (reach > 0)
            widen_row(texel(atlas, 0, 0, y), width, atlas->texels.channels, reach,
                      sums + room * omp_get_thread_num());
        copy(atlas, texel(atlas, 0, -1, y), texel(atlas, 0, width - 1, y), 1);
        copy(atlas, texel(atlas, 0, width, y), texel(atlas, 0, 0, y), 1);
    }
    /* Over a pole lies the same row, half a turn on. */
    for (int x = -1; x <= width; x++) {
        int opposite = lm_wrap(x + width / 2, width);
        copy(atlas, texel(atlas, 0, x, -1), texel(atlas, 0, opposite, 0), 1);
        copy(atlas, texel(atlas, 0, x, height), texel(atlas, 0, opposite, height - 1), 1);
    }
    return LM_OK;
}

/* A border texel folds over the cube's edge, onto the outermost texel of the next face. */
static void fold_border(const lm_atlas *atlas, int sheet, int x, int y) {
    const lm_cube_face *faces = atlas->projection.cube->faces, *own = &faces[sheet];
    const double middle = (atlas->projection.sheet.width - 1) / 2.0;
    lm_vec3 point = lm_vec3_add(
        lm_vec3_scale(own->forward, middle),
        lm_vec3_add(lm_vec3_scale(own->right, x - middle), lm_vec3_scale(own->down, y - middle)));
    int next = 0;
    for (int i = 1; i < LM_CUBE_FACES; i++)
        if (lm_vec3_dot(point, faces[i].forward) > lm_vec3_dot(point, faces[next].forward))
            next = i;
    double across = LM_CLAMP(lm_vec3_dot(point, faces[next].right), -middle, middle);
    double down = LM_CLAMP(lm_vec3_dot(point, faces[next].down), -middle, middle);
    copy(atlas, texel(atlas, sheet, x, y),
         texel(atlas, next, (int)(middle + across), (int)(middle + down)), 1);
}

static void border_cube(const lm_atlas *atlas) {
    const int side = atlas->projection.sheet.width;
    for (int sheet = 0; sheet < LM_CUBE_FACES; sheet++)
        for (int y = -1; y <= side; y++)
            for (int x = -1; x <= side; x += y < 0 || y == side ? 1 : side + 1)
                fold_border(atlas, sheet, x, y);
}

/* Whatever surrounds the disc is replaced: next to the rim by a texel just inside it, else by 0. */
static void border_disc(const lm_atlas *atlas) {
    const int side = atlas->projection.sheet.width;
    const double radius = side / 2.0, middle = radius - 0.5;
    for (int y = -1; y <= side; y++)
        for (int x = -1; x <= side; x++) {
            double square = (x - middle) * (x - middle) + (y - middle) * (y - middle);
            if (square > (radius + 2) * (radius + 2)) {
                for (int c = 0; c < atlas->texels.channels; c++)
                    texel(atlas, 0, x, y)[c] = 0;
            } else if (square > radius * radius) {
                double scale = fmax(radius - M_SQRT1_2, 0) / sqrt(square);
                copy(atlas, texel(atlas, 0, x, y),
                     texel(atlas, 0, (int)(radius + (x - middle) * scale),
                           (int)(radius + (y - middle) * scale)),
                     1);
            }
        }
}

static void mark_around(const lm_atlas *atlas, int x, int y) {
    enum { MARGIN = LM_ATLAS_CELL / 2 };
    /* Round a pole, every longitude is near. */
    if (atlas->projection.layout == LM_LAYOUT_LATLONG &&
        LM_MIN(y, atlas->texels.height - 1 - y) < MARGIN)
        for (int row = LM_MAX(y - MARGIN, 0); row <= LM_MIN(y + MARGIN, atlas->texels.height - 1);
             row++)
            memset(atlas->bright + row / LM_ATLAS_CELL * atlas->cells_across, true,
                   atlas->cells_across);
    for (int dy = -MARGIN; dy <= MARGIN; dy += MARGIN)
        for (int dx = -MARGIN; dx <= MARGIN; dx += MARGIN) {
            int row = LM_CLAMP(y + dy, 0, atlas->texels.height - 1) / LM_ATLAS_CELL;
            int column = LM_CLAMP(x + dx, 0, atlas->texels.width - 1) / LM_ATLAS_CELL;
            atlas->bright[row * atlas->cells_across + column] = true;
        }
}

/* The least of a value and the four beside it. */
static float least_around(const lm_image *texels, int i, int y) {
    const int step = texels->channels, length = texels->width * step;
    const float *at = lm_image_row(texels, y) + i;
    float across = fminf(at[i >= step ? -step : 0], at[i + step < length ? step : 0]);
    return fminf(across, fminf(at[y > 0 ? -length : 0], at[y + 1 < texels->height ? length : 0]));
}

/* Coarse sampling misjudges a texel's flux by some percent. Among dim or even texels that averages
 * out; those that stand out by more than this share of the whole are marked. */
static lm_status find_bright(lm_atlas *atlas, int threads, lm_error *err) {
    const double share = 3e-4;
    const lm_image *texels = &atlas->texels;
    const int length = texels->width * texels->channels;
    atlas->cells_across = texels->width / LM_ATLAS_CELL + 1;
    atlas->bright = lm_alloc_zeroed((size_t)atlas->cells_across,
                                    ((size_t)texels->height / LM_ATLAS_CELL + 1) * sizeof(bool));
    LM_AUTO_FREE float *peaks = lm_alloc((size_t)texels->height, sizeof *peaks);
    LM_AUTO_FREE double *sums = lm_alloc((size_t)texels->height, sizeof *sums);
    if (!atlas->bright || !peaks || !sums)
        return LM_FAIL_MEMORY(err);
#pragma omp parallel for num_threads(threads) if (threads > 1)
    for (int y = 0; y < texels->height; y++)
        sums[y] = lm_array_kernels_get()->survey(lm_image_row(texels, y), length, &peaks[y]);
    double total = 0;
    for (int y = 0; y < texels->height; y++)
        total += sums[y];
    const double limit = share * total / texels->channels;
    for (int y = 0; y < texels->height; y++)
        for (int i = 0; peaks[y] > limit && i < length; i++)
            if (lm_image_row(texels, y)[i] > limit &&
                lm_image_row(texels, y)[i] - least_around(texels, i, y) > limit)
                mark_around(atlas, i / texels->channels, y);
    return LM_OK;
}

lm_status lm_atlas_create(lm_atlas *atlas, const lm_array *image, lm_projection projection,
                          int threads, lm_error *err) {
    const int sheets = lm_projection_sheets(&projection);
    const lm_size size = projection.sheet;
    threads = LM_MAX(threads, 1);
    /* The borders may take it past the limits of an image. */
    *atlas = (lm_atlas){projection, {size.width + 2, sheets * (size.height + 2), image->channels}};
    if (!(atlas->texels.pixels = lm_alloc(lm_image_values(&atlas->texels), sizeof(float))))
        return LM_FAIL_MEMORY(err);
#pragma omp parallel for collapse(2) num_threads(threads) if (threads > 1)
    for (int sheet = 0; sheet < sheets; sheet++)
        for (int y = 0; y < size.height; y++) {
            lm_cube_face face = projection.cube ? projection.cube->faces[sheet] : (lm_cube_face){0};
            lm_array part =
                lm_array_window(*image, face.column * size.width, face.row * size.height, size);
            lm_array_row(&part, y, texel(atlas, sheet, 0, y));
        }
    if (projection.layout == LM_LAYOUT_LATLONG)
        LM_TRY(border_latlong(atlas, threads, err));
    else if (projection.cube)
        border_cube(atlas);
    else
        border_disc(atlas);
    return find_bright(atlas, threads, err);
}
