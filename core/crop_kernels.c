#include "core/array_vector.h"
#include "core/camera_vector.h"
#include "core/crop.h"

enum {
    SPAN = 256, /* pixels of a row that are drawn before the next row's, while the cache is warm */
    GROUPS = SPAN / LM_LANES,
    BAND = 4,   /* rows whose boxes are interpolated where the map is smooth */
    PIECE = 64, /* the most rows or columns of a large box that are summed at once */
};

/* A box in each lane, in texels. */
typedef struct {
    lm_vf u, v, width, height;
} boxes;

typedef struct {
    lm_lens lens, map;
    lm_mat3f rotation;
    lm_vf3 right, down; /* from one pixel's ray to the next's, in a pinhole */
    bool unfiltered;
} viewer;

LM_INLINE boxes find_boxes(const viewer *w, int left, int y) {
    lm_vf x = lm_vf_min(lm_vi_float(left + lm_vi_lanes()) + 0.5f, lm_vf_all(w->lens.width - 0.5f));
    lm_vf3 ray, right = w->right, down = w->down;
    if (LM_LENS_IS_FISHEYE(w->lens)) {
        lm_lens_beams beams = lm_lens_fisheye_rays(w->lens, x, (float)y + 0.5f);
        ray = beams.ray;
        right = lm_vf3_turn(w->rotation, beams.right), down = lm_vf3_turn(w->rotation, beams.down);
    } else {
        ray = lm_lens_rays(w->lens, x, (float)y + 0.5f);
    }
    ray = lm_vf3_turn(w->rotation, ray);
    boxes b = {.width = lm_vf_all(1), .height = lm_vf_all(1)};
    lm_lens_project(w->map, ray, &b.u, &b.v);
    if (w->unfiltered)
        return b;
    lm_vf du[2], dv[2];
    lm_lens_latlong_shift(w->map, ray, right, &du[0], &dv[0]);
    lm_lens_latlong_shift(w->map, ray, down, &du[1], &dv[1]);
    b.width = lm_vf_min(lm_box_width(du[0], du[1]), lm_vf_all(w->map.width));
    b.height = lm_vf_min(lm_box_width(dv[0], dv[1]), lm_vf_all(w->map.height));
    return b;
}

/* The share of `low` to `high` that lies in a cell. */
LM_INLINE float share_in(int cell, double low, double high) {
    return (float)((LM_MIN(cell + 1, high) - LM_MAX(cell, low)) / (high - low));
}

/* One box of any size, which wraps at the seam and ends at the poles. */
static lm_v4 any_mean(const lm_array *map, double u, double v, double width, double height) {
    double west = u - width / 2, east = u + width / 2;
    double north = LM_MAX(v - height / 2, 0), south = LM_MIN(v + height / 2, map->height);
    int end = (int)ceil(east), bottom = (int)ceil(south);
    lm_v4 sum = {0};
    for (int top = (int)north; top < bottom; top += PIECE) {
        float weights[PIECE];
        lm_taps rows = {top, LM_MIN(PIECE, bottom - top), weights};
        for (int k = 0; k < rows.count; k++)
            weights[k] = share_in(top + k, north, south);
        for (int left = (int)floor(west), count; left < end; left += count) {
            int column = lm_wrap(left, map->width);
            count = LM_MIN(LM_MIN(end - left, map->width - column), PIECE);
            lm_array part = lm_array_window(*map, column, 0, (lm_size){count, map->height});
            float row[4 * (PIECE + 1)];
            lm_array_kernels_get()->blend(&part, rows, row);
            lm_v4_store(row + count * map->channels, (lm_v4){0});
            for (int x = 0; x < count; x++)
                sum += lm_v4_load(row + x * map->channels) * share_in(left + x, west, east);
        }
    }
    return sum;
}

/* Of a row that lies `share` of the way from one band's first row to the next's. */
LM_INLINE boxes boxes_between(const viewer *w, const boxes *a, const boxes *b, float share,
                              int left, int y) {
    /* A straight line is off by about as many pixels as the band spans radians. */
    const float smooth = 0.03f / (float)(2 * LM_PI);
    lm_vf du = b->u - a->u, dv = b->v - a->v;
    if (share > 0 && lm_vi_bits(lm_vf_max(lm_vf_abs(du), lm_vf_abs(dv)) > smooth * w->map.width))
        return find_boxes(w, left, y);
    return (boxes){a->u + du * share, a->v + dv * share, a->width + (b->width - a->width) * share,
                   a->height + (b->height - a->height) * share};
}

/* Asks for the texels between two rows of boxes. A view's rows cut across the map's, so the
 * processor cannot guess them. */
LM_INLINE void prefetch_between(const lm_array *map, const boxes *a, const boxes *b, int part) {
    enum { LINE = 64, MOST = 1024, LAST = LM_LANES - 1 };
    float west = LM_MIN(LM_MIN(a->u[0], a->u[LAST]), LM_MIN(b->u[0], b->u[LAST]));
    float east = LM_MAX(LM_MAX(a->u[0], a->u[LAST]), LM_MAX(b->u[0], b->u[LAST]));
    float north = LM_MIN(LM_MIN(a->v[0], a->v[LAST]), LM_MIN(b->v[0], b->v[LAST]));
    float south = LM_MAX(LM_MAX(a->v[0], a->v[LAST]), LM_MAX(b->v[0], b->v[LAST]));
    ptrdiff_t bytes = (ptrdiff_t)(east - west + 1) * map->across;
    if ((float)bytes * (south - north + 1) > MOST * LINE)
        return;
    for (int y = (int)north + part; y <= (int)south && y < map->height; y += BAND)
        for (ptrdiff_t at = 0; at < bytes; at += LINE)
            __builtin_prefetch(map->values + y * map->down + (int)west * map->across + at, 0, 2);
}

