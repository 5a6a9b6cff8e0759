#include "relight/scene/transport.h"

#include <string.h>

#include "core/colour.h"

enum { SITES = 6000, FEWEST_SITES = 32, SHADOW_RAYS = 4, BOUNCE_RAYS = 32 };

/* A clipped pixel says only that the light is strong. Clipping shows as values at exactly 1. */
static void choose_sites(lm_transport *p) {
    const lm_setting *s = p->setting;
    size_t area = lm_image_area(&s->photo), usable = 0;
    for (int pass = 0; pass < 2; pass++) {
        lm_random random = {0};
        size_t seen = 0, next = 0, stride = usable / SITES + 1;
        for (size_t i = 0; i < area; i++) {
            const float *rgb = s->photo.pixels + 3 * i, *albedo = s->albedo.pixels + 3 * i;
            bool clipped = s->true_albedo && (rgb[0] == 1 || rgb[1] == 1 || rgb[2] == 1);
            if (!s->trusted[i] || clipped || lm_luminance(albedo) < 0.01f)
                continue;
            if (seen % stride == 0)
                next = seen + lm_random_below(&random, (int)stride);
            if (seen++ != next || !pass)
                continue;
            lm_site *at = &p->sites[p->count++];
            *at = (lm_site){(int)(i % s->photo.width), (int)(i / s->photo.width)};
            memcpy(at->seen, rgb, sizeof at->seen);
            memcpy(at->albedo, albedo, sizeof at->albedo);
            at->position = lm_depth_point(&s->depth, at->x, at->y);
        }
        usable = seen;
    }
}

/* Shadow rays of several cells, which go out together. */
typedef struct {
    lm_batch3 positions, smooth, directions;
    int cells[LM_BATCH], count;
    float shares[LM_BATCH];
} volley;

static void fire(const lm_scene *scene, volley *v, float *direct) {
    unsigned clear =
        lm_scene_see(scene, v->positions, v->smooth, v->directions, (1u << v->count) - 1);
    for (int i = 0; i < v->count; i++)
        if (clear >> i & 1)
            direct[v->cells[i]] += v->shares[i];
    v->count = 0;
}

/* A cell's cosine is summed over all its directions, and a few of those, drawn by their cosine,
 * test for shadow. So there is noise only where a shadow's edge crosses the cell. */
static void light_directly(const lm_transport *p, const lm_point *point, lm_random *random,
                           float *direct) {
    const lm_light_cells *cells = p->cells;
    int rays = LM_MAX(SHADOW_RAYS, SHADOW_RAYS * 128 / cells->count);
    volley v = {0};
    for (int i = 0; i < LM_BATCH; i++) {
        lm_batch3_set(v.positions, i, point->position);
        lm_batch3_set(v.smooth, i, point->smooth);
    }
    for (int k = 0; k < cells->count; k++) {
        const lm_vec3 *directions = cells->directions + cells->starts[k];
        int count = cells->starts[k + 1] - cells->starts[k];
        double total = 0;
        for (int i = 0; i < count; i++)
            total += LM_MAX(lm_vec3_dot(directions[i], point->normal), 0);
        double step = total / rays, owed = step * lm_random_unit(random);
        for (int i = 0; i < count && total > 0; i++) {
            owed -= LM_MAX(lm_vec3_dot(directions[i], point->normal), 0);
            while (owed < 0) {
                owed += step;
                lm_batch3_set(v.directions, v.count, directions[i]);
                v.cells[v.count] = k;
                v.shares[v.count] = (float)(step * cells->areas[k] / (count * LM_PI));
                if (++v.count == LM_BATCH)
                    fire(p->scene, &v, direct);
            }
        }
    }
    fire(p->scene, &v, direct);
}

/* What other surfaces send is in the photograph, with all its bounces, so no path need go on. A
 * side that the camera does not see is taken to be half as bright as the one that it does. */
static void light_by_bounces(const lm_transport *p, const lm_point *point, lm_random *random,
                             float bounced[3]) {
    const lm_image *photo = &p->setting->photo;
    lm_lattice lattice = lm_lattice_create(BOUNCE_RAYS, random);
    for (int i = 0; i < BOUNCE_RAYS; i++) {
        double drawn[2], x, y;
        lm_point met;
        lm_lattice_point(&lattice, i, drawn);
        if (!lm_scene_bounce(p->scene, point, lm_draw_cosine(point->normal, drawn), &met) ||
            !lm_camera_project(&p->setting->depth.camera, met.position, &x, &y))
            continue;
        const float *rgb =
            lm_image_at(photo, LM_MIN((int)x, photo->width - 1), LM_MIN((int)y, photo->height - 1));
        float share = lm_vec3_dot(met.smooth, met.position) < 0 ? 1 : 0.5f;
        for (int c = 0; c < 3; c++)
            bounced[c] += share * rgb[c] / BOUNCE_RAYS;
    }
}

static void trace_sites(lm_transport *p) {
#pragma omp parallel for schedule(dynamic, 32) num_threads(p->threads)
    for (int i = 0; i < p->count; i++) {
        lm_site *at = &p->sites[i];
        lm_random random = lm_random_at((lm_random){0}, i);
        lm_vec3 normal = lm_setting_normal(p->setting, at->x, at->y, 1);
        lm_point point = {at->position, .normal = normal, .smooth = normal};
        light_directly(p, &point, &random, p->direct + (size_t)i * p->cells->count);
        light_by_bounces(p, &point, &random, at->bounced);
    }
}

lm_status lm_transport_trace(lm_transport *transport, lm_error *err) {
    transport->sites = lm_alloc(SITES, sizeof(lm_site));
    transport->direct = lm_alloc_zeroed((size_t)SITES * transport->cells->count, sizeof(float));
    if (!transport->sites || !transport->direct)
        return LM_FAIL_MEMORY(err);
    choose_sites(transport);
    if (transport->count < FEWEST_SITES)
        return LM_FAIL(err, LM_BAD_DATA,
                       "only %d pixels have depth and are neither clipped nor of black albedo, "
                       "which is too few to show the light; check the depth and the albedo",
                       transport->count);
    trace_sites(transport);
    return LM_OK;
}

void lm_transport_free(lm_transport *transport) {
    free(transport->sites);
    free(transport->direct);
    *transport = (lm_transport){0};
}
