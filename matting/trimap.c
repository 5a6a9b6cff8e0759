#include "matting/trimap.h"

#include <float.h>
#include <math.h>

#include "core/colour.h"
#include "core/geometry.h"
#include "formats/matte.h"

/* Paint within this of black or white is known, which leaves room for a JPEG's ripples. */
static const float margin = 0.1f;

typedef struct {
    float darkest, lightest, opacity;
} paint;

static inline paint paint_at(const lm_image *image, size_t i) {
    const float *v = image->pixels + i * image->channels;
    const float opacity = image->channels % 2 ? 1 : v[image->channels - 1];
    if (image->channels < 3)
        return (paint){v[0], v[0], opacity};
    return (paint){LM_MIN(LM_MIN(v[0], v[1]), v[2]), LM_MAX(LM_MAX(v[0], v[1]), v[2]), opacity};
}

/* The shades of the opaque paint. */
typedef struct {
    float low, high;
    int count; /* of different ones, up to 4 */
    float shades[4];
    bool coloured, finite;
} palette;

static palette survey(const lm_image *image) {
    palette found = {FLT_MAX, -FLT_MAX, .finite = true};
    float last = NAN;
    for (size_t i = 0; i < lm_image_area(image); i++) {
        const paint p = paint_at(image, i);
        if (p.opacity < 1 || (p.darkest == last && p.lightest == last))
            continue;
        last = p.lightest;
        found.finite &= isfinite(p.darkest + p.lightest);
        found.coloured |= p.darkest != p.lightest;
        found.low = LM_MIN(found.low, last), found.high = LM_MAX(found.high, last);
        bool is_new = found.count < 4;
        for (int k = 0; k < found.count; k++)
            is_new &= found.shades[k] != last;
        if (is_new)
            found.shades[found.count++] = last;
    }
    return found;
}

/* Whether `painted` is mostly the photograph itself, by a sample of what is not black or white. */
static bool shows(const lm_image *painted, const lm_image *photograph) {
    enum { SAMPLES = 4001 };
    if (!photograph || painted->width != photograph->width || painted->height != photograph->height)
        return false;
    int looked = 0, alike = 0;
    float low = 1, high = 0;
    for (size_t k = 0; k < SAMPLES; k++) {
        const size_t i = k * lm_image_area(painted) / SAMPLES;
        const float shade = paint_at(painted, i).lightest, real = paint_at(photograph, i).lightest;
        if (shade <= margin || shade >= 1 - margin)
            continue;
        looked++;
        if (fabs(shade - lm_colour_encode(real, LM_SRGB)) < 0.03)
            alike++, low = LM_MIN(low, shade), high = LM_MAX(high, shade);
    }
    return alike > 0.8 * looked && high - low > 0.1f;
}

static inline float verdict(float darkest, float lightest, float black, float white) {
    return lightest <= black ? 0 : darkest >= white ? 1 : LM_TRIMAP_UNKNOWN;
}

/* The photograph's own blacks and whites are not strokes. */
static void read_strokes(const lm_picture *painted, const lm_image *photograph, lm_image *trimap) {
    const float pure = 2.5f / 255, dark = (float)lm_colour_decode(2 * pure, LM_SRGB);
    const float light = (float)lm_colour_decode(1 - 2 * pure, LM_SRGB);
    const bool in_alpha = lm_picture_uses_alpha(painted);
    for (size_t i = 0; i < lm_image_area(trimap); i++) {
        const paint p = paint_at(&painted->image, i), real = paint_at(photograph, i);
        const float stroke = verdict(p.darkest, p.lightest, pure, 1 - pure);
        if (in_alpha)
            trimap->pixels[i] = verdict(p.opacity, p.opacity, margin, 1 - margin);
        else if (stroke == verdict(real.darkest, real.lightest, dark, light))
            trimap->pixels[i] = LM_TRIMAP_UNKNOWN;
        else
            trimap->pixels[i] = stroke;
    }
}

static lm_status read_shades(const lm_picture *painted, lm_image *trimap, lm_error *err) {
    const palette found = survey(&painted->image);
    if (!found.finite)
        return LM_FAIL(err, LM_BAD_DATA, "the trimap has values that are not finite; repair them");
    /* Codes of 0 to 255 may have been saved as floats, or in 16 bits. */
    const float code = painted->bits ? 1 / (ldexpf(1, painted->bits) - 1) : 1;
    const float top = found.high / code;
    const float full = top > 127 && top < 255.5f && painted->bits != 8 ? 255 * code : 1;
    if (top > 1.5f && top < 3.5f && found.count <= 4)
        return LM_FAIL(err, LM_BAD_DATA,
                       "the trimap holds labels of 0 to %.0f, which data sets order differently; "
                       "make the background black, the subject white and the unknown grey",
                       top);
    float black = margin * full, white = (1 - margin) * full;
    if (found.count == 3 && !found.coloured && found.low < 0.25f * full &&
        found.high > 0.75f * full)
        black = found.low, white = found.high;
    /* A layer with no black on it can only mean that what is clear is background. */
    const float beneath = found.low <= black ? LM_TRIMAP_UNKNOWN * full : 0;
    for (size_t i = 0; i < lm_image_area(trimap); i++) {
        const paint p = paint_at(&painted->image, i);
        const float own = painted->premultiplied ? 1 : p.opacity, rest = beneath * (1 - p.opacity);
        trimap->pixels[i] = verdict(p.darkest * own + rest, p.lightest * own + rest, black, white);
    }
    return LM_OK;
}

lm_status lm_trimap_interpret(const lm_picture *painted, const lm_image *photograph,
                              lm_image *trimap, lm_error *err) {
    LM_TRY(lm_image_create(trimap, painted->image.width, painted->image.height, 1, err));
    if (!shows(&painted->image, photograph))
        return read_shades(painted, trimap, err);
    read_strokes(painted, photograph, trimap);
    return LM_OK;
}

lm_status lm_trimap_read(const char *path, const lm_image *photograph, lm_image *trimap,
                         lm_error *err) {
    LM_AUTO(lm_picture) painted = {0};
    LM_TRY(lm_picture_read(path, &(lm_read_options){.data = true}, &painted, err));
    const lm_status status = lm_trimap_interpret(&painted, photograph, trimap, err);
    if (status)
        lm_error_prefix(err, "%s", path);
    return status;
}
