#include "splits/lighting.h"

#include "core/colour.h"
#include "core/memory.h"
#include "core/resize.h"
#include "core/sphere.h"
#include "splits/rules.h"

enum { WIDTH = 64, HEIGHT = 32, CLASSES = 4 };

/* The share of the sphere that counts as its lights. */
#define BRIGHTEST 0.01

typedef struct {
    const char *name, *classes[CLASSES];
    double bounds[CLASSES - 1];
} scale;

/* Of the lights' share of the flux; the flux's mean height; and red over blue. */
static const scale CONTRAST = {"contrast", {"even", "soft", "strong", "hard"}, {0.1, 0.3, 0.6}};
static const scale ELEVATION = {"elevation", {"below", "level", "raised", "high"}, {0, 0.2, 0.4}};
static const scale COLOUR = {"colour", {"cool", "neutral", "warm", "amber"}, {0.8, 1.25, 2}};

static uint8_t class_of(const scale *s, double value) {
    uint8_t index = 0;
    while (index < CLASSES - 1 && value >= s->bounds[index])
        index++;
    return index;
}

typedef struct {
    double luminance, area;
} cell;

static int brightest_first(const void *first, const void *second) {
    const cell *a = first, *b = second;
    return (a->luminance < b->luminance) - (a->luminance > b->luminance);
}

lm_status lm_lighting_classify(const lm_image *map, lm_lighting_class *lighting, lm_error *err) {
    LM_AUTO(lm_image) small = {0};
    LM_TRY(lm_resize_map_box(map, (lm_size){WIDTH, HEIGHT}, &small, err));
    cell cells[WIDTH * HEIGHT];
    double flux = 0, height = 0, lights = 0, colour[3];
    for (int y = 0; y < HEIGHT; y++) {
        double area = lm_sphere_texel_area(y, WIDTH, HEIGHT), row = 0;
        for (int x = 0; x < WIDTH; x++) {
            cells[y * WIDTH + x] = (cell){lm_luminance(lm_image_at(&small, x, y)), area};
            row += cells[y * WIDTH + x].luminance * area;
        }
        flux += row;
        height += row * lm_sphere_direction(0, (y + 0.5) / HEIGHT).y;
    }
    qsort(cells, LM_COUNT(cells), sizeof *cells, brightest_first);
    double left = BRIGHTEST * 4 * M_PI;
    for (const cell *c = cells; c < cells + LM_COUNT(cells) && left > 0; c++) {
        lights += c->luminance * LM_MIN(c->area, left);
        left -= c->area;
    }
    lm_sphere_flux(&small, colour);
    /* The margin keeps an even sky, whose height is 0 but for rounding, in one class. */
    *lighting = (lm_lighting_class){class_of(&CONTRAST, lights / flux),
                                    class_of(&ELEVATION, height / flux + 1e-4),
                                    class_of(&COLOUR, colour[0] / colour[2])};
    return LM_OK;
}

lm_status lm_lighting_tag(lm_lighting_class lighting, json_t **set, lm_error *err) {
    LM_TRY(lm_label_add(set, CONTRAST.name, CONTRAST.classes[lighting.contrast], err));
    LM_TRY(lm_label_add(set, ELEVATION.name, ELEVATION.classes[lighting.elevation], err));
    return lm_label_add(set, COLOUR.name, COLOUR.classes[lighting.colour], err);
}
