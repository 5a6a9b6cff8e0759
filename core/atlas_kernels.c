#include "core/array_vector.h"
#include "core/atlas.h"

enum { TILE = LM_ATLAS_TILE, BAND = 8 }; /* a band's rows share the sizes of their boxes */
#define PI ((float)LM_PI)

/* Points of the sphere, and how much solid angle a unit of the target's area covers at each. */
typedef struct {
    lm_vf x, y, z, weight;
} rays;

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

/* Samples each of LM_LANES pixels on an even grid, `fineness` times a source texel or more. Weights
 * are scaled so that no sum can overflow. True if any sample is near a bright texel. */
static bool sample(const lm_atlas *atlas, lm_atlas_tile tile, int column, int row,
                   const float spans[2], float fineness, lm_v4 means[LM_LANES]) {
    const int across = (int)(spans[0] * fineness) + 1, down = (int)(spans[1] * fineness) + 1;
    const float scale = 0.25f / ((float)across * (float)down);
    lm_v4 sums[LM_LANES] = {0};
    lm_vf weights = {0};
    bool bright = false;
    for (int j = 0; j < down; j++)
        for (int i = 0; i < across; i++) {
            rays r = cast_row(tile, column, row, ((float)i + 0.5f) / (float)across,
                              ((float)j + 0.5f) / (float)down);
            r.weight *= scale;
            weights += r.weight;
            bright |= gather(atlas, r, sums);
        }
    lm_vi shown = (cast_row(tile, column, row, 0.5f, 0.5f).weight > 0) & (weights > 0);
    for (int i = 0; i < LM_LANES; i++)
        means[i] = shown[i] ? sums[i] / weights[i] : (lm_v4){0};
    return bright;
}

/* Where the centres of LM_LANES pixels lie in the atlas. */
typedef struct {
    lm_vf x, y;
    lm_vi sheet;
} places;

/* Whether no point is nearer than `margin` to the rim of a disc, if this is one. */
LM_INLINE bool within_rim(const lm_projection *disc, lm_vf x, lm_vf y, lm_vf margin) {
    const float radius = (float)disc->sheet.width / 2;
    return disc->layout < LM_LAYOUT_ANGULAR ||
           !lm_vi_bits(length(x - radius, y - radius) + margin > radius);
}

/* The mean over a box of texels is many times quicker than sampling. It serves where pixels are
 * small, not sheared, and far from any edge. */
typedef struct {
    bool usable;
    lm_vf width, height;
} box_sizes;

LM_INLINE places place(const lm_atlas *atlas, lm_atlas_tile tile, int column, int row, float right,
                       float below) {
    places at;
    locate(&atlas->projection, cast_row(tile, column, row, right, below), &at.x, &at.y, &at.sheet);
    return at;
}

/* Of the band of rows that starts at `row`. */
LM_INLINE box_sizes size_boxes(const lm_atlas *atlas, lm_atlas_tile tile, int column, int row) {
    const float middle = BAND / 2.0f;
    places at = place(atlas, tile, column, row, 0.25f, middle - 0.25f);
    places right = place(atlas, tile, column, row, 0.75f, middle - 0.25f);
    places below = place(atlas, tile, column, row, 0.25f, middle + 0.25f);
    lm_vf xx = 2 * (right.x - at.x), xy = 2 * (below.x - at.x);
    lm_vf yx = 2 * (right.y - at.y), yy = 2 * (below.y - at.y);
    box_sizes boxes = {false, lm_box_width(xx, xy), lm_box_width(yx, yy)};
    lm_vi sheared = lm_vf_abs(xx * yx + xy * yy) > 0.6f * boxes.width * boxes.height;
    lm_vf x = lm_vi_float(lm_vi_lanes() + tile.left + column),
          y = lm_vf_all((float)(tile.top + row) + middle);
    boxes.usable = !lm_vi_bits(sheared | (right.sheet != at.sheet) | (below.sheet != at.sheet)) &&
                   within_rim(tile.target, x, y, lm_vf_all(BAND));
    return boxes;
}

