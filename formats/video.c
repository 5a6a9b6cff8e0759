/* What ffprobe says of a video. */
#include "formats/video.h"

#include <string.h>
#include <unistd.h>

#include "core/geometry.h"
#include "core/text.h"
#include "formats/file.h"

bool lm_video_is_named(const char *path) {
    static const char *const endings[] = {".mp4", ".mov", ".m4v", ".mkv",  ".webm", ".avi", ".mts",
                                          ".ts",  ".mpg", ".mxf", ".m2ts", ".nut",  ".flv", ".wmv",
                                          ".ogv", ".ivf", ".y4m", ".h264", ".hevc", ".3gp"};
    for (size_t i = 0; i < LM_COUNT(endings); i++)
        if (lm_text_ends_with(path, endings[i]))
            return true;
    return false;
}

typedef struct {
    char text[48];
} value;

/* Of a line such as "stream|width=320|height=240"; empty if it has no such key. */
static value value_of(const char *line, const char *key) {
    value found = {{0}};
    size_t length = strlen(key);
    for (const char *at = line; (at = strchr(at, '|'));)
        if (strncmp(++at, key, length) == 0 && at[length] == '=') {
            at += length + 1;
            memcpy(found.text, at, LM_MIN(strcspn(at, "|\n"), sizeof found.text - 1));
            break;
        }
    return found;
}

static bool has(const char *line, const char *key, const char *part) {
    return strstr(value_of(line, key).text, part) != NULL;
}

/* Also of "30000/1001" and "4:3"; 0 if it is unknown. */
static double number_of(const char *line, const char *key) {
    value found = value_of(line, key);
    const char *at = found.text;
    double above, below = 1;
    if (!lm_text_number(&at, &above) || (*at++ && !lm_text_number(&at, &below)))
        return 0;
    return below != 0 ? above / below : 0;
}

/* Planar 8-bit video passes as it is decoded, which is both the fastest and exact. */
static void choose_planes(const char *stream, lm_video *video) {
    value stored = value_of(stream, "pix_fmt");
    const char *name = stored.text;
    bool yuv = strstr(name, "yuv") || strstr(name, "yvy") || strstr(name, "uyv") ||
               strncmp(name, "nv", 2) == 0 || strncmp(name, "p0", 2) == 0;
    bool grey = strstr(name, "gray") || strstr(name, "mono"), jpeg = strstr(name, "yuvj");
    lm_planes *p = &video->planes;
    video->hdr = has(stream, "color_transfer", "smpte2084") || has(stream, "color_transfer", "b67");
    p->colour = grey ? LM_PLANES_GREY : yuv && !video->hdr ? LM_PLANES_YUV : LM_PLANES_GBR;
    p->alpha = !grey && !video->hdr && strchr(name, 'a') && !strstr(name, "pal");
    const char *format = grey ? "gray" : p->alpha ? "gbrap" : "gbrp";
    p->limited = grey && has(stream, "color_range", "tv");
    if (p->colour == LM_PLANES_YUV) {
        static const char *const formats[][3] = {{"yuv444p", "yuv422p", "yuv420p"},
                                                 {"yuvj444p", "yuvj422p", "yuvj420p"},
                                                 {"yuva444p", "yuva422p", "yuva420p"}};
        p->shift_y = strstr(name, "420") != NULL;
        p->shift_x = p->shift_y || strstr(name, "422");
        format = formats[p->alpha ? 2 : jpeg][p->shift_x + p->shift_y];
        p->limited = !jpeg && !has(stream, "color_range", "pc");
        p->sited_left = p->shift_x && has(stream, "chroma_location", "left");
        p->matrix = has(stream, "color_space", "bt709")    ? LM_MATRIX_709
                    : has(stream, "color_space", "bt2020") ? LM_MATRIX_2020
                                                           : LM_MATRIX_601;
    }
    snprintf(video->format, sizeof video->format, "%s", format);
}

static lm_status describe(const char *stream, double rotation, lm_video *video, lm_error *err) {
    double width = number_of(stream, "width"), height = number_of(stream, "height");
    double aspect = number_of(stream, "sample_aspect_ratio");
    choose_planes(stream, video);
    if (aspect > 0 && fabs(aspect - 1) > 0.01)
        width = 2 * round(width * aspect / 2);
    if (fmin(width, height) < 2 || fmax(width, height) > LM_VIDEO_MOST_SIDE)
        return LM_FAIL(err, LM_BAD_DATA, "%s: its frames are %gx%g; give sides of 2 to %d pixels",
                       video->path, width, height, LM_VIDEO_MOST_SIDE);
    bool sideways = fabs(fabs(remainder(rotation, 180)) - 90) < 1;
    video->size =
        sideways ? (lm_size){(int)height, (int)width} : (lm_size){(int)width, (int)height};
    video->planes.sited_left &= rotation == 0;
    video->tick = number_of(stream, "time_base");
    return LM_OK;
}

