/* The order in which a corpus's samples are trained on. */
#include "store/corpus.h"

static lm_random stream_of(const lm_corpus *corpus, const char *purpose) {
    json_int_t seed = json_integer_value(json_object_get(corpus->mixture, "seed"));
    return lm_random_for(lm_random_start(seed, (lm_hash){0}, 0), purpose);
}

int64_t lm_corpus_length(const lm_corpus *corpus, lm_split split) {
    int64_t length = 0;
    for (int i = 0; i < corpus->member_count; i++)
        length += corpus->members[i].parts[split].draws;
    return length;
}

lm_corpus_row lm_corpus_stored(const lm_corpus *corpus, int member, lm_split split,
                               int64_t position) {
    const lm_corpus_part *part = &corpus->members[member].parts[split];
    const lm_corpus_shard *shard = &corpus->shards[part->first_shard];
    for (size_t count = part->shards; count > 1;) {
        size_t half = count / 2;
        if (shard[half].first <= position)
            shard += half;
        count -= half;
    }
    return (lm_corpus_row){shard, position - shard->first};
}

lm_corpus_row lm_corpus_draw(const lm_corpus *corpus, lm_split split, int64_t epoch,
                             int64_t index) {
    if (split == LM_TRAIN)
        index = lm_random_shuffled(lm_random_at(stream_of(corpus, "epoch"), epoch),
                                   lm_corpus_length(corpus, split), index);
    int member = 0;
    while (index >= corpus->members[member].parts[split].draws)
        index -= corpus->members[member++].parts[split].draws;
    const lm_corpus_part *part = &corpus->members[member].parts[split];
    if (split != LM_TRAIN)
        return lm_corpus_stored(corpus, member, split, index);
    /* A member is dealt like a pack of cards, which is shuffled again whenever it runs out. */
    unsigned __int128 dealt = (unsigned __int128)epoch * part->draws + index;
    lm_random pack = lm_random_at(lm_random_at(stream_of(corpus, "pack"), member),
                                  (uint64_t)(dealt / part->samples));
    return lm_corpus_stored(
        corpus, member, split,
        lm_random_shuffled(pack, part->samples, (int64_t)(dealt % part->samples)));
}
