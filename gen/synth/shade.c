#include "gen/synth/shade.h"

/* Metres: where the world ends, where haze hides half, and how far a ray starts off its surface. */
static const double HORIZON = 5000, HAZE = 350, LIFT = 0.002;

static lm_vec3 advance(lm_vec3 from, lm_vec3 direction, double distance) {
    return lm_vec3_add(from, lm_vec3_scale(direction, distance));
}

static lm_vec3 solid_normal(const lm_solids *solids, int solid, lm_vec3 at) {
    if (solid >= LM_MAX_SOLIDS) {
        int i = solid - LM_MAX_SOLIDS;
        lm_vec3 centre = {solids->centre[0][i], solids->centre[1][i], solids->centre[2][i]};
        return lm_vec3_unit(lm_vec3_sub(at, centre));
    }
    const double p[] = {at.x, at.y, at.z};
    double nearest = INFINITY;
    lm_vec3 normal = {0};
    for (int axis = 0; axis < 3; axis++) {
        double below = p[axis] - solids->low[axis][solid];
        double above = solids->high[axis][solid] - p[axis], sign = above < below ? 1 : -1;
        if (LM_MIN(below, above) < nearest) {
            nearest = LM_MIN(below, above);
            normal = (lm_vec3){axis == 0 ? sign : 0, axis == 1 ? sign : 0, axis == 2 ? sign : 0};
        }
    }
    return normal;
}

static bool indoors(const lm_set *set, lm_vec3 p) {
    lm_vec3 low = set->room.low, high = set->room.high;
    return p.x > low.x && p.x < high.x && p.z > low.z && p.z < high.z && p.y < high.y;
}

/* Irradiance. `from` is just off the surface. */
static lm_v4 lamplight(const lm_set *set, const lm_set_lamp *lamp, lm_vec3 from, lm_vec3 normal) {
    lm_vec3 offset = lm_vec3_sub(lamp->position, from);
    double distance = lm_vec3_length(offset);
    lm_segment path = {from, lm_vec3_scale(offset, 1 / distance), distance - 1.5 * lamp->radius};
    double share = lm_vec3_dot(normal, path.direction);
    if (share <= 0)
        return (lm_v4){0};
    /* A window is so broad that its shadows would hardly show. */
    if (lamp->is_window)
        share *= LM_MAX(-lm_vec3_dot(lamp->facing, path.direction), 0);
    else
        share *= lm_ramp(0, 0.01 + 1.5 * lamp->radius / distance,
                         lm_solids_kernels_get()->clearance(&set->solids, &path));
    return lamp->intensity * (float)(share / (distance * distance + lamp->radius * lamp->radius));
}

/* The share of the surroundings in view, judged by what is near a point above the surface. */
static double openness(const lm_set *set, const lm_spot *spot, lm_vec3 normal, double reach) {
    double strength = 0.6 * lm_ramp(0.4 * reach, 0.1 * reach, spot->footprint);
    if (strength == 0)
        return 1;
    lm_vec3 probe = advance(spot->position, normal, reach);
    double free = lm_solids_kernels_get()->distance(&set->solids, probe);
    double closed = 1 - LM_CLAMP(LM_MIN(free, probe.y) / reach, 0, 1);
    return 1 - strength * closed * closed;
}

static lm_v4 outdoor_ambient(const lm_set *set, lm_vec3 normal) {
    lm_v4 above = lm_sky_mean(&set->sky);
    lm_v4 below = lm_blend(set->ground.colour, (lm_v4){0.25f, 0.23f, 0.2f}, 0.5) *
                  (above + set->sky.sunlight * (float)(set->sky.sun.y / LM_PI));
    return lm_blend(below, above, 0.5 + 0.5 * normal.y);
}

/* `flat` is the normal before the finish tilted it. */
static lm_v4 diffuse(const lm_set *set, const lm_spot *spot, lm_vec3 flat) {
    lm_vec3 from = advance(spot->position, flat, LIFT);
    bool inside = indoors(set, from);
    lm_v4 light = inside ? set->room_light * (float)(1 + 0.12 * flat.x - 0.1 * flat.y)
                         : outdoor_ambient(set, spot->normal);
    light *= (float)openness(set, spot, flat, inside ? 0.4 : 0.9);
    for (int i = 0; i < set->lamp_count; i++)
        if (inside || !set->lamps[i].is_window)
            light += lamplight(set, &set->lamps[i], from, spot->normal) * (float)(1 / LM_PI);
    return spot->albedo * light + spot->emission;
}

/* What one leg of a path sees, and the share that the mirrored leg after it adds. */
typedef struct {
    lm_v4 radiance;
    double mirrored;
    lm_segment next;
} leg;

static leg trace(const lm_set *set, lm_segment ray, double spread) {
    bool grounded = ray.direction.y * HORIZON < -ray.origin.y;
    ray.length = grounded ? -ray.origin.y / ray.direction.y : HORIZON;
    int solid = lm_solids_kernels_get()->hit(&set->solids, &ray);
    if (solid < 0 && !grounded)
        return (leg){lm_sky_radiance(&set->sky, ray.direction)};

    const lm_finish *finish = solid < 0 ? &set->ground : &set->finishes[solid];
    lm_vec3 at = advance(ray.origin, ray.direction, ray.length);
    lm_vec3 flat = solid < 0 ? (lm_vec3){0, 1, 0} : solid_normal(&set->solids, solid, at);
    double facing = fabs(lm_vec3_dot(flat, ray.direction)), grazing = (1 - facing) * (1 - facing);
    double range = lm_vec3_length(lm_vec3_sub(at, set->eye));
    lm_spot spot = {at, flat, range * spread / sqrt(facing + 1e-4)};
    lm_finish_apply(finish, &spot);

    double mirrored = finish->gloss * (0.15 + 0.85 * grazing), hazy = range / (range + HAZE);
    lm_v4 own = diffuse(set, &spot, flat) * (float)(1 - mirrored);
    lm_vec3 onward =
        advance(ray.direction, spot.normal, -2 * lm_vec3_dot(ray.direction, spot.normal));
    return (leg){lm_blend(own, lm_sky_haze(&set->sky, ray.direction), hazy),
                 mirrored * (1 - hazy),
                 {advance(at, flat, LIFT), onward}};
}

lm_v4 lm_shade_ray(const lm_set *set, lm_vec3 direction, double spread) {
    leg first = trace(set, (lm_segment){set->eye, direction}, spread);
    if (first.mirrored > 0)
        first.radiance += trace(set, first.next, 2 * spread).radiance * (float)first.mirrored;
    return first.radiance;
}
