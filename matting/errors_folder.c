#include "matting/errors_folder.h"

#include "core/loop.h"
#include "matting/ensemble_folder.h"
#include "matting/namesakes.h"
#include "matting/trimap.h"
#include "store/verify.h"

typedef struct {
    const lm_input *predicted, *truth, *trimap;
    lm_matte_errors errors;
} match;

static lm_status join(const lm_namesakes sides[3], bool partial, match *matches, size_t *count,
                      lm_error *err) {
    const lm_namesakes *predictions = &sides[0], *truths = &sides[1], *trimaps = &sides[2];
    const char *remedy = "give both one name, or add --partial to leave it out";
    for (const lm_namesake *truth = truths->entries; truth < truths->entries + truths->files.count;
         truth++) {
        lm_namesake *predicted =
            lm_namesakes_find(predictions, truth->key, truths->files.count == 1);
        if (!predicted && !partial)
            return LM_FAIL(err, LM_BAD_DATA, "%s has no prediction in %s; %s", truth->input->file,
                           predictions->place, remedy);
        if (!predicted)
            continue;
        const lm_namesake *trimap =
            trimaps->place ? lm_namesakes_find(trimaps, truth->key, truths->files.count == 1)
                           : NULL;
        if (trimaps->place && !trimap)
            return LM_FAIL(err, LM_BAD_DATA, "%s has no trimap in %s; give both one name",
                           truth->input->file, trimaps->place);
        predicted->used = true;
        matches[(*count)++] =
            (match){predicted->input, truth->input, trimap ? trimap->input : NULL};
    }
    for (size_t i = 0; predictions->entries && i < predictions->files.count; i++)
        if (!predictions->entries[i].used && (!partial || !*count))
            return LM_FAIL(err, LM_BAD_DATA, "%s has no truth in %s; %s",
                           predictions->entries[i].input->file, truths->place,
                           partial ? "nor has any other, so give both sides one name" : remedy);
    return LM_OK;
}

static lm_status check_size(const lm_input *input, const lm_image *image, const match *m,
                            const lm_image *truth, lm_error *err) {
    if (image->width == truth->width && image->height == truth->height)
        return LM_OK;
    return LM_FAIL(err, LM_BAD_DATA, "%s is %dx%d, but %s is %dx%d; give it the truth's size",
                   input->file, image->width, image->height, m->truth->file, truth->width,
                   truth->height);
}

static lm_status measure(match *m, lm_error *err) {
    LM_AUTO(lm_image) predicted = {0}, truth = {0}, trimap = {0};
    LM_TRY(lm_matte_read_sound(m->predicted->file, &predicted, err));
    LM_TRY(lm_matte_read_sound(m->truth->file, &truth, err));
    LM_TRY(check_size(m->predicted, &predicted, m, &truth, err));
    if (m->trimap) {
        LM_TRY(lm_trimap_read(m->trimap->file, NULL, &trimap, err));
        LM_TRY(check_size(m->trimap, &trimap, m, &truth, err));
    }
    LM_TRY(
        lm_matte_errors_measure(&predicted, &truth, m->trimap ? &trimap : NULL, &m->errors, err));
    if (m->trimap && !m->errors.pixels)
        return LM_FAIL(err, LM_BAD_DATA,
                       "%s has no unknown pixel, so any matte would be perfect; paint some grey, "
                       "or score without trimaps",
                       m->trimap->file);
    return LM_OK;
}

static lm_status measure_all(const lm_matte_scoring *scoring, match *matches, size_t count,
                             lm_error *err) {
    lm_loop loop = {(int64_t)count, err, 1, scoring->progress, "mattes"};
#pragma omp parallel num_threads(scoring->threads) if (count > 1)
    for (lm_turn turn = {0}; lm_loop_next(&loop, &turn);)
        turn.status = measure(&matches[turn.index], &turn.err);
    return loop.status;
}

static json_t *describe(const match *matches, size_t count, const lm_namesakes sides[3]) {
    json_t *rows = json_array();
    lm_matte_errors sums = {0};
    bool failed = false;
    for (const match *m = matches; m < matches + count; m++) {
        const lm_matte_errors *e = &m->errors;
        sums.sad += e->sad, sums.mse += e->mse;
        sums.gradient += e->gradient, sums.connectivity += e->connectivity;
        failed |= json_array_append_new(
            rows, json_pack("{so sI sf sf sf sf}", "name", lm_verdict_text(m->truth->path),
                            "pixels", (json_int_t)e->pixels, "sad", e->sad, "mse", e->mse,
                            "gradient", e->gradient, "connectivity", e->connectivity));
    }
    if (failed) {
        json_decref(rows);
        return NULL;
    }
    const double n = (double)count;
    return json_pack("{sI sI sI ss s{sf sf sf sf} so}", "count", (json_int_t)count, "unpredicted",
                     (json_int_t)(sides[1].files.count - count), "unmatched",
                     (json_int_t)(sides[0].files.count - count), "region",
                     sides[2].place ? "unknown" : "whole", "mean", "sad", sums.sad / n, "mse",
                     sums.mse / n, "gradient", sums.gradient / n, "connectivity",
                     sums.connectivity / n, "mattes", rows);
}

/* An ensemble's folder stands for its mattes. */
static char *mattes_of(const char *place) {
    return lm_format("%s%s", place, lm_pseudo_labels_are_in(place) ? "/mattes" : "");
}

lm_status lm_mattes_score(const lm_matte_scoring *scoring, json_t **report, lm_error *err) {
    LM_AUTO_FREE char *predicted = mattes_of(scoring->predicted);
    LM_AUTO_FREE char *truth = mattes_of(scoring->truth);
    if (!predicted || !truth)
        return LM_FAIL_MEMORY(err);
    LM_AUTO(lm_namesakes) predictions = {0}, truths = {0}, trimaps = {0};
    LM_TRY(lm_namesakes_open(predicted, NULL, &predictions, err));
    LM_TRY(lm_namesakes_open(truth, NULL, &truths, err));
    if (scoring->trimaps)
        LM_TRY(lm_namesakes_open(scoring->trimaps, NULL, &trimaps, err));
    const lm_namesakes sides[] = {predictions, truths, trimaps};
    LM_AUTO_FREE match *matches = lm_alloc(truths.files.count, sizeof *matches);
    if (!matches)
        return LM_FAIL_MEMORY(err);
    size_t count = 0;
    LM_TRY(join(sides, scoring->partial, matches, &count, err));
    LM_TRY(measure_all(scoring, matches, count, err));
    return (*report = describe(matches, count, sides)) ? LM_OK : LM_FAIL_MEMORY(err);
}
