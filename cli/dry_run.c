#include "cli/dry_run.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <string.h>

#include "cli/command.h"
#include "formats/file.h"
#include "gen/estimate.h"

enum { HOUR = 3600 };

static void print_bytes(const char *before, double bytes, const char *after) {
    const char *unit = "MGTPE";
    for (bytes /= 1e6; bytes >= 1000 && unit[1]; unit++)
        bytes /= 1000;
    printf("%s%.*f %cB%s", before, bytes < 100, bytes, *unit, after);
}

static void print_hours(const char *before, double seconds, const char *after) {
    double hours = seconds / HOUR;
    int decimals = (int)fmin(fmax(2 - floor(log10(hours + 1e-9)), 0), 6);
    printf("%s%.*f core-hours", before, decimals, hours);
    if (hours < 0.1)
        printf(" (%.1f core-seconds)", seconds);
    puts(after);
}

static void print_estimate(const char *folder, const lm_estimate *e, double room) {
    const char *about = e->exact ? "" : "about ";
    printf("corpus    %s (a dry run: nothing was written there)\n", folder);
    printf("samples   %" PRId64, e->samples);
    if (e->exact)
        printf(" (train %" PRId64 ", val %" PRId64 ", test %" PRId64 ")",
               e->split_samples[LM_TRAIN], e->split_samples[LM_VAL], e->split_samples[LM_TEST]);
    printf("\nsources   %d%s\n", e->sources, e->exact ? "" : " files, of which a few were read");
    printf("shards    %s%d\n", about, e->shards);
    print_bytes("disk      about ", e->bytes, room < 0 ? "\n" : "");
    if (room >= 0)
        print_bytes(" (", room, " free)\n");
    if (e->due_samples < e->samples) {
        printf("to make   %s%d shards, %" PRId64 " samples", about, e->due_shards, e->due_samples);
        print_bytes(", about ", e->due_bytes, "\n");
    }
    print_hours("work      about ", e->core_seconds, " on processors like this one");
    if (e->cached_core_seconds > 0.02 * e->core_seconds)
        print_hours("          and ", e->cached_core_seconds, " that are now in the cache");
}

static json_t *estimate_json(const lm_estimate *e, double room) {
    const int64_t *splits = e->split_samples;
    json_t *by_split =
        e->exact ? json_pack("{sI sI sI}", "train", (json_int_t)splits[LM_TRAIN], "val",
                             (json_int_t)splits[LM_VAL], "test", (json_int_t)splits[LM_TEST])
                 : json_null();
    return json_pack("{sI so si sI sf sf si sb s{si sI sI} so}", "samples", (json_int_t)e->samples,
                     "splits", by_split, "shards", e->shards, "bytes", (json_int_t)e->bytes,
                     "core_hours", e->core_seconds / HOUR, "cached_core_hours",
                     e->cached_core_seconds / HOUR, "sources", e->sources, "exact", e->exact,
                     "to_make", "shards", e->due_shards, "samples", (json_int_t)e->due_samples,
                     "bytes", (json_int_t)e->due_bytes, "free_bytes",
                     room < 0 ? json_null() : json_integer((json_int_t)room));
}

lm_status lm_print_dry_run(const lm_generate_request *request, bool json, lm_error *err) {
    lm_estimate estimate;
    LM_TRY(lm_estimate_corpus(request, &estimate, err));
    double room = lm_folder_free_bytes(request->out);
    if (room >= 0 && estimate.due_bytes > room)
        lm_progress_note(request->progress, "%s has too little free space for this corpus",
                         request->out);
    if (json)
        return lm_print_json(estimate_json(&estimate, room), err);
    print_estimate(request->out, &estimate, room);
    return LM_OK;
}
