/* The numbers that an audit takes of each sample, and their distributions. */
#ifndef LM_AUDIT_MEASURES_H
#define LM_AUDIT_MEASURES_H

#include "audit/exhibit.h"

typedef enum {
    LM_MEASURE_EXPOSURE,
    LM_MEASURE_RANGE,
    LM_MEASURE_TEMPERATURE,
    LM_MEASURE_LIGHT_YAW,
    LM_MEASURE_LIGHT_PITCH,
    LM_MEASURE_YAW,
    LM_MEASURE_PITCH,
    LM_MEASURE_ROLL,
    LM_MEASURE_COVERAGE,
    LM_MEASURE_SOFT_ALPHA,
    LM_MEASURE_SKIN_TONE,
    LM_MEASURES
} lm_measure;

/* What a measure mostly depends on, and so how many independent draws of it a split holds. */
typedef enum { LM_BY_SAMPLE, LM_BY_SCENE, LM_BY_PERSON, LM_DRAW_KINDS } lm_draw_kind;

typedef struct {
    const char *name, *title, *units, *meaning;
    double low, high; /* of its histogram, whose ends take in what lies beyond */
    lm_draw_kind by;
} lm_measure_info;
extern const lm_measure_info lm_measure_infos[LM_MEASURES];

/* NaN where the sample lacks what a measure needs. */
typedef struct {
    double values[LM_MEASURES];
} lm_measured;

lm_status lm_measure_specimen(const lm_specimen *specimen, lm_measured *out,
                              lm_error *err) LM_CHECKED;
/* A new object of the measures that it has, by name; or NULL. */
json_t *lm_measured_json(const lm_measured *measured);

enum { LM_BINS = 720 };

/* It holds only integers and extremes, so the order of samples does not matter. Zeroed is empty. */
typedef struct {
    int64_t count, sum, bins[LM_BINS];
    double least, most;
} lm_histogram;

void lm_histogram_add(lm_histogram *histogram, lm_measure measure, double value);
double lm_histogram_mean(const lm_histogram *histogram, lm_measure measure);
/* Kolmogorov and Smirnov's: the widest gap between their cumulative shares. */
double lm_histogram_distance(const lm_histogram *a, const lm_histogram *b);
/* A new plot of one histogram a split; or NULL. */
json_t *lm_histograms_json(const lm_histogram histograms[LM_SPLITS], lm_measure measure);

#endif
