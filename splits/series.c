#include "splits/series.h"

#include <ctype.h>
#include <string.h>

#include "formats/file.h"

#define DIGITS "0123456789"

enum {
    LONGEST_KEY = 96,
    /* A Laval panorama takes this many exposures, and is named after the first. */
    EXPOSURES = 42,
    NEAR_FRAMES = 12,
    /* The cameras' counters went round many times, so unrelated frames lie close together, and
     * joining them all would make one scene of the whole dataset. */
    MOST_NEAR = 32,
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

static int parse_names(const lm_source *sources, int count, name_parser *parse, entry *entries) {
    int kept = 0;
    for (int i = 0; i < count; i++) {
        entry e = {.name = lm_path_name(sources[i].path), .source = i};
        const char *dot = strrchr(e.name, '.');
        size_t length = dot ? (size_t)(dot - e.name) : strlen(e.name);
        if (length >= LONGEST_KEY)
            continue;
        for (size_t k = 0; k < length; k++)
            e.key[k] = (char)tolower((unsigned char)e.name[k]);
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

/* Joins the frames that lie `gap` apart, unless that makes a scene of more than `most`. */
static void join_frames(const entry *entries, int count, int gap, int most, lm_scenes *scenes) {
    const entry *before = entries;
    for (const entry *e = entries; e < entries + count; e++) {
        while (strcmp(before->key, e->key) != 0 || before->number < e->number - gap)
            before++;
        int size = scenes->sizes[lm_scenes_root(scenes, before->source)] +
                   scenes->sizes[lm_scenes_root(scenes, e->source)];
        if (before->number == e->number - gap && size <= most)
            lm_scenes_join(scenes, (lm_join){before->source, e->source, LM_JOIN_FRAMES});
    }
}

lm_status lm_series_join(const lm_source *sources, lm_scenes *scenes, lm_error *err) {
    LM_AUTO_FREE entry *entries = lm_alloc(scenes->count, sizeof *entries);
    if (!entries)
        return LM_FAIL_MEMORY(err);
    join_series(entries, parse_names(sources, scenes->count, parse_series, entries), scenes);
    int count = parse_names(sources, scenes->count, parse_frame, entries);
    join_frames(entries, count, 0, INT32_MAX, scenes);
    join_frames(entries, count, EXPOSURES, INT32_MAX, scenes);
    for (int gap = 1; gap <= NEAR_FRAMES; gap++)
        join_frames(entries, count, gap, MOST_NEAR, scenes);
    return LM_OK;
}
