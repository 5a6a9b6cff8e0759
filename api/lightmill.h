/* lightmill's C API. Compile and link with `pkg-config --cflags --libs lightmill`.
 *
 * Axes are right-handed with +Y up, and a panorama's centre looks along -Z. Angles are degrees.
 * Light is linear Rec. 709. Any thread may call any function. None prints or exits: each returns a
 * status, and after a failure lightmill_error() says why. Leave zeroed what you do not set. */
#ifndef LIGHTMILL_H
#define LIGHTMILL_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif
#pragma GCC visibility push(default)

typedef enum {
    LIGHTMILL_OK,
    LIGHTMILL_BAD_DATA,  /* an input is damaged or unsuitable */
    LIGHTMILL_BAD_USAGE, /* an argument or a config is wrong */
    LIGHTMILL_SYSTEM,    /* the system refused: memory, disk, permissions */
    LIGHTMILL_STOPPED,   /* the progress function asked to stop */
} lightmill_status;

const char *lightmill_version(void);
/* The message of this thread's last failure. */
const char *lightmill_error(void);
/* Releases a text, or the pixels of an image, that a function gave you. */
void lightmill_free(void *memory);

typedef enum { LIGHTMILL_FLOAT32, LIGHTMILL_FLOAT64, LIGHTMILL_FLOAT16 } lightmill_precision;

/* Interleaved floats, top row first. An image that you pass in may point to your own memory, and is
 * only read. One that a function fills is yours to release with lightmill_image_free. */
typedef struct {
    int width, height, channels;
    float *pixels;
    /* Only an image that you pass in may differ from the above, in these: */
    lightmill_precision precision;
    const ptrdiff_t *strides; /* bytes to the next row, pixel and channel, within one block */
    bool data;                /* the values are not light, so any sign is sound */
} lightmill_image;

void lightmill_image_free(lightmill_image *image);
/* EXR, Radiance, TIFF, PFM, PNG or JPEG, as linear RGB. */
lightmill_status lightmill_image_read(const char *path, lightmill_image *image);
/* The extension chooses the format. PNG and JPEG are clipped sRGB, with no exposure applied. */
lightmill_status lightmill_image_write(const char *path, const lightmill_image *image);

typedef struct {
    int width, height;
    double fov;              /* edge to edge */
    double yaw, pitch, roll; /* to the right, up, and clockwise */
    const char *fov_axis;    /* NULL or "long", "short", "horizontal", "vertical" or "diagonal" */
    bool unfiltered;      /* one look-up a pixel: quicker from a large panorama, but it aliases */
    int threads;          /* 0 for every core */
    const char *lens;     /* NULL or "pinhole", or "fisheye": black outside the circle of `fov` */
    double distortion[4]; /* a fisheye's k1 to k4, as in cv2.fisheye */
} lightmill_camera;

/* A panorama is a lat-long map, twice as wide as high. These two take 1 to 4 channels and read them
 * in place. Only faulty texels or a tripod hole cost a copy, which is repaired as the commands do.
 */
lightmill_status lightmill_crop(const lightmill_image *panorama, const lightmill_camera *camera,
                                lightmill_image *view);
/* Layouts are "latlong", "cube", "angular" and "mirror-ball". A size of 0x0 matches the input's. */
lightmill_status lightmill_convert(const lightmill_image *image, const char *from, const char *to,
                                   int width, int height, int threads, lightmill_image *converted);

enum { LIGHTMILL_MAX_LIGHTS = 16 };

typedef struct {
    double direction[3];
    double flux[3]; /* RGB radiance x steradians */
    double radius;  /* in radians, as a corpus stores it */
} lightmill_light;

typedef struct {
    double sh[9][3], ambient[3];
    int count;
    lightmill_light lights[LIGHTMILL_MAX_LIGHTS]; /* strongest first */
} lightmill_lighting;

