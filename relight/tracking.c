#include "relight/tracking.h"

#include "core/letters.h"
#include "core/loop.h"
#include "relight/sweep.h"

typedef struct {
    const lm_camera_pictures *pictures;
    lm_tracking *tracking;
    lm_flow_pyramid matte, reference;
    double best_fit; /* of a frame's edges to the matte's */
} search;

static void search_free(search *s) {
    lm_flow_pyramid_free(&s->matte);
    lm_flow_pyramid_free(&s->reference);
}

static lm_status read_frame(const search *s, int frame, lm_flow_pyramid *pyramid, lm_error *err) {
    LM_AUTO(lm_image) image = {0};
    LM_TRY(lm_camera_read_light(s->pictures, s->tracking->frames[frame].image, NULL, &image, err));
    return lm_flow_pyramid_create(&image, pyramid, err);
}

/* How strongly a picture changes where the matte does, whatever its brightness. */
static double outline_fit(const lm_image *matte, const lm_image *picture) {
    double fit = 0, light = 0;
    for (int y = 1; y < matte->height; y++)
        for (int x = 1; x < matte->width; x++) {
            const float *a = lm_image_at(matte, x, y), *p = lm_image_at(picture, x, y);
            int up = -matte->width;
            fit += fabsf((*a - a[-1]) * (*p - p[-1]) + (*a - a[up]) * (*p - p[up]));
            light += *p;
        }
    return light > 0 ? fit / light : 0;
}

static void judge_frame(search *s, int frame, const lm_flow_pyramid *pyramid) {
    double fit = outline_fit(&s->matte.levels[0], &pyramid->levels[0]);
#pragma omp critical(lm_tracking)
    if (fit > s->best_fit || (fit == s->best_fit && frame < s->tracking->reference))
        s->best_fit = fit, s->tracking->reference = frame;
}

static void fit_frame(search *s, int frame, const lm_flow_pyramid *pyramid) {
    lm_flow_find(&s->reference, &s->matte, pyramid, &s->tracking->fits[frame]);
}

static lm_status visit_frames(search *s, void (*visit)(search *, int, const lm_flow_pyramid *),
                              int threads, lm_error *err) {
    lm_loop loop = {s->tracking->count, err};
#pragma omp parallel num_threads(lm_affordable_threads(s->pictures->size, 0, threads))
    for (lm_turn turn = {0}; lm_loop_next(&loop, &turn);) {
        LM_AUTO(lm_flow_pyramid) pyramid = {0};
        if (!(turn.status = read_frame(s, (int)turn.index, &pyramid, &turn.err)))
            visit(s, (int)turn.index, &pyramid);
    }
    return loop.status;
}

static lm_status name_reference(const lm_camera_files *camera, lm_tracking *tracking,
                                lm_error *err) {
    const char *name = lm_path_name(camera->settings.reference);
    for (tracking->reference = 0; tracking->reference < tracking->count; tracking->reference++)
        if (lm_case_order(lm_path_name(tracking->frames[tracking->reference].image), name) == 0)
            return LM_OK;
    return LM_FAIL(err, LM_BAD_DATA,
                   "%s: the reference '%s' is no tracking frame; name one such as %s",
                   camera->folder, name, lm_path_name(tracking->frames[0].image));
}

lm_status lm_tracking_find(const lm_camera_pictures *pictures, const lm_image *alpha, int threads,
                           lm_tracking *tracking, lm_error *err) {
    const lm_camera_files *camera = pictures->camera;
    *tracking = (lm_tracking){.count = camera->tracking_count, .frames = camera->tracking};
    tracking->fits = lm_alloc(tracking->count, sizeof *tracking->fits);
    if (!tracking->fits)
        return LM_FAIL_MEMORY(err);
    LM_AUTO(search) s = {.pictures = pictures, .tracking = tracking};
    if (alpha->pixels)
        LM_TRY(lm_flow_pyramid_create(alpha, &s.matte, err));
    if (camera->settings.reference)
        LM_TRY(name_reference(camera, tracking, err));
    else if (alpha->pixels)
        LM_TRY(visit_frames(&s, judge_frame, threads, err));
    LM_TRY(read_frame(&s, tracking->reference, &s.reference, err));
    return visit_frames(&s, fit_frame, threads, err);
}

void lm_tracking_free(lm_tracking *tracking) {
    free(tracking->fits);
    *tracking = (lm_tracking){0};
}

static void blend_frames(const lm_tracking *tracking, int before, int after, double time,
                         lm_flow *flow) {
    double start = tracking->frames[before].time, span = tracking->frames[after].time - start;
    double share = span > 0 ? LM_CLAMP((time - start) / span, 0, 1) : 0;
    lm_flow_blend(&tracking->fits[before].flow, &tracking->fits[after].flow, (float)share, flow);
}

void lm_tracking_flow(const lm_tracking *tracking, double time, lm_flow *flow) {
    int after = 1;
    while (after < tracking->count - 1 && tracking->frames[after].time < time)
        after++;
    blend_frames(tracking, after - 1, after, time, flow);
}

/* Of the distance between two flows, over the subject. */
static double mean_square(const lm_flow *a, const lm_flow *b, const float *cover) {
    double sum = 0, weight = 0;
    for (int i = 0; i < LM_FLOW_NODES; i++) {
        double x = a->at[i][0] - b->at[i][0], y = a->at[i][1] - b->at[i][1];
        sum += cover[i] * (x * x + y * y), weight += cover[i];
    }
    return weight > 0 ? sum / weight : 0;
}

lm_drift lm_tracking_drift(const lm_tracking *tracking) {
    static const lm_flow still;
    const float *cover = tracking->fits[tracking->reference].cover;
    double before = 0, left = 0;
    for (int i = 0; i < tracking->count; i++) {
        const lm_flow_fit *fit = &tracking->fits[i];
        before += mean_square(&fit->flow, &still, cover) / tracking->count;
        left += mean_square(&fit->misfit, &still, cover) / tracking->count;
        if (i == 0 || i == tracking->count - 1)
            continue;
        /* No frame shows what interpolation misses between two of them. For smooth motion it is, in
         * mean square, a thirtieth of what it misses at a frame that is left out. */
        lm_flow guess;
        blend_frames(tracking, i - 1, i + 1, tracking->frames[i].time, &guess);
        left += mean_square(&fit->flow, &guess, cover) / 30 / (tracking->count - 2);
    }
    return (lm_drift){tracking->count, sqrt(before), sqrt(left)};
}
