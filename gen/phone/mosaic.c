#include "gen/phone/mosaic.h"

#include <string.h>

#include "core/percentile.h"
#include "gen/phone/mosaic_graph.h"
#include "gen/phone/mosaic_steps.h"

/* A new frame is compared with this many others at most, and moves only the latest with it. */
enum { MOST_TRIED = 8, MOST_ALIGNED = 4, LATEST = 24, GRID = 32, COARSE_GRID = 12 };
/* How well a phone's two cameras are known to be back to back. */
#define MOUNT_ERROR (0.3 * LM_DEGREE)

const lm_option lm_mosaic_options[] = {LM_MOSAIC_OPTIONS, {0}};

void lm_mosaic_free(lm_mosaic *mosaic) {
    for (int i = 0; i < mosaic->count; i++)
        lm_mosaic_frame_free(&mosaic->frames[i]);
    free(mosaic->frames);
    free(mosaic->links);
    lm_image_free(&mosaic->sums);
    lm_image_free(&mosaic->sound);
    *mosaic = (lm_mosaic){0};
}

static lm_mat3 relative(lm_mat3 from, lm_mat3 to) {
    return lm_mat3_multiply(lm_mat3_transpose(to), from);
}

/* The two frames' pixels at point `index` of a grid over the first; false if the second lacks it.
 */
static bool share(const lm_mosaic_frame *a, const lm_mosaic_frame *b, const lm_mat3 *rotation,
                  int grid, int index, const float *pixels[2]) {
    const lm_camera *from = &a->features.camera, *to = &b->features.camera;
    int row = index / grid;
    double u = (index % grid + 0.5) / grid, v = (row + 0.5) / grid, x, y;
    lm_vec3 ray = lm_camera_ray(from, u * from->size.width, v * from->size.height);
    if (!lm_camera_project(to, lm_mat3_apply(rotation, ray), &x, &y))
        return false;
    pixels[0] = lm_image_at(&a->rgba, (int)(u * a->rgba.width), (int)(v * a->rgba.height));
    pixels[1] = lm_image_at(&b->rgba, (int)(x / to->size.width * (b->rgba.width - 1e-6)),
                            (int)(y / to->size.height * (b->rgba.height - 1e-6)));
    return pixels[0][3] > 0.99f && pixels[1][3] > 0.99f;
}

static int overlap(const lm_mosaic_frame *a, const lm_mosaic_frame *b) {
    lm_mat3 rotation = relative(a->rotation, b->rotation);
    const float *pixels[2];
    int count = 0;
    for (int i = 0; i < COARSE_GRID * COARSE_GRID; i++)
        count += share(a, b, &rotation, COARSE_GRID, i, pixels);
    return count;
}

static bool is_measurable(const lm_mosaic_frame *frame, const float *pixel) {
    float least = LM_MIN(pixel[0], LM_MIN(pixel[1], pixel[2]));
    float most = LM_MAX(pixel[0], LM_MAX(pixel[1], pixel[2]));
    return least > (isinf(frame->clip) ? 1e-20f : 0.004f) && most < LM_MOSAIC_SOUND * frame->clip;
}

/* The median ratio, which ignores edges and whatever has moved. */
static void compare_exposures(const lm_mosaic_frame *a, const lm_mosaic_frame *b, lm_mat3 rotation,
                              lm_mosaic_link *link) {
    float ratios[3][GRID * GRID + LM_SLACK / sizeof(float)] = {0};
    int count = 0;
    for (int i = 0; i < GRID * GRID; i++) {
        const float *pixels[2];
        if (!share(a, b, &rotation, GRID, i, pixels) || !is_measurable(a, pixels[0]) ||
            !is_measurable(b, pixels[1]))
            continue;
        for (int c = 0; c < 3; c++)
            ratios[c][count] = pixels[1][c] / pixels[0][c];
        count++;
    }
    if (count < 8)
        return;
    link->log_ratio = (lm_vec3){logf(lm_percentile(ratios[0], count, 50)),
                                logf(lm_percentile(ratios[1], count, 50)),
                                logf(lm_percentile(ratios[2], count, 50))};
    link->samples = count;
}

/* By turns the frame that overlaps most, and the oldest that overlaps well, which stops drift. */
static int choose(const int *overlaps, int count, bool oldest) {
    int best = -1;
    for (int i = 0; i < count; i++) {
        if (oldest && overlaps[i] >= COARSE_GRID * COARSE_GRID / 5)
            return i;
        if (overlaps[i] > (best < 0 ? 0 : overlaps[best]))
            best = i;
    }
    return best;
}

static lm_mat3 even(double weight) {
    return lm_mat3_diagonal(weight, weight, weight);
}

/* Fills a link, searching `widening` times the usual reach. True if corners align its frames. */
static bool measure(lm_mosaic *mosaic, lm_mosaic_link *link, double widening) {
    lm_mosaic_frame *a = &mosaic->frames[link->a], *b = &mosaic->frames[link->b];
    lm_mat3 guess = relative(a->rotation, b->rotation);
    double reach = widening * 3.5 * mosaic->settings.pose_error * LM_DEGREE;
    bool aligned =
        reach > 0 && lm_features_align(&a->features, &b->features, guess, reach, &link->alignment);
    if (!aligned)
        link->alignment = (lm_alignment){guess};
    a->matches += link->alignment.matches, b->matches += link->alignment.matches;
    compare_exposures(a, b, link->alignment.rotation, link);
    return aligned;
}

