/* The public functions on capture policies. */
#include "api/call.h"
#include "audit/policy_report.h"
#include "formats/json.h"
#include "gen/phone/battery.h"

struct lightmill_policy {
    lm_policy state;
};

static lm_status policy_open(const char *const *set, lightmill_policy **policy, lm_error *err) {
    LM_REQUIRE(policy, err);
    lm_policy_settings settings = {0};
    LM_TRY(lm_api_take_settings(lm_policy_options, set, &settings, err));
    LM_TRY(lm_policy_check(&settings, err));
    if (!(*policy = lm_alloc(1, sizeof **policy)))
        return LM_FAIL_MEMORY(err);
    lm_policy_start(&(*policy)->state, &settings);
    return LM_OK;
}

lightmill_status lightmill_policy_open(const char *const *set, lightmill_policy **policy) {
    return lm_api_status(policy_open(set, policy, lm_api_error()));
}

void lightmill_policy_close(lightmill_policy *policy) {
    free(policy);
}

static lm_status policy_decide(lightmill_policy *policy, double time, const float *gyroscope,
                               int readings, bool *on, lm_error *err) {
    LM_REQUIRE(policy, err);
    LM_REQUIRE(on, err);
    if (readings < 0 || (readings && !gyroscope))
        return LM_FAIL(err, LM_BAD_USAGE, "give `readings` rows of `gyroscope`, or 0 for none");
    if (!isfinite(time) || (policy->state.started && time < policy->state.time))
        return LM_FAIL(err, LM_BAD_USAGE, "the time is %g; give seconds that never go back", time);
    for (size_t i = 0; i < 3 * (size_t)readings; i++)
        if (!isfinite(gyroscope[i]))
            return LM_FAIL(err, LM_BAD_DATA, "gyroscope reading %zu is not finite; leave it out",
                           i / 3);
    *on = lm_policy_decide(&policy->state, time, gyroscope, readings);
    return LM_OK;
}

lightmill_status lightmill_policy_decide(lightmill_policy *policy, double time,
                                         const float *gyroscope, int readings, bool *on) {
    return lm_api_status(policy_decide(policy, time, gyroscope, readings, on, lm_api_error()));
}

static lm_status policy_show(lightmill_policy *policy, bool front, const uint8_t *rgb, lm_size size,
                             float exposure, lm_error *err) {
    LM_REQUIRE(policy, err);
    LM_REQUIRE(rgb, err);
    LM_TRY(lm_image_check_size(size.width, size.height, err));
    if (!(exposure > 0 && isfinite(exposure)))
        return LM_FAIL(err, LM_BAD_USAGE, "the exposure is %g; give a positive factor", exposure);
    lm_taken frame = {rgb, .placed.camera.size = size, .exposure = exposure};
    return lm_policy_show(&policy->state, front ? LM_FRONT : LM_BACK, &frame, &(lm_glimpse){0},
                          err);
}

lightmill_status lightmill_policy_show(lightmill_policy *policy, bool front, const uint8_t *rgb,
                                       int width, int height, float exposure) {
    return lm_api_status(
        policy_show(policy, front, rgb, (lm_size){width, height}, exposure, lm_api_error()));
}

double lightmill_battery(double camera_seconds, double seconds) {
    bool sound = camera_seconds >= 0 && camera_seconds <= seconds;
    return sound ? lm_battery_used(camera_seconds, seconds) : NAN;
}

static lm_status policy_compare(const char *log, const char *const *set, int threads, char **json,
                                lm_error *err) {
    static const lm_option options[] = {LM_POLICY_REQUEST_OPTIONS, {0}};
    LM_REQUIRE(log, err);
    LM_REQUIRE(json, err);
    lm_policy_request request = {.log = log, .threads = threads};
    json_auto_t *report = NULL;
    LM_TRY(lm_api_take_settings(options, set, &request, err));
    LM_TRY(lm_policy_report(&request, &report, err));
    return (*json = json_dumps(report, LM_JSON_STYLE)) ? LM_OK : LM_FAIL_MEMORY(err);
}

lightmill_status lightmill_policy_compare(const char *log, const char *const *set, int threads,
                                          char **json) {
    return lm_api_status(policy_compare(log, set, threads, json, lm_api_error()));
}
