#include "gen/paired/settings.h"

/* Each camera's table starts with `file`, which a config passes over. */
#define REEL(key, kind, ...) LM_OPTION(key, kind, lm_reel_settings, __VA_ARGS__)
/* clang-format off */
#define REEL_OPTIONS \
    {REEL("file", PATH, file, NULL, "a video, or a folder of frames")}, \
    {REEL("rate", REAL, rate, NULL, "frames a second: of a folder, or in place of a video's times"), \
     .min = 0.1, .max = 1000}, \
    {REEL("box", REALS, box, NULL, "the crop: left, top, width and height in pixels"), \
     .count = 4, .min = -1e5, .max = 1e5}, \
    {REEL("range", CHOICE, range, NULL, "of a video's codes, if its tag is wrong"), \
     .choices = LM_VIDEO_RANGES}, \
    {REEL("matrix", CHOICE, matrix, NULL, "of a video's colours, if its tag is wrong"), \
     .choices = LM_VIDEO_MATRICES}

#define RECORDING(key, kind, ...) LM_OPTION(key, kind, lm_recording_settings, __VA_ARGS__)
#define RECORDING_OPTIONS(skipped) \
    {RECORDING("ego", GROUP, ego, NULL, "the head-worn camera"), \
     .children = ego_options + (skipped)}, \
    {RECORDING("front", GROUP, front, NULL, "the frontal camera"), \
     .children = front_options + (skipped)}, \
    {RECORDING("offset", TEXT, offset, NULL, \
               "seconds on the frontal clock at the first head-worn frame, or auto")}, \
    {RECORDING("drift", REAL, drift, NULL, \
               "with an offset: parts in a million that the frontal clock gains"), \
     .min = -1e5, .max = 1e5}, \
    {RECORDING("start", REAL, start, NULL, "leave out what precedes this frontal second"), \
     .max = 1e7}, \
    {RECORDING("end", REAL, end, NULL, "leave out what follows this frontal second"), .max = 1e7}
/* clang-format on */

static const lm_option ego_options[] = {REEL_OPTIONS, {0}};
static const lm_option front_options[] = {
    REEL_OPTIONS,
    {REEL("fov", REAL, fov, NULL, "along the long side, for the head's pose; else 50 is assumed"),
     .min = 1, .max = 150},
    {0},
};

const lm_option lm_recording_options[] = {
    RECORDING_OPTIONS(0),
    {RECORDING("landmarks", PATH, landmarks, NULL, "a track, or a folder with a file a frame")},
    {RECORDING("matte", PATH, matte, NULL, "a video, a folder of frames, or one picture")},
    {RECORDING("plate", PATH, plate, NULL, "the frontal view with nobody in it")},
    {0},
};

static const lm_option sync_options[] = {
    {LM_OPTION("window", REAL, lm_sync_settings, window, "15",
               "seconds at the start of long videos that are compared first"),
     .min = 1, .max = 1800},
    {LM_OPTION("search", REAL, lm_sync_settings, search, "600",
               "seconds that are compared before giving up"),
     .min = 1, .max = 1800},
    {LM_OPTION("follow", CHOICE, lm_sync_settings, follow, "slower",
               "the camera that gives a sample for each of its frames"),
     .choices = "slower|ego|front"},
    {0},
};

#define CROP(key, kind, ...) LM_OPTION(key, kind, lm_crop_settings, __VA_ARGS__)
static const lm_option crop_options[] = {
    {CROP("size", SIZE, size, "256x256", "of every picture"), .min = 16, .max = 4096},
    {CROP("faces", REAL, faces, "2.2", "the short side of a crop from landmarks, in face widths"),
     .min = 0.5, .max = 20},
    {CROP("moving", FLAG, moving, "true",
          "follow the face; false keeps one box for the recording")},
    {CROP("steady", REAL, steady, "0.5", "the standard deviation of its smoothing, in seconds"),
     .max = 10},
    {CROP("bridge", REAL, bridge, "0.5", "the longest loss of the face to fill in, in seconds"),
     .max = 1e6},
    {0},
};

static const lm_option background_options[] = {
    {LM_OPTION("keep", FLAG, lm_backdrop_settings, keep, "false", "do not turn it black")},
    {LM_OPTION("threshold", INT, lm_backdrop_settings, threshold, "12",
               "the subject differs from a clean plate by more than so many 8-bit codes"),
     .min = 1, .max = 254},
    {0},
};

static const lm_option conditioning_options[] = {
    {LM_OPTION("model", PATH, lm_conditioning_settings, model, NULL,
               "a model from 'face build', in place of the built-in one")},
    {LM_OPTION("part", CHOICE, lm_conditioning_settings, part, "face", "what is drawn"),
     .choices = "face|head"},
    {LM_OPTION("smooth", REAL, lm_conditioning_settings, smooth, "0.03",
               "the standard deviation of the landmarks' smoothing, in seconds"),
     .max = 1},
    {0},
};

static const lm_option block_options[] = {
    {LM_OPTION("train", REAL, lm_block_lengths, train, "7500",
               "frames at the start, or below 1 a share of them"),
     .max = 1e9},
    {LM_OPTION("val", REAL, lm_block_lengths, val, "2500", "the next; the rest are test"),
     .max = 1e9},
    {LM_OPTION("gap", INT, lm_block_lengths, gap, "0", "frames left out between two blocks"),
     .max = 1e9},
    {0},
};

_Static_assert(offsetof(lm_paired_settings, recording) == 0, "its rows serve both structs");

#define OPTION(key, member, help) LM_OPTION(key, GROUP, lm_paired_settings, member, NULL, help)
const lm_option lm_paired_options[] = {
    RECORDING_OPTIONS(1),
    {OPTION("sync", sync, "how the cameras are brought into step"), .children = sync_options},
    {OPTION("crop", crop, "how frames are cropped"), .children = crop_options},
    {OPTION("background", background, "of the frontal camera"), .children = background_options},
    {OPTION("conditioning", conditioning, "the neutral face"), .children = conditioning_options},
    {OPTION("blocks", blocks, "how each recording is split"), .children = block_options},
    {LM_OPTION("people", INT, lm_paired_settings, people, "1",
               "with --subjects builtin: how many to simulate, each under a panorama of its own"),
     .min = 1, .max = 10000},
    {OPTION("simulation", simulation, "what --subjects builtin films"),
     .children = lm_simulation_options},
    {0},
};
