#include "relight/flow.h"

#include "core/geometry.h"

void lm_flow_blend(const lm_flow *a, const lm_flow *b, float share, lm_flow *blend) {
    for (int i = 0; i < LM_FLOW_NODES; i++)
        for (int k = 0; k < 2; k++)
            blend->at[i][k] = a->at[i][k] + share * (b->at[i][k] - a->at[i][k]);
}

lm_flow_row lm_flow_row_at(const lm_flow *flow, lm_size size, int y) {
    float place = ((float)y + 0.5f) * LM_FLOW_CELLS / (float)size.height;
    lm_flow_row row = {.row = (int)place,
                       .down = place - floorf(place),
                       .per_pixel = LM_FLOW_CELLS / (float)size.width};
    for (int i = 0; i <= LM_FLOW_CELLS; i++) {
        int above = row.row * (LM_FLOW_CELLS + 1) + i, below = above + LM_FLOW_CELLS + 1;
        for (int k = 0; k < 2; k++)
            row.at[i][k] =
                flow->at[above][k] + row.down * (flow->at[below][k] - flow->at[above][k]);
    }
    return row;
}

static inline void find_taps(float place, int size, int taps[4], float weights[4]) {
    place = LM_CLAMP(place, 0, (float)size - 1);
    int whole = (int)place;
    float t = place - (float)whole, u = 1 - t;
    weights[0] = -0.5f * t * u * u, weights[1] = 1 + t * t * (1.5f * t - 2.5f);
    weights[3] = -0.5f * u * t * t, weights[2] = 1 + u * u * (1.5f * u - 2.5f);
    for (int i = 0; i < 4; i++)
        taps[i] = LM_CLAMP(whole + i - 1, 0, size - 1);
}

void lm_flow_sample(const lm_image *image, float x, float y, float *out) {
    int columns[4], rows[4];
    float across[4], down[4];
    find_taps(x, image->width, columns, across);
    find_taps(y, image->height, rows, down);
    /* Four channels at once; the image's slack covers what is read past the last pixel. */
    typedef float four __attribute__((vector_size(16), aligned(4)));
    four sum = {0};
    for (int j = 0; j < 4; j++) {
        four line = {0};
        for (int i = 0; i < 4; i++)
            line += across[i] * *(const four *)lm_image_at(image, columns[i], rows[j]);
        sum += down[j] * line;
    }
    for (int c = 0; c < image->channels; c++)
        out[c] = LM_MAX(sum[c], 0);
}

lm_status lm_flow_undo(const lm_flow *flow, lm_image *image, lm_error *err) {
    lm_image still;
    LM_TRY(lm_image_create(&still, image->width, image->height, image->channels, err));
    for (int y = 0; y < image->height; y++) {
        lm_flow_row row = lm_flow_row_at(flow, (lm_size){image->width, image->height}, y);
        for (int x = 0; x < image->width; x++) {
            float across, shift[2];
            lm_flow_row_sample(&row, x, &across, shift);
            lm_flow_sample(image, (float)x + shift[0], (float)y + shift[1],
                           lm_image_at(&still, x, y));
        }
    }
    lm_image_free(image);
    *image = still;
    return LM_OK;
}