#define EVERY_LANE ((1u << LM_LANES) - 1)

/* Gives the lanes that are left to any_mean. */
LM_INLINE unsigned cut_into_cells(const lm_array *map, const boxes *b, lm_boxes *cut) {
    if (!lm_box_axis_set(&cut->across, b->u, b->width, LM_MIN(LM_BOX_TAPS, map->width)) ||
        !lm_box_axis_set(&cut->down, b->v, b->height, LM_MIN(LM_BOX_TAPS, map->height - 2)))
        return EVERY_LANE;
    /* What is read beyond a box lies in another row, so long as this is not an outer one. */
    lm_vi strays = lm_box_axis_strays(&cut->across, 0, map->width) |
                   lm_box_axis_strays(&cut->down, 1, map->height - 1);
    cut->across.first &= ~strays;
    cut->down.first = lm_vi_select(strays, lm_vi_all(1), cut->down.first);
    lm_boxes_locate(cut, map);
    return lm_vi_bits(strays);
}

LM_INLINE void draw_span(lm_precision precision, const lm_array *map, lm_runs runs,
                         const boxes *all, int count, float *out) {
    /* Each group's cells are found a turn before they are read, so that the two overlap. */
    lm_boxes cuts[2];
    unsigned next = runs.step ? cut_into_cells(map, all, cuts) : EVERY_LANE;
    for (int g = 0; g * LM_LANES < count; g++, out += LM_LANES * map->channels) {
        const int lanes = LM_MIN(LM_LANES, count - g * LM_LANES);
        unsigned undone = next;
        if (runs.step && (g + 1) * LM_LANES < count)
            next = cut_into_cells(map, &all[g + 1], &cuts[(g + 1) % 2]);
        lm_v4 means[LM_LANES], further[LM_LANES];
        if (undone == EVERY_LANE)
            memset(means, 0, sizeof means);
        for (int plane = 0; undone != EVERY_LANE && plane < runs.planes; plane++) {
            lm_boxes_means(precision, map, map->values + plane * map->channel, runs.step,
                           &cuts[g % 2], plane ? further : means);
            for (int i = 0; plane && i < LM_LANES; i++)
                means[i][plane] = further[i][0];
        }
        for (undone &= (1u << lanes) - 1; undone; undone &= undone - 1) {
            int i = __builtin_ctz(undone);
            means[i] = any_mean(map, all[g].u[i], all[g].v[i], all[g].width[i], all[g].height[i]);
        }
        lm_v4_store_pixels(out, means, lanes, map->channels);
    }
}

static void draw(const lm_array *panorama, const lm_framing *framing, int top, int end,
                 lm_image *view) {
    viewer w = {lm_lens_of(&framing->camera),
                {LM_LATLONG, (float)panorama->width, (float)panorama->height},
                lm_mat3_single(&framing->rotation),
                .unfiltered = framing->unfiltered};
    w.right = lm_vf3_turn(w.rotation, (lm_vf3){.x = lm_vf_all(1 / w.lens.fx)});
    w.down = lm_vf3_turn(w.rotation, (lm_vf3){.y = lm_vf_all(-1 / w.lens.fy)});
    lm_runs runs = lm_array_runs(panorama);
    if (labs(panorama->down) < (LM_LANES + LM_MAX_STEP) * lm_precision_size(panorama->precision))
        runs.step = 0;
    const lm_array map = *panorama;
    for (int left = 0; left < view->width; left += SPAN) {
        boxes edges[3][GROUPS], row[GROUPS];
        const int count = LM_MIN(SPAN, view->width - left), groups = (count - 1) / LM_LANES + 1;
        for (int g = 0; g < 2 * groups; g++)
            edges[g % 2][g / 2] = find_boxes(&w, left + g / 2 * LM_LANES, top + g % 2 * BAND);
        for (int y = 0; y < end - top; y++) {
            boxes *above = edges[y / BAND % 3], *below = edges[(y / BAND + 1) % 3],
                  *later = edges[(y / BAND + 2) % 3];
            for (int g = 0; y % BAND == 0 && g < groups; g++)
                later[g] = find_boxes(&w, left + g * LM_LANES, top + y + 2 * BAND);
            for (int g = 0; g < groups; g++) {
                row[g] = boxes_between(&w, &above[g], &below[g], (float)(y % BAND) / BAND,
                                       left + g * LM_LANES, top + y);
                prefetch_between(&map, &below[g], &later[g], y % BAND);
            }
            LM_BY_PRECISION(map.precision, draw_span, &map, runs, row, count,
                            lm_image_at(view, left, top + y));
        }
    }
}

LM_DEFINE_KERNELS(lm_crop_kernels) = {draw};
