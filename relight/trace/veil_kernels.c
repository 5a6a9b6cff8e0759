#include "core/vector.h"
#include "relight/trace/veil.h"

enum { SIDE = LM_VEIL_SIDE, SLICE = SIDE * SIDE };

LM_INLINE lm_vf mix(lm_vf a, lm_vf b, lm_vf part) {
    return a + (b - a) * part;
}

/* A slice's depth is its own hair, plus the depth where the light crossed the slice before. */
static void cast_slice(const float *before, const float *density, float down, float across,
                       float length, float *slice) {
    int row = down < 0 ? -SIDE : SIDE, column = across < 0 ? -1 : 1;
    lm_vf rows = lm_vf_all(fabsf(down)), columns = lm_vf_all(fabsf(across));
    for (int i = SIDE; i < SLICE - SIDE; i += LM_LANES) {
        const float *from = before + i;
        lm_vf near = mix(lm_vf_load(from), lm_vf_load(from + column), columns);
        lm_vf far = mix(lm_vf_load(from + row), lm_vf_load(from + row + column), columns);
        lm_vf depth = mix(near, far, rows) + lm_vf_load(density + i) * length;
        lm_vf_store(slice + i, lm_vf_select(depth > 1e-6f, depth, lm_vf_all(0)));
    }
    for (int i = 0; i < SIDE; i++)
        slice[i] = slice[SLICE - 1 - i] = slice[i * SIDE] = slice[i * SIDE + SIDE - 1] = 0;
}

static void cast(const lm_veil *veil, lm_vec3 direction, lm_veil_shadow *shadow) {
    const float step[3] = {(float)direction.x * veil->scale[0], (float)direction.y * veil->scale[1],
                           (float)direction.z * veil->scale[2]};
    int axis = 0;
    for (int k = 1; k < 3; k++)
        axis = fabsf(step[k]) > fabsf(step[axis]) ? k : axis;
    float length = 1 / fabsf(step[axis]);
    shadow->axis = axis;
    for (int k = 0; k < 3; k++)
        shadow->step[k] = step[k] * length + 1e-20f;
    /* The first two slices on the light's side hold no hair, nor do the last two. */
    int onward = step[axis] > 0 ? -SLICE : SLICE, first = onward > 0 ? 0 : LM_VEIL_NODES - SLICE;
    for (int i = 0, at = first; i < SIDE; i++, at += onward)
        if (i < 2 || i == SIDE - 1)
            memset(shadow->depths + at, 0, SLICE * sizeof(float));
        else
            cast_slice(shadow->depths + at - onward, veil->density[axis] + at,
                       shadow->step[(axis + 1) % 3], shadow->step[(axis + 2) % 3], length,
                       shadow->depths + at);
}

/* Between two nodes that follow each other in memory. */
LM_INLINE lm_vf between(const float *depths, lm_vi index, lm_vf part) {
    lm_vf first = {0}, second = {0};
    LM_EACH_LANE(i) {
        first[i] = depths[index[i]];
        second[i] = depths[index[i] + 1];
    }
    return mix(first, second, part);
}

static void look_up(const lm_veil *veil, const lm_veil_shadow *shadow, const lm_batch3 positions,
                    float depths[LM_BATCH]) {
    for (int at = 0; at < LM_BATCH; at += LM_LANES) {
        /* A node counts all its own hair, so it holds the depth from half a step behind it. */
        lm_vf start[3], part[3], enter = lm_vf_all(LM_VEIL_CLEARANCE + 0.5f);
        lm_vf leave = lm_vf_all(INFINITY);
        for (int k = 0; k < 3; k++) {
            start[k] = (lm_vf_load(positions[k] + at) - veil->origin[k]) * veil->scale[k];
            float inverse = 1 / shadow->step[k];
            lm_vf low = (1 - start[k]) * inverse, high = (SIDE - 2 - start[k]) * inverse;
            enter = lm_vf_max(enter, lm_vf_min(low, high));
            leave = lm_vf_min(leave, lm_vf_max(low, high));
        }
        lm_vi crosses = enter < leave, index = {0};
        lm_vf_store(depths + at, lm_vf_all(0));
        if (!lm_vi_bits(crosses))
            continue;
        for (int i = 0; i < 3; i++) {
            int k = (shadow->axis + i) % 3;
            lm_vf place = lm_vf_clamp(start[k] + enter * shadow->step[k], 1, SIDE - 2);
            index = index * SIDE + lm_vf_int(place);
            part[i] = place - lm_vi_float(lm_vf_int(place));
        }
        const float *near = shadow->depths, *far = near + SLICE;
        lm_vf depth =
            mix(mix(between(near, index, part[2]), between(near + SIDE, index, part[2]), part[1]),
                mix(between(far, index, part[2]), between(far + SIDE, index, part[2]), part[1]),
                part[0]);
        lm_vf_store(depths + at, lm_vf_select(crosses, depth, lm_vf_all(0)));
    }
}

LM_DEFINE_KERNELS(lm_veil_kernels) = {cast, look_up};
