/* Skin tone as the individual typology angle, atan((L* - 50) / b*), in degrees. It describes the
 * colour of pixels, and says nothing of who a person is. */
#ifndef LM_AUDIT_SKIN_H
#define LM_AUDIT_SKIN_H

#include "audit/exhibit.h"

/* Alpha within 1/255 of either end counts as that end. */
enum { LM_ALPHA_CLEAR = 257, LM_ALPHA_OPAQUE = UINT16_MAX - 257 };

/* Of uint8 or uint16 codes, from 0 to 65535. */
static inline int lm_alpha_at(lm_type type, const void *codes, size_t i) {
    return type == LM_UINT8 ? 257 * ((const uint8_t *)codes)[i] : ((const uint16_t *)codes)[i];
}

/* CIE XYZ of linear Rec. 709. */
static inline lm_vec3 lm_xyz_of(const double rgb[3]) {
    static const lm_mat3 to_xyz = {
        {{0.4124, 0.3576, 0.1805}, {0.2126, 0.7152, 0.0722}, {0.0193, 0.1192, 0.9505}}};
    return lm_mat3_apply(&to_xyz, (lm_vec3){rgb[0], rgb[1], rgb[2]});
}

/* Of the middle of an upright head, found from the matte. The colour is `albedo`, or else
 * `foreground` over the light that reaches a surface facing `camera`. NaN if there is neither, or
 * no head. */
double lm_skin_tone(const lm_specimen *specimen, const lm_mat3 *camera);

enum { LM_SKIN_CLASSES = 6 };
/* The usual classes, lightest first. */
int lm_skin_class(double tone);
const char *lm_skin_class_name(int index);

#endif
