#include "relight/face/chart.h"

#include <string.h>

#include "core/linear.h"
#include "core/text.h"
#include "formats/table.h"
#include "relight/face/regions.h"
#include "relight/face/template.h"
#include "relight/stage/people/shapes.h"
#include "relight/stage/people/skull.h"

enum { COUNT = LM_FACE_LANDMARKS, JAW = 17 };
/* Millimetres RMS from the average face's landmarks. People are within 4. */
#define MOST_MISS 12.0

/* A cell may carry the brackets of a list, as JSON and Python write one. */
static bool whole_number(const char *cell, uint32_t *number) {
    double value;
    cell += strspn(cell, "[ ");
    if (!lm_text_number(&cell, &value) || cell[strspn(cell, "], ")] || value < 0 ||
        value > INT32_MAX || value != floor(value))
        return false;
    *number = (uint32_t)value;
    return true;
}

/* Rows of nothing but numbers, or else the last cell of each row. Gives how many there are. */
static int gather_numbers(const lm_table *table, bool last_only, uint32_t numbers[COUNT]) {
    int count = 0;
    for (int row = 0; row < table->count; row++) {
        int before = count, cells = table->rows[row].count;
        for (int column = last_only ? cells - 1 : 0; column < cells; column++) {
            uint32_t number;
            if (*lm_table_cell(table, row, 0) == '#' ||
                !whole_number(lm_table_cell(table, row, column), &number)) {
                count = before;
                break;
            }
            if (count++ < COUNT)
                numbers[count - 1] = number;
        }
    }
    return count;
}

static int64_t judge(void *numbers, const lm_table *table) {
    int count = gather_numbers(table, false, numbers);
    return count == COUNT || gather_numbers(table, true, numbers) == COUNT ? INT32_MAX : count;
}

/* Snaps to a common unit, since a head's size is not quite the average's. */
static double nearest_unit(double metres) {
    static const double units[] = {1, 0.1, 0.0254, 0.01, 0.001, 1e-6};
    for (size_t i = 0; i < LM_COUNT(units); i++)
        if (fabs(log(metres / units[i])) < 0.2)
            return units[i];
    return metres;
}

/* Sets the unit and origin, and gives the miss in millimetres. Sets of landmarks differ most in
 * where they put the jaw's outline, so that is left out. */
static double fit_frame(lm_face_model *model, const lm_vec3 average[COUNT], uint32_t base) {
    lm_vec3 own[COUNT], from = {0}, to = {0};
    for (int k = 0; k < COUNT; k++) {
        if (model->landmarks[k] - base >= (uint32_t)model->vertex_count)
            return INFINITY;
        own[k] = lm_vec3_load(model->mean[model->landmarks[k] - base]);
        from = lm_vec3_step(from, own[k], (k >= JAW) / (double)(COUNT - JAW));
        to = lm_vec3_step(to, average[k], (k >= JAW) / (double)(COUNT - JAW));
    }
    double own_size = 1e-300, size = 0, agreement = 0;
    for (int k = JAW; k < COUNT; k++) {
        lm_vec3 a = lm_vec3_sub(own[k], from), b = lm_vec3_sub(average[k], to);
        own_size += lm_vec3_dot(a, a), size += lm_vec3_dot(b, b), agreement += lm_vec3_dot(a, b);
    }
    double scale = sqrt(size / own_size);
    model->unit = nearest_unit(scale * LM_MILLIMETRE);
    model->origin = lm_vec3_step(from, to, -LM_MILLIMETRE / model->unit);
    return sqrt(fmax(2 * (size - scale * agreement), 0) / (COUNT - JAW));
}

