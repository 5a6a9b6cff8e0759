#include "gen/paired/blocks.h"

#include <inttypes.h>
#include <string.h>

#include "core/version.h"
#include "splits/cache.h"
#include "splits/exclude.h"
#include "splits/roll.h"
#include "splits/source.h"

/* Of a simulation that is too short for its blocks, train and val get the share that they would
 * have of 14,000 frames. */
#define SIMULATED_SHARE (10.0 / 14)

typedef struct {
    const lm_paired_settings *settings;
    const lm_enlistment *request;
    lm_catalogue *catalogue;
    lm_recording_origin origin;
    int most_pairs; /* of a simulation that was lengthened; else 0 */
    int people;
    size_t capacity;
} roster;

static json_t *block_json(const lm_frame_block *b) {
    json_t *simulated =
        b->simulated ? json_pack("{si sI}", "frames", b->simulated, "seed", (json_int_t)b->seed)
                     : NULL;
    return json_pack("{ss sf sf sf si si so*}", "hash", lm_hash_format(b->recording).text, "offset",
                     b->sync.offset, "drift", b->sync.drift, "agreement", b->sync.agreement,
                     "first", b->first, "frames", b->count, "simulated", simulated);
}

bool lm_block_parse(const lm_source *source, lm_frame_block *b) {
    const char *hash;
    json_int_t seed = 0;
    *b = (lm_frame_block){0};
    if (json_unpack(source->recording, "{ss sF sF sF si si s?{si sI}}", "hash", &hash, "offset",
                    &b->sync.offset, "drift", &b->sync.drift, "agreement", &b->sync.agreement,
                    "first", &b->first, "frames", &b->count, "simulated", "frames", &b->simulated,
                    "seed", &seed))
        return false;
    b->seed = seed;
    return lm_hash_parse(hash, &b->recording) && b->first >= 0 && b->count > 0;
}

static lm_status synchronise(const roster *all, lm_recording *r, lm_error *err) {
    double offset;
    LM_TRY(lm_recording_settings_check(&r->settings, &offset, err));
    if (!isnan(offset)) {
        r->sync = (lm_sync){round(offset * 1e6) / 1e6, round(r->settings.drift * 1e3) / 1e3};
        return LM_OK;
    }
    /* Simulated frames are dear, and their flash comes early. */
    const lm_sync_settings brief = {1.5, all->settings->sync.search, .trusting = true};
    const lm_sync_settings *settings = all->origin.frames ? &brief : &all->settings->sync;
    const lm_reel_settings *ego = &r->settings.ego, *front = &r->settings.front;
    const double terms[] = {LM_RENDERER_VERSION, settings->window, settings->search, ego->rate,
                            front->rate,         ego->range,       front->range};
    lm_cache *cache = all->origin.frames ? NULL : all->catalogue->cache;
    lm_cache_entry entry = {lm_hash_join(r->hash, lm_hash_bytes(terms, sizeof terms)),
                            {{(uint8_t *)&r->sync, sizeof r->sync}}};
    if (lm_cache_get(cache, &entry))
        return LM_OK;
    LM_TRY(lm_sync_find(&r->footage, settings, all->origin.threads, all->request->inputs.progress,
                        &r->sync, err));
    lm_cache_put(cache, &entry);
    return LM_OK;
}

/* Fills each block's `first` and `count`, which may be 0. */
static void cut(lm_block_lengths lengths, int pairs, bool simulated, lm_frame_block *blocks) {
    double wanted[LM_SPLITS] = {lengths.train, lengths.val, pairs};
    for (lm_split split = 0; split < LM_TEST; split++)
        wanted[split] *= wanted[split] < 1 ? pairs : 1;
    double both = wanted[LM_TRAIN] + wanted[LM_VAL];
    double scale = simulated && both > pairs ? SIMULATED_SHARE * pairs / both : 1;
    int64_t first = 0;
    for (lm_split split = 0; split < LM_SPLITS; split++) {
        lm_frame_block *block = &blocks[split];
        block->first = (int)LM_MIN(first, pairs);
        block->count =
            (int)fmin(round(wanted[split] * (split == LM_TEST ? 1 : scale)), pairs - block->first);
        first += block->count ? (int64_t)block->count + lengths.gap : 0;
    }
}

