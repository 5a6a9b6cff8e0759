#include "matting/multigrid.h"

static size_t place_count(const lm_grid *grid) {
    return (size_t)grid->stride * (grid->size.height + 4);
}

static lm_status start_grid(lm_grid *grid, lm_size size, int threads, lm_error *err) {
    *grid = (lm_grid){size, size.width + 4};
    grid->numbers = lm_alloc_zeroed(place_count(grid), sizeof *grid->numbers);
    grid->values = lm_alloc_zeroed(place_count(grid), sizeof *grid->values);
    grid->wanted = lm_alloc_zeroed(place_count(grid), sizeof *grid->wanted);
    if (!grid->numbers || !grid->values || !grid->wanted)
        return LM_FAIL_MEMORY(err);
    return lm_stripes_create(&grid->stripes, size.height, threads, err);
}

/* Keeps the nodes that a pixel or a finer node is interpolated from: the same one twice, or two. */
static void mark(const lm_grid *grid, int left, int right, int top, int bottom) {
    for (int y = top; y <= bottom; y++)
        for (int x = left; x <= right; x++)
            grid->numbers[lm_grid_place(grid, x, y)] = 1;
}

static void mark_pixels(const lm_grid *grid, const lm_laplacian *matrix) {
    for (int s = 0; s < lm_stripes_items(&matrix->stripes); s++) {
        const lm_span span = matrix->spans[s];
        const int first = span.x + __builtin_ctz(span.unknown);
        const int last = span.x + 31 - __builtin_clz(span.unknown);
        mark(grid, (first + 1) / LM_NODE_PITCH, (last + 3) / LM_NODE_PITCH,
             (span.y + 1) / LM_NODE_PITCH, (span.y + 3) / LM_NODE_PITCH);
    }
}

static void mark_nodes(const lm_grid *grid, const lm_grid *fine) {
    for (int n = 0; n < lm_stripes_items(&fine->stripes); n++) {
        const int x = fine->places[n] % fine->stride - 2, y = fine->places[n] / fine->stride - 2;
        mark(grid, x / 2, (x + 1) / 2, y / 2, (y + 1) / 2);
    }
}

static lm_status number_nodes(lm_grid *grid, lm_error *err) {
    int count = 0;
    for (size_t place = 0; place < place_count(grid); place++) {
        count += grid->numbers[place];
        grid->numbers[place]--;
    }
    lm_node *nodes = lm_alloc_zeroed(count + 1, sizeof *nodes);
    grid->nodes = nodes ? nodes + 1 : NULL;
    grid->places = lm_alloc(count, sizeof *grid->places);
    if (!nodes || !grid->places)
        return LM_FAIL_MEMORY(err);
    count = 0;
    for (int y = 0; y < grid->size.height; y++) {
        for (int start = 0; start < 2; start++)
            for (int x = start; x < grid->size.width; x += 2) {
                const int place = lm_grid_place(grid, x, y);
                if (grid->numbers[place] < 0)
                    continue;
                grid->places[count] = place;
                grid->numbers[place] = count++;
            }
        grid->stripes.firsts[y / LM_STRIPE_ROWS + 1] = count;
    }
    return LM_OK;
}

lm_status lm_multigrid_create(lm_multigrid *multigrid, const lm_laplacian *matrix, lm_error *err) {
    const lm_multigrid_kernels *kernels = lm_multigrid_kernels_get();
    *multigrid = (lm_multigrid){matrix};
    lm_size size = {(matrix->image->width + 2) / LM_NODE_PITCH + 1,
                    (matrix->image->height + 2) / LM_NODE_PITCH + 1};
    for (const lm_grid *fine = NULL; !fine || fine->size.width > 2 || fine->size.height > 2;) {
        lm_grid *grid = &multigrid->grids[multigrid->count++];
        LM_TRY(start_grid(grid, size, matrix->stripes.threads, err));
        if (fine)
            mark_nodes(grid, fine);
        else
            mark_pixels(grid, matrix);
        LM_TRY(number_nodes(grid, err));
        lm_stripes_run(fine ? &fine->stripes : &matrix->stripes, false,
                       fine ? kernels->nodes.project : kernels->pixels.project,
                       &(lm_grid_pass){matrix, fine, grid});
        lm_stripes_run(&grid->stripes, false, kernels->invert, &(lm_grid_pass){.fine = grid});
        size = (lm_size){size.width / 2 + 1, size.height / 2 + 1};
        fine = grid;
    }
    return LM_OK;
}

void lm_multigrid_free(lm_multigrid *multigrid) {
    for (lm_grid *grid = multigrid->grids; grid < multigrid->grids + multigrid->count; grid++) {
        free(grid->stripes.firsts);
        free(grid->places);
        free(grid->nodes ? grid->nodes - 1 : NULL);
        free(grid->numbers);
        free(grid->values);
        free(grid->wanted);
    }
}

static void clear(const void *context, int first, int end) {
    const lm_grid *grid = context;
    for (int n = first; n < end; n++)
        grid->values[grid->places[n]] = grid->wanted[grid->places[n]] = (lm_d4){0};
}

static void cycle_grid(const lm_multigrid *multigrid, int level) {
    const lm_multigrid_kernels *kernels = lm_multigrid_kernels_get();
    const lm_grid *grid = &multigrid->grids[level];
    const lm_grid_pass pass = {.fine = grid, .coarse = grid + 1};
    lm_stripes_run(&grid->stripes, false, kernels->forwards, &pass);
    if (level + 1 < multigrid->count) {
        lm_stripes_run(&pass.coarse->stripes, false, clear, pass.coarse);
        lm_stripes_run(&grid->stripes, false, kernels->nodes.gather, &pass);
        cycle_grid(multigrid, level + 1);
        /* A second visit halves the iterations on wide regions. On thin ones, whose grids shrink
         * slowly, it would cost more than all the rest. */
        if (3 * lm_stripes_items(&pass.coarse->stripes) < lm_stripes_items(&grid->stripes))
            cycle_grid(multigrid, level + 1);
        lm_stripes_run(&grid->stripes, false, kernels->nodes.correct, &pass);
    }
    lm_stripes_run(&grid->stripes, true, kernels->backwards, &pass);
}

void lm_multigrid_cycle(const lm_multigrid *multigrid, const lm_v8 *residual, lm_v8 *scratch) {
    const lm_laplacian_kernels *sweeps = lm_laplacian_kernels_get();
    const lm_grid_transfers *transfers = &lm_multigrid_kernels_get()->pixels;
    const lm_stripes *stripes = &multigrid->matrix->stripes;
    const lm_laplacian_pass sweep = {multigrid->matrix, residual, scratch};
    const lm_grid_pass pass = {multigrid->matrix, NULL, multigrid->grids, residual, scratch};
    lm_stripes_run(stripes, false, sweeps->forwards, &sweep);
    lm_stripes_run(stripes, false, sweeps->multiply, &sweep);
    lm_stripes_run(&pass.coarse->stripes, false, clear, pass.coarse);
    lm_stripes_run(stripes, false, transfers->gather, &pass);
    cycle_grid(multigrid, 0);
    lm_stripes_run(stripes, false, transfers->correct, &pass);
    lm_stripes_run(stripes, true, sweeps->backwards, &sweep);
}
