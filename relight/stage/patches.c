#include "relight/stage/patches.h"

/* Patches along the model's longest side, and spare cells around them. */
enum { ACROSS = 112, MARGIN = 2 };

/* Cosines between normals: of patches that share bounced light, and of a point that trusts its
 * patch's shadow. Creases and rims fail the second, and have small shadows of their own. */
static const double FELLOW = 0.7, TRUSTING = 0.93;

typedef struct {
    const lm_scene *scene;
    lm_patches *patches;
    int sides[3];
    int (*cells)[2]; /* the patch of surface, and of strands, in each cube of a grid */
    lm_point *points;
    size_t capacity;
} builder;

static void builder_free(builder *b) {
    free(b->cells);
    free(b->points);
}

void lm_patches_free(lm_patches *patches) {
    lm_patch_lists *all[] = {&patches->neighbours, &patches->fellows, &patches->sources};
    for (int i = 0; i < 3; i++) {
        free(all[i]->starts);
        free(all[i]->items);
    }
    free(patches->points);
    *patches = (lm_patches){0};
}

/* Hair fills a volume, and so would take far more patches than its soft shadows need. */
static double cell_side(const builder *b, const lm_point *point) {
    return b->patches->side * (point->strand ? 1.6 : 1);
}

/* `off_centre`, which may be NULL, gets the squared distance from the cell's middle. */
static int find_cell(const builder *b, const lm_point *point, double *off_centre) {
    const double p[3] = {point->position.x, point->position.y, point->position.z};
    int cell = 0;
    double sum = 0;
    for (int k = 0; k < 3; k++) {
        double at = (p[k] - b->scene->bounds.low[k]) / cell_side(b, point) + MARGIN;
        int whole = (int)LM_CLAMP(at, 1, b->sides[k] - 2);
        cell = cell * b->sides[k] + whole;
        sum += (at - whole - 0.5) * (at - whole - 0.5);
    }
    if (off_centre)
        *off_centre = sum;
    return cell;
}

static int *patch_at(const builder *b, const lm_point *point) {
    return &b->cells[find_cell(b, point, NULL)][point->strand];
}

/* Starts a patch with this point, unless its cell has one. */
static lm_status claim(builder *b, const lm_point *point, lm_error *err) {
    int *patch = patch_at(b, point);
    if (*patch != LM_NO_PATCH)
        return LM_OK;
    LM_TRY(lm_reserve(&b->points, &b->capacity, b->patches->count + 1, sizeof *b->points, err));
    *patch = b->patches->count++;
    b->points[*patch] = *point;
    return LM_OK;
}

/* The point nearest the middle of its cell stands for a patch. */
static lm_status claim_batch(builder *b, const lm_sighted *batch, lm_error *err) {
    for (int i = 0; i < batch->count; i++) {
        lm_point point = lm_points_get(&batch->points, i);
        LM_TRY(claim(b, &point, err));
        lm_point *holder = &b->points[*patch_at(b, &point)];
        double own, held;
        find_cell(b, &point, &own);
        find_cell(b, holder, &held);
        if (own < held)
            *holder = point;
    }
    return LM_OK;
}

/* Taking light from a patch a little way off hides the patches' borders. */
static int patch_near(const builder *b, lm_point point, lm_random *random) {
    double half = cell_side(b, &point) / 2;
    point.position.x += lm_random_uniform(random, -half, half);
    point.position.y += lm_random_uniform(random, -half, half);
    point.position.z += lm_random_uniform(random, -half, half);
    return *patch_at(b, &point);
}

static void assign_batch(const builder *b, lm_sighted *batch, lm_random *random) {
    for (int i = 0; i < batch->count; i++) {
        lm_point point = lm_points_get(&batch->points, i);
        int own = *patch_at(b, &point), near = patch_near(b, point, random);
        if (point.strand) {
            batch->shadow_patch[i] = near != LM_NO_PATCH ? near : own;
            continue;
        }
        bool trusts = lm_vec3_dot(point.smooth, b->points[own].smooth) > TRUSTING;
        bool fellow = lm_vec3_dot(point.smooth, b->points[near].smooth) > FELLOW;
        batch->shadow_patch[i] = trusts ? own : LM_NO_PATCH;
        batch->bounce_patch[i] = fellow ? near : own;
    }
}

static lm_status append(lm_patch_lists *lists, int item, lm_error *err) {
    LM_TRY(lm_reserve(&lists->items, &lists->capacity, lists->count + 1, sizeof(int), err));
    lists->items[lists->count++] = item;
    return LM_OK;
}

static lm_status end_list(lm_patch_lists *lists, int patch, lm_error *err) {
    LM_TRY(lm_reserve(&lists->starts, &lists->starts_capacity, patch + 2, sizeof(int), err));
    lists->starts[0] = 0;
    lists->starts[patch + 1] = (int)lists->count;
    return LM_OK;
}

/* What a ray from a patch met. */
typedef struct {
    bool met;
    lm_point point;
} echo;

