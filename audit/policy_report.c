#include "audit/policy_report.h"

#include "audit/tree.h"
#include "core/text.h"
#include "formats/file.h"
#include "gen/phone/battery.h"
#include "gen/phone/policy_trial.h"

/* The entrants: one of each kind, a timer to equal each of the last two, then the curves. */
enum { FIRST_EQUAL = LM_POLICY_KINDS, FIRST_OF_CURVES = FIRST_EQUAL + 2 };

static const double PACES[] = {0.35, 0.5, 0.7, 1.5, 2.5, 5};

static void enter(const lm_policy_request *request, lm_policy_trial *t) {
    for (t->count = 0; t->count < FIRST_OF_CURVES; t->count++) {
        lm_entrant *e = &t->entrants[t->count];
        e->settings = request->policy;
        e->settings.kind = t->count < FIRST_EQUAL ? (lm_policy_kind)t->count : LM_TIMER;
        e->equal_to = t->count < FIRST_EQUAL ? 0 : LM_ADAPTIVE + t->count - FIRST_EQUAL;
    }
    for (int kind = LM_TIMER; kind < LM_POLICY_KINDS && request->plot; kind++)
        for (size_t i = 0; i < LM_COUNT(PACES); i++) {
            lm_policy_settings *s = &t->entrants[t->count++].settings;
            *s = t->entrants[kind].settings;
            s->interval *= PACES[i], s->growth *= PACES[i];
            s->shortest *= PACES[i], s->longest *= PACES[i];
        }
}

static json_t *figure(double value) {
    return isfinite(value) ? json_real(round(value * 1e4) / 1e4) : json_null();
}

static double psnr(const lm_policy_trial *t, const lm_entrant *e, size_t sequence,
                   lm_metric_region region) {
    bool known = t->log->has_truth || (t->log->has_frames && region == LM_SEEN);
    return known ? lm_metrics_psnr(e->errors[sequence][region], 255) : NAN;
}

/* Over the sequences: the mean of `e`'s PSNR less `rival`'s, which may be NULL, and its error. */
static double mean_psnr(const lm_policy_trial *t, const lm_entrant *e, const lm_entrant *rival,
                        lm_metric_region region, double *error) {
    double sum = 0, squares = 0, count = 0;
    for (size_t i = 0; i < t->log->count; i++) {
        double value = psnr(t, e, i, region) - (rival ? psnr(t, rival, i, region) : 0);
        /* A sequence with no valid texel has no say. */
        if (!isnan(value))
            sum += value, squares += value * value, count++;
    }
    *error = count > 1 ? sqrt(fmax(squares - sum * sum / count, 0) / (count * (count - 1))) : NAN;
    return count ? sum / count : NAN;
}

/* For each sequence, the start and end of every stretch with the camera on. */
static json_t *schedule(const lm_policy_trial *t, const lm_entrant *e) {
    json_t *all = json_array();
    for (const lm_log_sequence *s = t->log->sequences; s < t->log->sequences + t->log->count; s++) {
        json_t *stretches = json_array();
        const uint8_t *on = e->on + s->offset;
        for (int i = 0, start = 0; i < s->count; i++)
            if (!on[i])
                start = i + 1;
            else if (i + 1 == s->count || !on[i + 1])
                lm_tree_push(&stretches, json_pack("[oo]", figure(t->times[s->offset + start]),
                                                   figure(lm_policy_trial_end(t, s, i))));
        lm_tree_push(&all, stretches);
    }
    return all;
}

static json_t *describe(const lm_policy_trial *t, const lm_entrant *e, bool scheduled) {
    int length;
    const char *name = lm_option_choice(lm_policy_options, e->settings.kind, &length);
    double battery = lm_battery_used(e->camera_seconds, t->seconds), error;
    return json_pack("{ss% so so so so so so so so*}", "policy", name, (size_t)length, "interval",
                     figure(e->settings.kind == LM_ALWAYS ? NAN : e->settings.interval),
                     "camera_seconds", figure(e->camera_seconds), "camera_share",
                     figure(e->camera_seconds / t->seconds), "battery", figure(battery),
                     "battery_in_10_minutes",
                     figure(battery * LM_BATTERY_TRIAL_SECONDS / t->seconds), "psnr",
                     figure(mean_psnr(t, e, NULL, LM_WHOLE, &error)), "psnr_seen",
                     figure(mean_psnr(t, e, NULL, LM_SEEN, &error)), "schedule",
                     scheduled ? schedule(t, e) : NULL);
}