static lm_status place_by_landmarks(lm_face_model *model, const char *path,
                                    const lm_progress *progress, lm_error *err) {
    if (!(model->landmarks = lm_alloc(COUNT, sizeof *model->landmarks)))
        return LM_FAIL_MEMORY(err);
    LM_AUTO(lm_table) table = {0};
    LM_TRY(lm_table_read(path, judge, model->landmarks, &table, err));
    int64_t found = judge(model->landmarks, &table);
    if (found != INT32_MAX)
        return LM_FAIL(err, LM_BAD_DATA,
                       "%s: it has %d vertex numbers; list the %d of Multi-PIE, in order", path,
                       (int)found, COUNT);
    lm_vec3 average[COUNT];
    for (int k = 0; k < COUNT; k++)
        average[k] = lm_template_landmark(k);
    /* On a regular grid both readings look alike, and then the stated one holds. */
    uint32_t base = 1.5 * fit_frame(model, average, 1) < fit_frame(model, average, 0);
    double miss = fit_frame(model, average, base);
    if (isinf(miss))
        return LM_FAIL(
            err, LM_BAD_DATA,
            "%s: it names a vertex beyond the meshes' %d; use the list for this topology", path,
            model->vertex_count);
    if (miss > MOST_MISS)
        return LM_FAIL(err, LM_BAD_DATA,
                       "%s: these vertices lie %.0f mm from a face's landmarks; list them in "
                       "Multi-PIE's order, "
                       "and turn the meshes so that +Y is up and they face +Z",
                       path, miss);
    if (base)
        lm_progress_note(progress, "%s: its vertices are numbered from 1", path);
    for (int k = 0; k < COUNT; k++)
        model->landmarks[k] -= base;
    model->landmark_count = COUNT;
    return LM_OK;
}

lm_status lm_face_place(lm_face_model *model, const char *landmarks, const lm_progress *progress,
                        bool *is_head, lm_error *err) {
    *is_head = true;
    if (landmarks)
        return place_by_landmarks(model, landmarks, progress, err);
    const lm_model mesh = {1, .surfaces = {{model->vertex_count, model->triangle_count, model->mean,
                                            .triangles = model->triangles}}};
    LM_AUTO(lm_skull) skull = {0};
    lm_status status = lm_skull_find(&mesh, &skull, err);
    if (status == LM_SYSTEM)
        return status;
    *is_head = false;
    for (int i = 0; !status && !*is_head && i < model->vertex_count; i++)
        *is_head = lm_face_includes(lm_skull_from_model(&skull, model->mean[i]));
    if (*is_head) {
        model->unit = LM_MILLIMETRE / skull.scale;
        model->origin = skull.origin;
    } else {
        lm_box box = lm_model_bounds(&mesh);
        model->unit = 0.24 / fmax(lm_box_extent(&box), 1e-9);
        model->origin = lm_vec3_mix(lm_vec3_load(box.low), lm_vec3_load(box.high), 0.5);
    }
    lm_progress_note(progress, "there are no landmarks, which fitting needs, and sampling for eyes "
                               "and brows; give --landmarks");
    return LM_OK;
}

/* A wide term carries the features, and a narrow one shapes the lids and lips. */
static double pull(lm_vec3 a, lm_vec3 b) {
    lm_vec3 gap = lm_vec3_sub(a, b);
    double squared = lm_vec3_dot(gap, gap);
    return 1 / (1 + squared / (40 * 40)) + 0.15 / (1 + squared / (7 * 7));
}

lm_status lm_face_chart(const lm_face_model *model, lm_vec3 **chart, lm_error *err) {
    lm_vec3 *points = *chart = lm_alloc(model->vertex_count, sizeof **chart);
    if (!points)
        return LM_FAIL_MEMORY(err);
    for (int i = 0; i < model->vertex_count; i++)
        points[i] = lm_vec3_scale(lm_vec3_sub(lm_vec3_load(model->mean[i]), model->origin),
                                  model->unit / LM_MILLIMETRE);
    if (!model->landmark_count)
        return LM_OK;
    lm_vec3 own[COUNT];
    double system[COUNT][COUNT], shifts[3][COUNT];
    for (int k = 0; k < COUNT; k++) {
        lm_vec3 shift = lm_vec3_sub(lm_template_landmark(k), own[k] = points[model->landmarks[k]]);
        shifts[0][k] = shift.x, shifts[1][k] = shift.y, shifts[2][k] = shift.z;
        for (int j = 0; j <= k; j++)
            system[k][j] = pull(own[k], own[j]) + (j < k ? 0 : k < JAW ? 1 : 0.005);
    }
    if (!lm_cholesky_factor(COUNT, (double *)system))
        return LM_FAIL(err, LM_BAD_DATA, "the model's landmarks are not finite; build it again");
    for (int c = 0; c < 3; c++)
        lm_cholesky_solve(COUNT, (double *)system, shifts[c]);
    for (int i = 0; i < model->vertex_count; i++) {
        lm_vec3 p = points[i];
        for (int k = 0; k < COUNT; k++)
            points[i] = lm_vec3_step(points[i], (lm_vec3){shifts[0][k], shifts[1][k], shifts[2][k]},
                                     pull(p, own[k]));
    }
    return LM_OK;
}
