#include "relight/face/pose.h"

#include "core/linear.h"

enum { UNKNOWNS = 6, MOST_STEPS = 40 };
/* A miss of this share of the landmarks' spread has half the weight of none. */
#define STRAY 0.15

typedef struct {
    lm_vec3 point, ray; /* the point is taken from the centre of them all */
    double weight;
} sighting;

typedef struct {
    int count;
    sighting items[LM_MAX_LANDMARKS];
    lm_vec3 centre, ahead;
    double spread; /* of the rays */
} sightings;

static bool gather(const lm_pose_problem *problem, const lm_camera *camera, sightings *s) {
    s->count = 0;
    s->centre = s->ahead = (lm_vec3){0};
    for (int i = 0; i < problem->count; i++) {
        lm_landmark seen = problem->landmarks[i];
        double weight = problem->weights ? problem->weights[i] : 1;
        if (!lm_landmark_is_found(seen) || weight <= 0)
            continue;
        lm_vec3 ray = lm_vec3_unit(lm_camera_ray(camera, seen.x, seen.y));
        s->items[s->count++] = (sighting){problem->points[i], ray, weight};
        s->centre = lm_vec3_add(s->centre, problem->points[i]);
        s->ahead = lm_vec3_add(s->ahead, ray);
    }
    if (s->count < LM_POSE_LEAST_LANDMARKS)
        return false;
    s->centre = lm_vec3_scale(s->centre, 1.0 / s->count);
    s->ahead = lm_vec3_unit(s->ahead);
    double square = 0;
    for (int i = 0; i < s->count; i++) {
        s->items[i].point = lm_vec3_sub(s->items[i].point, s->centre);
        lm_vec3 off = lm_vec3_sub(s->items[i].ray, s->ahead);
        square += lm_vec3_dot(off, off) / s->count;
    }
    s->spread = sqrt(square);
    return s->spread > 1e-9;
}

/* The head faces the camera, turned by `yaw`, with the roll and distance of the best similarity
 * between its points and the picture. */
static lm_head_pose first_guess(const sightings *s, double yaw) {
    lm_mat3 view = lm_mat3_pose(atan2(s->ahead.x, -s->ahead.z), asin(s->ahead.y), 0);
    lm_mat3 into_view = lm_mat3_transpose(view), turn = lm_pose_rotation(yaw, 0, 0);
    double along = 0, across = 0, square = 0;
    for (int i = 0; i < s->count; i++) {
        lm_vec3 p = lm_mat3_apply(&turn, s->items[i].point);
        lm_vec3 r = lm_mat3_apply(&into_view, s->items[i].ray);
        along += p.x * r.x + p.y * r.y;
        across += p.x * r.y - p.y * r.x;
        square += p.x * p.x + p.y * p.y;
    }
    lm_mat3 roll = lm_mat3_about((lm_vec3){0, 0, atan2(across, along)});
    return (lm_head_pose){lm_mat3_multiply(view, lm_mat3_multiply(roll, turn)),
                          lm_vec3_scale(s->ahead, sqrt(square / s->count) / s->spread)};
}

static double miss_of(const sightings *s, const lm_head_pose *pose, int i) {
    lm_vec3 ray = lm_vec3_unit(lm_head_pose_apply(pose, s->items[i].point));
    return lm_vec3_length(lm_vec3_sub(ray, s->items[i].ray)) / s->spread;
}

static double cost_of(const sightings *s, const lm_head_pose *pose) {
    double cost = 0;
    for (int i = 0; i < s->count; i++) {
        double miss = miss_of(s, pose, i) / STRAY;
        cost += s->items[i].weight * log1p(miss * miss);
    }
    return cost;
}

/* For a turn about the points' centre, and a shift in units of their distance. */
static void linearise(const sightings *s, const lm_head_pose *pose, double *a, double *b) {
    double distance = lm_vec3_length(pose->translation), stray = STRAY * s->spread;
    for (int i = 0; i < s->count; i++) {
        lm_vec3 arm = lm_mat3_apply(&pose->rotation, s->items[i].point);
        lm_vec3 place = lm_vec3_add(arm, pose->translation), ray = lm_vec3_unit(place);
        lm_vec3 miss = lm_vec3_sub(s->items[i].ray, ray);
        double weight = s->items[i].weight / (1 + lm_vec3_dot(miss, miss) / (stray * stray));
        for (int k = 0; k < 3; k++) {
            lm_vec3 axis = {k == 0, k == 1, k == 2};
            lm_vec3 slope = lm_vec3_sub(axis, lm_vec3_scale(ray, lm_vec3_dot(ray, axis)));
            slope = lm_vec3_scale(slope, 1 / lm_vec3_length(place));
            lm_vec3 turn = lm_vec3_cross(arm, slope), shift = lm_vec3_scale(slope, distance);
            double row[UNKNOWNS] = {turn.x, turn.y, turn.z, shift.x, shift.y, shift.z};
            for (int m = 0; m < UNKNOWNS; m++) {
                b[m] += weight * row[m] * lm_vec3_dot(miss, axis);
                for (int n = 0; n <= m; n++)
                    a[m * UNKNOWNS + n] += weight * row[m] * row[n];
            }
        }
    }
}