static void sound(const builder *b, int patch, echo echoes[LM_PATCH_RAYS]) {
    const lm_point *from = &b->points[patch];
    lm_random random = lm_random_at((lm_random){0}, patch);
    lm_lattice lattice = lm_lattice_create(LM_PATCH_RAYS, &random);
    for (int i = 0; i < LM_PATCH_RAYS; i++) {
        double drawn[2];
        lm_lattice_point(&lattice, i, drawn);
        echoes[i].met =
            patch != LM_NO_PATCH && !from->strand &&
            lm_scene_bounce(b->scene, from, lm_draw_cosine(from->smooth, drawn), &echoes[i].point);
    }
}

/* Lists the sources of the patches from `start` to the present last. Sources that are out of the
 * camera's sight become new patches. */
static lm_status find_sources(builder *b, int start, int threads, lm_error *err) {
    const int count = b->patches->count;
    enum { CHUNK = 1024 };
    LM_AUTO_FREE echo(*echoes)[LM_PATCH_RAYS] = lm_alloc(CHUNK, sizeof *echoes);
    if (!echoes)
        return LM_FAIL_MEMORY(err);
    lm_patch_lists *sources = &b->patches->sources;
    for (int first = start; first < count; first += CHUNK) {
        int size = LM_MIN(CHUNK, count - first);
#pragma omp parallel for schedule(dynamic, 8) num_threads(lm_cpu_threads(threads))
        for (int i = 0; i < size; i++)
            sound(b, first + i, echoes[i]);
        for (int i = 0; i < size; i++) {
            for (const echo *e = echoes[i]; e < echoes[i] + LM_PATCH_RAYS; e++)
                if (e->met) {
                    LM_TRY(claim(b, &e->point, err));
                    LM_TRY(append(sources, *patch_at(b, &e->point), err));
                }
            LM_TRY(end_list(sources, first + i, err));
        }
    }
    return LM_OK;
}

/* Among the `sighted` first patches: no point asks about the others. */
static lm_status find_neighbours(const builder *b, int patch, int sighted, lm_error *err) {
    const lm_point *point = &b->points[patch];
    int cell = find_cell(b, point, NULL);
    for (int i = 0; i < 27 && patch != LM_NO_PATCH && patch < sighted; i++) {
        int step = ((i / 9 - 1) * b->sides[1] + i / 3 % 3 - 1) * b->sides[2] + i % 3 - 1;
        int other = b->cells[cell + step][point->strand];
        if (other == LM_NO_PATCH || other >= sighted || (point->strand && other != patch))
            continue;
        LM_TRY(append(&b->patches->neighbours, other, err));
        if (lm_vec3_dot(point->smooth, b->points[other].smooth) > FELLOW)
            LM_TRY(append(&b->patches->fellows, other, err));
    }
    LM_TRY(end_list(&b->patches->neighbours, patch, err));
    return end_list(&b->patches->fellows, patch, err);
}

static lm_status finish(const builder *b, int sighted, lm_error *err) {
    lm_patches *patches = b->patches;
    if (!(patches->points = lm_alloc_zeroed(patches->count / LM_BATCH + 1, sizeof(lm_points))))
        return LM_FAIL_MEMORY(err);
    for (int patch = 0; patch < patches->count; patch++) {
        LM_TRY(find_neighbours(b, patch, sighted, err));
        /* A patch sends the same light every way, its highlight's too: over all angles, about
         * twice what it reflects face on. */
        lm_point point = b->points[patch];
        float sheen = point.strand ? 0 : LM_MIN(2 * point.specular, 1);
        for (int c = 0; c < 3; c++)
            point.colour[c] += sheen * (1 - point.colour[c]);
        point.view = (lm_vec3){0};
        point.specular = 0;
        lm_points_set(&patches->points[patch / LM_BATCH], patch % LM_BATCH, &point);
    }
    return LM_OK;
}

lm_status lm_patches_build(const lm_scene *scene, lm_sightings *sightings, int threads,
                           lm_patches *patches, lm_error *err) {
    LM_AUTO(builder) b = {scene, patches};
    patches->side = lm_box_extent(&scene->bounds) / ACROSS;
    for (int k = 0; k < 3; k++)
        b.sides[k] =
            (int)((scene->bounds.high[k] - scene->bounds.low[k]) / patches->side) + 1 + 2 * MARGIN;
    if (!(b.cells = lm_alloc_zeroed(b.sides[0] * b.sides[1] * b.sides[2], sizeof *b.cells)))
        return LM_FAIL_MEMORY(err);
    LM_TRY(lm_reserve(&b.points, &b.capacity, 1, sizeof *b.points, err));
    b.points[patches->count++] = (lm_point){0};

    lm_sighted_row *const end = sightings->rows + sightings->count;
    for (lm_sighted_row *row = sightings->rows; row < end; row++)
        for (size_t i = 0; i < row->count; i++)
            LM_TRY(claim_batch(&b, &row->batches[i], err));
    lm_random random = {0};
    for (lm_sighted_row *row = sightings->rows; row < end; row++)
        for (size_t i = 0; i < row->count; i++)
            assign_batch(&b, &row->batches[i], &random);
    int sighted = patches->count;
    LM_TRY(find_sources(&b, 0, threads, err));
    int sounded = patches->count;
    LM_TRY(find_sources(&b, sighted, threads, err));
    /* Those that are two bounces from sight are lit by the lamp alone. */
    for (int patch = sounded; patch < patches->count; patch++)
        LM_TRY(end_list(&patches->sources, patch, err));
    return finish(&b, sighted, err);
}
