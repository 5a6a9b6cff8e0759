#include <inttypes.h>
#include <stdio.h>

#include "cli/command.h"
#include "gen/replay.h"
#include "splits/roll.h"

typedef struct {
    const char *corpus, *cache;
    int64_t replay, seed;
    lm_texts panoramas, subjects;
    double cache_gigabytes;
    int threads;
    bool json;
} arguments;

enum { MOST_LINES = 200 };

static const lm_option options[] = {
    {LM_OPTION("corpus", TEXT, arguments, corpus, NULL, "a corpus, a mixture, or one shard"),
     .value_name = "DIR", .positional = true, .required = true},
    {LM_OPTION("replay", LONG, arguments, replay, "0",
               "also render this many samples again, and compare them"),
     .max = 1e12},
    {LM_OPTION("seed", LONG, arguments, seed, "0", "another seed replays other samples"),
     .value_name = "S"},
    {LM_OPTION("panoramas", TEXTS, arguments, panoramas, NULL,
               "for --replay: where they lie, if they have moved"),
     .value_name = "PATH"},
    LM_PHOTOS_OPTION(arguments),
    LM_RECORDINGS_OPTION(arguments),
    {LM_OPTION("subjects", TEXTS, arguments, subjects, NULL, "the same for subjects"),
     .value_name = "PATH"},
    LM_CACHE_OPTIONS(arguments),
    LM_THREADS_OPTION(arguments),
    LM_JSON_OPTION(arguments),
    {0},
};

static lm_status replay(void *request, const lm_checked *corpus, lm_verdict *verdict,
                        lm_error *err) {
    return lm_replay(request, corpus, verdict, err);
}

static json_t *verdict_json(const lm_verdict *verdict) {
    return json_pack("{sb sI sI sI sI sI sI sf sO sO sO}", "ok",
                     !json_array_size(verdict->problems), "shards", (json_int_t)verdict->shards,
                     "samples", (json_int_t)verdict->samples, "chunks", (json_int_t)verdict->chunks,
                     "bytes", (json_int_t)verdict->bytes, "replayed", (json_int_t)verdict->replayed,
                     "replayed_exactly", (json_int_t)verdict->replayed_exactly,
                     "largest_difference", verdict->largest_difference, "problems",
                     verdict->problems, "strays", verdict->strays, "remedies", verdict->remedies);
}

/* With a `key`, the list is of objects. */
static void print_lines(const json_t *list, const char *key, const char *ending) {
    size_t count = json_array_size(list);
    for (size_t i = 0; i < count && i < MOST_LINES; i++) {
        const json_t *item = json_array_get(list, i);
        printf("%s%s\n", json_string_value(key ? json_object_get(item, key) : item), ending);
    }
    if (count > MOST_LINES)
        printf("and %zu more, which --json lists\n", count - MOST_LINES);
}

static void print_verdict(const lm_verdict *verdict, bool replayed) {
    print_lines(verdict->problems, "message", "");
    print_lines(verdict->strays, NULL, ": no part of the corpus, and harmless");
    printf("sound     %" PRId64 " shard%s, %" PRId64 " samples, %" PRId64 " chunks, %.1f MB\n",
           verdict->shards, verdict->shards == 1 ? "" : "s", verdict->samples, verdict->chunks,
           (double)verdict->bytes / 1e6);
    if (replayed)
        printf("replayed  %" PRId64 " samples, %" PRId64 " the same to the bit\n",
               verdict->replayed, verdict->replayed_exactly);
}

static lm_status conclude(const char *path, const lm_verdict *verdict, lm_error *err) {
    int count = (int)json_array_size(verdict->problems);
    if (!count)
        return LM_OK;
    fflush(stdout);
    lm_error_set(
        err, "%s has %d problem%s; %s%.900s", path, count, lm_plural(count),
        count > 1 ? "the first is " : "",
        json_string_value(json_object_get(json_array_get(verdict->problems, 0), "message")));
    for (size_t i = 0; i < json_array_size(verdict->remedies); i++)
        lm_error_append(err, "\n  %s", json_string_value(json_array_get(verdict->remedies, i)));
    return LM_BAD_DATA;
}

static lm_status run(const void *parsed, lm_error *err) {
    const arguments *args = parsed;
    if (!args->replay && (args->panoramas.count || args->subjects.count))
        return LM_FAIL(err, LM_BAD_USAGE, "only a replay reads the inputs; add --replay N");
    const lm_progress *progress = lm_terminal_progress();
    lm_replay_request again = {args->replay,
                               args->seed,
                               {&args->panoramas, &args->subjects, .cache = args->cache,
                                .cache_gigabytes = args->cache_gigabytes, .threads = args->threads,
                                .progress = progress}};
    lm_verify_request request = {args->corpus, args->threads, progress,
                                 args->replay ? replay : NULL, &again};
    LM_AUTO(lm_verdict) verdict = {0};
    LM_TRY(lm_verify(&request, &verdict, err));
    lm_terminal_clear();
    if (args->json)
        LM_TRY(lm_print_json(verdict_json(&verdict), err));
    else
        print_verdict(&verdict, args->replay);
    return conclude(args->corpus, &verdict, err);
}

LM_COMMAND(.name = "verify", .summary = "Check every byte of a corpus, and name what is wrong.",
           .details = "It writes nothing to the corpus. The 'lightmill gen' that made it then "
                      "remakes only\nwhat is missing or damaged.",
           .example = "lightmill verify corpus --replay 100", .options = options,
           .arguments_size = sizeof(arguments), .run = run);
