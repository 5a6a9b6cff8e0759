/* The maps of a corpus, a mixture or a shard. */
#include <inttypes.h>
#include <string.h>

#include "audit/score_maps.h"
#include "splits/overlap.h"

static lm_status seek(const lm_map_set *set, int shard, lm_map_cursor *cursor, lm_error *err) {
    if (cursor->reader.path && cursor->part == shard)
        return LM_OK;
    lm_reader_free(&cursor->reader);
    cursor->part = shard;
    lm_status status =
        lm_corpus_open_shard(&set->corpus, &set->corpus.shards[shard], &cursor->reader, err);
    if (status)
        lm_reader_free(&cursor->reader);
    return status;
}

static lm_status find_map(const lm_map_set *set, const lm_reader *reader, const lm_field **map,
                          lm_error *err) {
    const char *name = set->field ? set->field : "envmap";
    *map = lm_fields_find(&reader->fields, name);
    if (!*map || (*map)->type != LM_FLOAT32 || lm_field_rank(*map) != 3 || (*map)->shape[2] != 3)
        return LM_FAIL(err, LM_BAD_DATA,
                       "%s: it has no field '%s' of RGB floats; make the corpus with that field",
                       reader->path, name);
    return LM_OK;
}

static lm_status read_flags(lm_map_cursor *cursor, const char *name, const lm_field *map,
                            int64_t row, uint8_t **flags, lm_error *err) {
    const lm_field *field = lm_fields_find(&cursor->reader.fields, name);
    if (!field || field->type != LM_UINT8 || field->shape[0] != map->shape[0] ||
        3 * field->bytes != lm_field_values(map))
        return LM_OK;
    if (!(*flags = lm_alloc(field->bytes, 1)))
        return LM_FAIL_MEMORY(err);
    return lm_reader_read(&cursor->reader, field, row, 1, &cursor->unpacker, *flags, err);
}

static lm_status read_map(const lm_map_set *set, const lm_map_entry *entry, lm_map_cursor *cursor,
                          lm_scored_map *map, lm_error *err) {
    const lm_field *field;
    LM_TRY(seek(set, entry->part, cursor, err));
    LM_TRY(find_map(set, &cursor->reader, &field, err));
    LM_TRY(lm_image_create(&map->radiance, field->shape[1], field->shape[0], 3, err));
    LM_TRY(lm_reader_read(&cursor->reader, field, entry->row, 1, &cursor->unpacker,
                          map->radiance.pixels, err));
    if (!set->is_truth)
        return LM_OK;
    LM_TRY(read_flags(cursor, "valid", field, entry->row, &map->valid, err));
    return read_flags(cursor, "mask", field, entry->row, &map->seen, err);
}

static size_t sources_before(const lm_corpus *corpus, int member) {
    size_t count = 0;
    for (int i = 0; i < member; i++)
        count += json_array_size(json_object_get(corpus->members[i].manifest, "sources"));
    return count;
}

/* Members number their scenes apart, and may share some. */
static lm_status label_scenes(lm_map_set *set, lm_error *err) {
    const lm_corpus *corpus = &set->corpus;
    LM_AUTO(lm_overlap) overlap = {0};
    for (int i = 0; i < corpus->member_count; i++)
        LM_TRY(lm_overlap_add_corpus(&overlap, corpus->members[i].folder,
                                     json_object_get(corpus->members[i].manifest, "sources"), err));
    LM_TRY(lm_overlap_find(&overlap, &(lm_scene_search){0}, err));
    if (!(set->scenes = lm_alloc(overlap.count, sizeof *set->scenes)))
        return LM_FAIL_MEMORY(err);
    for (int i = 0; i < overlap.count; i++)
        set->scenes[i] = (int64_t)overlap.sets[i] << 32 | (uint32_t)overlap.sources[i].scene;
    for (int i = 0; i < overlap.shared_count; i++)
        for (int k = 1; k < overlap.shared[i].count; k++)
            set->scenes[overlap.shared[i].members[k]] = set->scenes[overlap.shared[i].members[0]];
    return LM_OK;
}

static lm_status list_shard(lm_map_set *set, int shard, lm_error *err) {
    LM_AUTO(lm_map_cursor) cursor = {0};
    const lm_reader *reader = &cursor.reader;
    const lm_corpus_shard *listed = &set->corpus.shards[shard];
    const lm_field *map;
    LM_TRY(seek(set, shard, &cursor, err));
    LM_TRY(find_map(set, reader, &map, err));
    LM_AUTO_FREE int64_t *ids = lm_alloc(reader->samples, sizeof *ids);
    LM_AUTO_FREE int32_t *sources = lm_alloc(reader->samples, sizeof *sources);
    if (!ids || !sources)
        return LM_FAIL_MEMORY(err);
    LM_TRY(lm_reader_read(reader, &reader->fields.items[LM_FIELD_ID], 0, reader->samples,
                          &cursor.unpacker, ids, err));
    LM_TRY(lm_reader_read(reader, &reader->fields.items[LM_FIELD_SOURCE], 0, reader->samples,
                          &cursor.unpacker, sources, err));
    size_t first = sources_before(&set->corpus, listed->member);
    for (int64_t row = 0; row < reader->samples; row++) {
        const json_t *source =
            lm_corpus_input(&set->corpus.members[listed->member], "sources", sources[row]);
        int64_t scene = !source       ? LM_NO_SCENE
                        : set->scenes ? set->scenes[first + sources[row]]
                                      : json_integer_value(json_object_get(source, "scene"));
        lm_map_entry entry = {lm_format("%" PRId64, ids[row]), .scene = scene, .part = shard,
                              .row = row, .split = listed->split};
        LM_TRY(lm_maps_add(set, entry, err));
    }
    return LM_OK;
}

lm_status lm_maps_list_split(lm_map_set *set, lm_split split, lm_error *err) {
    if (set->split != LM_SPLITS && set->split != split)
        return LM_OK;
    for (size_t shard = 0; shard < set->corpus.shard_count; shard++)
        if (set->corpus.shards[shard].split == split)
            LM_TRY(list_shard(set, (int)shard, err));
    return LM_OK;
}

lm_status lm_maps_open_corpus(lm_map_set *set, const char *path, lm_error *err) {
    set->read = read_map;
    set->is_target = set->field && strcmp(set->field, "target") == 0;
    LM_TRY(lm_corpus_open(path, &set->corpus, err));
    return set->is_truth && set->corpus.member_count > 1 ? label_scenes(set, err) : LM_OK;
}
