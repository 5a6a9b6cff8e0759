/* A photograph as a scene that rays can meet: mended depth, albedo, and which way is up. The frame
 * is the camera's, in metres. */
#ifndef LM_RELIGHT_SCENE_SETTING_H
#define LM_RELIGHT_SCENE_SETTING_H

#include "core/options.h"
#include "relight/scene/depth.h"
#include "relight/trace/viewpoint.h"

/* A larger photograph is reduced to this for its geometry and its lighting. */
enum { LM_SETTING_LONGEST = 960 };

/* Albedo and light share a factor that no photograph shows. The palest twentieth of a picture is
 * taken to have this albedo. */
#define LM_PAPER 0.65f

typedef struct {
    int trim;
    double threshold;
    int cells;
    double smoothness;
    int threads;
} lm_setting_options;

/* Rows for a table whose struct has these options as `member`. */
// NOLINTBEGIN(bugprone-macro-parentheses): `member` is a designator for offsetof.
#define LM_SETTING_OPTIONS(owner, member)                                                          \
    {LM_OPTION("cells", INT, owner, member.cells, "128", "how many the sphere is cut into"),       \
     .min = 16, .max = 512},                                                                       \
        {LM_OPTION("smoothness", REAL, owner, member.smoothness, "1",                              \
                   "scales the penalty between neighbouring cells"),                               \
         .max = 1e6},                                                                              \
        {LM_OPTION("retinex-threshold", REAL, owner, member.threshold, "4",                        \
                   "the largest step, in 8-bit codes, that is taken for shading"),                 \
         .max = 255},                                                                              \
    {                                                                                              \
        LM_OPTION("trim", INT, owner, member.trim, "4",                                            \
                  "how far depth edges may move to meet the photograph's, in 640ths of its long "  \
                  "side"),                                                                         \
            .max = 32                                                                              \
    }
// NOLINTEND(bugprone-macro-parentheses)

/* It owns all. Start it zeroed, and free it even if creating it fails. */
typedef struct {
    lm_depth depth;         /* without holes */
    lm_image photo, albedo; /* linear RGB, of the depth's size */
    uint8_t *trusted;       /* a byte a pixel: 1 where the depth was measured, clear of any edge */
    bool true_albedo;       /* given, not estimated */
    float tint[3];          /* with an estimated albedo: the light's colour, at a luminance of 1 */
    float pale;             /* with one: the photograph's luminance that is taken for LM_PAPER */
    lm_vec3 up;             /* the normal of floors and tables, or with none the camera's +Y */
} lm_setting;

/* `photo` and `albedo`, which may be NULL, are linear RGB. All three may differ in size. */
lm_status lm_setting_create(const lm_image *photo, const lm_depth *depth, const lm_image *albedo,
                            const lm_setting_options *options, lm_setting *setting,
                            lm_error *err) LM_CHECKED;
void lm_setting_free(lm_setting *setting);

/* Towards the camera, from the points `span` pixels to each side. */
lm_vec3 lm_setting_normal(const lm_setting *setting, int x, int y, int span);

/* Fills an empty model with what the camera sees, and a guess at the backs of rounded things,
 * without which their shadows would be half shadows. Free the model even if this fails. */
lm_status lm_setting_mesh(const lm_setting *setting, lm_model *model, lm_error *err) LM_CHECKED;
/* Adds any depth map of the setting's as a surface with its albedo, unless it has no triangle. */
lm_status lm_setting_add_sheet(const lm_depth *depth, const lm_image *albedo, double edge,
                               lm_model *model, lm_error *err) LM_CHECKED;
/* The setting's camera, for a picture of this size. */
lm_viewpoint lm_setting_viewpoint(const lm_setting *setting, lm_size size);

#endif
