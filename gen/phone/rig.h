/* A phone: its cameras, how they are mounted, and how it is held. The phone's frame is that of a
 * camera mounted with no turn, which is the back camera. Settings are in degrees. */
#ifndef LM_GEN_PHONE_RIG_H
#define LM_GEN_PHONE_RIG_H

#include "core/camera.h"
#include "gen/phone/exposure.h"
#include "gen/phone/sensor.h"

enum { LM_MAX_CAMERAS = 8 };

typedef struct {
    lm_distribution yaw, pitch, roll;
} lm_angles;

lm_mat3 lm_angles_draw(const lm_angles *angles, lm_random random);

typedef struct {
    const char *name;
    lm_distribution fov, focal_35mm;
    double intrinsics[4];
    lm_fov_axis fov_axis;
    lm_size size;
    lm_angles mount;
    double presence, gamma;
    lm_exposure_rule exposure;
    lm_sensor_settings sensor;
} lm_rig_camera;

typedef enum { LM_FRAME_GRAVITY, LM_FRAME_DEVICE, LM_FRAME_WORLD } lm_map_frame;
#define LM_MAP_FRAMES "gravity|device|world"

typedef struct {
    lm_rig_camera cameras[LM_MAX_CAMERAS];
    lm_angles pose;
    lm_map_frame frame;
} lm_rig;

extern const lm_option lm_rig_camera_options[], lm_pose_options[];

/* One camera at one moment. Its numbers are rounded as they are stored, so that masks can be
 * recomputed from a sample exactly. */
typedef struct {
    bool present;
    lm_camera camera;
    lm_mat3 rotation; /* camera to map frame */
} lm_placed_camera;

typedef struct {
    lm_mat3 rotation; /* map frame to panorama */
    int count;
    lm_placed_camera cameras[LM_MAX_CAMERAS];
} lm_placement;

/* Whether its name says that it looks at the user. */
bool lm_rig_camera_is_front(const lm_rig_camera *camera);
int lm_rig_count(const lm_rig *rig);
/* Errors start with the key at fault. */
lm_status lm_rig_check(const lm_rig *rig, lm_error *err) LM_CHECKED;
/* Of every pixel of every camera that the rig can draw. */
lm_footprints lm_rig_footprints(const lm_rig *rig);
/* The width of panorama beyond which its images gain nothing. */
int lm_rig_panorama_width(const lm_rig *rig);
/* The longest that any camera may have, in pixels. */
double lm_rig_focal_length(const lm_rig *rig);

/* Draws a pose and the cameras. The pose depends on `random` and the pose settings alone, and a
 * camera on its own name and settings, so rigs that share a seed can be compared in pairs. */
lm_placement lm_rig_place(const lm_rig *rig, lm_random random, bool mirrored);
/* The cameras in the phone's own frame. */
lm_placement lm_rig_rest(const lm_rig *rig, lm_random random);
/* Whether those differ from sample to sample. */
bool lm_rig_varies(const lm_rig *rig);

#endif
