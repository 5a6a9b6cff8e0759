/* The paired recipe's keys. Texts are borrowed. */
#ifndef LM_GEN_PAIRED_SETTINGS_H
#define LM_GEN_PAIRED_SETTINGS_H

#include "core/options.h"
#include "formats/planes.h"
#include "gen/paired/simulate.h"

/* Left, top, width and height, in pixels of a whole frame. */
typedef struct {
    double left, top, width, height;
} lm_crop_box;

typedef struct {
    const char *file;
    double rate;     /* 0 takes the file's own times */
    lm_crop_box box; /* zeroed for none */
    lm_video_range range;
    lm_video_matrix matrix;
    double fov; /* degrees; 0 if it is not known */
} lm_reel_settings;

/* What may differ from one recording to the next. None has a default, so that a recording's own
 * file can be laid over the config. */
typedef struct {
    lm_reel_settings ego, front;
    const char *landmarks, *matte, *plate;
    const char *offset; /* a number of seconds; NULL or "auto" to find it */
    double drift;       /* parts in a million */
    double start, end;  /* seconds on the frontal clock; an end of 0 is none */
} lm_recording_settings;

typedef struct {
    double window, search; /* seconds */
    enum { LM_FOLLOW_SLOWER, LM_FOLLOW_EGO, LM_FOLLOW_FRONT } follow;
    bool trusting; /* not a key: the first match ends the search, and the clocks do not drift */
} lm_sync_settings;

typedef struct {
    lm_size size;
    double faces, steady, bridge;
    bool moving;
} lm_crop_settings;

typedef struct {
    bool keep;
    int threshold;
} lm_backdrop_settings;

typedef struct {
    const char *model;
    enum { LM_SHOW_FACE, LM_SHOW_HEAD } part;
    double smooth;
} lm_conditioning_settings;

typedef struct {
    double train, val; /* frames, or below 1 a share of them */
    int gap;
} lm_block_lengths;

typedef struct {
    lm_recording_settings recording;
    lm_sync_settings sync;
    lm_crop_settings crop;
    lm_backdrop_settings background;
    lm_conditioning_settings conditioning;
    lm_block_lengths blocks;
    int people;
    lm_simulation_settings simulation;
} lm_paired_settings;

/* The keys of a config, and those of a recording's own file. */
extern const lm_option lm_paired_options[], lm_recording_options[];

#endif
