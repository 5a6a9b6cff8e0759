#include "matting/ratio_model.h"

/* Multiplicative steps towards the greatest likelihood keep every term positive. A patch counts
 * for at most twice what is expected of it, since it may hold a faint hair. */
static void fit_noise(const lm_survey *survey, lm_ratio_model *model) {
    enum { STEPS = 60 };
    lm_tally levels = {0}, misfits = {0};
    for (const lm_patch *patch = survey->patches; patch < survey->patches + survey->count; patch++)
        if (patch->backing) {
            lm_tally_add(&levels, patch->plate / model->unit);
            lm_tally_add(&misfits, patch->misfit / pow(model->unit, 2));
        }
    const double start = lm_tally_percentile(&misfits, 50) / 3;
    double terms[3] = {start, start, start};
    for (int step = 0; step < STEPS && terms[0] + terms[1] + terms[2] > 1e-20; step++) {
        double seen[3] = {0}, expected[3] = {0};
        for (int i = 0; i < levels.count; i++) {
            double level = levels.values[i];
            double weight = 1 / (terms[0] + level * (terms[1] + level * terms[2]));
            double excess = LM_MIN(misfits.values[i] * weight, 2);
            for (int k = 0; k < 3; k++, weight *= level) {
                seen[k] += weight * excess;
                expected[k] += weight;
            }
        }
        for (int k = 0; k < 3; k++)
            terms[k] *= seen[k] / expected[k];
    }
    for (int k = 0; k < 3; k++)
        model->variance[k] = (float)terms[k];
}

typedef struct {
    float usual, brightest, noise;
} subject;

/* The solid subject is the darkest patches, if they gather at one level. Those of a soft edge
 * spread evenly instead. Levels are shares of the plate, or else of `unit`. */
static subject find_subject(const lm_survey *survey, float unit, bool shares) {
    const float dark = 0.25f, most_spill = 0.15f, spread = 6, gathering = 4;
    lm_tally levels = {0}, variances = {0}, solid = {0}, noise = {0};
    for (const lm_patch *patch = survey->patches; patch < survey->patches + survey->count; patch++)
        if (patch->plate > LM_DARKEST_PLATE * unit && patch->ratio < dark) {
            lm_tally_add(&levels, shares ? patch->ratio : patch->silhouette / unit);
            /* A slope, unlike noise, hardly differs between neighbours. */
            bool slope = patch->misfit > 8 * patch->grain;
            lm_tally_add(&variances, slope ? 0 : patch->silhouette_variance / pow(unit, 2));
        }
    const float low = lm_tally_percentile(&levels, 5);
    const float quiet = sqrtf(lm_tally_percentile(&variances, 10));
    for (int i = 0; i < levels.count; i++)
        if (levels.values[i] <= fminf(spread * low + quiet / 2, most_spill) &&
            variances.values[i] <= powf(4 * quiet + levels.values[i] / 4, 2)) {
            lm_tally_add(&solid, levels.values[i]);
            lm_tally_add(&noise, variances.values[i]);
        }
    /* The median is taken twice, to shed the foot of a wide soft edge. */
    const float rough = lm_tally_percentile(&solid, 50);
    lm_tally core = {0};
    for (int i = 0; i < solid.count; i++)
        if (solid.values[i] <= rough + fmaxf(rough - low, 0))
            lm_tally_add(&core, solid.values[i]);
    const float usual = lm_tally_percentile(&core, 50), below = fmaxf(usual - low, 0);
    const float above = lm_tally_percentile(&solid, 80) - usual;
    subject found = {usual, usual + 2 * LM_CLAMP(above, below, 3 * below),
                     sqrtf(lm_tally_percentile(&noise, 75))};
    if (core.count * dark < gathering * levels.count * 2 * below ||
        core.count * gathering < levels.count)
        found.usual = found.brightest = 0;
    return found;
}

/* Room light is even, while flare and bounce follow the backlight: take the tighter fit. */
static void fit_spill(const lm_survey *survey, lm_ratio_model *model) {
    const subject even = find_subject(survey, model->unit, false);
    const subject following = find_subject(survey, model->unit, true);
    if (following.brightest * even.usual < even.brightest * following.usual) {
        model->spill.share = following.usual;
        model->brightest_spill.share = following.brightest;
    } else {
        model->spill.constant = even.usual;
        model->brightest_spill.constant = even.brightest;
    }
    model->subject_noise = even.noise;
}

lm_ratio_model lm_ratio_model_fit(const lm_pair *pair, const lm_survey *survey) {
    lm_ratio_model model = {survey->bright};
    fit_noise(survey, &model);
    fit_spill(survey, &model);
    lm_tally details = {0};
    for (const lm_patch *patch = survey->patches; patch < survey->patches + survey->count; patch++)
        if (patch->ratio > 0)
            lm_tally_add(&details, patch->plate_variance / pow(patch->plate, 2));
    model.detail = lm_tally_percentile(&details, 90);
    if (pair->shift[0] != round(pair->shift[0]) || pair->shift[1] != round(pair->shift[1]))
        model.resampling = 0.01f;
    model.darkest = LM_CLAMP(6 * model.subject_noise, LM_DARKEST_PLATE, 0.2f);
    return model;
}
