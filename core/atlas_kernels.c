#include "core/atlas.h"
#include "core/vector.h"

enum { TILE = LM_ATLAS_TILE };
#define PI ((float)LM_PI)

/* Points of the sphere, and how much solid angle a unit of the target's area covers at each. */
typedef struct {
    lm_vf x, y, z, weight;
} rays;

typedef struct {
    lm_v4 sums[TILE][TILE];
    float weights[TILE][TILE];
} totals;

static double survey(const float *values, int count, float *peak) {
    lm_vf sums = {0}, peaks = {0};
    for (int i = 0; i < count; i += LM_LANES) {
        lm_vf v = lm_vf_select(lm_vi_lanes() < count - i, lm_vf_load(values + i), (lm_vf){0});
        sums += v;
        peaks = lm_vf_max(v, peaks);
    }
    double sum = 0;
    *peak = 0;
    LM_EACH_LANE(i) {
        sum += sums[i];
        *peak = LM_MAX(*peak, peaks[i]);
    }
    return sum;
}

/* sin(pi x) for x within -3/2 to 3/2, by its series about the nearest zero; within 2e-7. */
LM_INLINE lm_vf sin_pi(lm_vf x) {
    lm_vf t = lm_vf_max(lm_vf_min(x, 1 - x), -1 - x) * PI, square = t * t;
    lm_vf p = square * (-1.0f / 39916800) + 1.0f / 362880;
    p = p * square - 1.0f / 5040;
    p = p * square + 1.0f / 120;
    p = p * square - 1.0f / 6;
    return p * square * t + t;
}

LM_INLINE lm_vf cos_pi(lm_vf x) {
    return sin_pi(0.5f - lm_vf_abs(x));
}

LM_INLINE lm_vf dot(rays r, lm_vec3 axis) {
    return r.x * (float)axis.x + r.y * (float)axis.y + r.z * (float)axis.z;
}

LM_INLINE lm_vf length(lm_vf a, lm_vf b) {
    return lm_vf_sqrt(a * a + b * b + 1e-30f);
}

/* The unit rays of a sheet's points; `across` and `down` run from -1 to 1. Beyond a disc they are
 * the rim's, with no weight. */
LM_INLINE rays cast(const lm_projection *target, int sheet, lm_vf across, lm_vf down) {
    if (target->layout == LM_LAYOUT_LATLONG) {
        lm_vf ring = cos_pi(down * 0.5f);
        return (rays){ring * sin_pi(across), -sin_pi(down * 0.5f), -ring * cos_pi(across), ring};
    }
    if (target->cube) {
        const lm_cube_face *f = &target->cube->faces[sheet];
        lm_vf scale = 1 / lm_vf_sqrt(1 + across * across + down * down);
        rays local = {across * scale, down * scale, scale};
        return (rays){dot(local, (lm_vec3){f->right.x, f->down.x, f->forward.x}),
                      dot(local, (lm_vec3){f->right.y, f->down.y, f->forward.y}),
                      dot(local, (lm_vec3){f->right.z, f->down.z, f->forward.z}),
                      scale * scale * scale};
    }
    lm_vf radius = length(across, down), r = lm_vf_min(radius, lm_vf_all(1));
    bool angular = target->layout == LM_LAYOUT_ANGULAR;
    lm_vf spread = angular ? sin_pi(r) / r : 2 * lm_vf_sqrt(1 - r * r);
    return (rays){across * spread, -down * spread, angular ? -cos_pi(r) : 2 * r * r - 1,
                  lm_vf_select(radius < 1, angular ? spread : lm_vf_all(1), (lm_vf){0})};
}

