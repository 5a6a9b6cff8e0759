/* A lat-long map that grows from a user's own photographs, all taken from about one place. Each is
 * aligned with those before it, brought to their exposure, and blended in. One thread at a time. */
#ifndef LM_GEN_PHONE_MOSAIC_H
#define LM_GEN_PHONE_MOSAIC_H

#include "core/array.h"
#include "core/options.h"
#include "gen/phone/features.h"

enum { LM_MOSAIC_MAX_PHOTOS = 4096, LM_MOSAIC_MAX_GIBIBYTES = 4 };

#define LM_ANCHORS "first|all"

typedef struct {
    int width;
    double pose_error; /* degrees */
    enum { LM_ANCHOR_FIRST, LM_ANCHOR_ALL } anchor;
} lm_mosaic_settings;

/* Rows for a table whose struct starts with the settings. */
#define LM_MOSAIC_OPTIONS                                                                          \
    {LM_OPTION("width", INT, lm_mosaic_settings, width, "1024",                                    \
               "of the map, which is half as high"),                                               \
     .min = 16, .max = 8192},                                                                      \
        {LM_OPTION("pose-error", REAL, lm_mosaic_settings, pose_error, "3",                        \
                   "degrees by which a pose is typically off; 0 keeps every pose"),                \
         .max = 8},                                                                                \
    {                                                                                              \
        LM_OPTION("anchor", CHOICE, lm_mosaic_settings, anchor, "first",                           \
                  "whose pose fixes the map: the first photograph's, or the mean of all"),         \
            .choices = LM_ANCHORS                                                                  \
    }
extern const lm_option lm_mosaic_options[];

/* Borrows all. */
typedef struct {
    lm_array pixels;      /* linear RGB, finite */
    const lm_image *mask; /* of any size: above 0 where something hides the scene; may be NULL */
    double fov;           /* degrees along the long side */
    bool front, mirrored;
    bool clipped;    /* it saturates at 1, which is also assumed if no value is above that */
    lm_mat3 pose;    /* the phone's frame to the map's; or with `face`, a head's to the phone's */
    bool face;       /* the head looks along its -Z, and its frame is the map's */
    lm_vec3 head;    /* its centre in the front camera's frame, in metres, to leave out; or 0 */
    double exposure; /* the factor from radiance to `pixels`; 0 if it is not known */
    double metered;  /* the camera's own rough figure for that, which any overlap overrules; or 0 */
} lm_mosaic_photo;

/* What is kept of a photograph. */
typedef struct {
    lm_features features;
    lm_image rgba; /* at about the map's detail; alpha is below 1 where the scene is hidden */
    bool front;
    float clip;               /* the value at which it saturates; infinite if it does not */
    double exposure, metered; /* as given */
    lm_mat3 given, rotation;  /* camera to map frame */
    lm_vec3 log_gain;         /* of red, green and blue, from its values to the map's */
    int matches;              /* corners that tie it to others */
} lm_mosaic_frame;

/* What is known of frame `a` from an earlier one. */
typedef struct {
    int a, b;
    lm_alignment alignment; /* its information is 0 if there is none */
    lm_vec3 log_ratio;      /* of b's values to a's */
    int samples;            /* that the ratio rests on */
    bool settled;           /* no further search can improve it */
} lm_mosaic_link;

/* Set `settings` in a zeroed one. */
typedef struct {
    lm_mosaic_settings settings;
    int count, link_count;
    lm_mosaic_frame *frames;
    lm_mosaic_link *links;
    size_t frame_capacity, link_capacity, bytes;
    lm_image sums;  /* weighted RGB, and the weight */
    lm_image sound; /* 0 where every photograph is clipped, up to 1 where one is not */
    int painted;    /* frames that the two hold */
} lm_mosaic;

void lm_mosaic_free(lm_mosaic *mosaic);

/* Finds the photograph's rotation and gain, and keeps it. A failure leaves the mosaic usable. */
lm_status lm_mosaic_add(lm_mosaic *mosaic, const lm_mosaic_photo *photo, lm_error *err) LM_CHECKED;
/* Adjusts all rotations and gains together, which closes loops. The map is then painted anew. */
lm_status lm_mosaic_settle(lm_mosaic *mosaic, lm_error *err) LM_CHECKED;
/* Blends in the frames that the map lacks. */
lm_status lm_mosaic_paint(lm_mosaic *mosaic, lm_error *err) LM_CHECKED;
/* The map so far, as RGBA: all 0 where unseen, and an alpha of 1 elsewhere. */
lm_status lm_mosaic_seen(lm_mosaic *mosaic, lm_image *rgba, lm_error *err) LM_CHECKED;

#endif