static void report(const roster *all, const char *name, const lm_recording *r,
                   const lm_frame_block *blocks) {
    const lm_progress *progress = all->request->inputs.progress;
    const lm_footage *footage = &r->footage;
    lm_error text;
    lm_error_set(&text, "%s: offset %.3f s", name, r->sync.offset);
    if (r->sync.agreement > 0)
        lm_error_append(&text, " (agreement %.2f)", r->sync.agreement);
    if (r->sync.drift != 0)
        lm_error_append(&text, ", drift %g ppm", r->sync.drift);
    lm_error_append(&text, "; %d frames in train, %d in val and %d in test", blocks[LM_TRAIN].count,
                    blocks[LM_VAL].count, blocks[LM_TEST].count);
    if (!blocks[LM_TEST].count && all->settings->blocks.train >= 1)
        lm_error_append(&text, "; it is too short for its blocks, so give shares, as in --set "
                               "blocks.train=0.6 --set blocks.val=0.2");
    if (r->faceless)
        lm_error_append(&text, "; left out %d with no landmarks", r->faceless);
    if (r->unpaired)
        lm_error_append(&text, "; left out %d that the other camera dropped", r->unpaired);
    lm_progress_note(progress, "%s", text.message);
    if (!footage->landmarks)
        lm_progress_note(progress, "%s: it has no landmarks, so its conditioning is black", name);
    if (!all->settings->background.keep && !footage->plate &&
        !footage->reels[LM_REEL_MATTE].frames && !lm_recording_has_alpha(r))
        lm_progress_note(progress, "%s: it has no matte or plate, so its background stays", name);
}

static lm_status add_source(roster *all, const lm_input *input, lm_split split, lm_size size,
                            const lm_frame_block *block, lm_error *err) {
    lm_catalogue *c = all->catalogue;
    json_t *record = block_json(block);
    if (json_array_append_new(c->recordings, record))
        return LM_FAIL_MEMORY(err);
    LM_TRY(lm_reserve(&c->sources, &all->capacity, c->count + 1, sizeof(lm_source), err));
    char *file = strdup(input->file);
    if (!file)
        return LM_FAIL_MEMORY(err);
    const int64_t terms[] = {split, block->first, block->simulated, block->seed};
    c->sources[c->count++] =
        (lm_source){file,
                    file + (input->path - input->file),
                    lm_hash_join(block->recording, lm_hash_bytes(terms, sizeof terms)),
                    .split = split,
                    .size = size,
                    .weight = block->count,
                    .recording = record};
    return LM_OK;
}

static const lm_source *same_as(const lm_catalogue *catalogue, lm_hash recording) {
    lm_frame_block block;
    for (const lm_source *s = catalogue->sources; s < catalogue->sources + catalogue->count; s++)
        if (lm_block_parse(s, &block) && lm_hash_equal(block.recording, recording))
            return s;
    return NULL;
}

static lm_status add_recording(roster *all, const lm_input *input, lm_error *err) {
    LM_AUTO(lm_recording) r = {0};
    all->origin.file = input->file;
    LM_TRY(lm_recording_identify(&all->origin, all->settings, &r, err));
    const lm_source *same = same_as(all->catalogue, r.hash);
    if (same) {
        lm_progress_note(all->request->inputs.progress, "left out %s: the same bytes as %s",
                         input->file, same->file);
        return LM_OK;
    }
    LM_TRY(lm_recording_open(&all->origin, all->settings, &r, err));
    LM_TRY(synchronise(all, &r, err));
    LM_TRY(lm_recording_pair(&all->settings->sync, &r, err));
    lm_frame_block blocks[LM_SPLITS];
    for (lm_split split = 0; split < LM_SPLITS; split++)
        blocks[split] = (lm_frame_block){r.hash, r.sync, .simulated = all->origin.frames,
                                         .seed = all->origin.seed};
    int pairs = all->most_pairs ? LM_MIN(r.pair_count, all->most_pairs) : r.pair_count;
    cut(all->settings->blocks, pairs, all->origin.frames, blocks);
    for (lm_split split = 0; split < LM_SPLITS; split++)
        if (blocks[split].count)
            LM_TRY(add_source(all, input, split, r.footage.reels[LM_REEL_FRONT].size,
                              &blocks[split], err));
    report(all, input->path, &r, blocks);
    all->people++;
    return LM_OK;
}