static json_t *describe_lead(const lm_policy_trial *t, const lm_entrant *timer,
                             lm_metric_region region) {
    double error, lead = mean_psnr(t, &t->entrants[timer->equal_to], timer, region, &error);
    return json_pack("{so so}", "mean", figure(lead), "standard_error", figure(error));
}

static json_t *write_up(const lm_policy_trial *t, bool scheduled) {
    json_t *policies = json_array(), *curves = json_array();
    for (int k = 0; k < FIRST_EQUAL; k++) {
        json_t *entry = describe(t, &t->entrants[k], scheduled);
        if (k >= LM_ADAPTIVE) {
            const lm_entrant *timer = &t->entrants[FIRST_EQUAL + k - LM_ADAPTIVE];
            lm_tree_put(&entry, "equal_timer", describe(t, timer, scheduled));
            lm_tree_put(&entry, "lead", describe_lead(t, timer, LM_WHOLE));
            lm_tree_put(&entry, "lead_seen", describe_lead(t, timer, LM_SEEN));
        }
        lm_tree_push(&policies, entry);
    }
    for (int k = FIRST_OF_CURVES; k < t->count; k++)
        lm_tree_push(&curves, describe(t, &t->entrants[k], false));
    const lm_policy_log *log = t->log;
    return json_pack("{sI so ss? sb so so}", "sequences", (json_int_t)log->count, "seconds",
                     figure(t->seconds), "reference",
                     log->has_truth    ? "truth"
                     : log->has_frames ? "always"
                                       : NULL,
                     "has_motion", log->has_gyroscope, "policies", policies, "curves", curves);
}

static lm_status open_log(const lm_policy_request *request, lm_policy_log *log, lm_error *err) {
    const char *path = request->log;
    if (lm_path_is_folder(path) || lm_text_ends_with(path, ".h5") ||
        lm_text_ends_with(path, ".json"))
        return lm_policy_log_corpus(path, request->split, log, err);
    if (request->split != LM_SPLITS)
        return LM_FAIL(err, LM_BAD_USAGE, "%s is a table, which has no splits; leave split out",
                       path);
    const double fovs[] = {request->front_fov * LM_DEGREE, request->fov * LM_DEGREE};
    return lm_policy_log_table(path, fovs, log, err);
}

lm_status lm_policy_report(const lm_policy_request *request, json_t **report, lm_error *err) {
    LM_TRY(lm_policy_check(&request->policy, err));
    if (request->plot && !lm_text_ends_with(request->plot, ".svg"))
        return LM_FAIL(err, LM_BAD_USAGE, "%s: the plot is an SVG; end its name in .svg",
                       request->plot);
    LM_AUTO(lm_policy_log) log = {0};
    LM_TRY(open_log(request, &log, err));
    if (request->plot && !log.has_frames)
        return LM_FAIL(
            err, LM_BAD_DATA,
            "%s names no images, so there is no map quality to plot; add a column 'image'",
            request->log);
    LM_AUTO(lm_policy_trial) trial = {&log, lm_cpu_threads(request->threads)};
    enter(request, &trial);
    LM_TRY(lm_policy_trial_run(&trial, err));
    if (!(trial.seconds > 0))
        return LM_FAIL(err, LM_BAD_DATA,
                       "%s: each sequence has one step, so no time passes; make more samples",
                       request->log);
    json_auto_t *made = write_up(&trial, request->schedule);
    if (!made)
        return LM_FAIL_MEMORY(err);
    if (request->plot)
        LM_TRY(lm_policy_plot(made, request->plot, err));
    *report = json_incref(made);
    return LM_OK;
}