/* There is room for MOST_TRIED + 1 more links. */
static void link_latest(lm_mosaic *mosaic) {
    int a = mosaic->count - 1, overlaps[LM_MOSAIC_MAX_PHOTOS];
    lm_mosaic_frame *frame = &mosaic->frames[a];
    if (a > 0 && frame->front != frame[-1].front) {
        lm_mat3 mount = relative(frame->given, frame[-1].given);
        /* The same pose of the phone: the two were taken together, and turn together. */
        if (mount.m[1][1] - mount.m[0][0] - mount.m[2][2] > 3 - 1e-10) {
            mosaic->links[mosaic->link_count++] =
                (lm_mosaic_link){a, a - 1, {mount, even(pow(MOUNT_ERROR, -2))}, .settled = true};
            frame->rotation = lm_mat3_multiply(frame[-1].rotation, mount);
        }
    }
    for (int b = 0; b < a; b++)
        overlaps[b] = overlap(frame, &mosaic->frames[b]);
    for (int tried = 0, aligned = 0; tried < MOST_TRIED && aligned < MOST_ALIGNED; tried++) {
        int b = choose(overlaps, a, tried % 2);
        if (b < 0)
            break;
        overlaps[b] = 0;
        lm_mosaic_link *link = &mosaic->links[mosaic->link_count++];
        *link = (lm_mosaic_link){a, b};
        if (measure(mosaic, link, 1) && !aligned++)
            frame->rotation =
                lm_mat3_multiply(mosaic->frames[b].rotation, link->alignment.rotation);
    }
}

static lm_graph_edge turn_edge(const lm_mosaic *mosaic, const lm_mosaic_link *link, bool wary) {
    lm_mat3 a = mosaic->frames[link->a].rotation, b = mosaic->frames[link->b].rotation;
    lm_graph_edge edge = {link->a, link->b,
                          lm_mat3_between(a, lm_mat3_multiply(b, link->alignment.rotation))};
    lm_mat3 weight =
        lm_mat3_multiply(b, lm_mat3_multiply(link->alignment.information, lm_mat3_transpose(b)));
    /* A link that the others still contradict is probably a false match. */
    double doubt = wary ? lm_vec3_length(edge.difference) / (0.5 * LM_DEGREE) : 0;
    lm_mat3_add_scaled(&edge.weight, &weight, 1 / (1 + doubt * doubt));
    return edge;
}

static lm_graph_edge turn_prior(const lm_mosaic *mosaic, int i) {
    const lm_mosaic_frame *frame = &mosaic->frames[i];
    return (lm_graph_edge){i, -1, lm_mat3_between(frame->rotation, frame->given),
                           even(pow(mosaic->settings.pose_error * LM_DEGREE, -2))};
}

static lm_graph_edge gain_edge(const lm_mosaic *mosaic, const lm_mosaic_link *link) {
    lm_vec3 now = lm_vec3_sub(mosaic->frames[link->a].log_gain, mosaic->frames[link->b].log_gain);
    return (lm_graph_edge){link->a, link->b, lm_vec3_sub(link->log_ratio, now),
                           even(link->samples * (link->alignment.matches ? 1 : 0.1))};
}

/* A stated exposure fixes the brightness, and leaves the white balance to the overlaps. */
static lm_graph_edge gain_prior(const lm_mosaic *mosaic, int i) {
    const lm_mosaic_frame *frame = &mosaic->frames[i];
    double first = mosaic->frames[0].metered,
           rough = first && frame->metered ? frame->metered / first : 1;
    double given = -log(frame->exposure ? frame->exposure : rough);
    lm_graph_edge edge = {i, -1, lm_vec3_sub((lm_vec3){given, given, given}, frame->log_gain),
                          even(1e-3)};
    lm_mat3_add_outer(&edge.weight, (lm_vec3){1, 1, 1}, frame->exposure ? 1e4 : 0);
    return edge;
}

/* Moves the frames from `first` on: their gains, or one step of their rotations. */
static lm_status solve(lm_mosaic *mosaic, int first, bool gains, bool wary, lm_error *err) {
    int count = mosaic->count - first, links = 0, edge_count = 0;
    if (count <= 0)
        return LM_OK;
    while (links < mosaic->link_count && mosaic->links[mosaic->link_count - 1 - links].a >= first)
        links++;
    LM_AUTO_FREE lm_graph_edge *edges = lm_alloc(links + count, sizeof *edges);
    LM_AUTO_FREE lm_vec3 *steps = lm_alloc(count, sizeof *steps);
    if (!edges || !steps)
        return LM_FAIL_MEMORY(err);
    for (const lm_mosaic_link *link = mosaic->links + mosaic->link_count - links; links--; link++)
        edges[edge_count++] = gains ? gain_edge(mosaic, link) : turn_edge(mosaic, link, wary);
    for (int i = first; i < mosaic->count; i++)
        edges[edge_count++] = gains ? gain_prior(mosaic, i) : turn_prior(mosaic, i);
    for (int i = 0; i < edge_count; i++)
        edges[i].a -= first, edges[i].b -= first;
    LM_TRY(lm_graph_solve(edges, edge_count, steps, count, err));
    for (int i = 0; i < count; i++) {
        lm_mosaic_frame *frame = &mosaic->frames[first + i];
        if (gains)
            frame->log_gain = lm_vec3_add(frame->log_gain, steps[i]);
        else
            frame->rotation = lm_mat3_multiply(lm_mat3_about(steps[i]), frame->rotation);
    }
    return LM_OK;
}

