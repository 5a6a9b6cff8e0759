#include "gen/paired/track.h"

#include <string.h>

#include "core/geometry.h"
#include "core/percentile.h"

enum { X, Y, WIDTH, MEASURES, SPIKE_REACH = 2 };

/* A face is this many times as wide as the RMS radius of its steady landmarks. */
#define WIDTH_IN_RADII 3.1
/* A head comes nearer much more slowly than it seems to when it turns. */
#define SLOWER_ZOOM 4

typedef double measures[MEASURES];

/* The temples, the nose and the corners of the eyes, which talking and blinking leave in place. */
static const int steady[] = {0, 1, 2, 14, 15, 16, 27, 28, 29, 30, 31, 33, 35, 36, 39, 42, 45};

static bool measure(float (*points)[2], measures out) {
    double x = 0, y = 0, squares = 0, count = (int)LM_COUNT(steady);
    for (size_t i = 0; i < LM_COUNT(steady); i++) {
        double px = points[steady[i]][0], py = points[steady[i]][1];
        x += px / count, y += py / count, squares += (px * px + py * py) / count;
    }
    out[X] = x, out[Y] = y, out[WIDTH] = WIDTH_IN_RADII * sqrt(squares - x * x - y * y);
    return out[WIDTH] >= 2 && out[WIDTH] < 1e6;
}

/* Draws each point straight across the frames that lack it, if they are few enough. */
static void bridge(lm_footage *footage, int point, double seconds) {
    const lm_reel *reel = &footage->reels[LM_REEL_FRONT];
    const double *times = reel->times;
    for (int frame = 0, last = -1; frame < reel->frames; frame++) {
        const float *to = footage->landmarks[frame][point];
        if (isnan(to[0] + to[1]))
            continue;
        if (last >= 0 && frame > last + 1 && times[frame] - times[last + 1] <= seconds + 1e-6)
            for (int i = last + 1; i < frame; i++) {
                const float *from = footage->landmarks[last][point];
                double share = (times[i] - times[last]) / (times[frame] - times[last]);
                for (int c = 0; c < 2; c++)
                    footage->landmarks[i][point][c] = (float)(from[c] + share * (to[c] - from[c]));
            }
        last = frame;
    }
}

/* A detector that jumps elsewhere for a frame or two must not tug at the crop. */
static void remove_spikes(measures *raw, const uint8_t *presence, int frames, measures *calm) {
    for (int frame = 0; frame < frames; frame++)
        for (int m = 0; m < MEASURES && presence[frame]; m++) {
            double near[2 * SPIKE_REACH + 1];
            int count = 0;
            for (int i = LM_MAX(frame - SPIKE_REACH, 0); i <= frame + SPIKE_REACH && i < frames;
                 i++)
                if (presence[i])
                    near[count++] = raw[i][m];
            calm[frame][m] = lm_median(near, count);
        }
}

/* Nearly a Gaussian, at a fraction of the cost, and 0 beyond three standard deviations. */
static double bell(double time, double deviation) {
    double t = time / (3 * deviation + 1e-12), rest = t * t < 1 ? 1 - t * t : 0;
    return rest * rest * rest;
}

static double smoothed(measures *values, const uint8_t *presence, const lm_reel *reel, int frame,
                       int m, double deviation) {
    double sum = values[frame][m], total = 1;
    for (int step = -1; step <= 1; step += 2)
        for (int i = frame + step; i >= 0 && i < reel->frames; i += step) {
            double weight = bell(reel->times[i] - reel->times[frame], deviation);
            if (weight == 0)
                break;
            if (presence[i])
                sum += weight * values[i][m], total += weight;
        }
    return sum / total;
}

static lm_crop_box box_about(double x, double y, double side, lm_size crop) {
    double scale = side / LM_MIN(crop.width, crop.height);
    double width = scale * crop.width, height = scale * crop.height;
    return (lm_crop_box){x - width / 2, y - height / 2, width, height};
}

static lm_status hold_still(measures *calm, int frames, const lm_crop_settings *settings,
                            lm_track *track, lm_error *err) {
    LM_AUTO_FREE double *values = lm_alloc(frames, sizeof *values);
    if (!values)
        return LM_FAIL_MEMORY(err);
    measures usual;
    for (int m = 0; m < MEASURES; m++) {
        int count = 0;
        for (int i = 0; i < frames; i++)
            if (track->presence[i])
                values[count++] = calm[i][m];
        usual[m] = lm_median(values, count);
    }
    for (int i = 0; i < frames; i++)
        track->boxes[i] =
            box_about(usual[X], usual[Y], settings->faces * usual[WIDTH], settings->size);
    return LM_OK;
}

