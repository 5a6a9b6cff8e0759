#include "gen/paired/projector.h"

#include <stdatomic.h>

typedef struct lm_lent_recording {
    _Atomic int users;
    lm_recording recording;
} lent_recording;

static void give_back(lent_recording *lent) {
    if (lent && atomic_fetch_sub(&lent->users, 1) == 1) {
        lm_recording_free(&lent->recording);
        free(lent);
    }
}

void lm_recording_rack_free(lm_recording_rack *rack) {
    give_back(rack->last);
    rack->last = NULL;
}

static lm_status reopen(const lm_recording_rack *rack, const lm_recording_origin *origin,
                        const lm_frame_block *block, lm_recording *recording, lm_error *err) {
    lm_status status = lm_recording_identify(origin, rack->settings, recording, err);
    if (status == LM_BAD_DATA)
        lm_error_append(err, "; restore it, or say with --%s where it lies",
                        origin->frames ? "panoramas" : "recordings");
    LM_TRY(status);
    if (!lm_hash_equal(recording->hash, block->recording))
        return LM_FAIL(err, LM_BAD_DATA,
                       "%s: it has changed since the corpus was planned; restore it, or start "
                       "again in another folder",
                       origin->file);
    LM_TRY(lm_recording_open(origin, rack->settings, recording, err));
    recording->sync = block->sync;
    return lm_recording_pair(&rack->settings->sync, recording, err);
}

/* Call it with the rack locked. */
static lm_status borrow(lm_recording_rack *rack, const lm_recording_origin *origin, lm_projector *p,
                        lm_error *err) {
    if (rack->last && lm_hash_equal(rack->last->recording.hash, p->block.recording)) {
        p->lent = rack->last;
    } else {
        lm_recording_rack_free(rack);
        if (!(p->lent = lm_alloc_zeroed(1, sizeof *p->lent)))
            return LM_FAIL_MEMORY(err);
        p->lent->users = 1;
        LM_TRY(reopen(rack, origin, &p->block, &p->lent->recording, err));
        rack->last = p->lent;
    }
    p->lent->users++;
    p->recording = &p->lent->recording;
    return LM_OK;
}

lm_crop_box lm_projector_matte_box(const lm_projector *projector, lm_crop_box box) {
    const lm_reel *reels = projector->recording->footage.reels;
    lm_size matte = reels[LM_REEL_MATTE].size, front = reels[LM_REEL_FRONT].size;
    double across = (double)matte.width / front.width, down = (double)matte.height / front.height;
    return (lm_crop_box){box.left * across, box.top * down, box.width * across, box.height * down};
}

static lm_window window_of(const lm_projector *p, lm_reel_kind kind, lm_size crop) {
    const lm_recording *r = p->recording;
    lm_reel_kind camera = LM_MIN(kind, LM_REEL_FRONT);
    lm_window window = {0};
    for (int i = p->block.first; i < p->block.first + p->block.count; i++) {
        lm_crop_box box = lm_recording_box(r, camera, r->pairs[i].frames[camera], crop);
        lm_crop_widen(&window, kind == camera ? box : lm_projector_matte_box(p, box), crop,
                      r->footage.reels[kind].size);
    }
    return window;
}

/* With chroma as coarse as the video's it matches at coloured edges, and is quicker to crop. */
static lm_status take_plate(const lm_footage *footage, lm_projector *p, lm_error *err) {
    const lm_reel_reader *front = &p->readers[LM_REEL_FRONT];
    const lm_size size = footage->reels[LM_REEL_FRONT].size;
    bool coarse = front->planes.shift_x;
    p->plate_layout = coarse ? (lm_planes){LM_PLANES_YUV, .matrix = front->planes.matrix,
                                           .shift_x = 1, .shift_y = front->planes.shift_y}
                             : lm_reel_planes(3);
    if (!(p->plate = lm_alloc(lm_planes_bytes(&p->plate_layout, front->window.size), 1)))
        return LM_FAIL_MEMORY(err);
    if (coarse)
        lm_crop_to_yuv(footage->plate, size, front->window, &p->plate_layout, p->plate);
    else
        lm_reel_separate(footage->plate, 3, size, front->window, p->plate);
    return LM_OK;
}

