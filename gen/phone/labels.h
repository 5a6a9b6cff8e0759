/* A sample's lighting, in the map frame: the map, where it is valid, its harmonics and its lights.
 */
#ifndef LM_GEN_PHONE_LABELS_H
#define LM_GEN_PHONE_LABELS_H

#include "core/harmonics.h"
#include "core/lights.h"
#include "core/turntable.h"
#include "formats/panorama.h"
#include "store/fields.h"

typedef struct {
    lm_size size;
    lm_distribution recentre;
    int lights;
} lm_label_settings;

extern const lm_option lm_label_options[];

typedef struct {
    const lm_label_settings *settings;
    bool level, warped;
    const lm_field *gain, *rotation, *envmap, *valid, *sh, *ambient, *lights, *recentre;
} lm_labels;

/* What one source's labels are made from. */
typedef struct {
    lm_turntable radiance;
    lm_turntable invalid; /* of size 0 where all is valid */
    lm_harmonics harmonics;
    lm_lights lights;
} lm_label_source;

typedef struct {
    lm_mat3 rotation; /* map frame to panorama */
    float gain;
    const float *white_balance;
    lm_random random;
} lm_label_view;

/* `level` promises that every rotation keeps the vertical. */
lm_status lm_labels_open(lm_labels *labels, const lm_label_settings *settings, bool level,
                         lm_fields *fields, lm_error *err) LM_CHECKED;
/* The width of panorama beyond which the labels gain nothing. */
int lm_labels_panorama_width(const lm_labels *labels);
lm_status lm_labels_prepare(const lm_labels *labels, const lm_panorama *panorama,
                            lm_label_source *source, lm_error *err) LM_CHECKED;
/* Finds whichever of the two are stored. */
lm_status lm_labels_describe(const lm_labels *labels, const lm_image *map, lm_harmonics *harmonics,
                             lm_lights *lights, lm_error *err) LM_CHECKED;
void lm_label_source_free(lm_label_source *source);
lm_status lm_labels_write(const lm_labels *labels, const lm_label_source *source,
                          const lm_label_view *view, uint8_t *sample, lm_error *err) LM_CHECKED;

/* The sample's `envmap`, borrowed. */
static inline lm_image lm_labels_envmap(const lm_labels *labels, uint8_t *sample) {
    lm_size size = labels->settings->size;
    return (lm_image){size.width, size.height, 3, lm_field_in(labels->envmap, sample)};
}

#endif
