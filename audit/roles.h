/* What a sample's fields are to an audit, told from their shapes, attributes and the last part of
 * their names. Nothing else here knows one recipe from another. */
#ifndef LM_AUDIT_ROLES_H
#define LM_AUDIT_ROLES_H

#include "store/fields.h"

typedef enum {
    LM_ROLE_NUMBERS, /* not a picture */
    LM_ROLE_VIEW,    /* what a camera took: colour codes named `image` */
    LM_ROLE_MAP,     /* radiance whose meaning starts "lat-long" */
    LM_ROLE_HDR,     /* other radiance */
    LM_ROLE_MASK,    /* encoding `bits` */
    LM_ROLE_VALID,   /* encoding `flag` */
    LM_ROLE_ALPHA,
    LM_ROLE_PICTURE, /* any other */
} lm_role;

lm_role lm_role_of(const lm_field *field);
const char *lm_role_name(lm_role role);
/* Whether it is shown unless the user chooses. */
static inline bool lm_role_is_main(lm_role role) {
    return role == LM_ROLE_VIEW || role == LM_ROLE_MAP || role == LM_ROLE_ALPHA;
}
/* What follows the last slash. */
const char *lm_field_leaf(const lm_field *field);

/* Each is NULL unless the sample has it, in the expected type and shape. */
typedef struct {
    const lm_field *map, *mask, *alpha, *gain, *lights, *sh, *subject, *foreground, *albedo;
    const lm_field *pseudo_label;
    const lm_field *rotation; /* map frame to panorama */
    const lm_field *camera;   /* the main camera to map frame */
} lm_roles;

lm_roles lm_roles_find(const lm_fields *fields);
/* Such a sample's light, camera and subject are left empty on purpose. */
static inline bool lm_is_pseudo_label(const lm_roles *roles, const uint8_t *sample) {
    return roles->pseudo_label && *(const uint8_t *)lm_field_in(roles->pseudo_label, sample);
}
/* The field `leaf` of the same group as `field`, if it has this type and count of values. */
const lm_field *lm_field_beside(const lm_fields *fields, const lm_field *field, const char *leaf,
                                lm_type type, size_t values);

#endif
