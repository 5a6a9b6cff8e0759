/* The order in which a corpus's samples are trained on. */
#include "store/corpus.h"

/* A Feistel network shuffles the next power of four, and is repeated until it lands in range. */
static int64_t shuffled(lm_random key, int64_t count, int64_t index) {
    enum { ROUNDS = 8 };
    int half = 2;
    while ((uint64_t)count > UINT64_C(1) << 2 * half)
        half++;
    uint64_t mask = (UINT64_C(1) << half) - 1, value = index;
    do {
        uint64_t left = value >> half, right = value & mask;
        for (uint64_t round = 0; round < ROUNDS; round++) {
            lm_random stream = {key.key, right * ROUNDS + round};
            uint64_t next = left ^ (lm_random_bits(&stream) & mask);
            left = right;
            right = next;
        }
        value = left << half | right;
    } while (value >= (uint64_t)count);
    return (int64_t)value;
}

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

static lm_corpus_row row_at(const lm_corpus *corpus, const lm_corpus_part *part, int64_t position) {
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
        index = shuffled(lm_random_at(stream_of(corpus, "epoch"), epoch),
                         lm_corpus_length(corpus, split), index);
    int member = 0;
    while (index >= corpus->members[member].parts[split].draws)
        index -= corpus->members[member++].parts[split].draws;
    const lm_corpus_part *part = &corpus->members[member].parts[split];
    if (split != LM_TRAIN)
        return row_at(corpus, part, index);
    /* A member is dealt like a pack of cards, which is shuffled again whenever it runs out. */
    unsigned __int128 dealt = (unsigned __int128)epoch * part->draws + index;
    lm_random pack = lm_random_at(lm_random_at(stream_of(corpus, "pack"), member),
                                  (uint64_t)(dealt / part->samples));
    return row_at(corpus, part, shuffled(pack, part->samples, (int64_t)(dealt % part->samples)));
}