typedef struct {
    char *stream;
    double rotation;
    bool indexed, started, lacks_shown, lacks_decoded;
    int64_t *decoded; /* when each packet is decoded, which serves if none says when it is shown */
    size_t capacity, decoded_capacity;
    int64_t first_key;
} listing;

static void listing_free(listing *list) {
    free(list->stream);
    free(list->decoded);
}

static lm_status add_packet(const char *line, listing *list, lm_video *video, lm_error *err) {
    bool key = has(line, "flags", "K"), timed = !has(line, "pts", "N");
    int64_t shown = strtoll(value_of(line, "pts").text, NULL, 10);
    if (key && !list->started)
        list->first_key = timed ? shown : INT64_MIN;
    list->started |= key;
    /* No decoder shows what an edit has cut, or what depends on frames from before the file. */
    if (!list->started || has(line, "flags", "D") || (timed && shown < list->first_key))
        return LM_OK;
    if (video->frames == LM_VIDEO_MOST_FRAMES)
        return LM_FAIL(err, LM_BAD_DATA, "%s: it has more than %d frames; cut it into parts",
                       video->path, LM_VIDEO_MOST_FRAMES);
    size_t count = video->frames + 1;
    LM_TRY(lm_reserve(&video->stamps, &list->capacity, count, sizeof *video->stamps, err));
    LM_TRY(lm_reserve(&list->decoded, &list->decoded_capacity, count, sizeof(int64_t), err));
    list->lacks_shown |= !timed;
    list->lacks_decoded |= has(line, "dts", "N");
    list->decoded[video->frames] = strtoll(value_of(line, "dts").text, NULL, 10);
    video->stamps[video->frames++] = (struct lm_video_stamp){shown, key};
    return LM_OK;
}

static lm_status read_lines(FILE *lines, listing *list, lm_video *video, lm_error *err) {
    LM_AUTO_FREE char *line = NULL;
    for (size_t capacity = 0; getline(&line, &capacity, lines) >= 0;) {
        if (strncmp(line, "packet|", 7) == 0) {
            LM_TRY(add_packet(line, list, video, err));
            continue;
        }
        if (!list->stream && strstr(line, "|width=") && !(list->stream = strdup(line)))
            return LM_FAIL_MEMORY(err);
        const char *turn = strstr(line, "rotation=");
        if (turn)
            lm_text_number(&(const char *){turn + strlen("rotation=")}, &list->rotation);
        list->indexed |= has(line, "format_name", "mov") || has(line, "format_name", "matroska");
    }
    return LM_OK;
}

static int by_time(const void *first, const void *second) {
    const struct lm_video_stamp *a = first, *b = second;
    return (a->time > b->time) - (a->time < b->time);
}

lm_status lm_video_parse(FILE *lines, const char *path, lm_video *video, lm_error *err) {
    if (!(video->path = strdup(path)))
        return LM_FAIL_MEMORY(err);
    LM_AUTO(listing) list = {0};
    LM_TRY(read_lines(lines, &list, video, err));
    if (!list.stream || !video->frames)
        return LM_FAIL(err, LM_BAD_DATA, "%s: it holds no video; name a file that does", path);
    LM_TRY(describe(list.stream, list.rotation, video, err));
    for (int i = 0; list.lacks_shown && i < video->frames; i++)
        video->stamps[i].time = list.decoded[i];
    qsort(video->stamps, video->frames, sizeof *video->stamps, by_time);
    bool rises = !list.lacks_shown || !list.lacks_decoded;
    for (int i = 1; i < video->frames; i++)
        rises &= video->stamps[i].time > video->stamps[i - 1].time;
    video->tick = rises && video->tick > 0 && isfinite(video->tick) ? video->tick : 0;
    video->seekable = list.indexed && !list.lacks_shown && video->tick > 0;
    return LM_OK;
}

lm_status lm_video_open(const char *path, lm_video *video, lm_error *err) {
    int descriptor;
    LM_TRY(lm_file_open(path, &descriptor, &(int64_t){0}, err));
    close(descriptor);
    LM_AUTO(lm_words) words = {0};
    LM_AUTO(lm_video_program) probe = {0};
    lm_words_add_all(&words, "ffprobe -select_streams V:0 -of compact -show_entries "
                             "stream=width,height,pix_fmt,color_range,color_space,color_transfer,"
                             "chroma_location,time_base,sample_aspect_ratio:"
                             "stream_side_data=rotation:format=format_name:packet=pts,dts,flags");
    lm_video_name_input(&words, path);
    LM_TRY(lm_video_program_start(&words, &probe, err));
    lm_status status = lm_video_parse(probe.output, path, video, err);
    /* Where ffprobe failed, its own reason says more. */
    if (feof(probe.output))
        LM_TRY(lm_video_program_finish(&probe, path, err));
    return status;
}

void lm_video_free(lm_video *video) {
    free(video->path);
    free(video->stamps);
    *video = (lm_video){0};
}
