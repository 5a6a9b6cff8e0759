#include "relight/trace/viewpoint.h"

lm_lattice lm_lattice_create(int count, lm_random *random) {
    lm_lattice lattice = {count, lm_random_below(random, 1 << 30)};
    for (int k = 0; k < 2; k++)
        lattice.shift[k] = lm_random_unit(random);
    return lattice;
}

/* Every step is reversible, so this permutes the numbers up to the next power of two; repeating it
 * until it falls below the count permutes those. */
static int shuffle(const lm_lattice *lattice, uint32_t index) {
    int bits = 32 - __builtin_clz((lattice->count - 1) | 1);
    uint32_t mask = (1u << bits) - 1;
    do
        for (int round = 0; round < 3; round++) {
            index = (index * 0x9e3779b5u + (lattice->order >> 7 * round)) & mask;
            index ^= index >> (bits + 1) / 2;
        }
    while (index >= (uint32_t)lattice->count);
    return (int)index;
}

void lm_lattice_point(const lm_lattice *lattice, int index, double point[2]) {
    const double golden = 0.6180339887498949;
    index = shuffle(lattice, index);
    double turns = index * golden + lattice->shift[1];
    point[0] = LM_MIN((index + lattice->shift[0]) / lattice->count, 1 - 0x1p-53);
    point[1] = turns - (int)turns;
}

bool lm_viewpoint_hit(const lm_viewpoint *viewpoint, const lm_scene *scene, int x, int y,
                      const lm_lattice *lattice, int index, lm_point *point) {
    double within[2];
    lm_lattice_point(lattice, index, within);
    lm_vec3 ray = lm_camera_ray(&viewpoint->camera, x + within[0], y + within[1]);
    return lm_scene_hit(scene, viewpoint->position,
                        lm_vec3_unit(lm_mat3_apply(&viewpoint->rotation, ray)), point);
}
