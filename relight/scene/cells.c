#include "relight/scene/cells.h"

#include "core/sphere.h"
#include "relight/voronoi.h"

enum { WIDTH = 256, HEIGHT = 128, DIRECTIONS_EACH = 48 };

static int owner(const lm_light_cells *cells, lm_vec3 direction) {
    double u, v;
    lm_sphere_locate(direction, &u, &v);
    return cells->owners[LM_MIN((int)(v * HEIGHT), HEIGHT - 1) * WIDTH + (int)(u * WIDTH) % WIDTH];
}

static void measure(lm_light_cells *cells) {
    for (int y = 0; y < HEIGHT; y++) {
        double area = lm_sphere_texel_area(y, WIDTH, HEIGHT);
        for (int x = 0; x < WIDTH; x++) {
            int here = cells->owners[y * WIDTH + x];
            const int next[2] = {cells->owners[y * WIDTH + (x + 1) % WIDTH],
                                 cells->owners[LM_MIN(y + 1, HEIGHT - 1) * WIDTH + x]};
            cells->areas[here] += area;
            for (int k = 0; k < 2; k++)
                cells->adjacent[here * cells->count + next[k]] =
                    cells->adjacent[next[k] * cells->count + here] = here != next[k];
        }
    }
}

static void deal_directions(lm_light_cells *cells, int total) {
    int filled[LM_MOST_CELLS] = {0};
    for (int i = 0; i < total; i++)
        cells->starts[owner(cells, lm_sphere_lattice(i, total)) + 1]++;
    for (int k = 0; k < cells->count; k++)
        cells->starts[k + 1] += cells->starts[k];
    for (int i = 0; i < total; i++) {
        lm_vec3 direction = lm_sphere_lattice(i, total);
        int k = owner(cells, direction);
        cells->directions[cells->starts[k] + filled[k]++] = direction;
    }
}

lm_status lm_light_cells_create(int count, lm_light_cells *cells, lm_error *err) {
    if (count < LM_FEWEST_CELLS || count > LM_MOST_CELLS)
        return LM_FAIL(err, LM_BAD_USAGE, "cells: %d is not from %d to %d", count, LM_FEWEST_CELLS,
                       LM_MOST_CELLS);
    int total = count * DIRECTIONS_EACH;
    *cells = (lm_light_cells){count, .owners = lm_alloc((size_t)WIDTH * HEIGHT, sizeof(uint16_t)),
                              .adjacent = lm_alloc_zeroed(count, count),
                              .directions = lm_alloc(total, sizeof(lm_vec3))};
    if (!cells->owners || !cells->adjacent || !cells->directions)
        return LM_FAIL_MEMORY(err);
    for (int k = 0; k < count; k++)
        cells->centres[k] = lm_sphere_lattice(k, count);
    /* So even a lattice leaves no gap. */
    LM_TRY(lm_voronoi(cells->centres, count, (lm_size){WIDTH, HEIGHT}, 1, cells->owners, err));
    measure(cells);
    deal_directions(cells, total);
    return LM_OK;
}

void lm_light_cells_free(lm_light_cells *cells) {
    free(cells->owners);
    free(cells->adjacent);
    free(cells->directions);
    *cells = (lm_light_cells){0};
}

lm_status lm_light_cells_paint(const lm_light_cells *cells, const double (*radiance)[3],
                               lm_image *map, lm_error *err) {
    LM_TRY(lm_image_create(map, WIDTH, HEIGHT, 3, err));
    for (size_t i = 0; i < lm_image_values(map); i++)
        map->pixels[i] = (float)radiance[cells->owners[i / 3]][i % 3];
    return LM_OK;
}
