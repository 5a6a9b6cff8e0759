/* Samples are rounded to whole numbers wherever libjpeg rounds them, so that the quantiser nearly
 * always decides as libjpeg's does. */
#include "core/pixel_vector.h"
#include "formats/jpeg.h"

#define RED 0.299f
#define BLUE 0.114f
#define GREEN (1 - RED - BLUE)
/* Adding this and taking it away leaves the nearest whole number. */
#define ROUNDER 0x1.8p23f

typedef float line __attribute__((vector_size(32)));
typedef struct {
    line rows[8];
} block;

/* Luma, blue and red differences, all centred on 0. Each has whole blocks. */
typedef struct {
    lm_size size;
    int stride; /* of luma, and twice that of chroma */
    float *planes[3], *rows;
} picture;

LM_INLINE lm_vf whole(lm_vf v) {
    return v + ROUNDER - ROUNDER;
}

/* Writes row `y` of luma, and adds its chroma at full resolution to `sums`. */
LM_INLINE void split_row(const picture *p, const uint8_t *codes, int y, float *sums) {
    float *rgb = p->rows + 2 * p->stride;
    for (int i = 0; i < 3 * p->size.width; i += LM_LANES)
        lm_vf_store(rgb + i, lm_vi_float(lm_vi_load_bytes(codes + i)));
    for (int i = 3 * p->size.width; i < 3 * p->stride; i++)
        rgb[i] = rgb[i - 3];
    for (int x = 0; x < p->stride; x += LM_LANES) {
        lm_vf red = lm_vf_channel(rgb + 3 * x, 0), blue = lm_vf_channel(rgb + 3 * x, 2);
        lm_vf luma = RED * red + GREEN * lm_vf_channel(rgb + 3 * x, 1) + BLUE * blue;
        lm_vf_store(p->planes[0] + (size_t)y * p->stride + x, whole(luma) - 128);
        float *blues = sums + x, *reds = blues + p->stride;
        lm_vf_store(blues, lm_vf_load(blues) + whole((blue - luma) * (0.5f / (1 - BLUE))));
        lm_vf_store(reds, lm_vf_load(reds) + whole((red - luma) * (0.5f / (1 - RED))));
    }
}

LM_INLINE void split(const picture *p, const uint8_t *codes) {
    lm_vi evens = 2 * lm_vi_lanes();
    /* Halves go down and up in turn. */
    lm_vf bias = lm_vi_float(lm_vi_lanes() & 1) * 0.25f - 0.125f;
    for (int y = 0; y < p->size.height; y += 2) {
        memset(p->rows, 0, 2 * (size_t)p->stride * sizeof(float));
        for (int row = y; row < y + 2; row++)
            split_row(p, codes + 3 * (size_t)LM_MIN(row, p->size.height - 1) * p->size.width, row,
                      p->rows);
        for (int c = 1; c < 3; c++)
            for (int x = 0; x < p->stride; x += 2 * LM_LANES) {
                const float *sums = p->rows + (c - 1) * p->stride + x;
                lm_vf a = lm_vf_load(sums), b = lm_vf_load(sums + LM_LANES);
                lm_vf sum = lm_vf_pick(a, b, evens) + lm_vf_pick(a, b, evens + 1);
                lm_vf_store(p->planes[c] + (size_t)y * p->stride / 4 + x / 2,
                            whole(sum * 0.25f + bias));
            }
    }
}

LM_INLINE void multiply(const block *a, const block *b, block *product) {
    const float *scalars = (const float *)a;
#pragma GCC unroll 8
    for (int r = 0; r < 8; r++) {
        line sum = scalars[8 * r] * b->rows[0];
#pragma GCC unroll 7
        for (int k = 1; k < 8; k++)
            sum += scalars[8 * r + k] * b->rows[k];
        product->rows[r] = sum;
    }
}

typedef struct {
    block cosines, transposed, steps, per_step;
} transform;

static void prepare(const float steps[64], transform *t) {
    float cosines[32];
    for (int i = 0; i < 32; i++)
        cosines[i] = cosf((float)(i * LM_PI / 16)) / 2;
    for (int r = 0; r < 8; r++)
        for (int k = 0; k < 8; k++) {
            t->cosines.rows[r][k] = t->transposed.rows[k][r] =
                cosines[r ? (2 * k + 1) * r % 32 : 4];
            t->steps.rows[r][k] = steps[8 * r + k];
            /* Halves go away from zero. */
            t->per_step.rows[r][k] = 1.00001f / steps[8 * r + k];
        }
}

/* Each step is taken for several blocks in turn, so that none waits for its own last result. */
enum { GROUP = 4 };

