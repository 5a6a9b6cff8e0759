#include "relight/trace/scene.h"

#include <embree3/rtcore.h>
#include <string.h>

#include "relight/trace/surface.h"

void lm_scene_free(lm_scene *scene) {
    if (scene->surfaces)
        rtcReleaseScene(scene->surfaces);
    if (scene->strands)
        rtcReleaseScene(scene->strands);
    if (scene->device)
        rtcReleaseDevice(scene->device);
    lm_veil_free(&scene->veil);
    *scene = (lm_scene){0};
}

static void attach(RTCScene scene, RTCGeometry geometry, int id) {
    rtcCommitGeometry(geometry);
    rtcAttachGeometryByID(scene, geometry, id);
    rtcReleaseGeometry(geometry);
}

static void add_surface(lm_scene *scene, int id) {
    const lm_surface *surface = &scene->model->surfaces[id];
    RTCGeometry geometry = rtcNewGeometry(scene->device, RTC_GEOMETRY_TYPE_TRIANGLE);
    rtcSetSharedGeometryBuffer(geometry, RTC_BUFFER_TYPE_VERTEX, 0, RTC_FORMAT_FLOAT3,
                               surface->positions, 0, sizeof *surface->positions,
                               surface->vertex_count);
    rtcSetSharedGeometryBuffer(geometry, RTC_BUFFER_TYPE_INDEX, 0, RTC_FORMAT_UINT3,
                               surface->triangles, 0, sizeof *surface->triangles,
                               surface->triangle_count);
    attach(scene->surfaces, geometry, id);
}

static void add_hair(lm_scene *scene, int id) {
    const lm_hair *hair = &scene->model->hairs[id];
    size_t each = hair->points_each - 3, count = hair->strand_count * each;
    RTCGeometry geometry = rtcNewGeometry(scene->device, RTC_GEOMETRY_TYPE_FLAT_BSPLINE_CURVE);
    rtcSetSharedGeometryBuffer(geometry, RTC_BUFFER_TYPE_VERTEX, 0, RTC_FORMAT_FLOAT4, hair->points,
                               0, sizeof *hair->points,
                               (size_t)hair->strand_count * hair->points_each);
    uint32_t *starts = rtcSetNewGeometryBuffer(geometry, RTC_BUFFER_TYPE_INDEX, 0, RTC_FORMAT_UINT,
                                               sizeof *starts, count);
    for (size_t i = 0; starts && i < count; i++)
        starts[i] = (uint32_t)(i / each * hair->points_each + i % each);
    attach(scene->strands, geometry, id);
}

lm_status lm_scene_create(const lm_model *model, lm_scene *scene, lm_error *err) {
    scene->model = model;
    scene->bounds = lm_model_bounds(model);
    if (!(lm_box_extent(&scene->bounds) > 0))
        return LM_FAIL(err, LM_BAD_DATA, "the model has no size; export it again");
    scene->clearance = 2e-4f * lm_box_extent(&scene->bounds);
    /* One thread builds the same tree every time, and so breaks ties between hits the same way. */
    scene->device = rtcNewDevice("threads=1");
    if (!scene->device)
        return LM_FAIL(err, LM_SYSTEM, "Embree does not start on this processor");
    scene->surfaces = rtcNewScene(scene->device);
    scene->strands = rtcNewScene(scene->device);
    /* Otherwise a ray may slip between two triangles, and leave a pinhole in the matte. */
    rtcSetSceneFlags(scene->surfaces, RTC_SCENE_FLAG_ROBUST);
    int64_t triangles = 0;
    for (int i = 0; i < model->surface_count; i++) {
        add_surface(scene, i);
        triangles += model->surfaces[i].triangle_count;
    }
    /* A better tree saves a tenth of the time, but takes thrice as long to build. */
    if (triangles <= 30000)
        rtcSetSceneBuildQuality(scene->surfaces, RTC_BUILD_QUALITY_HIGH);
    scene->small = triangles <= 12;
    for (int i = 0; i < model->hair_count; i++)
        if (model->hairs[i].strand_count > 0)
            add_hair(scene, i);
    rtcCommitScene(scene->surfaces);
    rtcCommitScene(scene->strands);
    enum RTCError failure = rtcGetDeviceError(scene->device);
    if (failure == RTC_ERROR_OUT_OF_MEMORY)
        return LM_FAIL_MEMORY(err);
    if (failure != RTC_ERROR_NONE)
        return LM_FAIL(err, LM_BAD_DATA, "Embree refuses the model, with error %d", failure);
    return lm_veil_create(model, &scene->veil, err);
}

