#include "relight/face/template.h"

#include "relight/stage/people/mesher.h"
#include "relight/stage/people/parts.h"
#include "relight/stage/people/shapes.h"

/* Rows of the skin, from the crown down. Lids end in a margin, and between the lips lies a bag. */
enum {
    DOME = 22,
    UPPER_LID = DOME + 17,
    LOWER_LID = UPPER_LID + 3,
    UPPER_LIP = LOWER_LID + 39,
    LOWER_LIP = UPPER_LIP + 7,
    CHIN = LOWER_LIP + 11,
    NECK = CHIN + 18,
    ROWS = NECK + 16,
    HALF = 64, /* columns on one side */
};
#define DOME_BASE 36.0
#define AXIS (-10.0)

lm_vec3 lm_template_colour(const lm_face *face, lm_vec3 p) {
    return lm_vec3_scale(lm_skin_paint(face, p), 1 - 0.5 * lm_skin_brow(face, p));
}

lm_face lm_template_face(void) {
    static const lm_person person = {.melanin = 0.35, .blood = 0.5, .ruggedness = 0.45};
    return (lm_face){&person,
                     .eye = {31.7, 0, 63},
                     .eye_opening = 0.98,
                     .eye_slant = 0.08,
                     .brow_height = 17.5,
                     .brow_fullness = 4.6,
                     .nose_width = 1.1,
                     .nose_length = 33,
                     .nose_reach = 103,
                     .bridge = 80.5,
                     .mouth_height = -64,
                     .mouth_width = 26,
                     .lip_fullness = 1.1,
                     .smile = 0.8,
                     .jaw_width = 1.5,
                     .chin_height = -107,
                     .chin_reach = 2.5,
                     .cheeks = 4,
                     .cheek_height = -28,
                     .neck_radius = 50.5};
}

typedef lm_vec3 curve(const void *context, double t);

/* Where a curve that starts inside the head first leaves it. It is inside at `t`, or before. The
 * sockets are closed just beneath the eyeballs. */
static double leave(const lm_face *face, curve *at, const void *context, double t) {
    double inside = 0, outside = INFINITY, below = 0, above = 0;
    for (int step = 0; step < 200; step++) {
        lm_vec3 p = at(context, t);
        double d = fmin(lm_face_distance(face, p), lm_shape_ball(p, face->eye, LM_EYE_RADIUS - 1));
        if (fabs(d) < 0.004 || outside - inside < 0.01)
            break;
        if (d < 0)
            inside = t, below = d;
        else
            outside = t, above = d;
        if (below == 0)
            t = fmax(t - 10, 0);
        else if (above == 0)
            t += fmax(-0.8 * d, 0.6);
        else
            t = lm_mix(inside, outside, LM_CLAMP(below / (below - above), 0.02, 0.98));
    }
    return t;
}

static lm_vec3 along_ray(const void *context, double t) {
    const lm_vec3 *ray = context;
    return lm_vec3_step(ray[0], ray[1], t);
}

static lm_vec3 on_skin(const lm_face *face, lm_vec3 from, lm_vec3 towards) {
    const lm_vec3 ray[] = {from, lm_vec3_unit(lm_vec3_sub(towards, from))};
    return along_ray(ray, leave(face, along_ray, ray, 0));
}