static lm_status thread_reels(const lm_paired_settings *settings, int threads, lm_projector *p,
                              lm_error *err) {
    const lm_footage *footage = &p->recording->footage;
    bool cut = !settings->background.keep;
    for (lm_reel_kind kind = 0; kind < LM_REELS; kind++)
        if (footage->reels[kind].frames && (cut || kind != LM_REEL_MATTE))
            p->readers[kind] = lm_reel_reader_of(
                footage, kind, window_of(p, kind, settings->crop.size), false, threads);
    if (cut && footage->plate)
        LM_TRY(take_plate(footage, p, err));
    if (!cut || footage->reels[LM_REEL_MATTE].frames != 1)
        return LM_OK;
    p->matte = lm_alloc(p->readers[LM_REEL_MATTE].bytes, 1);
    return p->matte ? lm_reel_read(&p->readers[LM_REEL_MATTE], 0, p->matte, err)
                    : LM_FAIL_MEMORY(err);
}

lm_status lm_projector_create(lm_recording_rack *rack, const lm_source *source, int threads,
                              lm_projector **projector, lm_error *err) {
    lm_projector *p = *projector = malloc(sizeof *p);
    if (!p)
        return LM_FAIL_MEMORY(err);
    *p = (lm_projector){.lock = PTHREAD_MUTEX_INITIALIZER};
    if (!lm_block_parse(source, &p->block))
        return LM_FAIL(err, LM_BAD_DATA, "%s: the plan does not describe it as a recording",
                       source->file);
    lm_recording_origin origin = {source->file, p->block.simulated, p->block.seed, rack->model,
                                  threads};
    pthread_mutex_lock(&rack->lock);
    lm_status status = borrow(rack, &origin, p, err);
    pthread_mutex_unlock(&rack->lock);
    LM_TRY(status);
    if (p->block.count > p->recording->pair_count - p->block.first)
        return LM_FAIL(err, LM_BAD_DATA,
                       "%s: it has fewer frames than were planned; use the ffmpeg that the corpus "
                       "was planned with",
                       source->file);
    return thread_reels(rack->settings, threads, p, err);
}

void lm_projector_free(lm_projector *projector) {
    if (!projector)
        return;
    for (int i = 0; i < LM_REELS; i++)
        lm_reel_reader_free(&projector->readers[i]);
    give_back(projector->lent);
    free(projector->plate);
    free(projector->matte);
    free(projector);
}

static bool changes(const lm_projector *p, lm_reel_kind kind) {
    return p->readers[kind].footage && !(kind == LM_REEL_MATTE && p->matte);
}

static lm_status read_reels(lm_projector *p, bool videos, lm_paired_frames *frames, int count,
                            lm_error *err) {
    for (int i = 0; i < count; i++)
        for (lm_reel_kind kind = 0; kind < LM_REELS; kind++) {
            lm_reel_reader *reader = &p->readers[kind];
            if (!changes(p, kind) || videos != (reader->video.video != NULL))
                continue;
            int frame = frames[i].pair.frames[LM_MIN(kind, LM_REEL_FRONT)];
            LM_TRY(lm_reel_read(reader, frame, (uint8_t *)frames[i].parts[kind].codes, err));
        }
    return LM_OK;
}

lm_status lm_projector_fetch(lm_projector *p, lm_run *run, lm_frame_tray *tray,
                             lm_paired_frames *frames, lm_error *err) {
    size_t bytes = 0;
    for (lm_reel_kind kind = 0; kind < LM_REELS; kind++)
        bytes += changes(p, kind) ? p->readers[kind].bytes * run->count : 0;
    LM_TRY(lm_reserve(&tray->bytes, &tray->capacity, bytes + LM_SLACK, 1, err));
    uint8_t *room = tray->bytes;
    for (int i = 0; i < run->count; i++) {
        /* A stream goes round and round. */
        frames[i].pair = p->recording->pairs[p->block.first + (run->first + i) % p->block.count];
        for (lm_reel_kind kind = 0; kind < LM_REELS; kind++) {
            const lm_reel_reader *reader = &p->readers[kind];
            frames[i].parts[kind] =
                (lm_frame_part){reader->planes, reader->window, changes(p, kind) ? room : p->matte};
            room += changes(p, kind) ? reader->bytes : 0;
        }
    }
    pthread_mutex_lock(&p->lock);
    lm_status status = read_reels(p, true, frames, run->count, err);
    pthread_mutex_unlock(&p->lock);
    LM_TRY(status);
    run->fetched(run);
    return read_reels(p, false, frames, run->count, err);
}
