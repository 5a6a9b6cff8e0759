#include "splits/series.h"

#include <ctype.h>
#include <string.h>

#include "core/letters.h"
#include "formats/file.h"

#define DIGITS "0123456789"

enum {
    LONGEST_KEY = 96,
    /* A Laval panorama takes this many exposures, and is named after the first. */
    EXPOSURES = 42,
    NEAR_FRAMES = 12,
    /* The cameras' counters went round many times. So in a crowd unrelated frames lie close
     * together, and joining them all would make one scene of the whole dataset. */
    CROWD = 128,
    LONGEST_RUN = 32,
};

typedef struct {
    char key[LONGEST_KEY]; /* the series, or the camera */
    const char *name;
    int source;
    int number; /* the frame; or whether the name gives a resolution */
} entry;

/* False if the name is not of the kind. */
typedef bool name_parser(entry *e);

static int by_key(const void *first, const void *second) {
    const entry *a = first, *b = second;
    int order = strcmp(a->key, b->key);
    order = order ? order : a->number - b->number;
    return order ? order : a->source - b->source;
}

static int parse_names(const lm_source_name *names, int count, name_parser *parse, entry *entries) {
    int kept = 0;
    for (int i = 0; i < count; i++) {
        entry e = {.name = lm_path_name(names[i].path), .source = names[i].source};
        const char *dot = strrchr(e.name, '.');
        size_t length = dot ? (size_t)(dot - e.name) : strlen(e.name);
        if (length >= LONGEST_KEY)
            continue;
        for (size_t k = 0; k < length; k++)
            e.key[k] = (char)lm_lower((unsigned char)e.name[k]);
        if (parse(&e))
            entries[kept++] = e;
    }
    qsort(entries, kept, sizeof *entries, by_key);
    return kept;
}

/* Whether `at` is an underscore, one or two digits, and `unit`, and a word ends there. */
static bool is_number(const char *at, const char *unit) {
    size_t digits = strspn(at + 1, DIGITS);
    const char *rest = at + 1 + digits;
    return digits >= 1 && digits <= 2 && strcspn(rest, "_") == strlen(unit) &&
           strncmp(rest, unit, strlen(unit)) == 0;
}

/* Words that number files, and name no place. */
static bool is_generic(const char *key) {
    static const char *const words[] = {
        "capture", "dsc",   "env",    "environment", "envmap", "file",   "frame",    "hdr",
        "hdri",    "image", "img",    "indoor",      "light",  "map",    "outdoor",  "output",
        "pano",    "probe", "render", "sample",      "scene",  "shot",   "panorama", "sky",
        "synth",   "test",  "train",  "untitled",    "val",    "source", "lighting"};
    for (size_t i = 0; i < LM_COUNT(words); i++)
        if (strcmp(key, words[i]) == 0)
            return true;
    return !strpbrk(key, "abcdefghijklmnopqrstuvwxyz");
}

static bool parse_series(entry *e) {
    char *last = strrchr(e->key, '_');
    e->number = last && is_number(last, "k");
    if (e->number)
        *last = '\0';
    for (char *at = e->key; (at = strchr(at, '_')); at++)
        if (is_number(at, "") || strcmp(at, "_puresky") == 0) {
            *at = '\0';
            break;
        }
    return !is_generic(e->key);
}

/* Only a resolution marks Poly Haven's naming. One name in every folder is a tool's default. */
static void join_series(const entry *entries, int count, lm_scenes *scenes) {
    for (int first = 0, end = 0; first < count; first = end) {
        bool varied = false;
        for (; end < count && strcmp(entries[end].key, entries[first].key) == 0; end++)
            varied |= strcmp(entries[end].name, entries[first].name) != 0;
        for (int i = first + 1; varied && entries[end - 1].number && i < end; i++)
            lm_scenes_join(scenes,
                           (lm_join){entries[i - 1].source, entries[i].source, LM_JOIN_SERIES});
    }
}

/* As 9C4A0003-e05009bcad: a camera, a frame and a hash. Any other word may follow. */
static bool parse_frame(entry *e) {
    char *key = e->key;
    if (strspn(key, DIGITS "abcdefghijklmnopqrstuvwxyz") != 8 || strspn(key + 4, DIGITS) != 4)
        return false;
    bool hashed = key[8] == '-' && strspn(key + 9, DIGITS "abcdef") == 10 &&
                  !isalnum((unsigned char)key[19]) && strspn(key, DIGITS) < 4;
    e->number = (int)strtol(key + 4, NULL, 10);
    key[4] = '\0';
    return hashed || strcmp(key, "9c4a") == 0 || strcmp(key, "ag8a") == 0;
}

/* Joins the files of one frame, keeps one entry for each, and gives how many that leaves. */
static int join_twins(entry *entries, int count, lm_scenes *scenes) {
    int kept = 0;
    for (const entry *e = entries; e < entries + count; e++)
        if (kept && entries[kept - 1].number == e->number && !strcmp(entries[kept - 1].key, e->key))
            lm_scenes_join(scenes, (lm_join){entries[kept - 1].source, e->source, LM_JOIN_FRAMES});
        else
            entries[kept++] = *e;
    return kept;
}

/* Joins the frames that lie `gap` apart, unless that makes a run of more than `most`. */
static void join_runs(const entry *frames, int gap, int most, lm_scenes *runs) {
    for (int i = 0, before = 0; i < runs->count; i++) {
        while (strcmp(frames[before].key, frames[i].key) != 0 ||
               frames[before].number < frames[i].number - gap)
            before++;
        int size = runs->sizes[lm_scenes_root(runs, before)] + runs->sizes[lm_scenes_root(runs, i)];
        if (frames[before].number == frames[i].number - gap && size <= most)
            lm_scenes_join(runs, (lm_join){before, i, LM_JOIN_FRAMES});
    }
}

/* Runs depend on the frames alone, so two corpora of the same files agree with their mixture. */
static lm_status join_frames(entry *entries, int count, lm_scenes *scenes, lm_error *err) {
    LM_AUTO(lm_scenes) runs = {0};
    LM_TRY(lm_scenes_create(join_twins(entries, count, scenes), &runs, err));
    join_runs(entries, EXPOSURES, runs.count, &runs);
    for (int gap = 1; gap <= NEAR_FRAMES; gap++)
        join_runs(entries, gap, runs.count > CROWD ? LONGEST_RUN : CROWD, &runs);
    for (const lm_join *join = runs.joins; join < runs.joins + runs.join_count; join++)
        lm_scenes_join(scenes, (lm_join){entries[join->first].source, entries[join->second].source,
                                         LM_JOIN_FRAMES});
    return LM_OK;
}

lm_status lm_series_join(const lm_source_name *names, int count, lm_scenes *scenes, lm_error *err) {
    LM_AUTO_FREE entry *entries = lm_alloc(count, sizeof *entries);
    if (!entries)
        return LM_FAIL_MEMORY(err);
    join_series(entries, parse_names(names, count, parse_series, entries), scenes);
    return join_frames(entries, parse_names(names, count, parse_frame, entries), scenes, err);
}