static lm_status adjust(lm_mosaic *mosaic, int first, lm_error *err) {
    int first_turned = LM_MAX(first, mosaic->settings.anchor == LM_ANCHOR_FIRST);
    for (int round = 0; round < 5 && mosaic->settings.pose_error > 0; round++)
        LM_TRY(solve(mosaic, first_turned, false, round > 0, err));
    return solve(mosaic, LM_MAX(first, 1), true, false, err);
}

lm_status lm_mosaic_settle(lm_mosaic *mosaic, lm_error *err) {
    mosaic->painted = 0;
    /* There is time now to look further where no corners agreed. */
    for (int i = 0; i < mosaic->link_count; i++) {
        lm_mosaic_link *link = &mosaic->links[i];
        if (!link->settled && !link->alignment.matches)
            measure(mosaic, link, 1.6);
        link->settled = true;
    }
    return adjust(mosaic, 0, err);
}

lm_status lm_mosaic_add(lm_mosaic *mosaic, const lm_mosaic_photo *photo, lm_error *err) {
    if (mosaic->count && !photo->exposure != !mosaic->frames[0].exposure)
        return LM_FAIL(err, LM_BAD_DATA,
                       "only some photographs have an exposure; give it for all or for none");
    LM_AUTO(lm_mosaic_frame) frame = {0};
    LM_TRY(lm_mosaic_frame_create(photo, mosaic->settings.width, &frame, err));
    size_t bytes = sizeof(float) * (lm_image_values(&frame.rgba) +
                                    lm_image_area(&frame.features.levels[0]) * 4 / 3);
    if (mosaic->count == LM_MOSAIC_MAX_PHOTOS ||
        mosaic->bytes + bytes > (size_t)LM_MOSAIC_MAX_GIBIBYTES << 30)
        return LM_FAIL(err, LM_BAD_DATA,
                       "a map keeps at most %d photographs and %d GiB of them; use fewer, or a "
                       "smaller width",
                       LM_MOSAIC_MAX_PHOTOS, LM_MOSAIC_MAX_GIBIBYTES);
    LM_TRY(
        lm_reserve(&mosaic->frames, &mosaic->frame_capacity, mosaic->count + 1, sizeof frame, err));
    LM_TRY(lm_reserve(&mosaic->links, &mosaic->link_capacity, mosaic->link_count + MOST_TRIED + 1,
                      sizeof *mosaic->links, err));
    double log_gain = -log(photo->exposure ? photo->exposure : 1);
    frame.log_gain = (lm_vec3){log_gain, log_gain, log_gain};
    mosaic->frames[mosaic->count++] = frame;
    mosaic->bytes += bytes;
    frame = (lm_mosaic_frame){0};
    link_latest(mosaic);
    return adjust(mosaic, LM_MAX(mosaic->count - LATEST, 0), err);
}

lm_status lm_mosaic_paint(lm_mosaic *mosaic, lm_error *err) {
    int width = mosaic->settings.width;
    lm_image *planes[] = {&mosaic->sums, &mosaic->sound};
    for (int k = 0; k < 2 && !mosaic->painted; k++) {
        if (!planes[k]->pixels)
            LM_TRY(lm_image_create(planes[k], width, width / 2, k ? 1 : 4, err));
        memset(planes[k]->pixels, 0, lm_image_values(planes[k]) * sizeof(float));
    }
    for (; mosaic->painted < mosaic->count; mosaic->painted++)
        lm_mosaic_kernels_get()->paint(&mosaic->frames[mosaic->painted],
                                       exp(-mosaic->frames[0].log_gain.y), planes[0], planes[1]);
    return LM_OK;
}

lm_status lm_mosaic_seen(lm_mosaic *mosaic, lm_image *rgba, lm_error *err) {
    LM_TRY(lm_mosaic_paint(mosaic, err));
    LM_TRY(lm_image_create(rgba, mosaic->sums.width, mosaic->sums.height, 4, err));
    for (size_t i = 0; i < lm_image_values(rgba); i += 4) {
        const float *sum = mosaic->sums.pixels + i;
        float scale = sum[3] > 0 ? 1 / sum[3] : 0;
        for (int c = 0; c < 3; c++)
            rgba->pixels[i + c] = sum[c] * scale;
        rgba->pixels[i + 3] = sum[3] > 0;
    }
    return LM_OK;
}
