#include "gen/insertion/beams.h"

#include <string.h>

#include "core/colour.h"
#include "core/sphere.h"

/* Radiance above this many times the mean is a lamp's or the sun's. */
#define PEAK 4
/* More in one texel would add nothing but smoother edges to its shadow. */
enum { MOST_IN_TEXEL = 16 };

typedef struct {
    int start[2], end[2]; /* column, row */
} region;

typedef struct {
    const lm_image *map;
    double *row_weights; /* solid angle x cosine */
    lm_vec3 *bearings;   /* of each column */
    float *importance;
    double *sums; /* room for a row or a column */
    lm_beams *beams;
} cutting;

static void cutting_free(cutting *c) {
    free(c->row_weights);
    free(c->bearings);
    free(c->importance);
    free(c->sums);
}

/* Inside the sun's shadow only the sky is left, so half of the beams go by the light without its
 * peaks. */
static void weigh(cutting *c, int rows) {
    const lm_image *map = c->map;
    double all = 0, rest = 0;
    for (int pass = 0; pass < 3; pass++)
        for (int y = 0; y < rows; y++) {
            double cap = PEAK * all / LM_PI, weight = c->row_weights[y];
            for (int x = 0; x < map->width; x++) {
                double luminance = lm_luminance(lm_image_at(map, x, y));
                if (pass == 0)
                    all += weight * luminance;
                else if (pass == 1)
                    rest += weight * LM_MIN(luminance, cap);
                else
                    c->importance[(size_t)y * map->width + x] =
                        rest > 0
                            ? (float)(weight * (luminance / all + LM_MIN(luminance, cap) / rest))
                            : 0;
            }
        }
}

static void add_beams(const cutting *c, region r, int count) {
    const lm_image *map = c->map;
    double irradiance[3] = {0};
    lm_vec3 centre = {0};
    for (int y = r.start[1]; y < r.end[1]; y++) {
        double down = LM_PI * (y + 0.5) / map->height, sine = sin(down), cosine = cos(down);
        for (int x = r.start[0]; x < r.end[0]; x++) {
            const float *texel = lm_image_at(map, x, y);
            lm_vec3 way = {c->bearings[x].x * sine, cosine, c->bearings[x].z * sine};
            centre =
                lm_vec3_add(centre, lm_vec3_scale(way, c->row_weights[y] * lm_luminance(texel)));
            for (int k = 0; k < 3; k++)
                irradiance[k] += c->row_weights[y] * texel[k];
        }
    }
    for (int i = 0; i < count && centre.y > 0; i++) {
        /* Only a single texel has several. They take other offsets within a pixel. */
        double across, down;
        lm_beam_offset(7 * i, &across, &down);
        lm_beam *beam = &c->beams->items[c->beams->count++];
        beam->direction = count == 1 ? lm_vec3_unit(centre)
                                     : lm_sphere_direction((r.start[0] + across) / map->width,
                                                           (r.start[1] + down) / map->height);
        for (int k = 0; k < 3; k++)
            c->beams->irradiance[k] += beam->irradiance[k] = (float)(irradiance[k] / count);
    }
}

static int longer_axis(const lm_image *map, region r) {
    int columns = r.end[0] - r.start[0], rows = r.end[1] - r.start[1];
    double width =
        2.0 * columns / map->width * sin(LM_PI * (r.start[1] + r.end[1]) / 2 / map->height);
    return columns == 1 || (rows > 1 && (double)rows / map->height > width);
}

static void cut(const cutting *c, region r, int count) {
    if (count == 1 || (r.end[0] - r.start[0] == 1 && r.end[1] - r.start[1] == 1)) {
        add_beams(c, r, LM_MIN(count, MOST_IN_TEXEL));
        return;
    }
    int axis = longer_axis(c->map, r), first = r.start[axis], last = r.end[axis] - 1;
    memset(c->sums + first, 0, (last + 1 - first) * sizeof *c->sums);
    for (int y = r.start[1]; y < r.end[1]; y++)
        for (int x = r.start[0]; x < r.end[0]; x++)
            c->sums[axis ? y : x] += c->importance[(size_t)y * c->map->width + x];
    double total = 0, before = c->sums[first];
    for (int i = first; i <= last; i++)
        total += c->sums[i];
    if (!(total > 0))
        return;
    int at = first + 1;
    while (at < last && before + c->sums[at] / 2 < total / 2)
        before += c->sums[at++];
    int share = (int)lround(count * before / total);
    share = LM_CLAMP(share, before > 0, count - (before < total));
    region low = r, high = r;
    low.end[axis] = high.start[axis] = at;
    if (share > 0)
        cut(c, low, share);
    if (share < count)
        cut(c, high, count - share);
}

lm_status lm_beams_cut(const lm_image *map, int most, lm_beams *beams, lm_error *err) {
    int rows = map->height / 2;
    *beams = (lm_beams){.items = lm_alloc(most, sizeof *beams->items)};
    LM_AUTO(cutting)
    c = {map,
         lm_alloc(rows, sizeof *c.row_weights),
         lm_alloc(map->width, sizeof *c.bearings),
         lm_alloc((size_t)rows * map->width, sizeof *c.importance),
         lm_alloc(LM_MAX(map->width, rows), sizeof *c.sums),
         beams};
    if (!beams->items || !c.row_weights || !c.bearings || !c.importance || !c.sums)
        return LM_FAIL_MEMORY(err);
    for (int y = 0; y < rows; y++)
        c.row_weights[y] = lm_sphere_texel_area(y, map->width, map->height) *
                           (cos(LM_PI * y / map->height) + cos(LM_PI * (y + 1) / map->height)) / 2;
    for (int x = 0; x < map->width; x++)
        c.bearings[x] = lm_sphere_direction((x + 0.5) / map->width, 0.5);
    weigh(&c, rows);
    if (rows)
        cut(&c, (region){{0, 0}, {map->width, rows}}, most);
    return LM_OK;
}

void lm_beams_free(lm_beams *beams) {
    free(beams->items);
    *beams = (lm_beams){0};
}
