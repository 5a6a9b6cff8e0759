#include "gen/insertion/tableau.h"

/* A flat object on a level ray would stand infinitely far away. */
#define LEAST_DIP 0.05
/* Of the object's radius over its depth, so that the camera stays outside it. */
#define MOST_BULK 0.8

#define DRAWN(owner, key, fallback, help, low, high)                                               \
    { LM_OPTION(#key, DISTRIBUTION, owner, key, fallback, help), .min = (low), .max = (high) }

const lm_option lm_tableau_camera_options[] = {
    {LM_OPTION("size", SIZE, struct lm_tableau_camera, size, "256x256", "width x height"), .min = 8,
     .max = 4096},
    DRAWN(struct lm_tableau_camera, fov, "[50, 80]", "degrees along the long side", 5, 140),
    DRAWN(struct lm_tableau_camera, height, "[1.2, 1.7]", "metres above the ground", 0.01, 1000),
    {0},
};

const lm_option lm_tableau_pose_options[] = {
    DRAWN(lm_angles, yaw, "[-180, 180]", "degrees to the right", -360, 360),
    DRAWN(lm_angles, pitch, "[-40, -15]", "degrees up; the camera looks level or down", -90, 0),
    DRAWN(lm_angles, roll, "[-5, 5]", "degrees clockwise, seen from behind", -360, 360),
    {0},
};

#define SHARE(key, fallback, help)                                                                 \
    { LM_OPTION(#key, REAL, struct lm_coating_shares, key, fallback, help), .max = 1e6 }
static const lm_option material_options[] = {
    SHARE(diffuse, "6", "Lambertian"),
    SHARE(glossy, "3", "the same under a clear varnish"),
    SHARE(mirror, "1", "polished metal, with no colour of its own"),
    {0},
};

static const lm_option paint_options[] = {
    DRAWN(struct lm_paint, hue, "[0, 360]", "degrees from red, through green", -360, 720),
    DRAWN(struct lm_paint, saturation, "[0, 0.9]", "0 is grey", 0, 1),
    DRAWN(struct lm_paint, value, "[0.2, 0.8]", "the largest of the three linear albedos", 0, 1),
    {0},
};

#define OBJECT struct lm_tableau_object
const lm_option lm_tableau_object_options[] = {
    {LM_OPTION("up", CHOICE, OBJECT, up, "y", "the axis that points up in the mesh files"),
     .choices = LM_UP_AXES},
    DRAWN(OBJECT, span, "[0.3, 0.55]",
          "the width of the ball that holds it, as a share of the image's short side", 0.02, 1),
    DRAWN(OBJECT, x, "[0.35, 0.65]", "its centre, in image widths from the left", 0, 1),
    DRAWN(OBJECT, y, "[0.5, 0.65]", "its centre, in image heights from the top", 0, 1),
    DRAWN(OBJECT, yaw, "[-180, 180]", "degrees that it turns clockwise, seen from above", -360,
          360),
    {LM_OPTION("materials", GROUP, OBJECT, materials, NULL, "how often each is drawn, as weights"),
     .children = material_options},
    {LM_OPTION("paint", GROUP, OBJECT, paint, NULL, "the colour of an object that is plain grey"),
     .children = paint_options},
    {0},
};

lm_status lm_tableau_check(const lm_tableau_settings *settings, lm_error *err) {
    const struct lm_coating_shares *shares = &settings->object.materials;
    if (shares->diffuse + shares->glossy + shares->mirror == 0)
        return LM_FAIL(err, LM_BAD_USAGE, "object.materials: all three are 0; give one a weight");
    return LM_OK;
}

lm_rig lm_tableau_rig(const lm_tableau_settings *settings) {
    return (lm_rig){
        {{"camera", settings->camera.fov, .size = settings->camera.size, .presence = 1}},
        settings->pose};
}

static double draw(const lm_distribution *distribution, lm_random random, const char *purpose) {
    return lm_distribution_draw(distribution, lm_random_for(random, purpose));
}

static void dress(const OBJECT *settings, lm_prop *prop, lm_random random, lm_tableau *t) {
    const struct lm_coating_shares *shares = &settings->materials;
    lm_random coin = lm_random_for(random, "material");
    double drawn = lm_random_unit(&coin) * (shares->diffuse + shares->glossy + shares->mirror);
    t->coating = drawn < shares->diffuse                    ? LM_COATING_DIFFUSE
                 : drawn < shares->diffuse + shares->glossy ? LM_COATING_GLOSSY
                                                            : LM_COATING_MIRROR;
    lm_model_coat(&prop->model, t->coating);
    double hue = draw(&settings->paint.hue, random, "hue"),
           saturation = draw(&settings->paint.saturation, random, "saturation"),
           value = draw(&settings->paint.value, random, "value");
    for (int c = 0; c < 3 && prop->plain; c++) {
        double away = fabs(remainder(hue - 120 * c, 360)) / 60;
        t->paint[c] = (float)(value * (1 - saturation * LM_CLAMP(away - 1, 0, 1)));
        for (int i = 0; i < prop->model.surface_count; i++)
            prop->model.surfaces[i].material.colour[c] = t->paint[c];
    }
}

/* The object's centre lies on a ray, at the depth where one of that span rests on the ground. */
static void place(const lm_tableau_settings *settings, const lm_camera *camera, lm_random random,
                  lm_tableau *t) {
    const OBJECT *object = &settings->object;
    lm_size size = camera->size;
    lm_vec3 ray = lm_mat3_apply(&t->camera_to_map,
                                lm_camera_ray(camera, draw(&object->x, random, "x") * size.width,
                                              draw(&object->y, random, "y") * size.height));
    double bulk =
        draw(&object->span, random, "span") * LM_MIN(size.width, size.height) / 2 / camera->fx;
    double per_depth = fmin(sin(atan(bulk)), MOST_BULK) / t->prop->radius;
    double rise = per_depth * t->prop->centre.y;
    double height = draw(&settings->camera.height, random, "height");
    double depth = height / fmax(rise - ray.y, fmax(rise, LEAST_DIP));
    t->size = (float)(per_depth * depth);
    t->foot = (lm_vec3){(float)(ray.x * depth), (float)-height, (float)(ray.z * depth)};
}

lm_tableau lm_tableau_draw(const lm_tableau_settings *settings, lm_prop *prop, bool mirrored,
                           lm_random random) {
    lm_rig rig = lm_tableau_rig(settings);
    lm_placement placed = lm_rig_place(&rig, random, mirrored);
    lm_tableau t = {prop, .map_to_panorama = placed.rotation,
                    .camera_to_map = placed.cameras[0].rotation};
    random = lm_random_for(random, "object");
    dress(&settings->object, prop, random, &t);
    place(settings, &placed.cameras[0].camera, random, &t);
    t.object_to_map =
        lm_mat3_rounded(lm_mat3_pose(draw(&settings->object.yaw, random, "yaw") * LM_DEGREE, 0, 0));
    lm_mat3 to_object = lm_mat3_transpose(t.object_to_map);
    t.viewpoint =
        (lm_viewpoint){placed.cameras[0].camera, lm_mat3_multiply(to_object, t.camera_to_map),
                       lm_mat3_apply(&to_object, lm_vec3_scale(t.foot, -1 / t.size))};
    t.to_panorama = lm_mat3_multiply(t.map_to_panorama, t.object_to_map);
    return t;
}

bool lm_tableau_ground(const lm_tableau *t, double x, double y, lm_vec3 *point) {
    lm_vec3 ray = lm_tableau_ray(t, x, y);
    double reach = lm_tableau_reach(t, ray);
    *point = lm_vec3_add(t->viewpoint.position, lm_vec3_scale(ray, reach));
    point->y = 0;
    return reach > 0;
}
