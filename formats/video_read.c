/* Frames from a running ffmpeg. */
#include <errno.h>
#include <inttypes.h>
#include <math.h>
#include <unistd.h>

#include "formats/video.h"

/* Starting ffmpeg costs about as much as decoding so many frames. */
enum { RESTART_FRAMES = 32 };

/* Highlights are rolled off, and the reference white of ITU-R BT.2408 stays near white. */
#define TONE_MAP                                                                                   \
    "zscale=t=linear:npl=203,format=gbrpf32le,zscale=p=bt709,tonemap=mobius:desat=0,"              \
    "zscale=t=iec61966-2-1,"
#define EXACTLY "+bitexact+accurate_rnd+full_chroma_int"

static int key_before(const lm_video *video, int frame) {
    while (frame && !video->stamps[frame].key)
        frame--;
    return video->seekable ? frame : 0;
}

/* To free(); or NULL. A frame's size may change midway, as a webcam's does. ffmpeg then starts its
 * filters afresh, so none may count frames, and all frames are scaled. */
static char *filters_from(const lm_video_reader *reader, int frame) {
    const lm_video *video = reader->video;
    lm_window window = reader->window;
    lm_size size = reader->sampled ? window.size : video->size;
    LM_AUTO_FREE char *trim =
        frame ? lm_format("trim=start_pts=%" PRId64, video->stamps[frame].time) : lm_format("null");
    /* Both ranges are said to be the same, so that the codes keep theirs. */
    const char *ranges = video->planes.colour == LM_PLANES_GBR ? "" : ":in_range=pc:out_range=pc";
    if (!trim)
        return NULL;
    return lm_format("%s,%sscale=%d:%d:flags=%s" EXACTLY "%s,format=%s,crop=%d:%d:%d:%d:exact=1",
                     trim, video->hdr ? TONE_MAP : "", size.width, size.height,
                     reader->sampled ? "neighbor" : "bicubic", ranges, video->format,
                     window.size.width, window.size.height, window.left, window.top);
}

static lm_status start_at(lm_video_reader *reader, int frame, lm_error *err) {
    const lm_video *video = reader->video;
    lm_video_program_free(&reader->program);
    LM_AUTO(lm_words) words = {0};
    int key = key_before(video, frame);
    reader->next = key ? frame : 0;
    LM_AUTO_FREE char *filters = filters_from(reader, reader->next);
    if (!filters)
        return LM_FAIL_MEMORY(err);
    /* Without -xerror a damaged frame would be left out, and all later ones misnumbered. */
    lm_words_add_all(&words, "ffmpeg -nostdin -xerror -filter_threads 1 -flags +bitexact -threads");
    lm_words_add(&words, "%d", reader->threads);
    if (reader->sampled)
        lm_words_add_all(&words, "-skip_loop_filter all");
    if (key) {
        lm_words_add_all(&words, "-copyts -noaccurate_seek -seek_timestamp 1 -ss");
        lm_words_add(&words, "%.0fus", ceil((double)video->stamps[key].time * video->tick * 1e6));
    }
    lm_video_name_input(&words, video->path);
    lm_words_add_all(&words, "-map 0:V:0 -vf");
    lm_words_add(&words, "%s", filters);
    /* Frames of a variable rate may fall on one tick of the output's clock, which is an error. */
    lm_words_add_all(&words, "-fps_mode passthrough -enc_time_base 1:1000000 -threads 1 "
                             "-avioflags direct -f rawvideo pipe:1");
    return lm_video_program_start(&words, &reader->program, err);
}

static lm_status read_next(lm_video_reader *reader, uint8_t *planes, lm_error *err) {
    const lm_video *video = reader->video;
    for (size_t left = lm_planes_bytes(&video->planes, reader->window.size); left;) {
        ssize_t got = read(fileno(reader->program.output), planes, left);
        if (got < 0 && errno == EINTR)
            continue;
        if (got < 0)
            return LM_FAIL_ERRNO(err, "%s: cannot read from ffmpeg", video->path);
        if (!got) {
            LM_TRY(lm_video_program_finish(&reader->program, video->path, err));
            return LM_FAIL(err, LM_BAD_DATA,
                           "%s: it lists %d frames, but ends after %d; copy or export it again",
                           video->path, video->frames, reader->next);
        }
        planes += got, left -= got;
    }
    reader->next++;
    return LM_OK;
}

lm_status lm_video_read(lm_video_reader *reader, int frame, uint8_t *planes, lm_error *err) {
    bool far = frame > reader->next + RESTART_FRAMES &&
               key_before(reader->video, frame) > reader->next + RESTART_FRAMES;
    lm_status status = LM_OK;
    if (!reader->program.child || frame < reader->next || far)
        status = start_at(reader, frame, err);
    while (!status && reader->next <= frame)
        status = read_next(reader, planes, err);
    if (status)
        lm_video_reader_free(reader);
    return status;
}

void lm_video_reader_free(lm_video_reader *reader) {
    lm_video_program_free(&reader->program);
}
