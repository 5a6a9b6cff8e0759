#include "relight/stage/people/shapes.h"

double lm_curve(const double *values, int count, double index) {
    index = LM_CLAMP(index, 0, count - 1);
    int i = (int)(index + 0.5);
    double t = index - i + 0.5;
    double before = values[LM_MAX(i - 1, 0)], after = values[LM_MIN(i + 1, count - 1)];
    return values[i] + (lm_square(1 - t) * (before - values[i]) + t * t * (after - values[i])) / 2;
}

double lm_mottle(lm_random random, lm_vec3 p, double size) {
    const double at[3] = {p.x / size, p.y / size, p.z / size};
    int64_t cell[3];
    double share[3], sum = 0;
    for (int axis = 0; axis < 3; axis++) {
        cell[axis] = (int64_t)floor(at[axis]);
        share[axis] = lm_ease(at[axis] - (double)cell[axis], 0, 1);
    }
    for (int corner = 0; corner < 8; corner++) {
        double weight = 1;
        random.counter = 0;
        for (int axis = 0; axis < 3; axis++) {
            int far = corner >> axis & 1;
            random.counter = random.counter * 65537 + (uint64_t)(cell[axis] + far);
            weight *= far ? share[axis] : 1 - share[axis];
        }
        sum += weight * lm_random_uniform(&random, -1, 1);
    }
    return sum;
}