/* For one on the face's left, or its middle. */
static lm_vec3 left_landmark(const lm_face *face, int index) {
    static const lm_vec3 jaw[] = {{0, -103, 80}, {17, -102, 76}, {31, -97, 67},
                                  {43, -88, 56}, {53, -76, 44},  {61, -61, 33},
                                  {66, -44, 25}, {70, -25, 20},  {72, -5, 18}};
    static const double brow[] = {12, 22, 33, 45, 55}, lids[] = {-1, -0.36, 0.36, 1, 0.36, -0.36};
    static const double lips[] = {0, 0.25, 0.62, 1, 0.66, 0.32, 0, [11] = 0, 0.3, 0.88, 0.3, 0};
    if (index <= 16)
        return on_skin(face, lm_vec3_times(jaw[index - 8], (lm_vec3){0.5, 0.6, 0.6}),
                       jaw[index - 8]);
    double x = 0, y;
    if (index <= 26) {
        y = lm_face_brow(face, x = brow[index - 22]).upper - 1;
    } else if (index <= 30) {
        y = lm_mix(2, -face->nose_length, (index - 27) / 3.0);
    } else if (index <= 35) {
        x = 6.5 * (index - 33), y = -face->nose_length - 13 + 1.2 * (index - 33);
    } else if (index <= 47) {
        lm_edges lid =
            lm_face_lids(face, x = face->eye.x + LM_FISSURE_HALF_WIDTH * lids[index - 42]);
        y = index <= 45 ? lid.upper + 0.5 : lid.lower - 0.5;
    } else {
        lm_edges lip = lm_face_lips(face, x = face->mouth_width * lips[index - 51]);
        y = index <= 54   ? lip.upper
            : index <= 57 ? lip.lower
                          : lip.middle + (index <= 64 ? 0.3 : -0.3);
    }
    return on_skin(face, (lm_vec3){x, y, 30}, (lm_vec3){x, y, 100});
}

lm_vec3 lm_template_landmark(int index) {
    /* The twin of each on the face's left. */
    static const uint8_t left[LM_FACE_LANDMARKS] = {
        16, 15, 14, 13, 12, 11, 10, 9,  8,  9,  10, 11, 12, 13, 14, 15, 16, 26, 25, 24, 23, 22, 22,
        23, 24, 25, 26, 27, 28, 29, 30, 35, 34, 33, 34, 35, 45, 44, 43, 42, 47, 46, 42, 43, 44, 45,
        46, 47, 54, 53, 52, 51, 52, 53, 54, 55, 56, 57, 56, 55, 64, 63, 62, 63, 64, 65, 66, 65};
    lm_face face = lm_template_face();
    lm_vec3 p = left_landmark(&face, left[index]);
    p.x *= left[index] == index ? 1 : -1;
    return p;
}

typedef struct {
    const lm_face *face;
    int row;
    double sine, cosine; /* of the turn from the front */
} spoke;

/* From `upper` at a share of 0 to `lower` at 1, with the rows closer together at `lower` if `bias`
 * is positive. */
static double between(double upper, double lower, int row, int first, int last, double bias) {
    double t = (row - first) / (double)(last - first);
    return lm_mix(upper, lower, t + bias * t * (1 - t));
}

static double row_height(const lm_face *face, int row, double x) {
    if (row >= NECK)
        return between(-118, -228, row, NECK, ROWS - 1, -0.5);
    if (row >= CHIN)
        return between(-82, -118, row, CHIN, NECK, 0);
    double from_eye = LM_CLAMP(x - face->eye.x, -LM_FISSURE_HALF_WIDTH, LM_FISSURE_HALF_WIDTH);
    lm_edges lids = lm_face_lids(face, face->eye.x + from_eye);
    double apart = 0.75 + 1.4 * lm_ease(fabs(x - face->eye.x), 13, 22);
    double upper = fmax(lids.upper + 0.5, lids.middle + apart);
    double lower = fmin(lids.lower - 0.5, lids.middle - apart);
    double lips = lm_face_lips(face, x).middle;
    double parted = 0.3 + 4.5 * lm_ease(x - face->mouth_width, 0, 30);
    if (row <= UPPER_LID)
        return between(DOME_BASE, upper, row, DOME, UPPER_LID, 0.5);
    if (row < LOWER_LID) {
        double margin = fmin((upper - lower) / 3, 1.2);
        return row == UPPER_LID + 1 ? upper - margin : lower + margin;
    }
    if (row <= UPPER_LIP)
        return between(lower, lips + parted, row, LOWER_LID, UPPER_LIP, 0.1);
    if (row <= LOWER_LIP)
        return between(lips + parted, lips - parted, row, UPPER_LIP, LOWER_LIP, 0);
    return between(lips - parted, -82, row, LOWER_LIP, CHIN, -0.4);
}

