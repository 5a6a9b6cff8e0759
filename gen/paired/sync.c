#include "gen/paired/sync.h"

#include "core/colour.h"
#include "core/geometry.h"
#include "core/loop.h"
#include "gen/paired/match.h"
#include "gen/paired/reel.h"

enum { GRID = 48, BATCH = 32, CAMERAS = 2, GROWTH = 4 };

/* Faster cameras are compared at this period, which bounds the work. */
#define LEAST_PERIOD (1 / 120.0)
/* 30 frames a second taken for 29.97 is 1,000 parts in a million. */
#define MOST_DRIFT 3000

/* One camera's brightness, known for the frames from `first` up to `end`. */
typedef struct {
    const lm_reel *reel;
    lm_reel_reader reader;
    double *levels;
    int first, end, wanted;
} meter;

typedef struct {
    meter meters[CAMERAS];
    double linear[256], period;
    int threads;
    const lm_progress *progress;
} survey;

static void survey_free(survey *s) {
    for (int i = 0; i < CAMERAS; i++) {
        lm_reel_reader_free(&s->meters[i].reader);
        free(s->meters[i].levels);
    }
}

static lm_status measure(const survey *s, meter *m, int frame, lm_error *err) {
    uint8_t planes[4 * GRID * GRID];
    LM_TRY(lm_reel_read(&m->reader, frame, planes, err));
    const lm_planes *layout = &m->reader.planes;
    int count = (layout->colour == LM_PLANES_GBR ? 3 : 1) * GRID * GRID;
    double sum = 0;
    for (int i = 0; i < count; i++)
        sum +=
            s->linear[layout->limited ? LM_CLAMP((planes[i] - 16) * 255 / 219, 0, 255) : planes[i]];
    m->levels[frame] = sum / count;
    return LM_OK;
}

static lm_status measure_batch(const survey *s, meter *m, lm_error *err) {
    lm_loop loop = {.count = LM_MIN(BATCH, m->wanted - m->end), .err = err};
#pragma omp parallel num_threads(m->reel->video ? 1 : s->threads)
    for (lm_turn turn = {0}; lm_loop_next(&loop, &turn);)
        turn.status = measure(s, m, m->end + (int)turn.index, &turn.err);
    m->end += (int)loop.count;
    return loop.status;
}

/* The cameras take turns, so that both decoders work at once. */
static lm_status measure_wanted(survey *s, lm_error *err) {
    meter *a = &s->meters[0], *b = &s->meters[1];
    int total = a->wanted - a->end + b->wanted - b->end;
    for (int left = total; left > 0;) {
        LM_TRY(measure_batch(s, a, err));
        LM_TRY(measure_batch(s, b, err));
        left = a->wanted - a->end + b->wanted - b->end;
        if (!lm_progress_step(s->progress, "frames compared", total - left, total))
            return LM_FAIL(err, LM_STOPPED, "stopped while synchronising");
    }
    return LM_OK;
}

static lm_status match_measured(survey *s, lm_match *match, lm_error *err) {
    LM_TRY(measure_wanted(s, err));
    lm_brightness seen[CAMERAS];
    for (int i = 0; i < CAMERAS; i++) {
        const meter *m = &s->meters[i];
        seen[i] =
            (lm_brightness){m->end - m->first, m->reel->times + m->first, m->levels + m->first};
    }
    return lm_match_find(&seen[LM_REEL_EGO], &seen[LM_REEL_FRONT], s->period, match, err);
}

static double duration(const meter *m) {
    return m->reel->times[m->reel->frames - 1];
}

static lm_status refuse(const lm_match *match, double seconds, lm_error *err) {
    if (match->verdict == LM_MATCH_RIVAL)
        lm_error_set(err, "offsets of %.3f s and %.3f s fit about equally well", match->offset,
                     match->rival);
    else if (match->verdict == LM_MATCH_VAGUE)
        lm_error_set(err, "the offset is about %.2f s, but the light changes too slowly to tell",
                     match->offset);
    else
        lm_error_set(err, "in %.0f s %s", ceil(seconds),
                     match->verdict == LM_MATCH_FLAT ? "one of them sees no change of brightness"
                                                     : "they share no clear change of brightness");
    lm_error_prefix(err, "the cameras cannot be synchronised, as the match is ambiguous");
    lm_error_append(err, "; give `offset`, the frontal clock's seconds at the first head-worn "
                         "frame, or record one flash that both cameras see");
    return LM_BAD_DATA;
}

