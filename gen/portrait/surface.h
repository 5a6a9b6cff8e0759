/* Optional fields that a relighting network learns from: the subject's albedo and normals, and the
 * light maps that those normals give. All are 0 where alpha is. */
#ifndef LM_GEN_PORTRAIT_SURFACE_H
#define LM_GEN_PORTRAIT_SURFACE_H

#include "gen/portrait/take.h"

typedef struct {
    const lm_field *albedo, *normals;
} lm_surface_fields;

/* Of one take: diffuse, then one for each Phong lobe. */
typedef struct {
    const lm_field *maps[1 + LM_LOBES];
} lm_light_fields;

lm_status lm_surface_open(lm_surface_fields *surface, lm_size size, lm_fields *fields,
                          lm_error *err) LM_CHECKED;
lm_status lm_light_fields_open(lm_light_fields *light, lm_size size, lm_fields *fields,
                               lm_error *err) LM_CHECKED;
bool lm_light_fields_stored(const lm_light_fields *light);

/* After the first take, whose alpha it reads. `zoom` is scratch. */
lm_status lm_surface_write(const lm_surface_fields *surface, const lm_sitting *sitting,
                           lm_zoom *zoom, lm_error *err) LM_CHECKED;
/* After the surface, whose normals it reads. */
void lm_light_fields_write(const lm_light_fields *light, const lm_surface_fields *surface,
                           const lm_sitting *sitting, const lm_lit *lit, float gain);

#endif
