#include "core/cube.h"

const lm_cube lm_cube_upright_cross = {
    .columns = 3,
    .rows = 4,
    .faces = {{1, 0, {0, 1, 0}, {1, 0, 0}, {0, 0, -1}},
              {0, 1, {-1, 0, 0}, {0, 0, -1}, {0, -1, 0}},
              {1, 1, {0, 0, -1}, {1, 0, 0}, {0, -1, 0}},
              {2, 1, {1, 0, 0}, {0, 0, 1}, {0, -1, 0}},
              {1, 2, {0, -1, 0}, {1, 0, 0}, {0, 0, 1}},
              {1, 3, {0, 0, 1}, {1, 0, 0}, {0, 1, 0}}},
};

const lm_cube lm_cube_level_cross = {
    .columns = 4,
    .rows = 3,
    .faces = {{1, 0, {0, 1, 0}, {1, 0, 0}, {0, 0, -1}},
              {0, 1, {-1, 0, 0}, {0, 0, -1}, {0, -1, 0}},
              {1, 1, {0, 0, -1}, {1, 0, 0}, {0, -1, 0}},
              {2, 1, {1, 0, 0}, {0, 0, 1}, {0, -1, 0}},
              {3, 1, {0, 0, 1}, {-1, 0, 0}, {0, -1, 0}},
              {1, 2, {0, -1, 0}, {1, 0, 0}, {0, 0, 1}}},
};

const lm_cube lm_cube_openexr = {
    .columns = 1,
    .rows = 6,
    .samples_on_edges = true,
    .faces = {{0, 0, {-1, 0, 0}, {0, 0, -1}, {0, -1, 0}},
              {0, 1, {1, 0, 0}, {0, 0, 1}, {0, -1, 0}},
              {0, 2, {0, 1, 0}, {-1, 0, 0}, {0, 0, 1}},
              {0, 3, {0, -1, 0}, {-1, 0, 0}, {0, 0, -1}},
              {0, 4, {0, 0, -1}, {1, 0, 0}, {0, -1, 0}},
              {0, 5, {0, 0, 1}, {-1, 0, 0}, {0, -1, 0}}},
};

bool lm_cube_fits(const lm_cube *cube, lm_size size) {
    return size.width % cube->columns == 0 &&
           size.height == size.width / cube->columns * cube->rows;
}

const lm_cube *lm_cube_cross(lm_size size) {
    if (lm_cube_fits(&lm_cube_upright_cross, size))
        return &lm_cube_upright_cross;
    return lm_cube_fits(&lm_cube_level_cross, size) ? &lm_cube_level_cross : NULL;
}