/* Spokes under the chin slope down, because it hangs lower than the top of the throat. */
static lm_vec3 along_spoke(const void *context, double t) {
    const spoke *s = context;
    if (s->row < DOME) {
        double down = LM_PI / 2 * between(0.03, 1, s->row, 0, DOME, 0.6), out = t * sin(down);
        return (lm_vec3){out * s->sine, DOME_BASE + t * cos(down), AXIS + out * s->cosine};
    }
    double x = t * s->sine, z = AXIS + t * s->cosine;
    double y = row_height(s->face, s->row, s->cosine > 0 ? x : 100);
    return (lm_vec3){x, y + 0.55 * LM_CLAMP((-70 - y) / 35, 0, 1) * (85 - fmax(z, 35)), z};
}

/* Rows between the lips go in to the upper teeth, the throat, the tongue and the lower teeth. */
static void fold_into_mouth(const lm_face *face, int row, lm_template_vertex *v) {
    static const struct {
        double up, in;
        lm_vec3 colour;
        lm_face_part part;
    } bag[] = {{2.5, 3.5, {0.5, 0.44, 0.36}, LM_PART_TEETH},
               {-3.5, 4, {0.6, 0.57, 0.5}, LM_PART_TEETH},
               {-2.5, 9, {0.01, 0.003, 0.003}, LM_PART_MOUTH},
               {0, 26, {0.01, 0.003, 0.003}, LM_PART_MOUTH},
               {0, 9, {0.2, 0.05, 0.05}, LM_PART_MOUTH},
               {-0.5, 3, {0.25, 0.08, 0.08}, LM_PART_MOUTH}};
    int at = row - UPPER_LIP - 1;
    double u = v->position.x / face->mouth_width, within = lm_ease(u, 1, 0.7);
    if (u >= 1 || v->position.z < 0)
        return;
    v->position.y += within * bag[at].up;
    v->position.z -= within * bag[at].in;
    v->colour = lm_vec3_mix(bag[2].colour, bag[at].colour, lm_ease(u, 0.95, 0.45));
    v->part = bag[at].part;
}

static lm_status add_vertex(lm_template *mesh, lm_template_vertex v, lm_error *err) {
    LM_TRY(lm_reserve(&mesh->vertices, &mesh->capacities[0], (size_t)mesh->vertex_count + 1,
                      sizeof v, err));
    mesh->vertices[mesh->vertex_count++] = v;
    return LM_OK;
}

static lm_status add_triangle(lm_template *mesh, int a, int b, int c, lm_error *err) {
    LM_TRY(lm_reserve(&mesh->triangles, &mesh->capacities[1], (size_t)mesh->triangle_count + 1,
                      sizeof *mesh->triangles, err));
    uint32_t *corners = mesh->triangles[mesh->triangle_count++];
    corners[0] = a, corners[1] = b, corners[2] = c;
    return LM_OK;
}

/* Joins the last vertices, which are rings that run anticlockwise seen from over the first, and
 * closes that one. Diagonals mirror between the halves. */
static lm_status join_rings(lm_template *mesh, int rings, int length, lm_error *err) {
    int first = mesh->vertex_count - rings * length;
    for (int i = 1; i + 1 < length; i++)
        LM_TRY(add_triangle(mesh, first, first + i, first + i + 1, err));
    for (int ring = 0; ring + 1 < rings; ring++, first += length)
        for (int i = 0; i < length; i++) {
            int a = first + i, d = first + (i + 1) % length, b = a + length, c = d + length;
            LM_TRY(add_triangle(mesh, a, b, i < length / 2 ? c : d, err));
            LM_TRY(add_triangle(mesh, i < length / 2 ? a : b, c, d, err));
        }
    return LM_OK;
}

