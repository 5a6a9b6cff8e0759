/* Fills a folder with subjects drawn from a model, ready for a corpus. */
#ifndef LM_RELIGHT_FACE_SAMPLE_H
#define LM_RELIGHT_FACE_SAMPLE_H

#include "core/progress.h"
#include "relight/face/subject.h"

enum { LM_FACE_MAX_SUBJECTS = 100000 };

typedef struct {
    const char *model, *folder;
    int identities, expressions; /* the latter for each of the former */
    lm_face_draws draws;
    enum { LM_FACE_NO_MESH, LM_FACE_OBJ, LM_FACE_PLY } mesh;
    bool no_stage; /* else each is captured, as a pack */
    lm_size size;
    int lamps, threads;
    const lm_progress *progress;
} lm_face_sampling;
#define LM_FACE_MESHES "none|obj|ply"

/* Every file appears whole or not at all. Those that are there already are kept if they are what
 * would be written, so a second call resumes; if they are not, nothing is written. `report` gets a
 * new object that lists the subjects. */
lm_status lm_face_sample(const lm_face_sampling *sampling, json_t **report,
                         lm_error *err) LM_CHECKED;

#endif
