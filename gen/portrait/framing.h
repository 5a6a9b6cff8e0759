/* Where a subject stands in the picture, and the camera that sees the scene behind it. */
#ifndef LM_GEN_PORTRAIT_FRAMING_H
#define LM_GEN_PORTRAIT_FRAMING_H

#include "core/camera.h"
#include "core/options.h"
#include "core/zoom.h"
#include "relight/capture.h"

typedef struct {
    lm_size size;
    lm_distribution fov, zoom, shift_x, shift_y, defocus;
    double magnification;
} lm_framing_settings;

extern const lm_option lm_framing_options[];

/* Which edges of its own picture cut the subject: before and after, across and then down. */
typedef struct {
    bool at[2][2];
} lm_cuts;

lm_cuts lm_framing_cuts(const lm_view *view);

typedef struct {
    lm_stretch across, down; /* from the capture's pixels to the sample's */
    lm_camera camera;        /* its axis is the capture's, wherever that falls in the picture */
    double defocus;          /* radius in pixels */
} lm_framing;

/* The subject's size and place alone; of the camera, only the size is set. Cut edges stay out of
 * the picture. */
lm_framing lm_framing_place(const lm_framing_settings *settings, lm_size capture, lm_cuts cuts,
                            bool mirrored, lm_random random);
/* The same, with a lens. `panorama_width` limits the focal length. */
lm_framing lm_framing_draw(const lm_framing_settings *settings, lm_size capture, lm_cuts cuts,
                           int panorama_width, bool mirrored, lm_random random);

/* The focal lengths, in pixels, that a panorama of this width is seen with. */
void lm_framing_focal_range(const lm_framing_settings *settings, int panorama_width,
                            double range[2]);
/* The widths of panorama beyond which nothing is gained, and under which the limit on magnification
 * cannot be kept. */
int lm_framing_most_width(const lm_framing_settings *settings);
int lm_framing_least_width(const lm_framing_settings *settings);

#endif
