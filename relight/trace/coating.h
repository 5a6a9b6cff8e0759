/* The materials that users name for an object. */
#ifndef LM_RELIGHT_TRACE_COATING_H
#define LM_RELIGHT_TRACE_COATING_H

#include "relight/trace/model.h"

/* Lambertian; the same under a clear varnish; polished metal with no colour of its own. */
typedef enum { LM_COATING_DIFFUSE, LM_COATING_GLOSSY, LM_COATING_MIRROR } lm_coating;
#define LM_COATINGS "diffuse|glossy|mirror"

/* Every surface keeps its colours and pictures. A scene made of the model need not be made again.
 */
void lm_model_coat(lm_model *model, lm_coating coating);

#endif
