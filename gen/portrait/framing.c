#include "gen/portrait/framing.h"

/* The lens is never widened beyond this many degrees to spare a small panorama. */
#define WIDEST 110

#define OPTION(key, kind, ...) LM_OPTION(#key, kind, lm_framing_settings, key, __VA_ARGS__)
const lm_option lm_framing_options[] = {
    {OPTION(size, SIZE, "512x512", "width x height"), .min = 8, .max = 4096},
    {OPTION(fov, DISTRIBUTION, "[45, 80]", "degrees of background along the long side"), .min = 5,
     .max = 150},
    {OPTION(magnification, REAL, "2",
            "the most pixels that a panorama's texel may span; the lens widens to keep to it; 0 "
            "for no limit"),
     .max = 1000},
    {OPTION(zoom, DISTRIBUTION, "[0.8, 1.3]", "the subject's size; at 1 the capture just fits"),
     .min = 0.05, .max = 20},
    {OPTION(shift_x, DISTRIBUTION, "[-0.15, 0.15]", "the subject's place: widths to the right"),
     .min = -1, .max = 1},
    {OPTION(shift_y, DISTRIBUTION, "[-0.05, 0.15]", "the subject's place: heights down"), .min = -1,
     .max = 1},
    {OPTION(defocus, DISTRIBUTION, "choice(0, 0, 0, 0, 2, 3, 5, 8)",
            "radius in pixels of the background's blur"),
     .max = 64},
    {0},
};

static bool touches(const lm_image *alpha, int x, int y, int step_x, int step_y) {
    /* A few stray hairs do not count. */
    float sum = 0;
    for (; x < alpha->width && y < alpha->height; x += step_x, y += step_y)
        sum += *lm_image_at(alpha, x, y);
    return sum > 0.004f * (step_x ? alpha->width : alpha->height);
}

lm_cuts lm_framing_cuts(const lm_view *view) {
    const lm_image *alpha = &view->alpha;
    /* With no matte, the capture stands in the scene as a card. */
    if (!alpha->pixels)
        return (lm_cuts){0};
    return (lm_cuts){{{touches(alpha, 0, 0, 0, 1), touches(alpha, alpha->width - 1, 0, 0, 1)},
                      {touches(alpha, 0, 0, 1, 0), touches(alpha, 0, alpha->height - 1, 1, 0)}}};
}

static double focal_length(const lm_framing_settings *s, double degrees) {
    return lm_camera_pinhole(s->size, degrees * LM_DEGREE, LM_LONG_SIDE).fx;
}

void lm_framing_focal_range(const lm_framing_settings *s, int panorama_width, double range[2]) {
    range[0] = focal_length(s, s->fov.high);
    range[1] = focal_length(s, s->fov.low);
    double limit = s->magnification * panorama_width / (2 * LM_PI);
    if (s->magnification == 0 || range[1] <= limit)
        return;
    /* Some of the spread is kept, so that a small panorama does not mean one lens. */
    double spread = fmax(range[0] / range[1], 0.75),
           widest = fmin(range[0], focal_length(s, WIDEST));
    range[1] = fmax(limit, widest);
    range[0] = LM_CLAMP(range[1] * spread, widest, range[0]);
}

int lm_framing_most_width(const lm_framing_settings *s) {
    double texel = s->magnification == 0 ? 1.2 : fmin(s->magnification, 1.2);
    int width = 2048;
    while (width < LM_IMAGE_MAX_SIDE && width * texel < 2 * LM_PI * focal_length(s, s->fov.low))
        width *= 2;
    return width;
}

int lm_framing_least_width(const lm_framing_settings *s) {
    double widest = focal_length(s, fmax(s->fov.high, WIDEST));
    return s->magnification == 0
               ? 0
               : (int)fmin(ceil(2 * LM_PI * widest / s->magnification), LM_IMAGE_MAX_SIDE);
}

static double draw(const lm_distribution *distribution, lm_random random, const char *purpose) {
    return lm_distribution_draw(distribution, lm_random_for(random, purpose));
}

static lm_stretch place(double scale, int from, int to, double shift, const bool cut[2]) {
    double offset = to * (0.5 + shift) - scale * from / 2;
    if (cut[0])
        offset = fmin(offset, 0);
    if (cut[1])
        offset = fmax(offset, to - scale * from);
    return (lm_stretch){scale, offset};
}

lm_framing lm_framing_place(const lm_framing_settings *s, lm_size capture, lm_cuts cuts,
                            bool mirrored, lm_random random) {
    random = lm_random_for(random, "framing");
    double fits[] = {(double)s->size.width / capture.width,
                     (double)s->size.height / capture.height};
    double fit = fmin(fits[0], fits[1]), least = fit * s->zoom.low;
    for (int axis = 0; axis < 2; axis++)
        if (cuts.at[axis][0] && cuts.at[axis][1])
            least = fmax(least, fits[axis]);
    /* A subject cut on both sides cannot shrink. Moving the range keeps its sizes varied. */
    double scale = fit * (draw(&s->zoom, random, "zoom") - s->zoom.low) + least;
    lm_framing f = {
        place(scale, capture.width, s->size.width, draw(&s->shift_x, random, "across"), cuts.at[0]),
        place(scale, capture.height, s->size.height, draw(&s->shift_y, random, "down"), cuts.at[1]),
        .camera.size = s->size,
    };
    if (mirrored)
        f.across = (lm_stretch){-scale, s->size.width - f.across.offset};
    return f;
}

lm_framing lm_framing_draw(const lm_framing_settings *s, lm_size capture, lm_cuts cuts,
                           int panorama_width, bool mirrored, lm_random random) {
    lm_framing f = lm_framing_place(s, capture, cuts, mirrored, random);
    random = lm_random_for(random, "framing");
    f.defocus = draw(&s->defocus, random, "defocus");
    double range[2], low = focal_length(s, s->fov.high), high = focal_length(s, s->fov.low);
    double share =
        high > low ? (focal_length(s, draw(&s->fov, random, "fov")) - low) / (high - low) : 1;
    lm_framing_focal_range(s, panorama_width, range);
    float focal = (float)(range[0] + (range[1] - range[0]) * share);
    f.camera = (lm_camera){LM_PINHOLE,
                           s->size,
                           focal,
                           focal,
                           (float)(f.across.offset + f.across.scale * capture.width / 2),
                           (float)(f.down.offset + f.down.scale * capture.height / 2)};
    return f;
}
