#include "relight/stage/sightings.h"

#include <string.h>

enum { MAX_GROUPS = 64 };

/* Samples that are shaded as one: where the most central of them is, with their mean colour and
 * normal. */
typedef struct {
    lm_point point;
    lm_vec3 normals;
    double colours[3];
    int count;
    double off_centre;
} group;

typedef struct {
    const lm_scene *scene;
    const lm_viewpoint *viewpoint;
    int samples;
    lm_sightings *sightings;
    lm_view *view;
} job;

static bool alike(const lm_point *a, const lm_point *b, double reach) {
    if (a->strand != b->strand || a->specular != b->specular || a->roughness != b->roughness)
        return false;
    lm_vec3 apart = lm_vec3_sub(a->position, b->position);
    /* Shadows in hair are soft, and its lobes are wide. */
    if (a->strand)
        return lm_vec3_dot(apart, apart) < 4 * reach * reach &&
               lm_vec3_dot(a->normal, b->normal) > 0.9;
    return lm_vec3_dot(apart, apart) < reach * reach && lm_vec3_dot(a->normal, b->normal) > 0.98;
}

/* Returns how many groups there are. */
static int sample_pixel(const job *j, int x, int y, group groups[MAX_GROUPS]) {
    lm_random random = lm_random_at(lm_random_at((lm_random){0}, y), x);
    lm_lattice lattice = lm_lattice_create(j->samples, &random);
    double reach = 0.01 * lm_box_extent(&j->scene->bounds);
    int count = 0;
    for (int i = 0; i < j->samples; i++) {
        lm_point point;
        if (!lm_viewpoint_hit(j->viewpoint, j->scene, x, y, &lattice, i, &point))
            continue;
        int at = 0;
        while (at < count && !alike(&groups[at].point, &point, reach))
            at++;
        if (at == MAX_GROUPS) {
            /* A tangle with no room for more: the sample takes another's shading. */
            at = i % MAX_GROUPS;
            point = groups[at].point;
        }
        if (at == count)
            groups[count++] = (group){.off_centre = INFINITY};
        double within[2];
        lm_lattice_point(&lattice, i, within);
        double off_centre = fabs(within[0] - 0.5) + fabs(within[1] - 0.5);
        if (off_centre < groups[at].off_centre) {
            groups[at].point = point;
            groups[at].off_centre = off_centre;
        }
        groups[at].count++;
        groups[at].normals = lm_vec3_add(groups[at].normals, point.normal);
        for (int c = 0; c < 3; c++)
            groups[at].colours[c] += point.colour[c];
    }
    return count;
}

/* A strand has no one normal, so it takes the way that its lock faces. */
static lm_vec3 facing(const lm_scene *scene, const lm_point *point) {
    if (!point->strand)
        return point->normal;
    lm_vec3 out = lm_vec3_add(lm_veil_outward(&scene->veil, point->position),
                              lm_vec3_scale(point->view, 0.15));
    out = lm_vec3_sub(out, lm_vec3_scale(point->normal, lm_vec3_dot(out, point->normal)));
    out = lm_vec3_add(out,
                      lm_vec3_scale(point->view, LM_MAX(-lm_vec3_dot(out, point->view), 0) + 1e-6));
    return lm_vec3_unit(out);
}

static lm_status keep(lm_sighted_row *row, const lm_point *point, int pixel, float share,
                      lm_error *err) {
    if (row->count == 0 || row->batches[row->count - 1].count == LM_BATCH) {
        LM_TRY(
            lm_reserve(&row->batches, &row->capacity, row->count + 1, sizeof *row->batches, err));
        row->batches[row->count++] = (lm_sighted){0};
    }
    lm_sighted *batch = &row->batches[row->count - 1];
    lm_points_set(&batch->points, batch->count, point);
    batch->pixel[batch->count] = pixel;
    batch->share[batch->count++] = share;
    return LM_OK;
}

static lm_status trace_pixel(const job *j, int x, int y, lm_error *err) {
    group groups[MAX_GROUPS];
    int count = sample_pixel(j, x, y, groups), covered = 0;
    double colours[3] = {0};
    lm_vec3 normals = {0};
    for (group *g = groups; g < groups + count; g++) {
        g->point.normal = lm_vec3_unit(g->normals);
        for (int c = 0; c < 3; c++) {
            g->point.colour[c] = (float)(g->colours[c] / g->count);
            colours[c] += g->colours[c];
        }
        covered += g->count;
        normals = lm_vec3_add(normals, lm_vec3_scale(facing(j->scene, &g->point), g->count));
        LM_TRY(keep(&j->sightings->rows[2 * y + g->point.strand], &g->point,
                    y * j->view->size.width + x, (float)g->count / (float)j->samples, err));
    }
    lm_mat3 to_camera = lm_mat3_transpose(j->viewpoint->rotation);
    normals = lm_vec3_scale(lm_mat3_apply(&to_camera, normals),
                            1 / LM_MAX(lm_vec3_length(normals), 1e-30));
    memcpy(lm_image_at(&j->view->normals, x, y), (float[]){normals.x, normals.y, normals.z},
           sizeof(float[3]));
    *lm_image_at(&j->view->alpha, x, y) = (float)covered / (float)j->samples;
    for (int c = 0; c < 3; c++)
        lm_image_at(&j->view->albedo, x, y)[c] = (float)(colours[c] / LM_MAX(covered, 1));
    return LM_OK;
}

lm_status lm_sightings_trace(const lm_scene *scene, const lm_viewpoint *viewpoint, int samples,
                             int threads, lm_sightings *sightings, lm_view *view, lm_error *err) {
    lm_size size = view->size = viewpoint->camera.size;
    LM_TRY(lm_image_create(&view->alpha, size.width, size.height, 1, err));
    LM_TRY(lm_image_create(&view->albedo, size.width, size.height, 3, err));
    LM_TRY(lm_image_create(&view->normals, size.width, size.height, 3, err));
    if (!(sightings->rows = lm_alloc_zeroed(2 * size.height, sizeof *sightings->rows)))
        return LM_FAIL_MEMORY(err);
    sightings->count = 2 * size.height;
    const job j = {scene, viewpoint, samples, sightings, view};
    bool failed = false;
#pragma omp parallel for schedule(dynamic) num_threads(lm_cpu_threads(threads))                    \
    reduction(||                                                                                   \
              : failed)
    for (int y = 0; y < size.height; y++) {
        lm_error only_memory;
        for (int x = 0; x < size.width && !failed; x++)
            failed = trace_pixel(&j, x, y, &only_memory) != LM_OK;
    }
    return failed ? LM_FAIL_MEMORY(err) : LM_OK;
}

void lm_sightings_free(lm_sightings *sightings) {
    for (int i = 0; i < sightings->count; i++)
        free(sightings->rows[i].batches);
    free(sightings->rows);
    *sightings = (lm_sightings){0};
}
