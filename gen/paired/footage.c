#include "gen/paired/footage.h"

#include "formats/video.h"

lm_status lm_reel_at_rate(lm_reel *reel, int frames, double rate, lm_error *err) {
    if (!(reel->times = lm_alloc(frames, sizeof *reel->times)))
        return LM_FAIL_MEMORY(err);
    reel->frames = frames;
    for (int i = 0; i < frames; i++)
        reel->times[i] = i / rate;
    return LM_OK;
}

void lm_footage_free(lm_footage *footage) {
    for (int i = 0; i < LM_REELS; i++) {
        lm_reel *reel = &footage->reels[i];
        if (reel->video)
            lm_video_free(reel->video);
        free(reel->video);
        free(reel->times);
    }
    if (footage->close)
        footage->close(footage->context);
    free(footage->landmarks);
    free(footage->plate);
    *footage = (lm_footage){0};
}
