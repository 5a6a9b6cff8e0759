#include "matting/foreground.h"

#include "core/vector.h"

/* How much neighbours of equal alpha pull at each other. Each step of alpha adds its size. */
static const float least_pull = 1e-5f;
enum { SMALL_SIDE = 32, SMALL_SWEEPS = 10, LARGE_SWEEPS = 2, SHARED_AREA = 1 << 16 };

typedef struct {
    lm_v4 front, back;
} layers;

typedef struct {
    const lm_image *image, *alpha;
    float brightest;
    int threads;
} level;

static int threads_for(const level *at) {
    return at->threads > 1 && lm_image_area(at->image) >= SHARED_AREA ? at->threads : 1;
}

LM_INLINE lm_v4 colour_at(const lm_image *image, size_t i) {
    if (image->channels == 1)
        return (lm_v4){image->pixels[i]};
    lm_v4 colour = lm_v4_load(image->pixels + 3 * i);
    colour[3] = 0;
    return colour;
}

/* Means of 2x2, which keep image = alpha F + (1 - alpha) B wherever F and B are smooth. */
static lm_status halve(const lm_image *image, int threads, lm_image *half, lm_error *err) {
    const int channels = image->channels;
    LM_TRY(lm_image_create(half, (image->width + 1) / 2, (image->height + 1) / 2, channels, err));
#pragma omp parallel for num_threads(threads)
    for (int y = 0; y < half->height; y++) {
        const float *top = lm_image_row(image, 2 * y);
        const float *bottom = lm_image_row(image, 2 * y + (2 * y + 1 < image->height));
        float *out = lm_image_row(half, y);
        for (int x = 0; x < image->width; x += 2) {
            const int next = x + 1 < image->width ? channels : 0;
            for (int i = x * channels; i < (x + 1) * channels; i++)
                *out++ = 0.25f * (top[i] + top[i + next] + bottom[i] + bottom[i + next]);
        }
    }
    return LM_OK;
}

/* Gives each pixel of one colour of a chessboard the layers that best suit it and its neighbours:
 * their weighted means, moved to explain what these leave of the image. */
static void relax_row(const level *at, layers *all, int y, int parity) {
    const int width = at->image->width;
    const ptrdiff_t up = y > 0 ? -width : 0, down = y + 1 < at->image->height ? width : 0;
    const lm_v4 zero = {0}, top = zero + at->brightest;
    for (int x = (y + parity) & 1; x < width; x += 2) {
        const size_t i = (size_t)y * width + x;
        const ptrdiff_t steps[] = {-(x > 0), x + 1 < width, up, down};
        const float *alpha = at->alpha->pixels + i, a = *alpha, b = 1 - a;
        layers *here = all + i, mean = {0};
        float pulls = 0;
#pragma GCC unroll 4
        for (int k = 0; k < 4; k++) {
            const float pull = least_pull + fabsf(a - alpha[steps[k]]);
            mean.front += here[steps[k]].front * pull;
            mean.back += here[steps[k]].back * pull;
            pulls += pull;
        }
        mean.front *= 1 / pulls, mean.back *= 1 / pulls;
        const lm_v4 left = (colour_at(at->image, i) - mean.front * a - mean.back * b) *
                           (1 / (pulls + a * a + b * b));
        here->front = lm_vf_min(lm_vf_max(mean.front + left * a, zero), top);
        here->back = lm_vf_min(lm_vf_max(mean.back + left * b, zero), top);
    }
}

/* Creates the layers of one level, from those of all the smaller ones. */
static lm_status estimate(const level *at, layers **result, lm_error *err) {
    const int width = at->image->width, height = at->image->height, threads = threads_for(at);
    const layers only = {colour_at(at->image, 0), colour_at(at->image, 0)};
    LM_AUTO_FREE layers *smaller = NULL;
    if (width > 1 || height > 1) {
        LM_AUTO(lm_image) image = {0}, alpha = {0};
        LM_TRY(halve(at->image, threads, &image, err));
        LM_TRY(halve(at->alpha, threads, &alpha, err));
        LM_TRY(estimate(&(level){&image, &alpha, at->brightest, at->threads}, &smaller, err));
    }
    layers *all = *result = lm_alloc(lm_image_area(at->image), sizeof *all);
    if (!all)
        return LM_FAIL_MEMORY(err);
    const layers *start = smaller ? smaller : &only;
    const int sweeps = width <= SMALL_SIDE && height <= SMALL_SIDE ? SMALL_SWEEPS : LARGE_SWEEPS;
#pragma omp parallel num_threads(threads)
    {
#pragma omp for
        for (int y = 0; y < height; y++)
            for (int x = 0; x < width; x++)
                all[(size_t)y * width + x] = start[(size_t)(y / 2) * ((width + 1) / 2) + x / 2];
        for (int pass = 0; pass < 2 * sweeps; pass++) {
#pragma omp for
            for (int y = 0; y < height; y++)
                relax_row(at, all, y, pass);
        }
    }
    return LM_OK;
}

/* Where a layer is all that shows, it is the image exactly. */
static lm_status extract(const level *at, const layers *all, bool front, lm_image *out,
                         lm_error *err) {
    const lm_image *image = at->image;
    if (!out)
        return LM_OK;
    LM_TRY(lm_image_create(out, image->width, image->height, image->channels, err));
#pragma omp parallel for num_threads(threads_for(at))
    for (size_t i = 0; i < lm_image_area(image); i++) {
        const lm_v4 hidden = front ? all[i].front : all[i].back;
        const lm_v4 colour = at->alpha->pixels[i] == (float)front ? colour_at(image, i) : hidden;
        float *to = out->pixels + image->channels * i;
        to[0] = colour[0];
        if (image->channels == 3)
            to[1] = colour[1], to[2] = colour[2];
    }
    return LM_OK;
}

lm_status lm_foreground_estimate(const lm_image *image, const lm_image *alpha, int threads,
                                 lm_image *foreground, lm_image *background, lm_error *err) {
    if (alpha->width != image->width || alpha->height != image->height || alpha->channels != 1 ||
        (image->channels != 1 && image->channels != 3))
        return LM_FAIL(err, LM_BAD_DATA,
                       "the foreground needs a grey or RGB image and a grey matte of one size");
    lm_v4 most = lm_vf_all(1);
    for (size_t i = 0; i < lm_image_area(image); i++)
        most = lm_vf_max(colour_at(image, i), most);
    const level whole = {image, alpha, fmaxf(fmaxf(most[0], most[1]), most[2]), threads};
    LM_AUTO_FREE layers *all = NULL;
    LM_TRY(estimate(&whole, &all, err));
    LM_TRY(extract(&whole, all, true, foreground, err));
    return extract(&whole, all, false, background, err);
}