/* A panorama's harmonics, and an ambient radiance with up to `most` lights. */
lightmill_status lightmill_lights(const lightmill_image *panorama, int most,
                                  lightmill_lighting *lighting);

/* A map that grows from a phone's photographs, as `lightmill stitch` builds it. One call at a time
 * for a mosaic. */
typedef struct lightmill_mosaic lightmill_mosaic;

/* `width` is the map's. `pose_error` is typical, and 0 keeps every pose. `anchor` is NULL or
 * "first", or "all". */
lightmill_status lightmill_mosaic_open(int width, double pose_error, const char *anchor,
                                       lightmill_mosaic **mosaic);
void lightmill_mosaic_close(lightmill_mosaic *mosaic);

typedef struct {
    const lightmill_image *image; /* RGB */
    const lightmill_image *mask;  /* one channel, above 0 where the scene is hidden; may be NULL */
    double fov;                   /* along the long side */
    double yaw, pitch, roll;      /* of the phone; or with `face`, of a still head in its frame */
    double exposure;              /* from radiance to `image`; 0 if unknown */
    double head[3]; /* metres in the front camera's frame, to leave the person out; or all 0 */
    bool front, mirrored, face;
} lightmill_photo;

typedef struct {
    double rotation[3][3]; /* camera to map frame */
    double gain[3];        /* from the photograph's values to the map's */
    int matches;           /* corners that tie it to other photographs */
} lightmill_placing;

/* Aligns the photograph with those before it, and blends it in. */
lightmill_status lightmill_mosaic_add(lightmill_mosaic *mosaic, const lightmill_photo *photo);
/* Adjusts all photographs together, and paints them anew. */
lightmill_status lightmill_mosaic_settle(lightmill_mosaic *mosaic);
lightmill_status lightmill_mosaic_placing(const lightmill_mosaic *mosaic, int index,
                                          lightmill_placing *placing);
/* The map so far: RGBA, all 0 where unseen. */
lightmill_status lightmill_mosaic_seen(lightmill_mosaic *mosaic, lightmill_image *seen);
/* The whole HDR map. `estimate`, a panorama that fills what is unseen, may be NULL. With `lights`
 * NULL, clipped lamps are brightened by up to `headroom` stops instead. */
lightmill_status lightmill_mosaic_map(lightmill_mosaic *mosaic, const lightmill_image *estimate,
                                      const lightmill_light *lights, int light_count,
                                      double headroom, lightmill_image *map);

/* Two images to compare, interleaved and of one size and type. */
typedef struct {
    const void *predicted, *truth;
    enum {
        LIGHTMILL_PAIR_FLOAT,
        LIGHTMILL_PAIR_DOUBLE,
        LIGHTMILL_PAIR_UINT8,
        LIGHTMILL_PAIR_UINT16
    } type;
    int width, height, channels;
    const uint8_t *valid, *seen; /* a byte a pixel; NULL for all valid, and for none seen */
    int threads;                 /* 0 for every core */
} lightmill_pair;

/* Of the values as they are: for the whole, the seen and the unseen, or NaN where that is empty.
 * `sphere` takes a lat-long map by solid angle. `uniform` is a 7x7 window, not a Gaussian one. */
lightmill_status lightmill_psnr(const lightmill_pair *pair, double peak, bool sphere,
                                double psnr[3]);
lightmill_status lightmill_ssim(const lightmill_pair *pair, double peak, bool sphere, bool uniform,
                                double ssim[3]);

/* The texts are constants. */
typedef struct {
    const char *metric, *part, *encoding, *weighting, *unit;
    double peak, value;
} lightmill_figure;
enum { LIGHTMILL_MAX_FIGURES = 64 };

/* What `lightmill score` gives a pair of lat-long maps of linear RGB floats. `set` is a list of
 * that command's options, as "encoding=srgb", which ends with NULL; or it is NULL. */
