/* Video files, through the ffprobe and ffmpeg programs. They are shown one local file, and may open
 * nothing that it refers to.
 *
 * Frames are numbered as they are shown, from 0, and none is repeated or dropped to even out the
 * rate. They arrive upright and with square pixels. */
#ifndef LM_FORMATS_VIDEO_H
#define LM_FORMATS_VIDEO_H

#include <stdio.h>

#include "core/words.h"
#include "formats/planes.h"

enum { LM_VIDEO_MOST_FRAMES = 2000000, LM_VIDEO_MOST_SIDE = 16384 };

/* What a file holds. Threads may share it. Start it zeroed, and free it even if a call fails. */
typedef struct lm_video {
    char *path;
    lm_size size;
    lm_planes planes;
    int frames;
    struct lm_video_stamp {
        int64_t time; /* in ticks */
        bool key;
    } * stamps;
    double tick;     /* seconds; 0 if the file keeps no time, as a bare H.264 stream */
    bool seekable;   /* else a frame is reached only through all those before it */
    bool hdr;        /* PQ or HLG, which ffmpeg maps to sRGB */
    char format[16]; /* ffmpeg's name for `planes` */
} lm_video;

/* Lists the frames, and decodes none. */
lm_status lm_video_open(const char *path, lm_video *video, lm_error *err) LM_CHECKED;
/* The same, from the lines that ffprobe printed. */
lm_status lm_video_parse(FILE *lines, const char *path, lm_video *video, lm_error *err) LM_CHECKED;
void lm_video_free(lm_video *video);
/* Whether the name ends as a video's does, in any letter case. */
bool lm_video_is_named(const char *path);

/* One running ffprobe or ffmpeg. Zeroed is none. */
typedef struct {
    pid_t child;
    FILE *output, *complaints;
} lm_video_program;

/* Adds the words that name the file, and that confine the program to it. */
void lm_video_name_input(lm_words *words, const char *path);
lm_status lm_video_program_start(const lm_words *words, lm_video_program *program,
                                 lm_error *err) LM_CHECKED;
/* Once its output has ended: waits for it. A failure is told in the program's own words. */
lm_status lm_video_program_finish(lm_video_program *program, const char *path,
                                  lm_error *err) LM_CHECKED;
void lm_video_program_free(lm_video_program *program);

/* Set the first four members and zero the rest. One thread at a time may use it. */
typedef struct {
    const lm_video *video;
    lm_window window; /* its left and top are even, and so is its size unless it meets the edge */
    bool sampled;     /* in place of that, a grid of pixels of the window's size over the frame */
    int threads;      /* of the decoder; 0 lets it choose */
    lm_video_program program;
    int next;
} lm_video_reader;

/* Fills lm_planes_bytes of `planes`. Any order gives the same codes, but only a rising one is fast.
 */
lm_status lm_video_read(lm_video_reader *reader, int frame, uint8_t *planes,
                        lm_error *err) LM_CHECKED;
void lm_video_reader_free(lm_video_reader *reader);

#endif
