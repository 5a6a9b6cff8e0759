#include "gen/phone/policy_trial.h"

#include "core/colour.h"
#include "core/loop.h"
#include "core/sphere.h"

/* One thread's memory. */
typedef struct {
    lm_log_cursor cursor;
    lm_policy *policies;
    lm_inlay inlays[2], drawn, reference;
    lm_running_map maps[LM_MAX_ENTRANTS];
    double *row_areas;
} player;

static void player_free(player *p) {
    lm_log_cursor_free(&p->cursor);
    lm_inlay *all[] = {&p->inlays[LM_FRONT], &p->inlays[LM_BACK], &p->drawn, &p->reference};
    for (size_t i = 0; i < LM_COUNT(all); i++)
        lm_inlay_free(all[i]);
    for (int k = 0; k < LM_MAX_ENTRANTS; k++)
        lm_running_map_free(&p->maps[k]);
    free(p->policies);
    free(p->row_areas);
}

static lm_status player_create(const lm_policy_trial *t, player *p, lm_error *err) {
    lm_size size = t->log->map;
    p->policies = lm_alloc(t->count, sizeof *p->policies);
    p->row_areas = lm_alloc(size.height, sizeof *p->row_areas);
    if (!p->policies || !p->row_areas)
        return LM_FAIL_MEMORY(err);
    for (int y = 0; y < size.height; y++)
        p->row_areas[y] = lm_sphere_texel_area(y, size.width, size.height);
    lm_inlay *all[] = {&p->inlays[LM_FRONT], &p->inlays[LM_BACK], &p->drawn, &p->reference};
    for (size_t i = 0; i < LM_COUNT(all); i++)
        LM_TRY(lm_inlay_create(all[i], size, err));
    for (int k = 0; k < t->count; k++)
        LM_TRY(lm_running_map_create(&p->maps[k], size, err));
    return LM_OK;
}

static lm_status decide(lm_policy_trial *t, const lm_log_sequence *s, player *p, lm_error *err) {
    const lm_log_cursor *now = &p->cursor;
    for (int k = 0; k < t->count; k++)
        lm_policy_start(&p->policies[k], &t->entrants[k].settings);
    for (int i = 0; i < s->count; i++) {
        LM_TRY(t->log->seek(t->log, s, i, false, &p->cursor, err));
        t->times[s->offset + i] = now->time;
        lm_glimpse front = {0}, back = {0};
        for (int k = 0; k < t->count; k++) {
            lm_policy *policy = &p->policies[k];
            LM_TRY(lm_policy_show(policy, LM_FRONT, &now->frames[LM_FRONT], &front, err));
            t->entrants[k].on[s->offset + i] =
                lm_policy_decide(policy, now->time, now->gyroscope, now->readings);
            LM_TRY(lm_policy_show(policy, LM_BACK, &now->frames[LM_BACK], &back, err));
        }
    }
    return LM_OK;
}

/* Relies on unseen texels being 0. */
static void fill_unseen(const lm_canvas *map, const double *row_areas) {
    double sums[3] = {0}, area = 0;
    size_t width = map->size.width;
    for (int y = 0; y < map->size.height; y++) {
        const uint8_t *row = map->partial + 3 * width * y, *mask = map->mask + width * y;
        int red = 0, green = 0, blue = 0, seen = 0;
#pragma omp simd reduction(+ : red, green, blue, seen)
        for (size_t x = 0; x < width; x++)
            red += row[3 * x], green += row[3 * x + 1], blue += row[3 * x + 2],
                seen += mask[x] != 0;
        sums[0] += red * row_areas[y], sums[1] += green * row_areas[y],
            sums[2] += blue * row_areas[y];
        area += seen * row_areas[y];
    }
    uint8_t mean[3];
    for (int c = 0; c < 3; c++)
        mean[c] = area > 0 ? (uint8_t)lround(sums[c] / area) : 128;
    const uint8_t *mask = map->mask;
    uint8_t *codes = map->partial;
    for (size_t i = 0, texels = width * map->size.height; i < texels; i++)
        if (!mask[i])
            memcpy(codes + 3 * i, mean, 3);
}

