#include "gen/paired/reel.h"

#include "core/geometry.h"
#include "core/percentile.h"

/* ffmpeg's decoders gain nothing from more. */
enum { MOST_THREADS = 16 };

lm_planes lm_reel_planes(int channels) {
    return (lm_planes){channels == 1 ? LM_PLANES_GREY : LM_PLANES_GBR, .alpha = channels == 4};
}

lm_reel_reader lm_reel_reader_of(const lm_footage *footage, lm_reel_kind kind, lm_window window,
                                 bool sampled, int threads) {
    const lm_reel *reel = &footage->reels[kind];
    lm_planes planes = reel->video ? reel->video->planes : lm_reel_planes(reel->channels);
    /* Spare threads decode ahead, where a full pipe would leave a core idle. */
    threads = LM_MIN(2 * threads, MOST_THREADS);
    return (lm_reel_reader){footage,
                            kind,
                            planes,
                            window,
                            lm_planes_bytes(&planes, window.size),
                            {reel->video, window, sampled, threads}};
}

static int channel_of(int plane, int channels) {
    return channels == 1 || plane == 3 ? plane : (plane + 1) % 3;
}

void lm_reel_separate(const uint8_t *codes, int channels, lm_size size, lm_window window,
                      uint8_t *planes) {
    for (int plane = 0; plane < channels; plane++)
        for (size_t y = window.top; y < (size_t)window.top + window.size.height; y++) {
            const uint8_t *from =
                codes + (y * size.width + window.left) * channels + channel_of(plane, channels);
            for (int x = 0; x < window.size.width; x++)
                *planes++ = from[x * channels];
        }
}

static void sample(const uint8_t *codes, int channels, lm_size size, lm_size grid,
                   uint8_t *planes) {
    for (int plane = 0; plane < channels; plane++)
        for (int y = 0; y < grid.height; y++)
            for (int x = 0; x < grid.width; x++) {
                size_t row = (2 * y + 1) * size.height / (2 * grid.height);
                size_t column = (2 * x + 1) * size.width / (2 * grid.width);
                *planes++ =
                    codes[(row * size.width + column) * channels + channel_of(plane, channels)];
            }
}

lm_status lm_reel_read(lm_reel_reader *reader, int frame, uint8_t *planes, lm_error *err) {
    const lm_footage *footage = reader->footage;
    const lm_reel *reel = &footage->reels[reader->kind];
    if (reel->video)
        return lm_video_read(&reader->video, frame, planes, err);
    LM_AUTO_FREE uint8_t *codes =
        lm_alloc((size_t)reel->size.width * reel->size.height, reel->channels);
    if (!codes)
        return LM_FAIL_MEMORY(err);
    LM_TRY(footage->read(footage->context, reader->kind, frame, codes, err));
    if (reader->video.sampled)
        sample(codes, reel->channels, reel->size, reader->window.size, planes);
    else
        lm_reel_separate(codes, reel->channels, reel->size, reader->window, planes);
    return LM_OK;
}

void lm_reel_reader_free(lm_reel_reader *reader) {
    lm_video_reader_free(&reader->video);
}

double lm_reel_period(const lm_reel *reel) {
    /* Over several frames, since a container may round its times to milliseconds. */
    enum { PROBES = 255, SPAN = 6 };
    int span = LM_MIN(SPAN, reel->frames - 1);
    double periods[PROBES];
    for (int64_t i = 0; i < PROBES; i++) {
        const double *first = reel->times + i * (reel->frames - span) / PROBES;
        periods[i] = (first[span] - first[0]) / LM_MAX(span, 1);
    }
    return lm_median(periods, PROBES);
}

int lm_reel_nearest(const lm_reel *reel, double time) {
    int low = 0, high = reel->frames - 1;
    while (low < high) {
        int middle = (low + high) / 2;
        if (2 * time > reel->times[middle] + reel->times[middle + 1])
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}
