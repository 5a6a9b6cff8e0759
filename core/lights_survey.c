#include "core/lights_survey.h"

#include <stdbool.h>

#include "core/sphere.h"

/* Sources are sought on a grid of cells this fine. A cell keeps the moment of its texels, so a
 * source's direction and radius are as exact as the map, not as the grid. */
enum { GRID_COLUMNS = 128, GRID_ROWS = 64 };

/* A source is a connected region brighter than both of these. */
static const double TIMES_MEAN = 2, SHARE_OF_PEAK = 0.1;
/* It holds at least this share of the map's flux, and is no wider than this. */
static const double LEAST_SHARE = 0.002, WIDEST = 25 * LM_DEGREE;

typedef struct {
    lm_patch patch;
    double radiance;
    int region; /* 0 until one claims it */
} cell;

typedef struct {
    int columns, rows;
    cell cells[GRID_COLUMNS * GRID_ROWS];
    cell *peaks[GRID_COLUMNS * GRID_ROWS];
    int queue[GRID_COLUMNS * GRID_ROWS];
    lm_vec3 headings[]; /* of the map's columns, on the horizon */
} grid;

static void add_patch(lm_patch *sum, const lm_patch *part) {
    for (int c = 0; c < 3; c++)
        sum->flux[c] += part->flux[c];
    sum->moment = lm_vec3_add(sum->moment, part->moment);
    sum->area += part->area;
}

static void gather_row(const lm_image *map, int y, grid *g) {
    const float *row = lm_image_row(map, y);
    double area = lm_sphere_texel_area(y, map->width, map->height);
    double polar = (y + 0.5) * LM_PI / map->height;
    double level = area * sin(polar), up = area * cos(polar);
    cell *cells = g->cells + y * g->rows / map->height * g->columns;
    for (int column = 0, x = 0; column < g->columns; column++) {
        int start = x, end = (column + 1) * map->width / g->columns;
        double sum[3] = {0}, along_x = 0, along_z = 0;
        for (; x < end; x++) {
            double rgb[3] = {row[3 * x], row[3 * x + 1], row[3 * x + 2]};
            double luminance = lm_lights_luminance(rgb);
            sum[0] += rgb[0];
            sum[1] += rgb[1];
            sum[2] += rgb[2];
            along_x += luminance * g->headings[x].x;
            along_z += luminance * g->headings[x].z;
        }
        add_patch(&cells[column].patch,
                  &(lm_patch){{area * sum[0], area * sum[1], area * sum[2]},
                              {level * along_x, up * lm_lights_luminance(sum), level * along_z},
                              area * (end - start)});
    }
}

static void gather(const lm_image *map, grid *g, lm_survey *survey) {
    g->columns = LM_MIN(map->width, GRID_COLUMNS);
    g->rows = LM_MIN(map->height, GRID_ROWS);
    for (int x = 0; x < map->width; x++)
        g->headings[x] = lm_sphere_direction((x + 0.5) / map->width, 0.5);
    for (int y = 0; y < map->height; y++)
        gather_row(map, y, g);
    for (int y = 0; y < g->rows; y++)
        for (int x = 0; x < g->columns; x++) {
            cell *here = &g->cells[y * g->columns + x];
            here->radiance = lm_lights_luminance(here->patch.flux) / here->patch.area;
            int row = y * LM_SURVEY_ROWS / g->rows, column = x * LM_SURVEY_COLUMNS / g->columns;
            add_patch(&survey->blocks[row * LM_SURVEY_COLUMNS + column], &here->patch);
        }
    for (size_t i = 0; i < LM_COUNT(survey->blocks); i++)
        add_patch(&survey->whole, &survey->blocks[i]);
}

/* Claims the cells above `threshold` that connect to `peak`, across the seam too. False if they
 * touch an earlier region: then they are only the glow around a brighter source. */
static bool flood(grid *g, cell *peak, double threshold, lm_patch *sum) {
    bool alone = true;
    int count = 0;
    g->queue[count++] = (int)(peak - g->cells);
    peak->region = g->queue[0] + 1;
    for (int i = 0; i < count; i++) {
        int column = g->queue[i] % g->columns, row = g->queue[i] / g->columns;
        add_patch(sum, &g->cells[g->queue[i]].patch);
        for (int y = LM_MAX(row - 1, 0); y <= LM_MIN(row + 1, g->rows - 1); y++)
            for (int x = column - 1; x <= column + 1; x++) {
                int index = y * g->columns + lm_wrap(x, g->columns);
                cell *next = &g->cells[index];
                if (next->region) {
                    alone &= next->region == peak->region;
                } else if (next->radiance > threshold) {
                    next->region = peak->region;
                    g->queue[count++] = index;
                }
            }
    }
    return alone;
}

/* The even disc with the region's mean direction, whose length is (1 + cos radius) / 2. */
static lm_light region_light(const lm_patch *region, double general_level, double least_radius) {
    double luminous = lm_lights_luminance(region->flux);
    double cosine = 2 * lm_vec3_length(region->moment) / luminous - 1;
    lm_light light = {.direction = lm_vec3_unit(region->moment),
                      .radius = fmax(acos(fmin(cosine, 1)), least_radius)};
    for (int c = 0; c < 3; c++)
        light.flux[c] = region->flux[c] * (1 - general_level * region->area / luminous);
    return light;
}

static int brighter_first(const void *a, const void *b) {
    const cell *first = *(cell *const *)a, *second = *(cell *const *)b;
    if (first->radiance != second->radiance)
        return first->radiance > second->radiance ? -1 : 1;
    return first < second ? -1 : 1;
}

static void find_sources(grid *g, double least_radius, int most, lm_survey *survey) {
    double total = lm_lights_luminance(survey->whole.flux);
    double general_level = TIMES_MEAN * total / (4 * LM_PI);
    int count = 0;
    for (int i = 0; i < g->columns * g->rows; i++)
        if (g->cells[i].radiance > general_level)
            g->peaks[count++] = &g->cells[i];
    qsort(g->peaks, count, sizeof(cell *), brighter_first);
    for (int i = 0; i < count; i++) {
        cell *peak = g->peaks[i];
        lm_patch region = {0};
        if (peak->region ||
            !flood(g, peak, fmax(general_level, SHARE_OF_PEAK * peak->radiance), &region))
            continue;
        lm_light light = region_light(&region, general_level, least_radius);
        if (light.radius <= WIDEST && lm_lights_luminance(light.flux) >= LEAST_SHARE * total)
            lm_lights_insert(&survey->sources, light, most);
    }
}

lm_status lm_survey_map(const lm_image *map, int most, lm_survey *survey, lm_error *err) {
    LM_AUTO_FREE grid *g = lm_alloc_zeroed(1, sizeof *g + map->width * sizeof *g->headings);
    if (!g)
        return LM_FAIL_MEMORY(err);
    *survey = (lm_survey){0};
    gather(map, g, survey);
    find_sources(g, 0.5 * LM_PI / map->height, most, survey);
    return LM_OK;
}