/* Where unit rays meet the atlas, whose texel centres are at whole numbers. */
LM_INLINE void locate(const lm_projection *source, rays r, lm_vf *x, lm_vf *y, lm_vi *sheet) {
    lm_vf across = {0}, down = {0};
    float width = (float)source->sheet.width, height = (float)source->sheet.height, inset = 0;
    *sheet = (lm_vi){0};
    if (source->layout == LM_LAYOUT_LATLONG) {
        across = 2 * lm_vf_turns(r.x, -r.z);
        down = 4 * lm_vf_turns(-r.y, length(r.x, r.z));
    } else if (source->cube) {
        lm_vf depth = {0};
        for (int i = 0; i < LM_CUBE_FACES; i++) {
            const lm_cube_face *face = &source->cube->faces[i];
            lm_vf ahead = dot(r, face->forward);
            lm_vi nearer = ahead > depth;
            if (!lm_vi_bits(nearer))
                continue;
            depth = lm_vf_max(ahead, depth);
            across = lm_vf_select(nearer, dot(r, face->right), across);
            down = lm_vf_select(nearer, dot(r, face->down), down);
            *sheet = lm_vi_select(nearer, lm_vi_all(i), *sheet);
        }
        across /= depth;
        down /= depth;
        inset = source->cube->samples_on_edges;
    } else {
        /* Straight behind is the whole rim; the nudge picks a point of it. */
        lm_vf side = r.x + 1e-12f, sine = length(side, r.y);
        lm_vf radius = 2 * lm_vf_turns(sine, -r.z);
        if (source->layout == LM_LAYOUT_MIRROR_BALL)
            radius = sin_pi(radius * 0.5f);
        across = side * (radius / sine);
        down = -r.y * (radius / sine);
    }
    *x = lm_vf_clamp(across, -1, 1) * ((width - inset) / 2) + (width + 1) / 2;
    *y = lm_vf_clamp(down, -1, 1) * ((height - inset) / 2) + (height + 1) / 2;
}

/* The angle between the source's texels along unit rays, the way that they are closest. */
LM_INLINE lm_vf pitch(const lm_projection *source, rays r) {
    const float width = (float)source->sheet.width, height = (float)source->sheet.height;
    if (source->layout == LM_LAYOUT_LATLONG)
        return lm_vf_all(LM_MIN(2 * PI / width, PI / height));
    if (source->cube)
        return lm_vf_max(lm_vf_max(r.x * r.x, r.y * r.y), r.z * r.z) * (2 / width);
    /* Round a disc it shrinks as the cosine of half the angle from -Z, or nearly, and to nothing at
     * the rim, where a limit must do. */
    float centre = (source->layout == LM_LAYOUT_ANGULAR ? 2 * PI : 4) / width;
    return lm_vf_sqrt(lm_vf_max(0.5f - 0.5f * r.z, lm_vf_all(1.0f / 64))) * centre;
}

/* The rays through a point of each of LM_LANES pixels in a row of the tile. */
LM_INLINE rays cast_row(lm_atlas_tile tile, int column, int row, float right, float below) {
    const float width = (float)tile.target->sheet.width, height = (float)tile.target->sheet.height;
    lm_vf x = lm_vi_float(lm_vi_lanes() + (tile.left + column));
    lm_vf across = (lm_vf_min(x, lm_vf_all(width - 1)) + right) * (2 / width) - 1;
    float down = ((float)(tile.top + row) + below) * (2 / height) - 1;
    return cast(tile.target, tile.sheet, across, lm_vf_all(down));
}

/* How many source texels the tile's pixels span at most, across and down. */
static void measure(const lm_atlas *atlas, lm_atlas_tile tile, int rows, float spans[2]) {
    lm_vf most[2] = {0};
    for (int probe = 0; probe < 3; probe++)
        for (int column = 0, row = probe * (rows - 1) / 2; column < TILE; column += LM_LANES) {
            rays corner = cast_row(tile, column, row, 0, 0);
            for (int way = 0; way < 2; way++) {
                rays next = cast_row(tile, column, row, way ? 0 : 0.5f, way ? 0.5f : 0);
                lm_vf step =
                    length(length(next.x - corner.x, next.y - corner.y), next.z - corner.z);
                most[way] = lm_vf_max(2 * step / pitch(&atlas->projection, corner), most[way]);
            }
        }
    for (int way = 0; way < 2; way++) {
        spans[way] = 0;
        LM_EACH_LANE(i) spans[way] = LM_MAX(spans[way], most[way][i]);
    }
}

