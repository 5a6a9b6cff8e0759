#include "gen/renderer.h"

#include "core/geometry.h"

lm_status lm_renderer_open(const lm_config *config, lm_renderer *renderer, lm_error *err) {
    *renderer = (lm_renderer){.config = config, .needs.run_length = 1};
    lm_fields_start(&renderer->fields, &config->fields, &config->extra_fields);
    lm_status status = config->recipe->open(config->settings, &renderer->fields, &renderer->needs,
                                            &renderer->state, err);
    if (!status)
        status = lm_fields_check(&renderer->fields, err);
    if (status)
        lm_config_locate(config, err);
    return status;
}

void lm_renderer_free(lm_renderer *renderer) {
    if (renderer->config)
        renderer->config->recipe->close(renderer->state);
    renderer->config = NULL;
}

lm_status lm_renderer_prepare(const lm_renderer *renderer, const lm_catalogue *catalogue,
                              int source, void **prepared, lm_error *err) {
    const lm_recipe *recipe = renderer->config->recipe;
    LM_AUTO(lm_panorama) panorama = {0};
    *prepared = NULL;
    LM_TRY(recipe->load ? LM_OK : lm_catalogue_load(catalogue, source, &panorama, err));
    lm_status status = recipe->load
                           ? recipe->load(renderer->state, catalogue, source, prepared, err)
                           : recipe->prepare(renderer->state, &panorama, prepared, err);
    if (status) {
        if (!recipe->load)
            lm_error_prefix(err, "%s", catalogue->sources[source].file);
        recipe->release(*prepared);
        *prepared = NULL;
    }
    return status;
}

lm_span lm_span_at(const lm_share *share, int run_length, int64_t position, int64_t end) {
    int64_t ordinal = share->ordinal + position - share->first;
    int64_t left = LM_MIN(share->first + share->samples, end) - position;
    return (lm_span){share, ordinal, (int)LM_MIN(left, run_length - ordinal % run_length)};
}

lm_status lm_easel_create(const lm_renderer *renderer, const lm_catalogue *catalogue,
                          lm_easel *easel, lm_error *err) {
    *easel = (lm_easel){renderer, catalogue,
                        .sample = lm_alloc_zeroed(renderer->fields.sample_bytes, 1)};
    if (!easel->sample)
        return LM_FAIL_MEMORY(err);
    const lm_recipe *recipe = renderer->config->recipe;
    return recipe->create_scratch ? recipe->create_scratch(renderer->state, &easel->scratch, err)
                                  : LM_OK;
}

void lm_easel_free(lm_easel *easel) {
    if (easel->scratch)
        easel->renderer->config->recipe->free_scratch(easel->scratch);
    free(easel->sample);
    *easel = (lm_easel){0};
}

typedef struct {
    lm_run run; /* first, so that `emit` can find the rest */
    const lm_fields *fields;
    const lm_plan *plan;
    lm_span span;
    lm_sink sink;
    int emitted;
} delivery;

static lm_status emit(lm_run *run, lm_error *err) {
    delivery *to = (delivery *)run;
    int64_t ordinal = run->first + to->emitted++, index = ordinal - to->span.ordinal;
    if (index < 0 || index >= to->span.count)
        return LM_OK;
    int64_t *id = lm_field_in(&to->fields->items[LM_FIELD_ID], run->sample);
    int32_t *source = lm_field_in(&to->fields->items[LM_FIELD_SOURCE], run->sample);
    *id = lm_plan_sample_id(to->plan, to->span.share, ordinal);
    *source = to->span.share->source;
    lm_fields_round(to->fields, run->sample);
    return to->sink.take(to->sink.context, (int)index, run->sample, err);
}

static void fetched(lm_run *run) {
    const lm_sink *sink = &((delivery *)run)->sink;
    if (sink->fetched)
        sink->fetched(sink->context);
}

lm_status lm_easel_render(lm_easel *easel, const lm_plan *plan, lm_span span, const void *prepared,
                          lm_sink sink, lm_error *err) {
    const lm_renderer *renderer = easel->renderer;
    const lm_recipe *recipe = renderer->config->recipe;
    int lead = renderer->needs.independent ? 0 : (int)(span.ordinal % renderer->needs.run_length);
    /* What later rounds have added must not change this one's samples. */
    const lm_round *round = &plan->rounds[span.share->round];
    lm_catalogue known = *easel->catalogue;
    known.count = round->sources;
    lm_run run = {.seed = plan->seed,
                  .source = span.share->hash,
                  .split = span.share->split,
                  .first = span.ordinal - lead,
                  .count = lead + span.count,
                  .augment = span.share->split == LM_TRAIN || renderer->config->augment_all,
                  .catalogue = &known,
                  .source_index = span.share->source,
                  .subjects = round->subjects,
                  .sample = easel->sample,
                  .emit = emit,
                  .fetched = fetched};
    delivery to = {run, &renderer->fields, plan, span, sink};
    LM_TRY(recipe->render(renderer->state, prepared, easel->scratch, &to.run, err));
    if (to.emitted != run.count)
        return LM_FAIL(err, LM_BAD_DATA, "the %s recipe made %d samples of a run of %d",
                       recipe->name, to.emitted, run.count);
    return LM_OK;
}