static lm_status add_skin(const lm_face *face, lm_template *mesh, lm_error *err) {
    double reach[HALF + 1] = {0};
    for (int row = 0; row < ROWS; row++) {
        for (int i = 0; i <= HALF; i++) {
            double turn =
                (0.9 * i + (180 - 0.9 * HALF) * lm_square(LM_MAX(i - 28, 0) / (HALF - 28.0))) *
                LM_DEGREE;
            spoke s = {face, row, i < HALF ? sin(turn) : 0, cos(turn)};
            reach[i] = leave(face, along_spoke, &s, fmax(reach[i] - (row < CHIN ? 3 : 15), 0));
            lm_vec3 p = along_spoke(&s, reach[i]);
            /* A bare mesh has no strands for its brows. */
            lm_template_vertex v = {p, lm_template_colour(face, p), p, LM_PART_SKIN};
            if (row > UPPER_LIP && row < LOWER_LIP)
                fold_into_mouth(face, row, &v);
            LM_TRY(add_vertex(mesh, v, err));
        }
        for (int i = HALF - 1; i > 0; i--) {
            lm_template_vertex v = mesh->vertices[row * 2 * HALF + i];
            v.position.x *= -1, v.anchor.x *= -1;
            LM_TRY(add_vertex(mesh, v, err));
        }
    }
    return join_rings(mesh, ROWS, 2 * HALF, err);
}

static lm_status add_eye(const lm_face *face, double side, lm_template *mesh, lm_error *err) {
    static const double radii[] = {1.7, 2.4, 4.2, 5.5, 6.5, 8.5, 11, 13, 14.2, LM_EYE_RADIUS};
    enum { AROUND = 20 };
    for (size_t ring = 0; ring < LM_COUNT(radii); ring++)
        for (int i = 0; i < AROUND; i++) {
            double r = radii[ring], angle = 2 * LM_PI * i / AROUND;
            lm_vec3 out = {r * cos(angle), r * sin(angle), sqrt(lm_square(LM_EYE_RADIUS) - r * r)};
            lm_vec3 p = lm_vec3_add(out, (lm_vec3){side * face->eye.x, face->eye.y, face->eye.z});
            lm_vec3 colour = lm_eye_paint(face->person->random, (lm_vec3){0.06, 0.04, 0.02}, out);
            LM_TRY(add_vertex(mesh, (lm_template_vertex){p, colour, p, LM_PART_EYE}, err));
        }
    return join_rings(mesh, LM_COUNT(radii), AROUND, err);
}

static lm_status add_ears(const lm_face *face, lm_template *mesh, lm_error *err) {
    LM_AUTO(lm_model) ears = {0};
    LM_TRY(lm_add_ears(face, 2, &ears, err));
    for (const lm_surface *s = ears.surfaces; s < ears.surfaces + ears.surface_count; s++) {
        int first = mesh->vertex_count;
        for (int i = 0; i < s->vertex_count; i++) {
            lm_vec3 p = lm_vec3_scale(lm_vec3_load(s->positions[i]), 1 / LM_MILLIMETRE);
            LM_TRY(add_vertex(
                mesh, (lm_template_vertex){p, lm_vec3_load(s->colours[i]), p, LM_PART_EAR}, err));
        }
        for (int t = 0; t < s->triangle_count; t++) {
            const uint32_t *c = s->triangles[t];
            LM_TRY(add_triangle(mesh, first + c[0], first + c[1], first + c[2], err));
        }
    }
    return LM_OK;
}

lm_status lm_template_create(lm_template *mesh, lm_error *err) {
    lm_face face = lm_template_face();
    LM_TRY(add_skin(&face, mesh, err));
    LM_TRY(add_eye(&face, -1, mesh, err));
    LM_TRY(add_eye(&face, 1, mesh, err));
    return add_ears(&face, mesh, err);
}

void lm_template_free(lm_template *mesh) {
    free(mesh->vertices);
    free(mesh->triangles);
    *mesh = (lm_template){0};
}