lightmill_status lightmill_score(const lightmill_pair *pair, const char *const *set,
                                 lightmill_figure figures[LIGHTMILL_MAX_FIGURES], int *count);

/* Linear light, each times its share of the pixel. Release the pixels with lightmill_free. */
typedef struct {
    lightmill_image object;              /* RGBA */
    lightmill_image ground, bare_ground; /* RGB, with and without the object; or zeroed */
} lightmill_layers;

/* Path traces the scene of `lightmill score --object` under a lat-long map. `set` is as above, with
 * the keys object, up, material, ground, size, samples, bounces, sharp-caustics, seed and threads.
 */
lightmill_status lightmill_render_object(const lightmill_image *map, const char *const *set,
                                         lightmill_layers *layers);

/* The options of `lightmill matte ensemble`, for matters in this process. */
typedef struct {
    /* Sets `alpha` to matter number `matter`'s answer to a view, which is linear RGB. Its pixels
     * must last until the next call. False stops the work. It runs on the caller's thread. */
    bool (*answer)(void *context, int matter, const lightmill_image *view, lightmill_image *alpha);
    void *context;
    int matters;
    const double *scales, *rotations; /* 1 to 16 of each */
    int scale_count, rotation_count;
    bool mirror;
    double trim; /* 0 for the mean, up to 0.5 for the median */
    int threads;
} lightmill_ensemble;

/* Of a linear RGB photograph, which is clipped to 0..1. Both results have one channel. */
lightmill_status lightmill_matte_ensemble(const lightmill_image *image,
                                          const lightmill_ensemble *how, lightmill_image *alpha,
                                          lightmill_image *disagreement);

/* A subject that is ready to be relit many times. Threads may share one. */
typedef struct lightmill_capture lightmill_capture;

/* The options of `lightmill relight`. */
typedef struct {
    const char *capture; /* a folder of one-light images, or a pack */
    const char *camera;  /* NULL for the first */
    double yaw, pitch;   /* of the camera, with the stage */
    bool background;
    double fov; /* of the background; 0 for the capture's own, or 40 */
    int threads;
    /* These overrule what a folder declares. */
    const char *axes;     /* the light table's columns that point right, up and back, as "x,-y,z" */
    const char *transfer; /* of integer images: "srgb" or "linear" */
    bool no_align;
    lightmill_capture *opened; /* stands in for `capture`, `camera` and the three above */
} lightmill_sitting;

lightmill_status lightmill_capture_open(const lightmill_sitting *sitting,
                                        lightmill_capture **capture);
/* A capture in memory: a linear RGB image for each lamp, whose pixels it borrows, and three numbers
 * that point towards the lamp: right, up and to the camera. If there is a `matte`, the images are
 * premultiplied by it. */
lightmill_status lightmill_capture_wrap(const lightmill_image *images, const double *lamps,
                                        int count, const lightmill_image *matte,
                                        lightmill_capture **capture);
void lightmill_capture_close(lightmill_capture *capture);

/* Gives linear RGB, or premultiplied RGBA if the capture has a matte and no background is asked
 * for. `left_out`, which may be NULL, is the share of the light that no lamp stands for. */
lightmill_status lightmill_relight(const lightmill_sitting *sitting,
                                   const lightmill_image *panorama, lightmill_image *relit,
                                   double *left_out);

/* The options of `lightmill matte trimap`. */
typedef struct {
    const lightmill_image *trimap, *mask; /* one of them */
    double band;
    bool encoded; /* alpha mixes the sRGB encoding of the image's values, not those themselves */
    double epsilon, tolerance;
    int iterations, threads;
} lightmill_trimap_options;

typedef struct {
    int iterations;
    double residual;
    bool converged;
} lightmill_solution;

/* `image` is grey or RGB. `foreground`, straight RGBA, and `solution` may be NULL. */
lightmill_status lightmill_matte_trimap(const lightmill_image *image,
                                        const lightmill_trimap_options *options,
                                        lightmill_image *alpha, lightmill_image *foreground,
                                        lightmill_solution *solution);
