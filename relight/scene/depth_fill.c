/* Each reading on a hole's rim offers the plane that it lies on. A hole's pixel takes the offer
 * that reaches it most cheaply, and the seams between offers of one surface are then smoothed away.
 * All of it is done on nearness, the reciprocal of depth, in which a plane is linear. */
#include "relight/scene/depth_fill.h"

#include "core/percentile.h"
#include "core/resize.h"

enum { REACH = 12, ROUNDS = 3, SMOOTHINGS = 40 };

/* Costs are in pixels walked by a surface at the rims' middling depth. A nearer one pays more for
 * each, since what a sensor misses is mostly the background, or beyond its range. */
static const float slowness_power = 2;
/* To cross from black to white costs this much, but a step as small as `grain` nothing. */
static const float contrast_cost = 250, grain = 0.02f;
/* A plane is followed until its depth has changed by this factor. */
static const float most_change = 2;

typedef struct {
    int x, y;
    float nearness, across, down;
    float slowness; /* the cost of a pixel */
} plane;

typedef struct {
    float cost;
    int32_t plane; /* -1 where there is no offer */
} offer;

typedef struct {
    const lm_image *metres;
    lm_image guide; /* the root of the photograph's light; may be empty */
    offer *offers;
    plane *planes;
    size_t plane_count, capacity;
    float limit, least, most; /* of a step, and of nearness */
} filling;

static void filling_free(filling *f) {
    lm_image_free(&f->guide);
    free(f->offers);
    free(f->planes);
}

static bool is_inside(const lm_image *image, int x, int y) {
    return x >= 0 && y >= 0 && x < image->width && y < image->height;
}

static bool is_hole(const lm_image *metres, int x, int y) {
    return is_inside(metres, x, y) && *lm_image_at(metres, x, y) == 0;
}

/* Least squares over the readings that could be on the pixel's surface. The slope is trusted as far
 * as they are flat. */
static plane fit_plane(const filling *f, int x, int y) {
    float own = *lm_image_at(f->metres, x, y);
    lm_mat3 products = {0};
    lm_vec3 right = {0}, fit;
    double squares = 0;
    for (int v = -REACH; v <= REACH; v += 3)
        for (int u = -REACH; u <= REACH; u += 3) {
            float other =
                is_inside(f->metres, x + u, y + v) ? *lm_image_at(f->metres, x + u, y + v) : 0;
            if (!lm_depth_is_step(own, other, f->limit * (1 + (float)(abs(u) + abs(v)) / 4)))
                continue;
            double change = own / other - 1;
            lm_vec3 at = {(double)u / REACH, (double)v / REACH, 1};
            lm_mat3_add_outer(&products, at, 1);
            right = lm_vec3_add(right, lm_vec3_scale(at, change));
            squares += change * change;
        }
    double count = products.m[2][2];
    if (count < 10 || !lm_mat3_solve(&products, right, 0.01, &fit))
        return (plane){x, y, 1 / own};
    double unexplained = fmax(squares - lm_vec3_dot(fit, right), 0),
           total = squares - right.z * right.z / count;
    double trust = total > 0 ? fmax(1 - 2 * unexplained / total, 0) / (own * REACH) : 0;
    return (plane){x, y, 1 / own, (float)(fit.x * trust), (float)(fit.y * trust)};
}

static lm_status make_offers(filling *f, lm_error *err) {
    const lm_image *metres = f->metres;
    offer *at = f->offers;
    for (int y = 0; y < metres->height; y++)
        for (int x = 0; x < metres->width; x++, at++) {
            float z = *lm_image_at(metres, x, y);
            *at = (offer){INFINITY, -1};
            if (z == 0)
                continue;
            f->least = LM_MIN(f->least, 1 / z), f->most = LM_MAX(f->most, 1 / z);
            if (!is_hole(metres, x - 1, y) && !is_hole(metres, x + 1, y) &&
                !is_hole(metres, x, y - 1) && !is_hole(metres, x, y + 1))
                continue;
            LM_TRY(lm_reserve(&f->planes, &f->capacity, f->plane_count + 1, sizeof(plane), err));
            *at = (offer){0, (int32_t)f->plane_count};
            f->planes[f->plane_count++] = fit_plane(f, x, y);
        }
    double logs = 0;
    for (size_t i = 0; i < f->plane_count; i++)
        logs += logf(f->planes[i].nearness);
    float middling = (float)exp(logs / (double)LM_MAX(f->plane_count, 1));
    for (size_t i = 0; i < f->plane_count; i++)
        f->planes[i].slowness = powf(f->planes[i].nearness / middling, slowness_power);
    return LM_OK;
}

/* It is exposed first, so that a float file's units do not matter. */
static lm_status make_guide(const lm_image *photo, lm_size size, lm_image *guide, lm_error *err) {
    LM_TRY(lm_resize(photo, size, guide, err));
    const size_t count = lm_image_values(guide);
    for (size_t i = 0; i < count; i++)
        guide->pixels[i] = fmaxf(guide->pixels[i], 0);
    LM_AUTO(lm_image) scratch = {0};
    LM_TRY(lm_image_copy(guide, &scratch, err));
    const float white = lm_percentile(scratch.pixels, count, 95) / 0.8f;
    for (size_t i = 0; i < count; i++)
        guide->pixels[i] = sqrtf(fminf(guide->pixels[i] / white, 4));
    return LM_OK;
}

