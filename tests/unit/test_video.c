#include "tests/unit/check.h"

#include "formats/video.h"

static void parse(const char *time_base, lm_video *video) {
    LM_AUTO_FREE char *text =
        lm_format("packet|pts=0|dts=-1|flags=K_\npacket|pts=2|dts=0|flags=__\n"
                  "packet|pts=1|dts=1|flags=__\n"
                  "stream|width=64|height=48|time_base=%s\n"
                  "format|format_name=mov\n",
                  time_base);
    FILE *lines = fmemopen(text, strlen(text), "r");
    lm_status status = lm_video_parse(lines, "a.mp4", video, &err);
    fclose(lines);
    CHECK_OK(status);
}

TEST(frames_are_numbered_as_they_are_shown) {
    LM_AUTO(lm_video) video = {0};
    parse("1/25", &video);
    assert_true(video.frames == 3 && video.seekable && video.tick == 0.04);
    for (int i = 0; i < 3; i++)
        assert_int_equal(video.stamps[i].time, i);
}

TEST(a_clock_that_cannot_be_is_none) {
    const char *bases[] = {"1/-90", "1/0", "1e300/1e-300"};
    for (size_t i = 0; i < LM_COUNT(bases); i++) {
        LM_AUTO(lm_video) video = {0};
        parse(bases[i], &video);
        assert_true(video.tick == 0 && !video.seekable);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(frames_are_numbered_as_they_are_shown),
        cmocka_unit_test(a_clock_that_cannot_be_is_none),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