static lm_status add_or_skip(roster *all, const lm_input *input, lm_error *err) {
    lm_status status = add_recording(all, input, err);
    if (status && status != LM_STOPPED && !strstr(err->message, input->file))
        lm_error_prefix(err, "%s", input->file);
    if (status != LM_BAD_DATA || !all->request->inputs.skip_bad)
        return status;
    lm_progress_note(all->request->inputs.progress, "skipped %s", err->message);
    LM_AUTO_FREE char *reason = lm_source_reason(input->file, err);
    return reason ? lm_catalogue_skip(all->catalogue, input->path, reason, err)
                  : LM_FAIL_MEMORY(err);
}

/* Long enough for the samples that are asked for. */
static lm_status plan_simulation(roster *all, int people, lm_error *err) {
    lm_simulation_settings s = all->settings->simulation;
    double each = ceil((double)all->request->samples / people) + 2.0 * all->settings->blocks.gap;
    double apart = fmax(fabs(s.offset.low), fabs(s.offset.high)) * s.front.rate;
    double needed = ceil((each + 2) * fmax(s.front.rate / s.ego.rate, 1) + apart);
    if (all->request->samples && needed > s.frames) {
        s.frames = (int)fmin(needed, INT32_MAX);
        all->most_pairs = (int)fmin(each, INT32_MAX);
    }
    all->origin.frames = s.frames;
    all->origin.seed = all->request->seed;
    return lm_simulation_check(&(lm_simulation_plan){&s, all->origin.model}, err);
}

/* The sources of a corpus that is being extended come first, as they were. */
static void keep_places(const json_t *placed, lm_catalogue *c) {
    for (int i = 0; i < c->count; i++) {
        lm_source old;
        bool known = lm_source_parse(json_array_get(placed, i), &old);
        for (int k = i + 1; known && k < c->count; k++)
            if (lm_hash_equal(c->sources[k].hash, old.hash)) {
                lm_source found = c->sources[k];
                memmove(c->sources + i + 1, c->sources + i, (k - i) * sizeof found);
                c->sources[i] = found;
            }
        c->sources[i].scene = c->scenes++;
    }
}

static int by_path(const void *first, const void *second) {
    const lm_input *a = first, *b = second;
    int order = strcmp(a->path, b->path);
    return order ? order : strcmp(a->file, b->file);
}

lm_status lm_blocks_enlist(const lm_paired_settings *settings, const lm_face_model *model,
                           const lm_enlistment *request, lm_catalogue *catalogue, lm_error *err) {
    const lm_catalogue_request *asked = &request->inputs;
    *catalogue = (lm_catalogue){*asked, .recordings = json_array()};
    roster all = {settings, request, catalogue, {.model = model, .threads = asked->threads}};
    LM_AUTO(lm_inputs) inputs = {0};
    for (int i = 0; i < asked->input_count; i++)
        LM_TRY(lm_medium_find(asked->medium, asked->inputs[i], &inputs, err));
    if (inputs.count)
        qsort(inputs.items, inputs.count, sizeof(lm_input), by_path);
    LM_AUTO_FREE bool *excluded = lm_alloc_zeroed(inputs.count, sizeof *excluded);
    if (!excluded)
        return LM_FAIL_MEMORY(err);
    if (asked->exclude)
        LM_TRY(lm_exclude(asked->exclude, &inputs, asked->progress, excluded, err));
    LM_TRY(lm_cache_open(asked->cache, asked->cache_gigabytes, &catalogue->cache, err));
    int people = asked->medium ? (int)inputs.count : LM_MIN(settings->people, (int)inputs.count);
    if (!asked->medium)
        LM_TRY(plan_simulation(&all, people, err));
    for (size_t i = 0; i < inputs.count && all.people < people; i++)
        if (!excluded[i])
            LM_TRY(add_or_skip(&all, &inputs.items[i], err));
    int64_t frames = 0;
    for (int i = 0; i < catalogue->count; i++)
        frames += (int64_t)catalogue->sources[i].weight;
    if (!frames)
        return LM_FAIL(err, LM_BAD_DATA, "no %s can be used, so --skip-bad cannot help",
                       lm_medium_noun(asked->medium));
    if (request->samples > frames)
        return LM_FAIL(err, LM_BAD_USAGE,
                       "--samples %" PRId64 ": the recordings have only %" PRId64
                       " paired frames; leave it out to take them all",
                       request->samples, frames);
    keep_places(json_object_get(asked->placed, "sources"), catalogue);
    return LM_OK;
}
