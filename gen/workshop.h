/* All that rendering a plan's samples needs: its config, renderer, sources and subjects. */
#ifndef LM_GEN_WORKSHOP_H
#define LM_GEN_WORKSHOP_H

#include "gen/places.h"
#include "gen/renderer.h"

/* Stays where it was opened. Start it zeroed, and free it even if a call fails. */
typedef struct {
    lm_config config;
    lm_renderer renderer;
    lm_catalogue catalogue; /* in the plan's order, as are the subjects */
    lm_subjects subjects;
    bool restored; /* the catalogue is the plan's word, and no file has been held to it */
} lm_workshop;

/* Zeroed finds the inputs where the plan says that they lay, and keeps no cache. What it points to
 * must outlive the workshop. */
typedef struct {
    const lm_texts *panoramas, *subjects; /* if they have moved; NULL or empty otherwise */
    const lm_folder_options *captures;    /* NULL to read them as they were read */
    bool unused[LM_SPLITS];               /* the subjects of these splits are not opened */
    const char *cache;
    double cache_gigabytes;
    int threads;
    const lm_progress *progress;
} lm_workshop_request;

/* Rebuilds it from a stored plan, and refuses one of another renderer version. It lists the inputs
 * but decodes no panorama, so one that is missing or changed fails only when it is prepared. */
lm_status lm_workshop_open(const lm_plan *plan, const lm_workshop_request *request,
                           lm_workshop *workshop, lm_error *err) LM_CHECKED;
/* The second half of that, for a workshop whose config and renderer are open. `places` stands in
 * for the request's two lists. The plan must outlive the workshop. */
lm_status lm_workshop_stock(const lm_plan *plan, const lm_places *places,
                            const lm_workshop_request *request, lm_workshop *workshop,
                            lm_error *err) LM_CHECKED;
/* As lm_renderer_prepare; but a restored source's file must still be as planned, even if the cache
 * has its pixels. Any thread may call it. */
lm_status lm_workshop_prepare(const lm_workshop *workshop, int source, void **prepared,
                              lm_error *err) LM_CHECKED;
void lm_workshop_free(lm_workshop *workshop);

#endif