static struct RTCRay make_ray(lm_vec3 origin, lm_vec3 direction) {
    return (struct RTCRay){.org_x = (float)origin.x,
                           .org_y = (float)origin.y,
                           .org_z = (float)origin.z,
                           .dir_x = (float)direction.x,
                           .dir_y = (float)direction.y,
                           .dir_z = (float)direction.z,
                           .tfar = INFINITY,
                           .mask = ~0u};
}

/* Replaces the query's hit if there is one as near: Embree takes a tie too, so the distance does
 * not tell. */
static bool intersect(RTCScene scene, struct RTCRayHit *query) {
    struct RTCIntersectContext context;
    rtcInitIntersectContext(&context);
    struct RTCRayHit next = {query->ray, {.geomID = RTC_INVALID_GEOMETRY_ID}};
    rtcIntersect1(scene, &context, &next);
    if (next.hit.geomID == RTC_INVALID_GEOMETRY_ID)
        return false;
    *query = next;
    return true;
}

bool lm_scene_hit(const lm_scene *scene, lm_vec3 origin, lm_vec3 direction, lm_point *point) {
    struct RTCRayHit query = {make_ray(origin, direction)};
    bool surface = intersect(scene->surfaces, &query);
    bool strand = scene->model->hair_count && intersect(scene->strands, &query);
    if (!surface && !strand)
        return false;
    const struct RTCHit *hit = &query.hit;
    *point = (lm_point){.position = lm_vec3_add(origin, lm_vec3_scale(direction, query.ray.tfar)),
                        .view = lm_vec3_scale(direction, -1)};
    if (strand)
        lm_strand_describe(&scene->model->hairs[hit->geomID], hit->primID, hit->u, point);
    else
        lm_surface_describe(&scene->model->surfaces[hit->geomID], hit->primID, hit->u, hit->v,
                            point);
    return true;
}

/* A ray that leaves a surface starts a little above it. */
static inline void depart(float clearance, const float smooth[3], float origin[3],
                          float direction[3]) {
    float lacking =
        LM_LIFT - (direction[0] * smooth[0] + direction[1] * smooth[1] + direction[2] * smooth[2]);
    lacking = (lacking + fabsf(lacking)) / 2;
#pragma GCC unroll 3
    for (int k = 0; k < 3; k++) {
        origin[k] += smooth[k] * clearance;
        direction[k] += smooth[k] * lacking;
    }
}

bool lm_scene_bounce(const lm_scene *scene, const lm_point *from, lm_vec3 direction,
                     lm_point *point) {
    float start[3] = {from->position.x, from->position.y, from->position.z};
    float way[3] = {direction.x, direction.y, direction.z};
    depart(scene->clearance, (float[]){from->smooth.x, from->smooth.y, from->smooth.z}, start, way);
    return lm_vec3_dot(direction, from->smooth) > 0 &&
           lm_scene_hit(scene, (lm_vec3){start[0], start[1], start[2]},
                        lm_vec3_unit((lm_vec3){way[0], way[1], way[2]}), point);
}

/* Embree's form of a batch. */
typedef struct {
    struct RTCRayHit16 query;
    _Alignas(struct RTCRay16) int valid[LM_BATCH];
    struct RTCIntersectContext context;
} packet;

