/* The order of an epoch. */
#include "store/corpus.h"
#include "tests/unit/check.h"

/* Two members of one training shard each. */
typedef struct {
    lm_corpus corpus;
    lm_corpus_member members[2];
    lm_corpus_shard shards[2];
} pair;

static void make_pair(pair *made, const int64_t *samples, const int64_t *draws) {
    *made = (pair){{.member_count = 2, .members = made->members, .shards = made->shards}};
    for (int i = 0; i < 2; i++) {
        made->members[i].parts[LM_TRAIN] = (lm_corpus_part){i, 1, samples[i], draws[i]};
        made->shards[i] = (lm_corpus_shard){.member = i, .samples = samples[i]};
    }
}

TEST(every_sample_comes_as_often_as_any_other_of_its_member) {
    lm_random random = seeded(1);
    for (int trial = 0; trial < 100; trial++) {
        int64_t samples[2], draws[2], counts[2][300] = {0};
        for (int i = 0; i < 2; i++) {
            samples[i] = 1 + lm_random_below(&random, trial % 2 ? 300 : 5);
            draws[i] = 1 - i + lm_random_below(&random, 300);
        }
        pair two;
        make_pair(&two, samples, draws);
        for (int epoch = 0; epoch < 3; epoch++) {
            for (int64_t i = 0; i < draws[0] + draws[1]; i++) {
                lm_corpus_row drawn = lm_corpus_draw(&two.corpus, LM_TRAIN, epoch, i);
                assert_in_range(drawn.row, 0, drawn.shard->samples - 1);
                counts[drawn.shard->member][drawn.row]++;
            }
            for (int i = 0; i < 2; i++) {
                int64_t total = 0, dealt = (epoch + 1) * draws[i];
                for (int row = 0; row < samples[i]; total += counts[i][row++])
                    assert_in_range(counts[i][row], dealt / samples[i], dealt / samples[i] + 1);
                assert_int_equal(total, dealt);
            }
        }
    }
}

TEST(the_start_of_a_huge_epoch_is_well_mixed) {
    enum { TAKEN = 40000 };
    pair two;
    make_pair(&two, (int64_t[]){INT32_MAX, 1000}, (int64_t[]){750000000000000, 250000000000000});
    double second = 0, repeats = 0, place = 0;
    for (int i = 0, last = 0; i < TAKEN; i++) {
        lm_corpus_row drawn = lm_corpus_draw(&two.corpus, LM_TRAIN, INT32_MAX, i);
        second += drawn.shard->member;
        repeats += drawn.shard->member == last;
        last = drawn.shard->member;
        place += (drawn.row + 0.5) / drawn.shard->samples;
    }
    CHECK_NEAR(second / TAKEN, 0.25, 0.01);
    CHECK_NEAR(repeats / TAKEN, 0.75 * 0.75 + 0.25 * 0.25, 0.01);
    CHECK_NEAR(place / TAKEN, 0.5, 0.01);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_sample_comes_as_often_as_any_other_of_its_member),
        cmocka_unit_test(the_start_of_a_huge_epoch_is_well_mixed),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
