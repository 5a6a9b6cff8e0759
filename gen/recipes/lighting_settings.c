#include "gen/recipes/lighting.h"

#define OPTION(key, kind, ...) LM_OPTION(key, kind, lm_lighting_settings, __VA_ARGS__)
const lm_option lm_lighting_options[] = {
    {OPTION("subject", GROUP, subject, NULL, "the user, in the front camera"),
     .children = lm_selfie_options},
    {OPTION("cameras", NAMED, rig.cameras, NULL, "by name, in the order of the mask's bits"),
     .children = lm_rig_camera_options, .count = LM_MAX_CAMERAS, .stride = sizeof(lm_rig_camera)},
    {OPTION("pose", GROUP, rig.pose, NULL, "how the phone is held"), .children = lm_pose_options},
    {OPTION("frame", CHOICE, rig.frame, "gravity",
            "the map follows the phone's heading, its tilt too, or neither"),
     .choices = LM_MAP_FRAMES},
    {OPTION("map", GROUP, map, NULL, "the lighting that is stored"), .children = lm_label_options},
    {OPTION("augment", GROUP, augment, NULL, "changes to training samples"),
     .children = lm_augment_options},
    {OPTION("encodings", GROUP, encodings, NULL, "settings of the extra fields"),
     .children = lm_encoding_options},
    {OPTION("masks", PATH, masks, NULL,
            "a folder of PNG masks to use in place of the cameras, under the first one's exposure "
            "rule")},
    {0},
};

lm_status lm_lighting_rig_settings(const lm_config *config, const lm_lighting_settings **settings,
                                   lm_error *err) {
    if (config->recipe != &lm_lighting_recipe && config->recipe != &lm_selfie_recipe)
        return LM_FAIL(err, LM_BAD_USAGE, "the %s recipe has no rig; name a lighting config",
                       config->recipe->name);
    *settings = config->settings;
    lm_status status =
        (*settings)->masks
            ? LM_FAIL(err, LM_BAD_USAGE,
                      "masks: these take the rig's place; set it to null to see the rig")
            : lm_rig_check(&(*settings)->rig, err);
    if (status)
        lm_config_locate(config, err);
    return status;
}
