#include "matting/bokeh_layers.h"

#include <stdatomic.h>
#include <string.h>

#include "core/disc.h"
#include "core/geometry.h"
#include "core/zoom.h"

/* Radii of neighbouring layers differ by this factor, or by a pixel. */
#define SPACING 1.3f
/* What a pixel counts for that may hold some of the subject: it decides only where no other can. */
#define DOUBT 0.003f

enum { MOST_LAYERS = 80, LARGE = 4000000 };
enum { COLOURS = 3, WEIGHT = COLOURS, BEHIND, PLANES };

typedef struct {
    int left, top, right, bottom;
} box;

/* A pixel between two layers is shared between them. */
typedef struct {
    float radius, farther, nearer; /* signed; at either end the neighbour is infinitely far off */
    box area;
} layer;

/* One layer at work, at the size at which it is blurred. */
typedef struct {
    const lm_bokeh_scene *scene;
    lm_image *out;
    double colour_scale[2]; /* from the image to the scene's `front` and `back` */
    lm_image
        *sums; /* for each row, planes of colour and of cover; NULL if this is the only layer */
    layer layer;
    int step, planes;
    lm_size full, small;
    lm_disc disc;
} pass;

/* The rows of a layer that one thread is blurring, each plane within a margin of zeros. */
typedef struct {
    const pass *pass;
    lm_zoom reducer, enlarger;
    float *memory;
    size_t stride, plane;
    int rows, first, end; /* there is room for `rows`, and it holds `first` to `end` - 1 */
} window;

static void window_free(window *w) {
    lm_zoom_free(&w->reducer);
    lm_zoom_free(&w->enlarger);
    free(w->memory);
}

/* The subject's colour times alpha. What the smooth colours leave is shared out by least squares.
 */
static inline void find_own(const pass *p, int x, int y, float own[3]) {
    const lm_bokeh_scene *scene = p->scene;
    const lm_image *image = scene->image;
    int column = (int)((x + 0.5) * p->colour_scale[0]), row = (int)((y + 0.5) * p->colour_scale[1]);
    const float *seen = lm_image_at(image, x, y), *front = lm_image_at(scene->front, column, row),
                *back = lm_image_at(scene->back, column, row);
    float a = *lm_image_at(scene->alpha, x, y), b = 1 - a, share = a / (a * a + b * b);
#pragma GCC unroll 3
    for (int c = 0; c < COLOURS; c++) {
        float guess = a * (front[c] + (seen[c] - a * front[c] - b * back[c]) * share);
        own[c] = LM_CLAMP(guess, LM_MIN(seen[c], 0), LM_MAX(seen[c], 0));
    }
}

static void weigh_row(const pass *p, size_t at, float *restrict trust, float *restrict behind) {
    const float *alpha = p->scene->alpha->pixels + at;
    const uint8_t *near = p->scene->near + at;
    int width = p->full.width;
#pragma omp simd
    for (int x = 0; x < width; x++) {
        float clear = 1 - 8 * alpha[x];
        clear = (clear + fabsf(clear)) / 2;
        trust[x] = (DOUBT + clear * clear) * (1 - (1 - DOUBT) * near[x]);
    }
    if (!p->sums)
        return;
    const float *defocus = p->scene->defocus->pixels + at;
    layer l = p->layer;
    float rise = 1 / (l.radius - l.nearer), fall = 1 / (l.farther - l.radius);
#pragma omp simd
    for (int x = 0; x < width; x++) {
        float beyond = defocus[x] - l.radius;
        float reached = 1 + LM_MIN(beyond, 0) * rise, passed = LM_MAX(beyond, 0) * fall;
        float share = reached - passed;
        behind[x] = trust[x] * (1 - alpha[x]) * LM_MAX(reached, 0);
        trust[x] *= LM_MAX(share, 0);
    }
}

static void read_layer(const void *context, int y, float *const *planes) {
    const pass *p = context;
    box area = p->layer.area;
    size_t at = (size_t)(area.top + y) * p->out->width + area.left;
    const float *seen = p->scene->image->pixels + 3 * at, *alpha = p->scene->alpha->pixels + at;
    float *weight = planes[WEIGHT], *red = planes[0], *green = planes[1], *blue = planes[2];
    weigh_row(p, at, weight, p->sums ? planes[BEHIND] : NULL);
    for (int x = 0; x < p->full.width; x++, seen += 3) {
        float trust = alpha[x] < 1 ? weight[x] : 0, own[3] = {0};
        if (alpha[x] > 0 && trust > 0)
            find_own(p, area.left + x, area.top + y, own);
        red[x] = trust * (seen[0] - own[0]);
        green[x] = trust * (seen[1] - own[1]);
        blue[x] = trust * (seen[2] - own[2]);
        weight[x] = trust * (1 - alpha[x]);
    }
}