static lm_status match_starts(survey *s, const lm_sync_settings *settings, lm_match *match,
                              lm_error *err) {
    double longest = fmax(duration(&s->meters[0]), duration(&s->meters[1]));
    double most = fmin(longest, settings->search);
    /* It costs little to be sure that a short recording holds no rival. */
    bool whole = !settings->trusting && longest <= GROWTH * settings->window;
    double seconds = whole ? most : fmin(settings->window, most);
    for (;; seconds = fmin(GROWTH * seconds, most)) {
        for (meter *m = s->meters; m < s->meters + CAMERAS; m++)
            m->wanted = lm_reel_nearest(m->reel, seconds) + 1;
        LM_TRY(match_measured(s, match, err));
        if (match->verdict == LM_MATCH_FOUND)
            return LM_OK;
        if (seconds >= most)
            return refuse(match, seconds, err);
    }
}

/* Looks at the last seconds that both cameras saw. Without a match there, the clocks are trusted.
 */
static lm_status find_drift(survey *s, const lm_match *start, double seconds, lm_sync *sync,
                            lm_error *err) {
    double end = fmin(duration(&s->meters[LM_REEL_EGO]),
                      duration(&s->meters[LM_REEL_FRONT]) - start->offset);
    if (end - start->moment < 2 * GROWTH * seconds)
        return LM_OK;
    for (int i = 0; i < CAMERAS; i++) {
        meter *m = &s->meters[i];
        double own = i == LM_REEL_FRONT ? end + start->offset : end;
        if (m->reel->video && !m->reel->video->seekable)
            return LM_OK;
        m->first = m->end = lm_reel_nearest(m->reel, own - seconds);
        m->wanted = lm_reel_nearest(m->reel, own) + 1;
    }
    lm_match last;
    LM_TRY(match_measured(s, &last, err));
    double gained = last.offset - start->offset;
    double drift = 1e6 * gained / (last.moment - start->moment);
    /* One flash fixes each end only to within half a frame. */
    if (last.verdict == LM_MATCH_FOUND && fabs(gained) > 0.75 * s->period &&
        fabs(drift) < MOST_DRIFT) {
        sync->drift = round(drift);
        sync->offset -= start->moment * sync->drift * 1e-6;
    }
    return LM_OK;
}

lm_status lm_sync_find(const lm_footage *footage, const lm_sync_settings *settings, int threads,
                       const lm_progress *progress, lm_sync *sync, lm_error *err) {
    LM_AUTO(survey) s = {.period = LEAST_PERIOD, .threads = threads, .progress = progress};
    for (int code = 0; code < 256; code++)
        s.linear[code] = lm_colour_decode(code / 255.0, LM_SRGB);
    for (lm_reel_kind kind = 0; kind <= LM_REEL_FRONT; kind++) {
        const lm_reel *reel = &footage->reels[kind];
        s.meters[kind] = (meter){
            reel,
            lm_reel_reader_of(footage, kind, (lm_window){.size = {GRID, GRID}}, true, threads),
            lm_alloc(reel->frames, sizeof(double))};
        if (!s.meters[kind].levels)
            return LM_FAIL_MEMORY(err);
        s.period = fmax(s.period, lm_reel_period(reel));
    }
    lm_match match;
    LM_TRY(match_starts(&s, settings, &match, err));
    *sync = (lm_sync){match.offset, .agreement = round(match.agreement * 100) / 100};
    if (!settings->trusting)
        LM_TRY(find_drift(&s, &match, settings->window / 2, sync, err));
    sync->offset = round(sync->offset * 1e4) / 1e4 + 0.0;
    return LM_OK;
}