static float contrast(const lm_image *guide, size_t a, size_t b) {
    float sum = 0;
    for (int c = 0; c < guide->channels; c++)
        sum +=
            fabsf(guide->pixels[a * guide->channels + c] - guide->pixels[b * guide->channels + c]);
    return sum > 0 ? LM_MAX(sum / (float)guide->channels - grain, 0) : 0;
}

/* Passes offers on in the order of the rows if `way` is 1, and backwards if it is -1. */
static void sweep(filling *f, int way) {
    static const int earlier[][2] = {{-1, 0}, {0, -1}, {-1, -1}, {1, -1}};
    int width = f->metres->width, height = f->metres->height;
    for (int y = way > 0 ? 0 : height - 1; y >= 0 && y < height; y += way)
        for (int x = way > 0 ? 0 : width - 1; x >= 0 && x < width; x += way) {
            size_t at = (size_t)y * width + x;
            for (int k = 0; f->metres->pixels[at] == 0 && k < 4; k++) {
                int u = x + way * earlier[k][0], v = y + way * earlier[k][1];
                size_t from = (size_t)v * width + u;
                if (!is_inside(f->metres, u, v) || f->offers[from].cost >= f->offers[at].cost)
                    continue;
                float cost =
                    f->offers[from].cost +
                    (k < 2 ? 1 : (float)M_SQRT2) * f->planes[f->offers[from].plane].slowness +
                    contrast_cost * contrast(&f->guide, at, from);
                if (cost < f->offers[at].cost)
                    f->offers[at] = (offer){cost, f->offers[from].plane};
            }
        }
}

static float offered(const filling *f, int x, int y) {
    const plane *p = &f->planes[f->offers[(size_t)y * f->metres->width + x].plane];
    float nearness = p->nearness + p->across * (float)(x - p->x) + p->down * (float)(y - p->y);
    float low = LM_MAX(p->nearness / most_change, f->least / 1.25f),
          high = LM_MIN(p->nearness * most_change, f->most * 1.25f);
    return LM_CLAMP(nearness, low, high);
}

/* A hole's pixel, with the ways to the neighbours on its surface. Any other way is 0. */
typedef struct {
    int32_t at, ways[4];
} link;

static link link_of(const lm_image *nearness, int x, int y, float limit) {
    link l = {y * nearness->width + x};
    for (int k = 0; k < 4; k++) {
        int dx = (k == 0) - (k == 1), dy = (k == 2) - (k == 3);
        /* At the border, one neighbour without its opposite would bend a plane. */
        if (is_inside(nearness, x + dx, y + dy) && is_inside(nearness, x - dx, y - dy) &&
            lm_depth_is_step(nearness->pixels[l.at], *lm_image_at(nearness, x + dx, y + dy), limit))
            l.ways[k] = dy * nearness->width + dx;
    }
    return l;
}

/* Over-relaxation, on the two colours of a chessboard in turn so that no step waits for the last.
 */
static lm_status smooth(const filling *f, size_t holes, lm_image *nearness, lm_error *err) {
    LM_AUTO_FREE link *links = lm_alloc(holes, sizeof *links);
    if (!links)
        return LM_FAIL_MEMORY(err);
    link *end = links;
    for (int colour = 0; colour < 2; colour++)
        for (int y = 0; y < nearness->height; y++)
            for (int x = (y + colour) % 2; x < nearness->width; x += 2)
                if (is_hole(f->metres, x, y))
                    *end++ = link_of(nearness, x, y, 0.12f);
    for (int round = 0; round < SMOOTHINGS; round++) {
        float haste = round < SMOOTHINGS - 8 ? 1.8f : 1;
        for (const link *l = links; l < end; l++) {
            float *v = nearness->pixels + l->at;
            float sum = (v[l->ways[0]] + v[l->ways[1]]) + (v[l->ways[2]] + v[l->ways[3]]);
            *v += haste * (sum / 4 - *v);
        }
    }
    return LM_OK;
}

lm_status lm_depth_fill(lm_depth *depth, const lm_image *photo, lm_error *err) {
    lm_image *metres = &depth->metres;
    size_t area = lm_image_area(metres), holes = area - lm_depth_readings(depth);
    if (holes == 0)
        return LM_OK;
    LM_AUTO(filling)
    f = {metres, .offers = lm_alloc(area, sizeof(offer)),
         .limit = lm_depth_step_limit(&depth->camera), .least = INFINITY};
    if (!f.offers)
        return LM_FAIL_MEMORY(err);
    if (photo)
        LM_TRY(make_guide(photo, depth->camera.size, &f.guide, err));
    LM_TRY(make_offers(&f, err));
    if (!f.planes)
        return LM_FAIL(err, LM_BAD_DATA, "the depth has no reading to fill its holes from");
    for (int round = 0; round < 2 * ROUNDS; round++)
        sweep(&f, round % 2 ? -1 : 1);

    LM_AUTO(lm_image) nearness = {0};
    LM_TRY(lm_image_create(&nearness, metres->width, metres->height, 1, err));
    for (int y = 0; y < metres->height; y++)
        for (int x = 0; x < metres->width; x++)
            *lm_image_at(&nearness, x, y) =
                is_hole(metres, x, y) ? offered(&f, x, y) : 1 / *lm_image_at(metres, x, y);
    LM_TRY(smooth(&f, holes, &nearness, err));
    for (size_t i = 0; i < area; i++)
        if (metres->pixels[i] == 0)
            metres->pixels[i] = 1 / LM_MAX(nearness.pixels[i], f.least / 2);
    return LM_OK;
}