static void quantise_group(const transform *t, float *corner, int stride, int count) {
    block a[GROUP], b[GROUP];
    for (int i = 0; i < count; i++)
        for (int r = 0; r < 8; r++)
            memcpy(&a[i].rows[r], corner + r * stride + 8 * i, sizeof(line));
    for (int i = 0; i < count; i++)
        multiply(&t->cosines, &a[i], &b[i]);
    for (int i = 0; i < count; i++) {
        multiply(&b[i], &t->transposed, &a[i]);
        for (int r = 0; r < 8; r++)
            a[i].rows[r] =
                (a[i].rows[r] * t->per_step.rows[r] + ROUNDER - ROUNDER) * t->steps.rows[r];
    }
    for (int i = 0; i < count; i++)
        multiply(&a[i], &t->cosines, &b[i]);
    for (int i = 0; i < count; i++) {
        multiply(&t->transposed, &b[i], &a[i]);
        for (int r = 0; r < 8; r++)
            memcpy(corner + r * stride + 8 * i, &a[i].rows[r], sizeof(line));
    }
}

static void quantise(float *plane, lm_size size, int stride, const float steps[64]) {
    transform t;
    prepare(steps, &t);
    for (int y = size.height; y % 8; y++)
        memcpy(plane + (size_t)y * stride, plane + (size_t)(y - 1) * stride,
               stride * sizeof *plane);
    for (int y = 0; y < size.height; y += 8)
        for (int x = 0; x < size.width; x += 8 * GROUP)
            quantise_group(&t, plane + (size_t)y * stride + x, stride,
                           LM_MIN(GROUP, (size.width - x + 7) / 8));
}

LM_INLINE lm_vf sample_at(const float *at) {
    /* An even block often lies half-way between two codes, and libjpeg takes the upper. */
    return whole(lm_vf_clamp(lm_vf_load(at) + 1e-3f, -128, 127));
}

/* Chroma is interpolated: three parts of the nearer sample to one of the farther, each way. */
LM_INLINE void join_row(const picture *p, lm_size half, int y, uint8_t *codes) {
    int other = LM_CLAMP(y / 2 + y % 2 * 2 - 1, 0, half.height - 1);
    float *mixed[] = {p->rows + 1, p->rows + p->stride + 1};
    for (int c = 0; c < 2; c++) {
        const float *near = p->planes[c + 1] + (size_t)(y / 2) * p->stride / 2;
        const float *far = p->planes[c + 1] + (size_t)other * p->stride / 2;
        for (int x = 0; x < half.width; x += LM_LANES)
            lm_vf_store(mixed[c] + x, 3 * sample_at(near + x) + sample_at(far + x));
        mixed[c][-1] = mixed[c][0];
        mixed[c][half.width] = mixed[c][half.width - 1];
    }
    lm_vi odd = lm_vi_lanes() & 1, near = (lm_vi_lanes() >> 1) + 1, far = near + 2 * odd - 1;
    lm_vf bias = (0.5f - lm_vi_float(odd)) / 16;
    int32_t *pixels = (int32_t *)(p->rows + 2 * p->stride);
    for (int x = 0; x < p->size.width; x += LM_LANES) {
        lm_vf chroma[2], luma = sample_at(p->planes[0] + (size_t)y * p->stride + x) + 128.5f;
        for (int c = 0; c < 2; c++) {
            lm_vf v = lm_vf_load(mixed[c] + x / 2 - 1);
            chroma[c] = whole((3 * lm_vf_pick(v, v, near) + lm_vf_pick(v, v, far)) / 16 + bias);
        }
        lm_vf blue = 2 * (1 - BLUE) * chroma[0], red = 2 * (1 - RED) * chroma[1];
        lm_vf green = -RED / GREEN * red - BLUE / GREEN * blue;
        lm_vi_store(pixels + x, lm_vf_int(lm_vf_clamp(luma + red, 0, 255)) |
                                    lm_vf_int(lm_vf_clamp(luma + green, 0, 255)) << 8 |
                                    lm_vf_int(lm_vf_clamp(luma + blue, 0, 255)) << 16);
    }
    lm_store_rgb(pixels, p->size.width, codes);
}

static void degrade(uint8_t *codes, lm_size size, const lm_jpeg_tables *tables, float *scratch) {
    /* A row of chroma holds whole vectors of any width. */
    picture p = {size, (size.width + 31) / 32 * 32};
    size_t area = (size_t)p.stride * ((size.height + 15) & ~15);
    p.planes[0] = scratch;
    p.planes[1] = p.planes[0] + area;
    p.planes[2] = p.planes[1] + area / 4;
    p.rows = p.planes[2] + area / 4;
    lm_size half = {(size.width + 1) / 2, (size.height + 1) / 2};
    split(&p, codes);
    for (int c = 0; c < 3; c++)
        quantise(p.planes[c], c ? half : size, c ? p.stride / 2 : p.stride, tables->steps[c > 0]);
    for (int y = 0; y < size.height; y++)
        join_row(&p, half, y, codes + 3 * (size_t)y * size.width);
}

LM_DEFINE_KERNELS(lm_jpeg_kernels) = {degrade};