/* The two layers that a matte mixes into an image. Either may be NULL. */
lightmill_status lightmill_matte_layers(const lightmill_image *image, const lightmill_image *alpha,
                                        int threads, lightmill_image *foreground,
                                        lightmill_image *background);

typedef struct {
    double sad, mse, gradient, connectivity;
} lightmill_matte_errors;

/* What `lightmill matte score` gives for one matte. `trimap` may be NULL. */
lightmill_status lightmill_matte_score(const lightmill_image *matte, const lightmill_image *truth,
                                       const lightmill_image *trimap,
                                       lightmill_matte_errors *errors);

/* The options of `lightmill bokeh`. */
typedef struct {
    double radius;                /* pixels; -1 for 2% of the long side */
    const lightmill_image *depth; /* may be NULL */
    const char *depth_kind;       /* "distance" or "inverse"; NULL for auto */
    double focus;                 /* 0 for the subject's depth */
    int threads;
} lightmill_lens;

/* `image` is RGB. `matte` and the depth are one channel, and may have other sizes. */
lightmill_status lightmill_bokeh(const lightmill_image *image, const lightmill_image *matte,
                                 const lightmill_lens *lens, lightmill_image *blurred);

/* The options of `lightmill mesh`. Give the intrinsics or the fov. */
typedef struct {
    double intrinsics[4]; /* fx fy cx cy, in the depth's pixels; the first one's centre is at 1/2 */
    double fov;           /* along the long side */
    double depth_scale;   /* the value at 1 m; 0 is 1, but inverse depth needs it or the next two */
    double near, far;     /* metres that the ends of a relative map's values stand for */
    double max_depth, edge;       /* 0 for no limit; 0 for a share that suits the pixels' size */
    const char *depth_kind;       /* NULL or "distance", "inverse" or "radial" */
    const lightmill_image *image; /* RGB of any size; may be NULL */
    int neighbours;               /* 0 keeps every point; the command takes 50 */
    double deviations;            /* the command takes 2 */
    bool fill_holes;
    int threads;
} lightmill_meshing;

/* In metres and the camera's frame. Each array has three values a row, but `uvs` two. */
typedef struct {
    int point_count, triangle_count;
    float *points, *normals, *uvs, *colours; /* `colours` is NULL without an image */
    uint32_t *triangles;
    lightmill_image depth; /* cleaned, in metres; each pixel above 0 is a point, in order */
} lightmill_surface;

lightmill_status lightmill_mesh(const lightmill_image *depth, const lightmill_meshing *how,
                                lightmill_surface *surface);
void lightmill_surface_free(lightmill_surface *surface);
/* PLY, OBJ or PCD, by the extension. Only `points` is needed. */
lightmill_status lightmill_surface_write(const char *path, const lightmill_surface *surface);
/* The filter of `lightmill mesh`, on any `count` rows of x y z. Sets a flag for each. */
lightmill_status lightmill_filter_outliers(const float *points, size_t count, int neighbours,
                                           double deviations, int threads, bool *kept);
/* `space` is NULL or "srgb", "linear" or "log". The albedo is linear, and is not clipped. */
lightmill_status lightmill_retinex(const lightmill_image *image, double threshold,
                                   const char *space, int threads, lightmill_image *albedo);

/* A photograph as a scene. Give the intrinsics or the fov, as in lightmill_meshing. */
typedef struct {
    const lightmill_image *image;  /* linear RGB */
    const lightmill_image *depth;  /* metres, with 0 or NaN in holes; of any size */
    const lightmill_image *albedo; /* NULL to estimate it */
    double intrinsics[4], fov;
    int threads;
} lightmill_photograph;

/* The map that `lightmill lights --from-photo` writes. `set` holds its options as "key=value", such
 * as "cells=64"; it ends with NULL, or is NULL. */