static void pack(const lm_rays *rays, unsigned asked, packet *p) {
    struct RTCRay16 *ray = &p->query.ray;
    float *const origin[] = {ray->org_x, ray->org_y, ray->org_z};
    float *const direction[] = {ray->dir_x, ray->dir_y, ray->dir_z};
#pragma GCC unroll 3
    for (int k = 0; k < 3; k++) {
        memcpy(origin[k], rays->origin[k], sizeof ray->org_x);
        memcpy(direction[k], rays->direction[k], sizeof ray->dir_x);
    }
    for (int i = 0; i < LM_BATCH; i++) {
        ray->tnear[i] = ray->time[i] = 0, ray->tfar[i] = INFINITY, ray->mask[i] = ~0u;
        p->query.hit.geomID[i] = RTC_INVALID_GEOMETRY_ID;
    }
#pragma GCC unroll 16
    for (int i = 0; i < LM_BATCH; i++)
        p->valid[i] = -(int)(asked >> i & 1);
    rtcInitIntersectContext(&p->context);
    if (rays->coherent)
        p->context.flags = RTC_INTERSECT_CONTEXT_FLAG_COHERENT;
}

unsigned lm_scene_trace(const lm_scene *scene, lm_scene_parts parts, lm_rays *rays,
                        unsigned asked) {
    if (!asked || (parts == LM_STRANDS && !scene->model->hair_count))
        return 0;
    if (parts == LM_SURFACES && scene->small)
        return lm_rays_kernels_get()->meet(rays, scene->model, asked);
    if (parts == LM_SURFACES &&
        !(asked &= lm_rays_kernels_get()->cross(rays, rays->reach, &scene->bounds)))
        return 0;
    packet p;
    pack(rays, asked, &p);
    memcpy(p.query.ray.tfar, rays->reach, sizeof rays->reach);
    rtcIntersect16(p.valid, parts == LM_STRANDS ? scene->strands : scene->surfaces, &p.context,
                   &p.query);
    const struct RTCHit16 *hit = &p.query.hit;
    unsigned met = 0;
#pragma GCC unroll 16
    for (int i = 0; i < LM_BATCH; i++)
        met |= (unsigned)(hit->geomID[i] != RTC_INVALID_GEOMETRY_ID) << i;
    LM_EACH_BIT(i, met) {
        rays->reach[i] = p.query.ray.tfar[i];
        rays->within[0][i] = hit->u[i], rays->within[1][i] = hit->v[i];
        rays->part[i] = hit->geomID[i], rays->piece[i] = hit->primID[i];
    }
    return met;
}

unsigned lm_scene_blocks(const lm_scene *scene, const lm_rays *rays, unsigned asked) {
    if (!asked)
        return 0;
    if (scene->small) {
        lm_rays copy = *rays;
        for (int i = 0; i < LM_BATCH; i++)
            copy.reach[i] = INFINITY;
        return lm_rays_kernels_get()->meet(&copy, scene->model, asked);
    }
    if (!(asked &= lm_rays_kernels_get()->cross(rays, NULL, &scene->bounds)))
        return 0;
    packet p;
    pack(rays, asked, &p);
    rtcOccluded16(p.valid, scene->surfaces, &p.context, &p.query.ray);
    unsigned blocked = 0;
#pragma GCC unroll 16
    for (int i = 0; i < LM_BATCH; i++)
        blocked |= (unsigned)(p.query.ray.tfar[i] < 0) << i;
    return blocked;
}

unsigned lm_scene_see(const lm_scene *scene, const lm_batch3 positions, const lm_batch3 smooth,
                      const lm_batch3 directions, unsigned asked) {
    if (!asked)
        return 0;
    lm_rays rays;
    rays.coherent = false;
    for (int i = 0; i < LM_BATCH; i++) {
        float start[3] = {positions[0][i], positions[1][i], positions[2][i]};
        float way[3] = {directions[0][i], directions[1][i], directions[2][i]};
        depart(scene->clearance, (float[]){smooth[0][i], smooth[1][i], smooth[2][i]}, start, way);
#pragma GCC unroll 3
        for (int k = 0; k < 3; k++)
            rays.origin[k][i] = start[k], rays.direction[k][i] = way[k];
    }
    return asked & ~lm_scene_blocks(scene, &rays, asked);
}