/* Adds this moment's errors. An entrant's map is judged at every step, camera on or off. */
static lm_status score_moment(lm_policy_trial *t, const lm_log_sequence *s, int index, player *p,
                              lm_error *err) {
    const lm_log_cursor *now = &p->cursor;
    const lm_canvas *drawn = &p->drawn.canvas, *reference = &p->reference.canvas;
    for (int k = LM_FRONT; k <= LM_BACK; k++)
        if (now->frames[k].codes)
            LM_TRY(lm_inlay_lay(&p->inlays[k], &now->frames[k], err));
    float gain = now->frames[now->frames[LM_FRONT].codes ? LM_FRONT : LM_BACK].exposure;
    size_t area = p->maps[0].area;
    for (int k = 0; k < t->count; k++) {
        if (t->entrants[k].on[s->offset + index])
            lm_running_map_add(&p->maps[k], &p->inlays[LM_BACK]);
        lm_running_map_draw(&p->maps[k], &p->inlays[LM_FRONT], gain, drawn);
        fill_unseen(drawn, p->row_areas);
        if (k == 0) {
            memcpy(reference->mask, drawn->mask, area);
            if (now->envmap)
                lm_colour_codes(now->envmap, 3 * area, 1, LM_SRGB, reference->partial);
            else
                memcpy(reference->partial, drawn->partial, 3 * area);
        }
        lm_comparison pair = {drawn->partial,    reference->partial, LM_OF_UINT8,
                              drawn->size.width, drawn->size.height, 3,
                              now->valid,        reference->mask};
        double mse[LM_REGIONS];
        LM_TRY(lm_metrics_mse(&pair, mse, err));
        for (int region = 0; region < LM_REGIONS; region++)
            t->entrants[k].errors[s - t->log->sequences][region] += mse[region] / s->count;
    }
    return LM_OK;
}

static lm_status score(lm_policy_trial *t, const lm_log_sequence *s, player *p, lm_error *err) {
    for (int k = 0; k < t->count; k++)
        lm_running_map_clear(&p->maps[k]);
    for (int i = 0; i < s->count; i++) {
        LM_TRY(t->log->seek(t->log, s, i, true, &p->cursor, err));
        LM_TRY(score_moment(t, s, i, p, err));
    }
    return LM_OK;
}

typedef lm_status pass(lm_policy_trial *, const lm_log_sequence *, player *, lm_error *);

static lm_status play_all(lm_policy_trial *t, pass *play, lm_error *err) {
    lm_loop loop = {(int64_t)t->log->count, err};
#pragma omp parallel num_threads((int)LM_MIN((size_t)t->threads, t->log->count))
    {
        LM_AUTO(player) p = {0};
        for (lm_turn turn = {0}; lm_loop_next(&loop, &turn);)
            if (p.policies || !(turn.status = player_create(t, &p, &turn.err)))
                turn.status = play(t, &t->log->sequences[turn.index], &p, &turn.err);
    }
    return loop.status;
}

double lm_policy_trial_end(const lm_policy_trial *t, const lm_log_sequence *s, int index) {
    const double *time = t->times + s->offset + index;
    return index + 1 < s->count ? time[1] : index ? 2 * time[0] - time[-1] : time[0];
}

static void count_seconds(const lm_policy_trial *t, lm_entrant *e) {
    e->camera_seconds = 0;
    for (const lm_log_sequence *s = t->log->sequences; s < t->log->sequences + t->log->count; s++)
        for (int i = 0; i < s->count; i++)
            if (e->on[s->offset + i])
                e->camera_seconds += lm_policy_trial_end(t, s, i) - t->times[s->offset + i];
}

static void run_timer(const lm_policy_trial *t, double interval, lm_entrant *e) {
    lm_policy timer;
    e->settings.interval = interval;
    for (const lm_log_sequence *s = t->log->sequences; s < t->log->sequences + t->log->count; s++) {
        lm_policy_start(&timer, &e->settings);
        for (int64_t i = s->offset; i < s->offset + s->count; i++)
            e->on[i] = lm_policy_decide(&timer, t->times[i], NULL, 0);
    }
    count_seconds(t, e);
}

static void match_timer(const lm_policy_trial *t, lm_entrant *e) {
    double wanted = t->entrants[e->equal_to].camera_seconds - 1e-6;
    double enough = e->settings.window, too_long = enough + t->seconds;
    for (int round = 0; round < 24; round++) {
        double middle = sqrt(enough * too_long);
        run_timer(t, middle, e);
        *(e->camera_seconds >= wanted ? &enough : &too_long) = middle;
    }
    run_timer(t, enough, e);
}

lm_status lm_policy_trial_run(lm_policy_trial *t, lm_error *err) {
    if (!(t->times = lm_alloc(t->log->moments, sizeof *t->times)))
        return LM_FAIL_MEMORY(err);
    for (lm_entrant *e = t->entrants; e < t->entrants + t->count; e++)
        if (!(e->on = lm_alloc(t->log->moments, 1)) ||
            !(e->errors = lm_alloc_zeroed(t->log->count, sizeof *e->errors)))
            return LM_FAIL_MEMORY(err);
    LM_TRY(play_all(t, decide, err));
    for (lm_entrant *e = t->entrants; e < t->entrants + t->count; e++) {
        if (e->equal_to)
            match_timer(t, e);
        else
            count_seconds(t, e);
        t->seconds = t->entrants[0].camera_seconds;
    }
    return t->log->has_frames ? play_all(t, score, err) : LM_OK;
}

void lm_policy_trial_free(lm_policy_trial *trial) {
    for (int k = 0; k < trial->count; k++) {
        free(trial->entrants[k].on);
        free(trial->entrants[k].errors);
    }
    free(trial->times);
}