lightmill_status lightmill_lights_from_photo(const lightmill_photograph *photograph,
                                             const char *const *set, lightmill_image *map);

/* What `lightmill insert` writes and reports. Free the three images. */
typedef struct {
    lightmill_image image, layer, shadow; /* the layer's colour is times its alpha */
    int at[2];
    double position[3], normal[3], size, hidden, pierced;
} lightmill_inserted;

/* `object` is a mesh's path or a solid's name. Both maps may be NULL. `set` is as above:
 * "at=320,400", "size=0.5", "material=glossy". */
lightmill_status lightmill_insert(const lightmill_photograph *photograph, const char *object,
                                  const lightmill_image *lighting, const lightmill_image *panorama,
                                  const char *const *set, lightmill_inserted *inserted);

/* What `lightmill matte plate --json` reports. */
typedef struct {
    double gain[3], shift[2], roll, zoom, noise, subject, shadow;
} lightmill_plate_report;

/* A matte from a photograph and its clean plate, both in linear light. `foreground`, which is
 * straight RGBA, and `report` may be NULL. */
lightmill_status lightmill_matte_plate(const lightmill_image *image, const lightmill_image *plate,
                                       int threads, lightmill_image *alpha,
                                       lightmill_image *foreground, lightmill_plate_report *report);

/* `config` is a path or a built-in config's name. Lists of texts end with NULL, and a list may
 * itself be NULL; each of `set` is "key=value". Both results are shares of 1. */
lightmill_status lightmill_coverage(const char *config, const char *const *set, double *solid_angle,
                                    double *anchors);

/* The options of `lightmill gen`. */
typedef struct {
    const char *config;
    const char *const *set;
    const char *const *panoramas;
    const char *const *subjects; /* for a recipe that shows them; "builtin" is one choice */
    const char *out;
    int64_t seed, samples;
    int samples_per_source, threads;
    bool skip_bad;
    const char *cache;
    double cache_gigabytes; /* 0 for the default; negative keeps no cache */
    /* Either may be NULL. They are called from any thread, one call at a time. If `progress`
     * returns false the work stops, and the same job resumes it later. */
    bool (*progress)(void *context, const char *unit, int64_t done, int64_t total);
    void (*note)(void *context, const char *text);
    void *context;
    bool extend, plan_only;
    int task, tasks; /* this task, from 0, of so many; both 0 for the whole corpus */
} lightmill_job;

lightmill_status lightmill_generate(const lightmill_job *job);
/* Writes the manifest once every task has ended. */
lightmill_status lightmill_finalize(const char *folder, int threads);

enum { LIGHTMILL_MAX_RANK = 4 };

typedef struct {
    const char *name;
    const char *type; /* "uint8", "uint16", "int32", "int64" or "float32" */
    const char *meaning, *units, *encoding;
    int rank, shape[LIGHTMILL_MAX_RANK]; /* of one sample; a single number has rank 0 */
} lightmill_field;

/* Chosen fields of one split, read by index. Threads may share one, and so may a forked child. */
typedef struct lightmill_corpus lightmill_corpus;

typedef struct {
    const char *path;          /* of a corpus, a mixture or one shard */
    const char *split;         /* NULL for "train" */
    const char *const *fields; /* names, or patterns with `*`; NULL for all */
    int open_files;            /* at most; 0 for 256, or a quarter of the process's limit */
    bool lazy;                 /* find a missing shard only when it is read, not at the start */
} lightmill_selection;

lightmill_status lightmill_corpus_open(const lightmill_selection *selection,
                                       lightmill_corpus **corpus);
void lightmill_corpus_close(lightmill_corpus *corpus);

typedef struct {
    int64_t length; /* samples in an epoch */
    int members;    /* corpora in a mixture; 0 if it is not one */
    int field_count;
    const lightmill_field *fields; /* they last until the corpus is closed */
} lightmill_contents;