/* False if boxes do not serve. */
LM_INLINE bool average(const lm_atlas *atlas, places at, const box_sizes *boxes,
                       lm_v4 means[LM_LANES], bool *bright) {
    const lm_size sheet = atlas->projection.sheet;
    lm_boxes cut;
    /* No texel of a box is further from its centre than bright cells reach. */
    if (!lm_box_axis_set(&cut.across, at.x + 0.5f, boxes->width, LM_ATLAS_CELL) ||
        !lm_box_axis_set(&cut.down, at.y + 0.5f, boxes->height, LM_ATLAS_CELL) ||
        lm_vi_bits(lm_box_axis_strays(&cut.across, 0, sheet.width + 2) |
                   lm_box_axis_strays(&cut.down, 0, sheet.height + 2)) ||
        !within_rim(&atlas->projection, at.x, at.y, boxes->width + boxes->height))
        return false;
    lm_vi top = at.sheet * (sheet.height + 2);
    lm_vi cells = (lm_vf_int(at.y) + top) / LM_ATLAS_CELL * atlas->cells_across +
                  lm_vf_int(at.x) / LM_ATLAS_CELL;
    bool any = false;
    LM_EACH_LANE(i) any |= atlas->bright[cells[i]];
    *bright = any;
    cut.down.first += top;
    lm_array texels = lm_array_of(&atlas->texels);
    lm_boxes_locate(&cut, &texels);
    lm_boxes_means(LM_SINGLES, &texels, texels.values, texels.channels, &cut, means);
    return true;
}

/* Whether a band's pixels all lie outside a disc, if this is one. */
LM_INLINE bool shows_nothing(lm_atlas_tile tile, int column, int row) {
    const float radius = (float)tile.target->sheet.width / 2;
    lm_vf x = lm_vi_float(lm_vi_lanes() + tile.left + column) - radius;
    return tile.target->layout >= LM_LAYOUT_ANGULAR &&
           !lm_vi_bits(length(x, lm_vf_all((float)(tile.top + row) - radius)) < radius + BAND + 1);
}

static void draw(const lm_atlas *atlas, lm_atlas_tile tile, lm_image *out) {
    const float coarse = 0.99f, fine = 6;
    const int columns = LM_MIN(TILE, tile.target->sheet.width - tile.left),
              channels = out->channels;
    const int rows = LM_MIN(TILE, tile.target->sheet.height - tile.top);
    float spans[2] = {-1}, *corner = lm_projection_corner(tile.target, out, tile.sheet);
    for (int band = 0; band < rows; band += BAND)
        for (int column = 0; column < columns; column += LM_LANES) {
            bool blank = shows_nothing(tile, column, band);
            box_sizes boxes = blank ? (box_sizes){0} : size_boxes(atlas, tile, column, band);
            places centres[BAND];
            for (int i = 0; boxes.usable && i < BAND; i++)
                centres[i] = place(atlas, tile, column, band + i, 0.5f, 0.5f);
            for (int row = band; row < LM_MIN(band + BAND, rows); row++) {
                lm_v4 means[LM_LANES];
                bool bright = false;
                bool boxed =
                    boxes.usable && average(atlas, centres[row - band], &boxes, means, &bright);
                if (blank) {
                    memset(means, 0, sizeof means);
                } else if (!boxed || bright) {
                    if (spans[0] < 0)
                        measure(atlas, tile, rows, spans);
                    if (bright || sample(atlas, tile, column, row, spans, coarse, means))
                        sample(atlas, tile, column, row, spans, fine, means);
                }
                size_t at = (size_t)(tile.top + row) * out->width + tile.left + column;
                lm_v4_store_pixels(corner + at * channels, means,
                                   LM_MIN(LM_LANES, columns - column), channels);
            }
        }
}

LM_DEFINE_KERNELS(lm_atlas_kernels) = {draw};