static float *window_row(const window *w, int plane, int y) {
    return w->memory + plane * w->plane + (y - w->first) * w->stride + w->pass->disc.reach;
}

/* Brings in the rows from `first` to `end` - 1. Neither ever falls. */
static void slide(window *w, int first, int end) {
    const pass *p = w->pass;
    if (end - w->first > w->rows || first > w->end) {
        w->end = LM_MAX(w->end, first);
        for (int c = 0; c < p->planes && w->end > first; c++)
            memmove(window_row(w, c, w->first), window_row(w, c, first),
                    (w->end - first) * w->stride * sizeof(float));
        w->first = first;
    }
    for (size_t bytes = p->small.width * sizeof(float); w->end < end; w->end++) {
        bool inside = w->end >= 0 && w->end < p->small.height;
        float *const *row = inside ? lm_zoom_row(&w->reducer, w->end) : NULL;
        for (int c = 0; c < p->planes; c++)
            if (row)
                memcpy(window_row(w, c, w->end), row[c], bytes);
            else
                memset(window_row(w, c, w->end), 0, bytes);
    }
}

static void read_blurred(const void *context, int y, float *const *planes) {
    window *w = (window *)context;
    const pass *p = w->pass;
    slide(w, y - p->disc.reach, y + p->disc.reach + 1);
    for (int c = 0; c < p->planes; c++)
        lm_disc_row(&p->disc, (lm_disc_input){window_row(w, c, y), (ptrdiff_t)w->stride, 1},
                    p->small.width, planes[c]);
}

/* `planes` are the background's colour times weight, and weight. */
static void put_behind(const pass *p, int y, float *const *planes) {
    const float *alpha = lm_image_row(p->scene->alpha, y), *seen = lm_image_row(p->scene->image, y);
    const float *weight = planes[WEIGHT], *red = planes[0], *green = planes[1], *blue = planes[2];
    float *out = lm_image_row(p->out, y);
    for (int x = 0; x < p->out->width; x++, out += 3) {
        if (alpha[x] == 1 || !(weight[x] > 0)) {
            memcpy(out, seen + 3 * x, sizeof(float[3]));
            continue;
        }
        float own[3] = {0}, share = (1 - alpha[x]) / weight[x];
        if (alpha[x] > 0)
            find_own(p, x, y, own);
        out[0] = own[0] + share * red[x];
        out[1] = own[1] + share * green[x];
        out[2] = own[2] + share * blue[x];
    }
}

static float *sum_row(const pass *p, int plane, int y) {
    return lm_image_row(p->sums, y) + (size_t)plane * p->sums->width;
}

static void lay_over(const pass *p, int y, float *const *planes) {
    const float *weight = planes[WEIGHT], *behind = planes[BEHIND];
    for (int c = 0; c <= WEIGHT; c++) {
        float *sums = sum_row(p, c, y) + p->layer.area.left;
        const float *value = planes[c];
#pragma omp simd
        for (int x = 0; x < p->full.width; x++)
            sums[x] += (value[x] - sums[x] * weight[x]) / (behind[x] + 1e-25f);
    }
}

static lm_status blur(const pass *p, int first, int end, lm_error *err) {
    int reach = p->disc.reach;
    LM_AUTO(window) w = {p, .rows = 4 * reach + 8, .first = -reach, .end = -reach};
    /* Rows that are a power of two apart would compete for one place in the cache. */
    w.stride = ((size_t)(p->small.width + 2 * reach + 15) / 16 | 1) * 16;
    w.plane = w.stride * w.rows;
    if (!(w.memory = lm_alloc_zeroed(p->planes * w.plane + LM_SLACK, sizeof(float))))
        return LM_FAIL_MEMORY(err);
    lm_stretch down = {1.0 / p->step}, up = {p->step};
    lm_zoom_job reduce = {p->full, p->small, down, down, p->planes, read_layer, p};
    lm_zoom_job enlarge = {p->small, p->full, up, up, p->planes, read_blurred, &w};
    LM_TRY(lm_zoom_start(&w.reducer, &reduce, err));
    LM_TRY(lm_zoom_start(&w.enlarger, &enlarge, err));
    for (int y = first; y < end; y++)
        (p->sums ? lay_over : put_behind)(p, p->layer.area.top + y, lm_zoom_row(&w.enlarger, y));
    return LM_OK;
}

static lm_status finish(const pass *p, int first, int end, lm_error *err) {
    (void)err;
    for (int y = first; y < end; y++)
        put_behind(p, y,
                   (float *[]){sum_row(p, 0, y), sum_row(p, 1, y), sum_row(p, 2, y),
                               sum_row(p, WEIGHT, y)});
    return LM_OK;
}

typedef lm_status band_work(const pass *p, int first, int end, lm_error *err);

