/* The built-in model's mean head: an average procedural face, meshed in rows that follow the lids
 * and the lips, so that eyes can close and the mouth can open. Sculpts are in millimetres. */
#ifndef LM_RELIGHT_FACE_TEMPLATE_H
#define LM_RELIGHT_FACE_TEMPLATE_H

#include "relight/face/model.h"
#include "relight/stage/people/face.h"

typedef enum { LM_PART_SKIN, LM_PART_TEETH, LM_PART_MOUTH, LM_PART_EYE, LM_PART_EAR } lm_face_part;

typedef struct {
    lm_vec3 position, colour;
    lm_vec3 anchor; /* what it moves with: itself, or within the mouth a point of the lips */
    lm_face_part part;
} lm_template_vertex;

/* Zeroed is empty. */
typedef struct {
    int vertex_count, triangle_count;
    lm_template_vertex *vertices;
    uint32_t (*triangles)[3];
    size_t capacities[2];
} lm_template;

/* The average face, whose person is static. */
lm_face lm_template_face(void);
/* Its albedo at a point, with brows as dark as their hairs would make them. */
lm_vec3 lm_template_colour(const lm_face *face, lm_vec3 point);
/* Where the average face has a landmark. */
lm_vec3 lm_template_landmark(int index);

lm_status lm_template_create(lm_template *mesh, lm_error *err) LM_CHECKED;
void lm_template_free(lm_template *mesh);

#endif