/* Levenberg and Marquardt's method. Gives the cost, or infinity if nothing fixes the pose. */
static double descend(const sightings *s, lm_head_pose *pose) {
    double cost = cost_of(s, pose), damping = 1e-3;
    for (int step = 0; step < MOST_STEPS; step++) {
        double a[UNKNOWNS * UNKNOWNS] = {0}, b[UNKNOWNS] = {0};
        linearise(s, pose, a, b);
        for (int m = 0; m < UNKNOWNS; m++)
            a[m * UNKNOWNS + m] *= 1 + damping;
        if (!lm_cholesky_factor(UNKNOWNS, a))
            return INFINITY;
        lm_cholesky_solve(UNKNOWNS, a, b);
        lm_vec3 turn = {b[0], b[1], b[2]}, shift = {b[3], b[4], b[5]};
        lm_head_pose next = {lm_mat3_multiply(lm_mat3_about(turn), pose->rotation),
                             lm_vec3_add(pose->translation,
                                         lm_vec3_scale(shift, lm_vec3_length(pose->translation)))};
        double next_cost = cost_of(s, &next);
        damping *= next_cost < cost ? 0.2 : 10;
        if (next_cost < cost)
            *pose = next, cost = next_cost;
        if (lm_vec3_length(turn) + lm_vec3_length(shift) < 1e-5)
            break;
    }
    return cost;
}

static int compare_doubles(const void *a, const void *b) {
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

static double median_miss(const sightings *s, const lm_head_pose *pose) {
    double misses[LM_MAX_LANDMARKS];
    for (int i = 0; i < s->count; i++)
        misses[i] = miss_of(s, pose, i);
    qsort(misses, s->count, sizeof *misses, compare_doubles);
    return misses[s->count / 2];
}

static bool lie_on_a_line(const sightings *s) {
    lm_mat3 scatter = {0};
    for (int i = 0; i < s->count; i++) {
        lm_vec3 off = lm_vec3_cross(s->items[i].ray, s->ahead);
        lm_mat3_add_outer(&scatter, lm_vec3_scale(off, 1 / s->spread), 1.0 / s->count);
    }
    lm_mat3_add_outer(&scatter, s->ahead, 1);
    return !(lm_mat3_determinant(scatter) > 1e-3);
}

bool lm_pose_fit(const lm_pose_problem *problem, const lm_camera *camera, lm_head_pose *pose,
                 double *miss) {
    sightings s;
    if (!gather(problem, camera, &s) || lie_on_a_line(&s))
        return false;
    /* Few points, or a face in profile, can fit a wrong turn nearly as well as the right one. */
    const double yaws[] = {0, -50 * LM_DEGREE, 50 * LM_DEGREE};
    double best = INFINITY, median = INFINITY;
    for (size_t i = 0; i < LM_COUNT(yaws) && (median > STRAY / 2 || s.count < 20); i++) {
        lm_head_pose tried = first_guess(&s, yaws[i]);
        double cost = descend(&s, &tried);
        if (cost < best)
            best = cost, *pose = tried, median = median_miss(&s, &tried);
    }
    if (best == INFINITY)
        return false;
    pose->translation = lm_vec3_sub(pose->translation, lm_mat3_apply(&pose->rotation, s.centre));
    if (miss)
        *miss = median;
    return true;
}

double lm_pose_weight68(int index) {
    return index < 17 ? 0.2 : index < 27 ? 0.5 : index < 48 ? 1 : 0.3;
}

lm_mat3 lm_pose_rotation(double yaw, double pitch, double roll) {
    return lm_mat3_pose(-yaw, -pitch, roll);
}

void lm_pose_angles(const lm_mat3 *r, double angles[3]) {
    angles[0] = atan2(r->m[0][2], r->m[2][2]);
    angles[1] = asin(LM_CLAMP(r->m[1][2], -1, 1));
    angles[2] = atan2(-r->m[1][0], r->m[1][1]);
}
