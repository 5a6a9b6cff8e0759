#include "tests/unit/scenes.h"

#include "gen/paired/simulate_set.h"

TEST(acting_is_smooth_and_keeps_weights_in_range) {
    lm_acting before = lm_acting_at(seeded(1), 1, -20);
    double most[LM_ACTS] = {0};
    for (int step = 1; step < 20000; step++) {
        lm_acting now = lm_acting_at(seeded(1), 1, -20 + step * 0.002);
        for (int act = 0; act < LM_ACTS; act++) {
            CHECK(now.weights[act] >= 0 && now.weights[act] <= 1, "%s", lm_act_names[act]);
            CHECK_NEAR(now.weights[act], before.weights[act], 0.05);
            most[act] = fmax(most[act], now.weights[act]);
        }
        CHECK_NEAR(now.turn.m[0][2], before.turn.m[0][2], 0.002);
        before = now;
    }
    for (int act = 0; act < LM_ACTS; act++)
        CHECK(most[act] > 0.4, "%s is hardly used", lm_act_names[act]);
}

TEST(frames_of_odd_sizes_are_the_same_in_any_order) {
    lm_random random = seeded(2);
    LM_AUTO(lm_image) panorama = noisy_map(&random, 64, 32, 1000);
    LM_AUTO(lm_face_model) model = {0};
    LM_AUTO(lm_footage) footage = {0};
    lm_simulation_settings s = {0};
    CHECK_OK(lm_options_reset(lm_simulation_options, &s, &err));
    s.front.size = (lm_size){33, 47}, s.ego.size = (lm_size){41, 35};
    s.supersample = 3, s.ego.fov = 270;
    CHECK_OK(lm_face_model_open(NULL, &model, &err));
    CHECK_OK(lm_simulate(&(lm_simulation_plan){&s, &model, &panorama}, &footage, &err));
    CHECK(!((lm_film_set *)footage.context)->actor.hollow, "the built-in head is closed");
    for (lm_reel_kind kind = 0; kind <= LM_REEL_FRONT; kind++) {
        const lm_reel *reel = &footage.reels[kind];
        size_t bytes = (size_t)reel->size.width * reel->size.height * reel->channels;
        LM_AUTO_FREE uint8_t *first = lm_alloc(bytes, 1), *again = lm_alloc(bytes, 1);
        CHECK(first && again, "no memory");
        CHECK_OK(footage.read(footage.context, kind, 7, first, &err));
        CHECK_OK(footage.read(footage.context, kind, reel->frames - 1, again, &err));
        assert_memory_not_equal(first, again, bytes);
        CHECK_OK(footage.read(footage.context, kind, 7, again, &err));
        assert_memory_equal(first, again, bytes);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(acting_is_smooth_and_keeps_weights_in_range),
        cmocka_unit_test(frames_of_odd_sizes_are_the_same_in_any_order),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
