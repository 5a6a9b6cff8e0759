/* Part of a video frame, as planes of 8-bit codes, one after another and with no padding. */
#ifndef LM_FORMATS_PLANES_H
#define LM_FORMATS_PLANES_H

#include <stdbool.h>

#include "core/image.h"

/* In pixels of the whole, upright frame. */
typedef struct {
    int left, top;
    lm_size size;
} lm_window;

typedef enum { LM_MATRIX_AUTO, LM_MATRIX_601, LM_MATRIX_709, LM_MATRIX_2020 } lm_video_matrix;
#define LM_VIDEO_MATRICES "auto|bt601|bt709|bt2020"
typedef enum { LM_RANGE_AUTO, LM_RANGE_LIMITED, LM_RANGE_FULL } lm_video_range;
#define LM_VIDEO_RANGES "auto|limited|full"

typedef struct {
    /* The planes: grey; Y, Cb and Cr; or green, blue and red. Alpha follows them. */
    enum { LM_PLANES_GREY, LM_PLANES_YUV, LM_PLANES_GBR } colour;
    bool alpha;
    bool limited; /* black is 16 and white 235 */
    lm_video_matrix matrix;
    int shift_x, shift_y; /* Cb and Cr are halved so many times */
    bool sited_left;      /* they lie on the even columns, not between two */
} lm_planes;

static inline int lm_planes_count(const lm_planes *planes) {
    return (planes->colour == LM_PLANES_GREY ? 1 : 3) + planes->alpha;
}
static inline bool lm_planes_is_chroma(const lm_planes *planes, int plane) {
    return planes->colour == LM_PLANES_YUV && (plane == 1 || plane == 2);
}
static inline lm_size lm_planes_size(const lm_planes *planes, lm_size size, int plane) {
    if (!lm_planes_is_chroma(planes, plane))
        return size;
    return (lm_size){(size.width + planes->shift_x) >> planes->shift_x,
                     (size.height + planes->shift_y) >> planes->shift_y};
}
/* Where a plane starts; the one past the last gives the bytes of all. */
static inline size_t lm_planes_offset(const lm_planes *planes, lm_size size, int plane) {
    size_t offset = 0;
    for (int i = 0; i < plane; i++) {
        lm_size own = lm_planes_size(planes, size, i);
        offset += (size_t)own.width * own.height;
    }
    return offset;
}
static inline size_t lm_planes_bytes(const lm_planes *planes, lm_size size) {
    return lm_planes_offset(planes, size, lm_planes_count(planes));
}

#endif
