#include "gen/phone/rig.h"

#include "core/letters.h"
#include "core/pyramid.h"

#define ANGLE(key, fallback, help)                                                                 \
    { LM_OPTION(#key, DISTRIBUTION, lm_angles, key, fallback, help), .min = -360, .max = 360 }

const lm_option lm_pose_options[] = {
    ANGLE(yaw, "[-180, 180]", "degrees to the right"),
    {LM_OPTION("pitch", DISTRIBUTION, lm_angles, pitch, "[-20, 20]", "degrees up"), .min = -90,
     .max = 90},
    ANGLE(roll, "[-10, 10]", "degrees clockwise, seen from behind"),
    {0},
};

static const lm_option mount_options[] = {
    ANGLE(yaw, NULL, "degrees to the right; unset, 180 if the name starts with `front`, else 0"),
    ANGLE(pitch, "0", "degrees up"),
    ANGLE(roll, "0", "degrees clockwise, seen from behind"),
    {0},
};

#define OPTION(key, kind, ...) LM_OPTION(#key, kind, lm_rig_camera, key, __VA_ARGS__)
const lm_option lm_rig_camera_options[] = {
    {OPTION(fov, DISTRIBUTION, NULL, "field of view in degrees, edge to edge"), .min = 1,
     .max = 170},
    {OPTION(fov_axis, CHOICE, "long", "the side that `fov` spans"), .choices = LM_FOV_AXES},
    {OPTION(focal_35mm, DISTRIBUTION, NULL, "in place of `fov`: 35 mm equivalent focal length"),
     .min = 2, .max = 2000},
    {OPTION(intrinsics, REALS, NULL, "in place of `fov`: [fx, fy, cx, cy] in pixels"), .count = 4,
     .min = -1e6, .max = 1e6},
    {OPTION(size, SIZE, "192x256", "width x height"), .min = 1, .max = 8192},
    {OPTION(mount, GROUP, NULL, "its turn from the back camera"), .children = mount_options},
    {OPTION(presence, REAL, "1", "the share of samples that have this camera"), .max = 1},
    {OPTION(gamma, REAL, "0", "the power that encodes the image; 0 for sRGB"), .max = 8},
    {OPTION(exposure, GROUP, NULL, "how it is exposed"), .children = lm_exposure_options},
    {OPTION(sensor, GROUP, NULL, "the flaws of a real camera"), .children = lm_sensor_options},
    {0},
};

bool lm_rig_camera_is_front(const lm_rig_camera *camera) {
    return lm_case_order_n(camera->name, "front", 5) == 0;
}

int lm_rig_count(const lm_rig *rig) {
    int count = 0;
    while (count < LM_MAX_CAMERAS && rig->cameras[count].name)
        count++;
    return count;
}

static bool has_intrinsics(const lm_rig_camera *c) {
    return c->intrinsics[0] || c->intrinsics[1] || c->intrinsics[2] || c->intrinsics[3];
}

/* NULL if all is well. */
static const char *fault(const lm_rig_camera *c, bool first) {
    if ((c->fov.kind != LM_UNSET) + (c->focal_35mm.kind != LM_UNSET) + has_intrinsics(c) != 1)
        return ": give exactly one of fov, focal_35mm and intrinsics; null removes one";
    /* Fractions of the image's size, which some tools print, would pass for a 179-degree lens. */
    if (has_intrinsics(c) &&
        (c->intrinsics[0] < c->size.width / 25.0 || c->intrinsics[1] < c->size.height / 25.0))
        return ".intrinsics: fx and fy are too small; give [fx, fy, cx, cy] in pixels of `size`";
    if (has_intrinsics(c) && (c->intrinsics[2] < 0 || c->intrinsics[2] > c->size.width ||
                              c->intrinsics[3] < 0 || c->intrinsics[3] > c->size.height))
        return ".intrinsics: cx, cy is outside the image; scale all four to pixels of `size`";
    if (c->gamma != 0 && c->gamma < 1)
        return ".gamma: give 1 or more, as 2.2, or 0 for sRGB";
    if (first && c->presence < 1)
        return ".presence: the first camera sets the gain, so every sample must have it";
    if (first && c->exposure.rule == LM_EXPOSE_SHARED)
        return ".exposure.rule: the first camera has no other to share with; choose another rule";
    return NULL;
}

lm_status lm_rig_check(const lm_rig *rig, lm_error *err) {
    if (lm_rig_count(rig) == 0)
        return LM_FAIL(err, LM_BAD_USAGE, "cameras: there are none; add one, as 'back: {fov: 70}'");
    for (int i = 0; i < lm_rig_count(rig); i++) {
        const char *problem = fault(&rig->cameras[i], i == 0);
        if (problem)
            return LM_FAIL(err, LM_BAD_USAGE, "cameras.%s%s", rig->cameras[i].name, problem);
    }
    return LM_OK;
}

static const lm_distribution *zoom(const lm_rig_camera *c) {
    return c->fov.kind != LM_UNSET ? &c->fov : &c->focal_35mm;
}

/* `setting` is a value of zoom(c). */
static lm_camera lens(const lm_rig_camera *c, double setting) {
    const double *k = c->intrinsics;
    if (has_intrinsics(c))
        return (lm_camera){LM_PINHOLE, c->size, k[0], k[1], k[2], k[3]};
    if (c->fov.kind != LM_UNSET)
        return lm_camera_pinhole(c->size, setting * LM_DEGREE, c->fov_axis);
    return lm_camera_pinhole(c->size, lm_camera_fov_35mm(setting), LM_DIAGONAL);
}

lm_footprints lm_rig_footprints(const lm_rig *rig) {
    lm_footprints range = {0};
    for (int i = 0; i < 2 * lm_rig_count(rig); i++) {
        const lm_rig_camera *c = &rig->cameras[i / 2];
        lm_camera camera = lens(c, i % 2 ? zoom(c)->high : zoom(c)->low);
        lm_sensor_footprints(&c->sensor, &camera, &range);
    }
    return range;
}

double lm_rig_focal_length(const lm_rig *rig) {
    double longest = 0;
    for (const lm_rig_camera *c = rig->cameras; c < rig->cameras + lm_rig_count(rig); c++)
        longest = fmax(longest, fmax(lens(c, zoom(c)->low).fx, lens(c, zoom(c)->high).fx));
    return longest;
}

int lm_rig_panorama_width(const lm_rig *rig) {
    int width = 0;
    for (int i = 0; i < 2 * lm_rig_count(rig); i++) {
        const lm_rig_camera *c = &rig->cameras[i / 2];
        lm_camera camera = lens(c, i % 2 ? zoom(c)->high : zoom(c)->low);
        width = LM_MAX(width, lm_pyramid_width(&camera));
    }
    return width;
}

static double draw_angle(const lm_distribution *degrees, lm_random random, const char *purpose) {
    return lm_distribution_draw(degrees, lm_random_for(random, purpose)) * LM_DEGREE;
}

lm_mat3 lm_angles_draw(const lm_angles *angles, lm_random random) {
    return lm_mat3_pose(draw_angle(&angles->yaw, random, "yaw"),
                        draw_angle(&angles->pitch, random, "pitch"),
                        draw_angle(&angles->roll, random, "roll"));
}

static lm_placed_camera place_camera(const lm_rig_camera *c, lm_mat3 phone, lm_random random) {
    random = lm_random_for(lm_random_for(random, "cameras"), c->name);
    lm_random chance = lm_random_for(random, "presence");
    lm_camera k = lens(c, lm_distribution_draw(zoom(c), lm_random_for(random, "zoom")));
    k = (lm_camera){k.model, k.size, (float)k.fx, (float)k.fy, (float)k.cx, (float)k.cy};
    lm_mat3 mount = lm_angles_draw(&c->mount, random);
    if (c->mount.yaw.kind == LM_UNSET && lm_rig_camera_is_front(c))
        mount = lm_mat3_multiply(lm_mat3_pose(LM_PI, 0, 0), mount);
    return (lm_placed_camera){
        lm_random_unit(&chance) < c->presence,
        lm_sensor_lens(&c->sensor, k, random),
        lm_mat3_rounded(lm_mat3_multiply(phone, mount)),
    };
}

/* `phone` is the phone's frame to the map's. */
static lm_placement place(const lm_rig *rig, lm_mat3 rotation, lm_mat3 phone, lm_random random) {
    lm_placement placement = {lm_mat3_rounded(rotation), lm_rig_count(rig)};
    for (int i = 0; i < placement.count; i++)
        placement.cameras[i] = place_camera(&rig->cameras[i], phone, random);
    return placement;
}

lm_placement lm_rig_place(const lm_rig *rig, lm_random random, bool mirrored) {
    lm_random pose = lm_random_for(random, "pose");
    lm_mat3 mirror = lm_mat3_mirror(mirrored);
    lm_mat3 heading = lm_mat3_pose(draw_angle(&rig->pose.yaw, pose, "yaw"), 0, 0);
    lm_mat3 tilt = lm_mat3_pose(0, draw_angle(&rig->pose.pitch, pose, "pitch"),
                                draw_angle(&rig->pose.roll, pose, "roll"));
    /* Mirroring after the heading keeps a narrow range of yaws on the same part of the scene. */
    lm_mat3 level = lm_mat3_multiply(heading, mirror), device = lm_mat3_multiply(level, tilt);
    if (rig->frame == LM_FRAME_GRAVITY)
        return place(rig, level, tilt, random);
    if (rig->frame == LM_FRAME_DEVICE)
        return place(rig, device, lm_mat3_diagonal(1, 1, 1), random);
    return place(rig, mirror, lm_mat3_multiply(mirror, device), random);
}

lm_placement lm_rig_rest(const lm_rig *rig, lm_random random) {
    return place(rig, lm_mat3_diagonal(1, 1, 1), lm_mat3_diagonal(1, 1, 1), random);
}

bool lm_rig_varies(const lm_rig *rig) {
    for (int i = 0; i < lm_rig_count(rig); i++) {
        const lm_rig_camera *c = &rig->cameras[i];
        const lm_distribution *drawn[] = {zoom(c), &c->mount.yaw, &c->mount.pitch, &c->mount.roll};
        if (lm_sensor_is_on(&c->sensor))
            return true;
        for (size_t k = 0; k < LM_COUNT(drawn); k++)
            if (drawn[k]->low != drawn[k]->high || c->presence < 1)
                return true;
    }
    return false;
}
