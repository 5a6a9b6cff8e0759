#include "formats/light_table.h"

#include <string.h>

#include "core/letters.h"
#include "core/text.h"
#include "formats/light_table_frames.h"
#include "formats/light_table_rows.h"

lm_status lm_axes_parse(const char *text, lm_mat3 *axes, lm_error *err) {
    *axes = (lm_mat3){0};
    const char *at = text;
    for (int row = 0; row < 3; row++) {
        at += strspn(at, " ,+");
        bool negated = *at == '-';
        int column = lm_lower((uint8_t)at[negated]) - 'x';
        if (column < 0 || column > 2)
            break;
        axes->m[row][column] = negated ? -1 : 1;
        at += negated + 1;
    }
    if (at[strspn(at, " ")] || lm_mat3_determinant(*axes) == 0)
        return LM_FAIL(err, LM_BAD_USAGE,
                       "axes '%s': name x, y and z once each, in the order right, "
                       "up, towards the camera; a table with y down is x,-y,z",
                       text);
    return LM_OK;
}

static lm_status read_rows(const char *path, lm_light_table *table, lm_error *err) {
    LM_AUTO(lm_light_rows) rows = {0};
    LM_TRY(lm_light_rows_read(path, LM_ROWS_OF_VECTORS, &rows, err));
    bool named = rows.rows[0].image;
    table->directions = lm_alloc(rows.count, sizeof *table->directions);
    table->images = named ? lm_alloc_zeroed(rows.count, sizeof *table->images) : NULL;
    if (!table->directions || (named && !table->images))
        return LM_FAIL_MEMORY(err);
    table->count = rows.count;
    for (int i = 0; i < rows.count; i++) {
        const lm_light_row *row = &rows.rows[i];
        if (named != (row->image != NULL))
            return LM_FAIL(err, LM_BAD_DATA,
                           "%s:%d: only some rows name an image; name one in "
                           "every row, or in none",
                           path, row->line);
        if (named && !(table->images[i] = strdup(row->image)))
            return LM_FAIL_MEMORY(err);
        table->directions[i] = (lm_vec3){row->values[0], row->values[1], row->values[2]};
    }
    return LM_OK;
}

lm_status lm_light_table_read(const char *path, const char *axes, lm_light_table *table,
                              lm_error *err) {
    lm_mat3 turn;
    LM_TRY(lm_axes_parse(axes ? axes : "x,y,z", &turn, err));
    LM_TRY(lm_text_ends_with(path, ".json") ? lm_light_frames_read(path, table, err)
                                            : read_rows(path, table, err));
    for (int i = 0; i < table->count; i++) {
        if (!isnormal(lm_vec3_length(table->directions[i])))
            return LM_FAIL(err, LM_BAD_DATA,
                           "%s: light %d has no direction; give a vector from the "
                           "subject towards it",
                           path, i + 1);
        table->directions[i] = lm_vec3_unit(lm_mat3_apply(&turn, table->directions[i]));
    }
    return LM_OK;
}

void lm_light_table_free(lm_light_table *table) {
    for (int i = 0; table->images && i < table->count; i++)
        free(table->images[i]);
    free(table->images);
    free(table->directions);
    free(table->frames);
    free(table->strengths);
    free(table->lit_frames);
    *table = (lm_light_table){0};
}
