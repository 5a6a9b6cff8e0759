#include "relight/trace/ground.h"

#include "core/colour.h"

/* Light is distant and the ground flat, so every pixel could use the same directions. Each takes
 * one of several sets, which turns bands into fine grain. */
enum { SETS = 64 };

typedef struct {
    lm_vec3 direction;
    float inverse[3];
    float share[3]; /* of the set's irradiance */
} beam;

typedef struct {
    int count;
    beam *beams;
} beam_set;

/* Up to a batch of a lattice's points, as directions drawn by the light or by the cosine. */
static void draw_batch(const lm_ground *ground, const lm_environment *environment, bool by_cosine,
                       const lm_lattice *lattice, int first, lm_arrivals *light) {
    lm_batch2 numbers = {0};
    for (int i = 0; i < LM_MIN(lattice->count - first, LM_BATCH); i++) {
        double drawn[2];
        lm_lattice_point(lattice, first + i, drawn);
        for (int k = 0; k < 2; k++)
            numbers[k][i] = (float)LM_MIN(drawn[k], 1 - 0x1p-24);
        lm_batch3_set(light->direction, i, lm_draw_cosine(ground->normal, drawn));
    }
    const lm_environment_kernels *kernels = lm_environment_kernels_get();
    if (by_cosine) {
        kernels->locate(environment, light);
        kernels->read(environment, light);
    } else {
        kernels->draw(environment, numbers, light);
    }
}

/* Half are drawn each way, and the balance heuristic weighs them. */
static void draw_set(const lm_ground *ground, const lm_environment *environment, int samples,
                     lm_random random, beam_set *set) {
    double total[3] = {0};
    lm_arrivals light = {0};
    for (int way = 0; way < 2; way++) {
        lm_lattice lattice = lm_lattice_create(samples, &random);
        for (int i = 0; i < samples; i++) {
            int lane = i % LM_BATCH;
            if (!lane)
                draw_batch(ground, environment, way, &lattice, i, &light);
            lm_vec3 d = lm_batch3_get(light.direction, lane);
            double cosine = lm_vec3_dot(d, ground->normal);
            if (cosine <= 0)
                continue;
            beam *b = &set->beams[set->count++];
            *b = (beam){d, {1 / d.x, 1 / d.y, 1 / d.z}};
            for (int c = 0; c < 3; c++)
                total[c] += b->share[c] =
                    light.radiance[c][lane] * cosine / (light.density[lane] + cosine / LM_PI);
        }
    }
    for (int i = 0; i < set->count; i++)
        for (int c = 0; c < 3; c++)
            set->beams[i].share[c] = total[c] > 0 ? set->beams[i].share[c] / total[c] : 0;
}

/* `box` is measured from where the beam starts. */
static bool crosses(const beam *b, const lm_box *box) {
    float enters = 0, leaves = INFINITY;
#pragma GCC unroll 3
    for (int k = 0; k < 3; k++) {
        float low = box->low[k] * b->inverse[k], high = box->high[k] * b->inverse[k];
        enters = LM_MAX(enters, LM_MIN(low, high)), leaves = LM_MIN(leaves, LM_MAX(low, high));
    }
    return enters <= leaves;
}

static void shade_point(const lm_scene *scene, const beam_set *set, lm_vec3 point, float kept[3]) {
    const lm_batch3 unbent = {0};
    const float at[] = {point.x, point.y, point.z};
    lm_batch3 positions, directions = {0};
    lm_box box = scene->bounds;
    for (int k = 0; k < 3; k++)
        box.low[k] -= at[k], box.high[k] -= at[k];
    for (int lane = 0; lane < LM_BATCH; lane++)
        lm_batch3_set(positions, lane, point);
    for (int next = 0; next < set->count;) {
        const beam *lanes[LM_BATCH];
        int count = 0;
        for (; next < set->count && count < LM_BATCH; next++)
            if (crosses(&set->beams[next], &box)) {
                lm_batch3_set(directions, count, set->beams[next].direction);
                lanes[count++] = &set->beams[next];
            }
        unsigned clear = lm_scene_see(scene, positions, unbent, directions, (1u << count) - 1);
        for (int lane = 0; lane < count; lane++)
            for (int c = 0; c < 3 && !(clear >> lane & 1); c++)
                kept[c] = LM_MAX(kept[c] - lanes[lane]->share[c], 0);
    }
}

lm_status lm_ground_shade(const lm_ground *ground, const lm_scene *scene,
                          const lm_viewpoint *viewpoint, const lm_environment *environment,
                          int samples, int threads, lm_image *shade, lm_error *err) {
    lm_size size = viewpoint->camera.size;
    LM_TRY(lm_image_create(shade, size.width, size.height, 3, err));
    LM_AUTO_FREE beam *beams = lm_alloc((size_t)SETS * 2 * samples, sizeof *beams);
    if (!beams)
        return LM_FAIL_MEMORY(err);
    beam_set sets[SETS];
    for (int k = 0; k < SETS; k++) {
        sets[k] = (beam_set){0, beams + (size_t)k * 2 * samples};
        draw_set(ground, environment, samples, lm_random_at((lm_random){0}, k), &sets[k]);
    }
    double height = lm_vec3_dot(lm_vec3_sub(viewpoint->position, ground->point), ground->normal);
#pragma omp parallel for schedule(dynamic) num_threads(lm_cpu_threads(threads))
    for (int y = 0; y < size.height; y++) {
        lm_random random = lm_random_at((lm_random){1}, y);
        for (int x = 0; x < size.width; x++) {
            float *kept = lm_image_at(shade, x, y);
            kept[0] = kept[1] = kept[2] = 1;
            lm_vec3 ray = lm_mat3_apply(&viewpoint->rotation,
                                        lm_camera_ray(&viewpoint->camera, x + 0.5, y + 0.5));
            double fall = -lm_vec3_dot(ray, ground->normal);
            if (height > 0 && fall > 1e-6)
                shade_point(scene, &sets[lm_random_below(&random, SETS)],
                            lm_vec3_add(viewpoint->position, lm_vec3_scale(ray, height / fall)),
                            kept);
        }
    }
    return LM_OK;
}

void lm_ground_composite(const lm_image *object, const lm_image *shade, lm_image *backdrop) {
    static const float ALL[] = {1, 1, 1};
    for (size_t i = 0; i < lm_image_area(object); i++) {
        const float *front = object->pixels + 4 * i;
        const float *kept = shade->pixels ? shade->pixels + 3 * i : ALL;
        float *back = backdrop->pixels + backdrop->channels * i, through = 1 - front[3];
        for (int c = 0; c < 3; c++)
            back[c] = front[c] + through * kept[c] * back[c];
        if (backdrop->channels == 4)
            back[3] = 1 - through * LM_MIN(lm_luminance(kept), 1) * (1 - back[3]);
    }
}