static lm_status in_bands(band_work *work, const pass *p, int rows, lm_error *err) {
    int bands = LM_CLAMP(rows / 16, 1, p->scene->threads);
    atomic_bool failed = false;
#pragma omp parallel for num_threads(bands)
    for (int i = 0; i < bands; i++)
        if (work(p, rows * i / bands, rows * (i + 1) / bands, &(lm_error){0}))
            failed = true;
    return failed ? LM_FAIL_MEMORY(err) : LM_OK;
}

static lm_status add_layer(pass *p, layer l, lm_error *err) {
    const lm_image *image = p->scene->image;
    double radius = fabsf(l.radius);
    /* A softer rim does not show in a large picture, or where it is shared between layers. */
    bool outermost = isinf(l.nearer) || isinf(l.farther);
    double largest = LM_DISC_MOST_RADIUS / (!outermost                     ? 3.0
                                            : lm_image_area(image) > LARGE ? 2
                                                                           : 1);
    p->step = LM_MAX((int)ceil(radius / largest), 1);
    lm_disc_shape(radius / p->step, &p->disc);
    /* A layer spreads by its radius, and what it covers there is blurred too. */
    int margin = 2 * (p->disc.reach + 2) * p->step;
    l.area = (box){LM_MAX(l.area.left - margin, 0), LM_MAX(l.area.top - margin, 0),
                   LM_MIN(l.area.right + margin, image->width),
                   LM_MIN(l.area.bottom + margin, image->height)};
    p->layer = l;
    p->full = (lm_size){l.area.right - l.area.left, l.area.bottom - l.area.top};
    p->small = (lm_size){(p->full.width - 1) / p->step + 1, (p->full.height - 1) / p->step + 1};
    return in_bands(blur, p, p->full.height, err);
}

/* From the farthest radius to the nearest, by way of 0. */
static int choose_layers(const lm_image *defocus, layer *layers) {
    float least = INFINITY, most = -INFINITY;
#pragma omp simd reduction(min : least) reduction(max : most)
    for (size_t i = 0; i < lm_image_area(defocus); i++) {
        least = LM_MIN(least, defocus->pixels[i]);
        most = LM_MAX(most, defocus->pixels[i]);
    }
    int count = 0;
    float radius = most, farther = INFINITY;
    while (count == 0 || farther > least) {
        float nearer = fminf(radius > 0 ? radius / SPACING : radius * SPACING, radius - 1);
        nearer = fmaxf(radius > 0 && nearer < 0.5f ? 0 : nearer, least);
        layers[count++] = (layer){radius, farther, nearer, {defocus->width, defocus->height}};
        farther = radius;
        radius = farther - least < 0.05f ? (least = farther) : nearer;
    }
    layers[count - 1].nearer = -INFINITY;
    return count;
}

static void bound_layers(const lm_bokeh_scene *scene, layer *layers, int count) {
    enum { CHUNK = 32 };
    const lm_image *defocus = scene->defocus;
    for (int y = 0; y < defocus->height; y++)
        for (int left = 0; left < defocus->width; left += CHUNK) {
            const float *radii = lm_image_row(defocus, y), *alpha = lm_image_row(scene->alpha, y);
            int right = LM_MIN(left + CHUNK, defocus->width);
            float least = INFINITY, most = -INFINITY, clearest = 1;
#pragma omp simd reduction(min : least, clearest) reduction(max : most)
            for (int x = left; x < right; x++) {
                least = LM_MIN(least, radii[x]), most = LM_MAX(most, radii[x]);
                clearest = LM_MIN(clearest, alpha[x]);
            }
            for (layer *l = layers; clearest < 1 && l < layers + count && l->farther > least; l++)
                if (l->nearer < most)
                    l->area = (box){LM_MIN(l->area.left, left), LM_MIN(l->area.top, y),
                                    LM_MAX(l->area.right, right), y + 1};
        }
}

lm_status lm_bokeh_layers(const lm_bokeh_scene *scene, lm_image *out, int *count, lm_error *err) {
    layer layers[MOST_LAYERS] = {{(float)scene->radius, INFINITY, -INFINITY}};
    pass p = {
        scene,
        out,
        {(double)scene->front->width / out->width, (double)scene->front->height / out->height},
        .planes = WEIGHT + 1};
    *count = scene->defocus ? choose_layers(scene->defocus, layers) : 1;
    if (*count == 1) {
        layers[0].area = (box){0, 0, out->width, out->height};
        return add_layer(&p, layers[0], err);
    }
    LM_AUTO(lm_image) sums = {out->width, out->height, WEIGHT + 1};
    if (!(sums.pixels = lm_alloc_zeroed(lm_image_values(&sums), sizeof(float))))
        return LM_FAIL_MEMORY(err);
    p.sums = &sums;
    p.planes = PLANES;
    bound_layers(scene, layers, *count);
    for (int i = 0; i < *count; i++)
        if (layers[i].area.bottom)
            LM_TRY(add_layer(&p, layers[i], err));
    return in_bands(finish, &p, out->height, err);
}
