/* A batch's vectors and colours in the types of core/vector.h, for kernels. */
#ifndef LM_RELIGHT_TRACE_BATCH_VECTOR_H
#define LM_RELIGHT_TRACE_BATCH_VECTOR_H

#include "core/vector.h"
#include "relight/trace/points.h"

LM_INLINE lm_vf3 lm_batch3_load(const lm_batch3 batch, int at) {
    return (lm_vf3){lm_vf_load(batch[0] + at), lm_vf_load(batch[1] + at),
                    lm_vf_load(batch[2] + at)};
}
LM_INLINE void lm_batch3_store(lm_batch3 batch, int at, lm_vf3 v) {
    lm_vf_store(batch[0] + at, v.x);
    lm_vf_store(batch[1] + at, v.y);
    lm_vf_store(batch[2] + at, v.z);
}
LM_INLINE lm_vf lm_vf_gather(const void *values, lm_vi index) {
#if LM_LANES == 16
    return _mm512_i32gather_ps((__m512i)index, values, 4);
#else
    lm_vf found = {0};
    LM_EACH_LANE(i) {
        float value;
        memcpy(&value, (const float *)values + index[i], sizeof value);
        found[i] = value;
    }
    return found;
#endif
}
LM_INLINE lm_vf3 lm_vf3_add(lm_vf3 a, lm_vf3 b) {
    return (lm_vf3){a.x + b.x, a.y + b.y, a.z + b.z};
}
LM_INLINE lm_vf3 lm_vf3_sub(lm_vf3 a, lm_vf3 b) {
    return (lm_vf3){a.x - b.x, a.y - b.y, a.z - b.z};
}
LM_INLINE lm_vf3 lm_vf3_scale(lm_vf3 a, lm_vf by) {
    return (lm_vf3){a.x * by, a.y * by, a.z * by};
}
LM_INLINE lm_vf3 lm_vf3_cross(lm_vf3 a, lm_vf3 b) {
    return (lm_vf3){a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x};
}
/* Zero stays zero. */
LM_INLINE lm_vf3 lm_vf3_unit(lm_vf3 a) {
    return lm_vf3_scale(a, 1 / lm_vf_sqrt(lm_vf_max(lm_vf3_dot(a, a), lm_vf_all(1e-36f))));
}
LM_INLINE lm_vf3 lm_vf3_select(lm_vi condition, lm_vf3 yes, lm_vf3 no) {
    return (lm_vf3){lm_vf_select(condition, yes.x, no.x), lm_vf_select(condition, yes.y, no.y),
                    lm_vf_select(condition, yes.z, no.z)};
}

#endif