lightmill_contents lightmill_corpus_contents(const lightmill_corpus *corpus);
/* The corpus.json of a mixture's member, or with 0 of a corpus. Release it with lightmill_free. */
lightmill_status lightmill_corpus_manifest(const lightmill_corpus *corpus, int member, char **json);
/* `values` has, for each field, room for `count` samples end to end. A corpus is in its stored
 * order; a mixture's training split is drawn anew in each epoch. `threads` is 0 for every core. */
lightmill_status lightmill_corpus_read(lightmill_corpus *corpus, int64_t epoch,
                                       const int64_t *indices, int64_t count, void *const *values,
                                       int threads);
/* Replaces each of `count` places in an epoch with the index that a shuffle of 0 to `length` - 1
 * has there. It keeps no table, so an epoch of any length may start anywhere. */
lightmill_status lightmill_shuffle(int64_t seed, int64_t epoch, int64_t length, int64_t *indices,
                                   int64_t count);

/* A capture policy through one session: when to run the back camera. One call at a time. */
typedef struct lightmill_policy lightmill_policy;

/* `set` ends with NULL, and holds "kind=motion", "window=1" and so on, as `lightmill policy` has.
 */
lightmill_status lightmill_policy_open(const char *const *set, lightmill_policy **policy);
void lightmill_policy_close(lightmill_policy *policy);
/* Whether the camera is on from `time`, in seconds, until the next call. `gyroscope` has the
 * readings since the last call, as rows of x y z in radians a second; there may be none. */
lightmill_status lightmill_policy_decide(lightmill_policy *policy, double time,
                                         const float *gyroscope, int readings, bool *on);
/* Gives it sRGB of `exposure` x radiance: the front camera's frame before a decision, if there is
 * one, or the back camera's after a decision that asks for it. Any other is ignored. */
lightmill_status lightmill_policy_show(lightmill_policy *policy, bool front, const uint8_t *rgb,
                                       int width, int height, float exposure);
/* The percent used in `seconds`, with the back camera on for `camera_seconds` of them; else NaN. */
double lightmill_battery(double camera_seconds, double seconds);
/* `lightmill policy --json`, with its options in `set`. Release it with lightmill_free. */
lightmill_status lightmill_policy_compare(const char *log, const char *const *set, int threads,
                                          char **json);

/* An endless, shuffled series of the samples that a job would store, rendered on demand. */
typedef struct lightmill_stream lightmill_stream;

typedef struct {
    const char *split;     /* NULL for "train" */
    int pool;              /* panoramas in memory at once; 0 for 32 */
    int visit;             /* if there are more, the samples that each stays for; 0 for 256 */
    const char *plan;      /* another stream's, in place of the job's config, seed and inputs */
    const char *splits_of; /* NULL, or a corpus whose sources and subjects keep their splits */
} lightmill_streaming;

/* The job's `out`, counts and tasks are not used. */
lightmill_status lightmill_stream_open(const lightmill_job *job, const lightmill_streaming *how,
                                       lightmill_stream **stream);
void lightmill_stream_close(lightmill_stream *stream);

typedef struct {
    int hand; /* reads are cheapest from one multiple of this to another */
    int field_count;
    const lightmill_field *fields; /* they last until the stream is closed */
} lightmill_flow;

lightmill_flow lightmill_stream_flow(const lightmill_stream *stream);
/* JSON like a plan.json's. Release it with lightmill_free. */
lightmill_status lightmill_stream_plan(const lightmill_stream *stream, char **json);
/* Renders `count` positions from `first` on, into `values` as lightmill_corpus_read does. Each of
 * `readers` has a series of its own, and they share no sample. One call at a time for a stream. */
lightmill_status lightmill_stream_read(lightmill_stream *stream, int reader, int readers,
                                       int64_t first, int64_t count, void *const *values,
                                       int threads);

#pragma GCC visibility pop
#ifdef __cplusplus
}
#endif

#endif