/* Adds one weighted sample to each of LM_LANES sums. True if any is near a bright texel. */
LM_INLINE bool gather(const lm_atlas *atlas, rays r, lm_v4 *sums) {
    const size_t step = (size_t)atlas->texels.channels, stride = step * atlas->texels.width;
    lm_vf x, y;
    lm_vi sheet;
    locate(&atlas->projection, r, &x, &y, &sheet);
    lm_vi left = lm_vf_int(x), top = lm_vf_int(y);
    lm_vf right = x - lm_vi_float(left), lower = (y - lm_vi_float(top)) * r.weight;
    lm_vf upper = r.weight - lower;
    top += sheet * (atlas->projection.sheet.height + 2);
    float shares[4][LM_LANES];
    int32_t indices[LM_LANES], cells[LM_LANES];
    lm_vf_store(shares[0], upper * (1 - right));
    lm_vf_store(shares[1], upper * right);
    lm_vf_store(shares[2], lower * (1 - right));
    lm_vf_store(shares[3], lower * right);
    lm_vi_store(indices, top * atlas->texels.width + left);
    lm_vi_store(cells, top / LM_ATLAS_CELL * atlas->cells_across + left / LM_ATLAS_CELL);
    bool bright = false;
    for (int i = 0; i < LM_LANES; i++) {
        const float *at = atlas->texels.pixels + (size_t)indices[i] * step;
        sums[i] += lm_v4_load(at) * shares[0][i] + lm_v4_load(at + step) * shares[1][i] +
                   lm_v4_load(at + stride) * shares[2][i] +
                   lm_v4_load(at + stride + step) * shares[3][i];
        bright |= atlas->bright[cells[i]];
    }
    return bright;
}

/* Samples each pixel on an even grid, `fineness` times a source texel or more. Weights are scaled
 * so that no sum can overflow. */
static bool sample(const lm_atlas *atlas, lm_atlas_tile tile, int rows, const float spans[2],
                   float fineness, totals *t) {
    const int across = (int)(spans[0] * fineness) + 1, down = (int)(spans[1] * fineness) + 1;
    const float scale = 0.25f / ((float)across * (float)down);
    bool bright = false;
    memset(t, 0, sizeof *t);
    for (int row = 0; row < rows; row++)
        for (int j = 0; j < down; j++)
            for (int i = 0; i < across; i++)
                for (int column = 0; column < LM_MIN(TILE, tile.target->sheet.width - tile.left);
                     column += LM_LANES) {
                    rays r = cast_row(tile, column, row, ((float)i + 0.5f) / (float)across,
                                      ((float)j + 0.5f) / (float)down);
                    r.weight *= scale;
                    float *weights = &t->weights[row][column];
                    lm_vf_store(weights, lm_vf_load(weights) + r.weight);
                    bright |= gather(atlas, r, &t->sums[row][column]);
                }
    return bright;
}

static void draw(const lm_atlas *atlas, lm_atlas_tile tile, lm_image *out) {
    const float coarse = 0.99f, fine = 6;
    const int columns = LM_MIN(TILE, tile.target->sheet.width - tile.left);
    const int rows = LM_MIN(TILE, tile.target->sheet.height - tile.top);
    float spans[2];
    totals t;
    measure(atlas, tile, rows, spans);
    if (sample(atlas, tile, rows, spans, coarse, &t))
        sample(atlas, tile, rows, spans, fine, &t);

    float *corner = lm_projection_corner(tile.target, out, tile.sheet);
    for (int row = 0; row < rows; row++) {
        float line[4 * TILE], centres[TILE];
        for (int column = 0; column < TILE; column += LM_LANES)
            lm_vf_store(centres + column, cast_row(tile, column, row, 0.5f, 0.5f).weight);
        for (int column = 0; column < columns; column++) {
            float weight = t.weights[row][column];
            bool shown = centres[column] > 0 && weight > 0;
            lm_v4_store(line + column * out->channels,
                        shown ? t.sums[row][column] / weight : (lm_v4){0});
        }
        memcpy(corner + ((size_t)(tile.top + row) * out->width + tile.left) * out->channels, line,
               sizeof(float) * columns * out->channels);
    }
}

LM_DEFINE_KERNELS(lm_atlas_kernels) = {survey, draw};
