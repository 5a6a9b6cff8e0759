#include "formats/light_table_frames.h"

#include "formats/file.h"
#include "formats/json.h"

enum { MOST = LM_LIGHT_TABLE_MAX_ROWS };

/* The least-squares sphere's centre, or the origin if the points lie in a plane. */
static lm_vec3 sphere_centre(const lm_vec3 *points, int count) {
    lm_vec3 mean = {0}, moment = {0};
    for (int i = 0; i < count; i++)
        mean = lm_vec3_add(mean, lm_vec3_scale(points[i], 1.0 / count));
    lm_mat3 spread = {0};
    for (int i = 0; i < count; i++) {
        lm_vec3 p = lm_vec3_sub(points[i], mean);
        lm_mat3_add_outer(&spread, p, 1);
        moment = lm_vec3_add(moment, lm_vec3_scale(p, lm_vec3_dot(p, p) / 2));
    }
    lm_vec3 offset;
    return lm_mat3_solve(&spread, moment, 1e-3, &offset) ? lm_vec3_add(mean, offset) : (lm_vec3){0};
}

static lm_status read_positions(const char *path, const json_t *list, lm_light_table *table,
                                lm_error *err) {
    size_t count = json_array_size(list);
    if (count < 1 || count > MOST)
        return LM_FAIL(err, LM_BAD_DATA,
                       "%s: light_positions should list 1 to %d lamps as [x, y, z]", path, MOST);
    lm_vec3 *points = table->directions = lm_alloc(count, sizeof *points);
    if (!points)
        return LM_FAIL_MEMORY(err);
    table->count = (int)count;
    for (size_t i = 0; i < count; i++)
        if (json_unpack(json_array_get(list, i), "[FFF!]", &points[i].x, &points[i].y,
                        &points[i].z))
            return LM_FAIL(err, LM_BAD_DATA, "%s: light_positions[%zu] should be [x, y, z]", path,
                           i);
    lm_vec3 centre = sphere_centre(points, table->count);
    for (size_t i = 0; i < count; i++)
        points[i] = lm_vec3_sub(points[i], centre);
    return LM_OK;
}

static lm_status add_frame(const lm_light_table *lamps, const json_t *patterns, json_t *entry,
                           lm_light_table *table, lm_error *err) {
    int frame, pattern, lamp;
    if (json_unpack(entry, "[ii]", &frame, &pattern) || pattern < 0)
        return LM_FAIL(err, LM_BAD_DATA, "each entry should be [frame, pattern]");
    json_t *flashes = json_object_get(json_array_get(patterns, pattern), "light_index_durations");
    size_t lit = json_array_size(flashes);
    if (!json_is_array(flashes))
        return LM_FAIL(err, LM_BAD_DATA,
                       "frame %d has pattern %d, for which " LM_LIGHT_PATTERNS
                       " has no light_index_durations; use the two files of one capture",
                       frame, pattern);
    if (lit > 1 && (pattern == 0 || 2 * lit > (size_t)lamps->count)) {
        table->lit_frames[table->lit_count++] = frame;
    } else if (lit > 1) {
        return LM_FAIL(err, LM_BAD_DATA,
                       "frame %d is lit by a group of %zu lamps; list only frames "
                       "that are lit by one lamp, or fully",
                       frame, lit);
    } else if (lit == 1) {
        double *strength = &table->strengths[table->count];
        if (json_unpack(flashes, "[[iF]]", &lamp, strength) || lamp < 0 || lamp >= lamps->count ||
            *strength <= 0)
            return LM_FAIL(err, LM_BAD_DATA,
                           "pattern %d should have [lamp, duration], with a lamp "
                           "from 0 to %d and a duration above 0",
                           pattern, lamps->count - 1);
        table->directions[table->count] = lamps->directions[lamp];
        table->frames[table->count++] = frame;
    }
    return LM_OK;
}

static lm_status add_frames(const lm_light_table *lamps, const json_t *patterns,
                            const json_t *frames, lm_light_table *table, lm_error *err) {
    size_t count = json_array_size(frames);
    if (count > MOST)
        return LM_FAIL(err, LM_BAD_DATA, "more than %d frames; list one cycle of the lamps", MOST);
    table->directions = lm_alloc(count, sizeof *table->directions);
    table->frames = lm_alloc(count, sizeof *table->frames);
    table->strengths = lm_alloc(count, sizeof *table->strengths);
    table->lit_frames = lm_alloc(count, sizeof *table->lit_frames);
    if (!table->directions || !table->frames || !table->strengths || !table->lit_frames)
        return LM_FAIL_MEMORY(err);
    for (size_t i = 0; i < count; i++)
        LM_TRY(add_frame(lamps, patterns, json_array_get(frames, i), table, err));
    if (!table->count)
        return LM_FAIL(err, LM_BAD_DATA,
                       "no frame is lit by one lamp; list [frame, pattern] pairs");
    double longest = 0;
    for (int i = 0; i < table->count; i++)
        longest = LM_MAX(longest, table->strengths[i]);
    for (int i = 0; i < table->count; i++)
        table->strengths[i] /= longest;
    return LM_OK;
}

lm_status lm_light_frames_read(const char *path, lm_light_table *table, lm_error *err) {
    json_auto_t *metadata = NULL;
    LM_TRY(lm_json_read(path, &metadata, err));
    const json_t *positions = json_object_get(metadata, "light_positions");
    LM_AUTO_FREE char *schedule =
        lm_format("%.*s" LM_FRAME_PATTERNS, (int)(lm_path_name(path) - path), path);
    if (!schedule)
        return LM_FAIL_MEMORY(err);
    if (!lm_path_exists(schedule))
        return read_positions(path, positions, table, err);

    LM_AUTO(lm_light_table) lamps = {0};
    LM_TRY(read_positions(path, positions, &lamps, err));
    json_auto_t *frames = NULL;
    LM_TRY(lm_json_read(schedule, &frames, err));
    /* Published captures spell the key both ways. */
    const json_t *patterns = json_object_get(metadata, "light_patterns");
    patterns = patterns ? patterns : json_object_get(metadata, "light_pattern");
    lm_status status = add_frames(&lamps, patterns, frames, table, err);
    if (status != LM_OK)
        lm_error_prefix(err, "%s", schedule);
    return status;
}
