#include "gen/synth/finish.h"

#include "core/random.h"

static int64_t cell_of(double x) {
    int64_t whole = (int64_t)x;
    return whole - (x < (double)whole);
}

/* In 0..1, and unrelated from cell to cell. */
static inline double cell_value(int64_t column, int64_t row) {
    return lm_random_unit(&(lm_random){(uint64_t)column << 32, (uint64_t)row});
}

double lm_noise(double x, double y, int octaves) {
    double sum = 0, total = 0, weight = 1;
    for (int octave = 0; octave < octaves; octave++) {
        int64_t i = cell_of(x), j = cell_of(y);
        double across = lm_ramp(0, 1, x - (double)i), down = lm_ramp(0, 1, y - (double)j);
        double top = cell_value(i, j) * (1 - across) + cell_value(i + 1, j) * across;
        double bottom = cell_value(i, j + 1) * (1 - across) + cell_value(i + 1, j + 1) * across;
        sum += weight * (top + (bottom - top) * down);
        total += weight;
        weight *= 0.55;
        /* Turning each layer hides the grid. */
        double turned = 1.7 * x + 1.3 * y;
        y = 1.7 * y - 1.3 * x;
        x = turned;
    }
    return sum / total;
}

lm_v4 lm_tint(double hue, double saturation, double value) {
    lm_v4 colour = {0};
    for (int c = 0; c < 3; c++) {
        double away = 0.5 - 0.5 * cos(2 * LM_PI * (hue - c / 3.0));
        colour[c] = (float)(value * (1 - saturation * away) * (1 - saturation * away));
    }
    return colour;
}

/* A place on a surface, in units of its pattern. On a wall, v points up. */
typedef struct {
    double u, v, blur;
} place;

/* Rectangles `length` by 1, each row shifted by `shift` of a length against the last. */
typedef struct {
    double value;  /* the rectangle's own, in 0..1 */
    double inside; /* 0 in a joint and 1 clear of it */
    int parity;
} slab;

static double clear_of_joint(double x, double joint, double blur) {
    double edge = 0.5 - fabs(x - (double)cell_of(x) - 0.5);
    double sharp = LM_CLAMP((edge - joint / 2) / blur + 0.5, 0, 1);
    return sharp + (1 - joint - sharp) * lm_ramp(0.2, 0.7, blur);
}

static slab slab_at(place p, double length, double shift, double joint) {
    int64_t row = cell_of(p.v);
    double u = p.u / length + shift * (double)row;
    int64_t column = cell_of(u);
    return (slab){0.5 + (cell_value(column, row) - 0.5) * lm_ramp(2, 0.5, p.blur),
                  clear_of_joint(u, joint / length, p.blur / length) *
                      clear_of_joint(p.v, joint, p.blur),
                  (int)((column + row) & 1)};
}

/* Noise about 0 that fades where a texel could not hold it. */
static double grain(place p, double across, double up) {
    double strength = lm_ramp(1.5, 0.3, p.blur * LM_MAX(across, up));
    return strength > 0 ? strength * (lm_noise(p.u * across, p.v * up, 2) - 0.5) : 0;
}

static void tilt(lm_spot *spot, double x, double y, double z) {
    spot->normal = lm_vec3_unit(lm_vec3_add(spot->normal, (lm_vec3){x, y, z}));
}

static void facade(const lm_finish *finish, place p, lm_spot *spot) {
    slab window = slab_at(p, 0.7, 0, 0.36);
    double glass = spot->normal.y == 0 ? window.inside : 0;
    spot->albedo = lm_blend(finish->colour, finish->other * (float)(0.5 + window.value), glass);
    if (window.value > 0.6)
        spot->emission = lm_blend((lm_v4){1, 0.5f, 0.15f}, (lm_v4){0.7f, 0.8f, 0.8f},
                                  lm_ramp(0.8, 1, window.value)) *
                         (float)(finish->glow * glass);
}

static lm_v4 books(const lm_finish *finish, place p) {
    slab book = slab_at(p, 0.14, 0.37, 0.012);
    double height = p.v - (double)cell_of(p.v);
    if (height < 0.1)
        return finish->colour;
    if (height > 0.6 + 0.3 * book.value || lm_noise(p.u, 9 * (double)cell_of(p.v), 1) < 0.3)
        return finish->colour * 0.15f;
    return lm_tint(17 * book.value, 0.6, 0.1 + 0.5 * book.value) * (float)book.inside;
}

static lm_v4 painting(const lm_finish *finish, place p) {
    double level = lm_noise(p.u, p.v, 2);
    lm_v4 ground =
        lm_blend(finish->colour, (lm_v4){0.8f, 0.75f, 0.62f}, lm_ramp(0.42, 0.45, level));
    return lm_blend(ground, finish->other, lm_ramp(0.55, 0.58, level));
}

static lm_v4 laid(const lm_finish *finish, slab piece, double mix, float joint_shade) {
    return lm_blend(finish->colour * joint_shade, lm_blend(finish->colour, finish->other, mix),
                    piece.inside);
}

static lm_v4 albedo(const lm_finish *finish, place p) {
    slab piece;
    switch (finish->pattern) {
    case LM_FINISH_MOTTLED:
    case LM_FINISH_LEAVES:
        return lm_blend(finish->colour, finish->other, lm_ramp(0.35, 0.65, lm_noise(p.u, p.v, 3))) *
               (float)(1 + 0.7 * grain(p, 40, 40));
    case LM_FINISH_PLANKS:
        piece = slab_at(p, 9, 0.37, 0.05);
        return laid(finish, piece, piece.value + 0.8 * grain(p, 0.4, 7), 0.3f);
    case LM_FINISH_TILES:
        piece = slab_at(p, 1, 0, 0.025);
        return laid(finish, piece, piece.parity, 0.5f) * (float)(1 + 0.25 * grain(p, 5, 5));
    case LM_FINISH_BRICKS:
        piece = slab_at(p, 2.4, 0.5, 0.1);
        return laid(finish, piece, piece.value + grain(p, 3, 3), 0.55f);
    case LM_FINISH_STRIPES:
        return lm_blend(finish->colour, finish->other, clear_of_joint(p.u, 0.5, p.blur + 0.1));
    case LM_FINISH_PAINTING:
        return painting(finish, p);
    case LM_FINISH_BOOKS:
        return books(finish, p);
    default:
        return finish->colour;
    }
}

void lm_finish_apply(const lm_finish *finish, lm_spot *spot) {
    lm_vec3 at = spot->position, n = spot->normal;
    spot->albedo = finish->colour;
    if (finish->pattern == LM_FINISH_PLAIN)
        return;
    place p = {at.x + at.z, at.y, spot->footprint};
    if (fabs(n.y) > 0.7)
        p = (place){at.x, at.z, spot->footprint};
    else if (n.x != 0 && n.z != 0)
        p.u = fabs(n.x) > fabs(n.z) ? at.z : at.x;
    p = (place){p.u / finish->size, p.v / finish->size, p.blur / finish->size};
    spot->albedo = albedo(finish, p);
    if (finish->pattern == LM_FINISH_FACADE)
        facade(finish, p, spot);
    if (finish->pattern == LM_FINISH_WATER)
        tilt(spot, 0.16 * grain(p, 2, 0.7), 0, 0.1 * grain(p, 0.8, 1.7));
    if (finish->pattern == LM_FINISH_LEAVES) {
        double clump = grain(p, 5, 5);
        spot->albedo *= (float)(1 + 1.6 * clump);
        tilt(spot, grain(p, 4, 6), 1.5 * clump, grain(p, 6, 4));
    }
}
