#include "gen/phone/policy.h"

#include "core/colour.h"
#include "core/metrics.h"

/* Seconds. Times that are rounded for a log must not make a timer miss its tick. */
#define SOON 1e-3
/* Seconds over which the gyroscope is smoothed, so that tremor is not movement. */
#define SMOOTHING 0.05

const lm_option lm_policy_options[] = {
    {LM_OPTION("kind", CHOICE, lm_policy_settings, kind, "always", "when the back camera runs"),
     .choices = LM_POLICIES},
    LM_POLICY_OPTIONS,
    {0},
};

/* Where cell `index` of a glimpse starts and ends, among so many pixels. It has at least one. */
static void cell(int index, int pixels, int *start, int *end) {
    *start = index * pixels / LM_GLIMPSE_SIDE;
    *end = LM_MAX((index + 1) * pixels / LM_GLIMPSE_SIDE, *start + 1);
}

static void take_glimpse(const lm_taken *frame, lm_glimpse *glimpse) {
    lm_size size = frame->placed.camera.size;
    glimpse->exposure = frame->exposure;
    for (int i = 0; i < LM_GLIMPSE_SIDE * LM_GLIMPSE_SIDE; i++) {
        int top, bottom, left, right;
        cell(i / LM_GLIMPSE_SIDE, size.height, &top, &bottom);
        cell(i % LM_GLIMPSE_SIDE, size.width, &left, &right);
        uint32_t sums[3] = {0};
        for (int y = top; y < bottom; y++) {
            const uint8_t *row = frame->codes + 3 * (size_t)y * size.width;
            for (const uint8_t *at = row + 3 * left; at < row + 3 * right; at += 3)
                sums[0] += at[0], sums[1] += at[1], sums[2] += at[2];
        }
        double white = 255.0 * (bottom - top) * (right - left);
        for (int c = 0; c < 3; c++)
            glimpse->linear[3 * i + c] = (float)lm_colour_decode(sums[c] / white, frame->gamma);
    }
}

lm_status lm_policy_check(const lm_policy_settings *s, lm_error *err) {
    if (s->shortest > s->longest)
        return LM_FAIL(err, LM_BAD_USAGE, "shortest: %g s is more than `longest`; give at most %g",
                       s->shortest, s->longest);
    return LM_OK;
}

void lm_policy_start(lm_policy *policy, const lm_policy_settings *settings) {
    *policy = (lm_policy){*settings, .waiting = true, .moved = -INFINITY};
}

static void feel(lm_policy *p, double elapsed, const float *gyroscope, int readings) {
    double period = elapsed / readings, taken = p->started ? -expm1(-period / SMOOTHING) : 0;
    for (int i = 0; i < readings; i++, gyroscope += 3) {
        lm_vec3 reading = {gyroscope[0], gyroscope[1], gyroscope[2]};
        /* The first readings have no known period, and are averaged. */
        double weight = p->started ? taken : 1.0 / (i + 1);
        p->spin = lm_vec3_add(p->spin, lm_vec3_scale(lm_vec3_sub(reading, p->spin), weight));
        if ((p->started || i == readings - 1) &&
            lm_vec3_length(p->spin) > p->settings.moving * LM_DEGREE)
            p->moved = p->time - (readings - 1 - i) * period;
    }
}

static void close_window(lm_policy *p) {
    const lm_policy_settings *s = &p->settings;
    if (s->kind != LM_TIMER && !p->first_window) {
        double next = p->changed ? p->interval / 2 : p->interval + s->growth;
        p->interval = LM_CLAMP(next, s->shortest, s->longest);
    }
    p->due += p->interval;
    p->earlier[LM_BACK] = p->latest[LM_BACK];
    p->streaming = p->changed = p->first_window = false;
}

bool lm_policy_decide(lm_policy *p, double time, const float *gyroscope, int readings) {
    const lm_policy_settings *s = &p->settings;
    double elapsed = p->started ? time - p->time : 0;
    p->time = time;
    if (s->kind == LM_MOTION && readings)
        feel(p, elapsed, gyroscope, readings);
    p->started = true;
    if (s->kind == LM_ALWAYS)
        return true;
    if (time - p->moved <= s->settle) {
        p->waiting = true;
        return p->streaming = false;
    }
    if (p->waiting) {
        p->waiting = p->changed = p->alerted = false;
        p->first_window = true;
        p->interval = s->interval;
        p->due = time;
    }
    if (p->streaming && time >= p->opened + s->window - SOON)
        close_window(p);
    if (!p->streaming && p->alerted)
        p->due = fmin(p->due, fmax(time, p->opened + s->shortest));
    if (!p->streaming && time >= p->due - SOON) {
        /* A tick between two calls keeps its place, so the mean interval is right. Missed ones are
         * not made up. */
        p->due = time - p->due < elapsed ? p->due : time;
        p->opened = time;
        p->streaming = true;
    }
    if (p->streaming) {
        p->earlier[LM_FRONT] = p->latest[LM_FRONT];
        p->changed |= p->alerted;
        p->alerted = false;
    }
    return p->streaming;
}

/* Both are brought to one exposure, since a camera's own hides a change of brightness. */
static lm_status differ(const lm_policy_settings *s, const lm_glimpse *a, const lm_glimpse *b,
                        bool *different, lm_error *err) {
    uint8_t codes[2][LM_GLIMPSE_VALUES];
    float exposure = fminf(a->exposure, b->exposure);
    lm_colour_codes(a->linear, LM_GLIMPSE_VALUES, exposure / a->exposure, LM_SRGB, codes[0]);
    lm_colour_codes(b->linear, LM_GLIMPSE_VALUES, exposure / b->exposure, LM_SRGB, codes[1]);
    lm_comparison pair = {codes[0],
                          codes[1],
                          LM_OF_UINT8,
                          LM_GLIMPSE_SIDE,
                          LM_GLIMPSE_SIDE,
                          3,
                          .weighting = LM_BY_TEXEL};
    double mse[LM_REGIONS], ssim[LM_REGIONS];
    LM_TRY(lm_metrics_mse(&pair, mse, err));
    LM_TRY(lm_metrics_ssim(&pair, 255, LM_WINDOW_UNIFORM, ssim, err));
    *different =
        lm_metrics_psnr(mse[LM_WHOLE], 255) < s->psnr || (s->ssim > 0 && ssim[LM_WHOLE] < s->ssim);
    return LM_OK;
}

/* Whether it would make use of a frame now, from LM_FRONT or LM_BACK. */
static bool watches(const lm_policy *p, int camera) {
    return p->settings.kind >= LM_ADAPTIVE &&
           (camera == LM_BACK ? p->streaming : p->settings.watch == LM_WATCH_BOTH);
}

lm_status lm_policy_show(lm_policy *p, int camera, const lm_taken *frame, lm_glimpse *glimpse,
                         lm_error *err) {
    if (!frame->codes || !watches(p, camera))
        return LM_OK;
    if (glimpse->exposure == 0)
        take_glimpse(frame, glimpse);
    p->latest[camera] = *glimpse;
    bool *changed = camera == LM_BACK ? &p->changed : &p->alerted;
    if (*changed || p->earlier[camera].exposure == 0)
        return LM_OK;
    return differ(&p->settings, &p->earlier[camera], glimpse, changed, err);
}