lm_status lm_track_follow(lm_footage *footage, const lm_crop_settings *settings, lm_track *track,
                          lm_error *err) {
    const lm_reel *reel = &footage->reels[LM_REEL_FRONT];
    int frames = reel->frames, found = 0;
    LM_AUTO_FREE measures *raw = lm_alloc_zeroed(2 * (size_t)frames, sizeof *raw);
    uint8_t *presence = track->presence = lm_alloc_zeroed(frames, 1);
    track->boxes = lm_alloc_zeroed(frames, sizeof(lm_crop_box));
    if (!raw || !presence || !track->boxes)
        return LM_FAIL_MEMORY(err);
    for (int i = 0; i < frames; i++) {
        bool seen = measure(footage->landmarks[i], raw[i]);
        /* Some detectors write zeros for a face that they have lost. */
        bool empty = !seen && !isnan(raw[i][X] + raw[i][Y]);
        for (int point = 0; empty && point < LM_FOOTAGE_LANDMARKS; point++)
            footage->landmarks[i][point][0] = footage->landmarks[i][point][1] = NAN;
        presence[i] = seen ? LM_FACE_SEEN : LM_FACE_LOST;
        found += seen && raw[i][X] > 0 && raw[i][X] < reel->size.width && raw[i][Y] > 0 &&
                 raw[i][Y] < reel->size.height;
    }
    if (!found)
        return LM_FAIL(err, LM_BAD_DATA,
                       "its landmarks put no face inside the %dx%d frontal frame; give them in "
                       "pixels of the upright video",
                       reel->size.width, reel->size.height);
    for (int point = 0; point < LM_FOOTAGE_LANDMARKS; point++)
        bridge(footage, point, settings->bridge);
    for (int i = 0; i < frames; i++)
        if (!presence[i] && measure(footage->landmarks[i], raw[i]))
            presence[i] = LM_FACE_BRIDGED;
    measures *calm = raw + frames;
    remove_spikes(raw, presence, frames, calm);
    if (!settings->moving)
        return hold_still(calm, frames, settings, track, err);
    for (int i = 0; i < frames; i++) {
        measures at;
        for (int m = 0; m < MEASURES; m++)
            at[m] = smoothed(calm, presence, reel, i, m,
                             settings->steady * (m == WIDTH ? SLOWER_ZOOM : 1));
        track->boxes[i] = box_about(at[X], at[Y], settings->faces * at[WIDTH], settings->size);
    }
    return LM_OK;
}

void lm_track_free(lm_track *track) {
    free(track->presence);
    free(track->boxes);
}

void lm_track_landmarks(const lm_track *track, const lm_footage *footage, int frame, double seconds,
                        lm_landmark out[LM_FOOTAGE_LANDMARKS]) {
    const lm_reel *reel = &footage->reels[LM_REEL_FRONT];
    /* As far on one side as on the other, or a moving head would lag at the ends. */
    int reach = 0;
    while (frame > reach && frame + reach + 1 < reel->frames &&
           track->presence[frame - reach - 1] && track->presence[frame + reach + 1] &&
           bell(reel->times[frame + reach + 1] - reel->times[frame], seconds) > 0)
        reach++;
    for (int point = 0; point < LM_FOOTAGE_LANDMARKS; point++) {
        double x = 0, y = 0, total = 0;
        for (int i = frame - reach; i <= frame + reach; i++) {
            double weight = bell(reel->times[i] - reel->times[frame], seconds);
            const float *own = footage->landmarks[i][point];
            x += weight * own[0], y += weight * own[1], total += weight;
        }
        out[point] = (lm_landmark){x / total, y / total};
    }
}

lm_crop_box lm_crop_box_shaped(lm_crop_box box, lm_size frame, lm_size crop) {
    bool given = box.width > 0;
    if (!given)
        box = (lm_crop_box){0, 0, frame.width, frame.height};
    double scale = (given ? fmax : fmin)(box.width / crop.width, box.height / crop.height);
    return box_about(box.left + box.width / 2, box.top + box.height / 2,
                     scale * LM_MIN(crop.width, crop.height), crop);
}
