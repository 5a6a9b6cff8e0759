/* One sample's arrangement: a camera at the panorama's centre, level ground below it, and a prop on
 * the ground in its view. The map frame is level, and centred on the camera's heading. */
#ifndef LM_GEN_INSERTION_TABLEAU_H
#define LM_GEN_INSERTION_TABLEAU_H

#include "gen/insertion/props.h"
#include "gen/phone/rig.h"
#include "relight/trace/coating.h"
#include "relight/trace/viewpoint.h"

typedef struct {
    struct lm_tableau_camera {
        lm_size size;
        lm_distribution fov, height;
    } camera;
    lm_angles pose;
    struct lm_tableau_object {
        lm_up_axis up;
        lm_distribution span, x, y, yaw;
        struct lm_coating_shares {
            double diffuse, glossy, mirror;
        } materials;
        struct lm_paint {
            lm_distribution hue, saturation, value;
        } paint;
    } object;
} lm_tableau_settings;

extern const lm_option lm_tableau_camera_options[], lm_tableau_pose_options[],
    lm_tableau_object_options[];

/* Errors start with the key at fault. */
lm_status lm_tableau_check(const lm_tableau_settings *settings, lm_error *err) LM_CHECKED;
/* The camera, as a phone that has no other. */
lm_rig lm_tableau_rig(const lm_tableau_settings *settings);

typedef struct {
    lm_prop *prop;
    lm_coating coating;
    float paint[3]; /* 0 if the prop keeps its own colours */
    /* In the map frame and in metres, rounded as they are stored: */
    lm_mat3 map_to_panorama, camera_to_map, object_to_map;
    lm_vec3 foot; /* the object frame's origin, from the camera */
    double size;  /* the object frame's unit */
    /* In the object's frame, where all is traced: */
    lm_viewpoint viewpoint;
    lm_mat3 to_panorama;
} lm_tableau;

/* Sets the prop's materials too. A mirrored tableau has the panorama mirrored, and not the prop. */
lm_tableau lm_tableau_draw(const lm_tableau_settings *settings, lm_prop *prop, bool mirrored,
                           lm_random random);

/* The ray through a point of the image, in the object's frame, and of length 1 along the camera's
 * axis. */
static inline lm_vec3 lm_tableau_ray(const lm_tableau *t, double x, double y) {
    return lm_mat3_apply(&t->viewpoint.rotation, lm_camera_ray(&t->viewpoint.camera, x, y));
}
/* How many such rays reach the ground; 0 if it is at or above the horizon. */
static inline double lm_tableau_reach(const lm_tableau *t, lm_vec3 ray) {
    return ray.y < -1e-6 ? -t->viewpoint.position.y / ray.y : 0;
}
/* Where a point of the image lies on the ground. False if it does not. */
bool lm_tableau_ground(const lm_tableau *t, double x, double y, lm_vec3 *point);

#endif
