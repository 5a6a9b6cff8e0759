#include "formats/json.h"
#include "gen/paired/simulate_set.h"

static json_t *vector_json(lm_vec3 v) {
    return json_pack("[fff]", v.x, v.y, v.z);
}

static json_t *rotation_json(const lm_mat3 *r) {
    return json_pack("[ooo]", lm_json_numbers(r->m[0], 3), lm_json_numbers(r->m[1], 3),
                     lm_json_numbers(r->m[2], 3));
}

static json_t *camera_json(const lm_camera *c, const lm_reel *reel, double rate) {
    return json_pack("{si sf s[ii] s[ffff] s[ffff]}", "frames", reel->frames, "rate", rate, "size",
                     c->size.width, c->size.height, "intrinsics", c->fx, c->fy, c->cx, c->cy,
                     "distortion", c->k1, c->k2, c->k3, c->k4);
}

static json_t *frames_json(const lm_film_set *set) {
    json_auto_t *rotations = json_array(), *positions = json_array(), *weights = json_array();
    for (int frame = 0; frame < set->settings.frames; frame++) {
        lm_acting acting = lm_film_acting(set, LM_REEL_FRONT, frame);
        lm_head_pose pose = lm_actor_pose(&acting, set->seat);
        for (int act = 0; act < LM_ACTS; act++)
            acting.weights[act] *= set->actor.expressions[act] >= 0;
        if (json_array_append_new(rotations, rotation_json(&pose.rotation)) ||
            json_array_append_new(positions, vector_json(pose.translation)) ||
            json_array_append_new(weights, lm_json_numbers(acting.weights, LM_ACTS)))
            return NULL;
    }
    return json_pack("{sO sO sO}", "rotation", rotations, "position", positions, "expression",
                     weights);
}

json_t *lm_simulation_truth(const lm_footage *footage) {
    const lm_film_set *set = footage->context;
    json_auto_t *names = json_array(), *landmarks = json_array();
    for (int act = 0; act < LM_ACTS; act++)
        if (json_array_append_new(names, json_string(lm_act_names[act])))
            return NULL;
    for (int i = 0; i < LM_FOOTAGE_LANDMARKS; i++)
        if (json_array_append_new(landmarks, vector_json(lm_actor_landmark(
                                                 &set->actor, &(lm_acting){.sway = {0}}, i))))
            return NULL;
    json_t *flash = isnan(set->flash)
                        ? json_null()
                        : json_pack("[ff]", set->flash, set->flash + LM_FLASH_SECONDS);
    return json_pack(
        "{sf so so so s{so so} so sf sO sO so}", "offset", set->offset, "flash", flash, "ego",
        camera_json(&set->ego, &footage->reels[LM_REEL_EGO], set->settings.ego.rate), "front",
        camera_json(&set->front, &footage->reels[LM_REEL_FRONT], set->settings.front.rate), "mount",
        "rotation", rotation_json(&set->mount.rotation), "position",
        vector_json(set->mount.translation), "heading", rotation_json(&set->heading), "exposure",
        (double)set->exposure, "neutral_landmarks", landmarks, "expressions", names, "head",
        frames_json(set));
}
