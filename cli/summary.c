#include "cli/summary.h"

#include <inttypes.h>
#include <stdio.h>

#include "cli/command.h"

static json_t *summary_json(const lm_generate_summary *made, lm_part task, double rate) {
    const int64_t *splits = made->split_samples;
    json_t *share =
        task.count ? json_pack("{si si si sI}", "index", task.index, "count", task.count, "shards",
                               made->own_shards, "samples", (json_int_t)made->own_samples)
                   : json_null();
    return json_pack("{sI s{sI sI sI} si sI si si si si si si so sb sI sf sf}", "samples",
                     (json_int_t)made->samples, "splits", "train", (json_int_t)splits[LM_TRAIN],
                     "val", (json_int_t)splits[LM_VAL], "test", (json_int_t)splits[LM_TEST],
                     "shards", made->shards, "bytes", (json_int_t)made->bytes, "sources",
                     made->sources, "scenes", made->scenes, "subjects", made->subjects, "people",
                     made->people, "skipped", made->skipped, "rounds", made->rounds, "task", share,
                     "complete", made->complete, "rendered", (json_int_t)made->rendered, "seconds",
                     made->seconds, "samples_per_second", rate);
}

static void print_plan(const char *folder, const lm_generate_summary *made) {
    const int64_t *splits = made->split_samples;
    printf("corpus    %s\n", folder);
    printf("samples   %" PRId64 " (train %" PRId64 ", val %" PRId64 ", test %" PRId64 ")\n",
           made->samples, splits[LM_TRAIN], splits[LM_VAL], splits[LM_TEST]);
    printf("sources   %d (scenes %d, files skipped %d)\n", made->sources, made->scenes,
           made->skipped);
    if (made->subjects)
        printf("subjects  %d (people %d)\n", made->subjects, made->people);
    if (made->rounds > 1)
        printf("rounds    %d\n", made->rounds);
}

static void print_work(const lm_generate_summary *made, lm_part task, double rate) {
    double megabytes = (double)made->bytes / 1e6;
    if (task.count)
        printf("shards    %d of %d (%.1f MB), as task %d/%d\n", made->own_shards, made->shards,
               megabytes, task.index, task.count);
    else if (made->own_shards)
        printf("shards    %d (%.1f MB)\n", made->shards, megabytes);
    else
        printf("shards    %d planned\n", made->shards);
    if (made->rendered)
        printf("rendered  %" PRId64 " in %.1f s (%.1f a second)\n", made->rendered, made->seconds,
               rate);
    else if (made->own_shards)
        puts("rendered  none: every shard was already there");
    if (task.count && !made->complete)
        puts("next      'lightmill finalize', once every task has ended");
}

lm_status lm_print_made(const char *folder, const lm_generate_summary *made, lm_part task,
                        bool json, lm_error *err) {
    double rate = made->rendered ? (double)made->rendered / made->seconds : 0;
    if (json)
        return lm_print_json(summary_json(made, task, rate), err);
    print_plan(folder, made);
    print_work(made, task, rate);
    return LM_OK;
}
