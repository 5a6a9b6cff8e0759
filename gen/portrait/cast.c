#include "gen/portrait/cast.h"

#include <string.h>

static lm_status find_cells(const lm_cast *cast, lm_sitter *sitter, lm_error *err) {
    const lm_view *view = &sitter->field->view;
    for (const lm_sitter *other = cast->sitters; other < sitter; other++) {
        const lm_view *seen = &other->field->view;
        if (other->owns_cells && seen->lamp_count == view->lamp_count &&
            !memcmp((const char *)seen->lamps, view->lamps,
                    view->lamp_count * sizeof *view->lamps)) {
            sitter->cells = other->cells;
            return LM_OK;
        }
    }
    lm_mat3 same = lm_mat3_diagonal(1, 1, 1);
    sitter->owns_cells = true;
    return lm_cells_create(view->lamps, view->lamp_count, &same, LM_WEIGHT_MAP, 1, &sitter->cells,
                           err);
}

lm_status lm_cast_create(const lm_subjects *subjects, lm_cast *cast, lm_error *err) {
    size_t views = 0;
    for (int s = 0; s < subjects->count; s++)
        views += subjects->items[s].pack.count;
    *cast = (lm_cast){subjects, 0, lm_alloc(views, sizeof *cast->sitters)};
    if (!cast->sitters)
        return LM_FAIL_MEMORY(err);
    for (int s = 0; s < subjects->count; s++)
        for (int v = 0; v < subjects->items[s].pack.count; v++) {
            const lm_reflectance *field = &subjects->items[s].pack.views[v];
            lm_sitter *sitter = &cast->sitters[cast->count++];
            *sitter = (lm_sitter){s, v, field, lm_framing_cuts(&field->view)};
            LM_TRY(find_cells(cast, sitter, err));
        }
    return LM_OK;
}

const lm_sitter *lm_cast_choose(const lm_cast *cast, int subjects, lm_split split,
                                lm_random random) {
    int chosen = lm_subjects_choose(cast->subjects, subjects, split, &random);
    const lm_sitter *first = cast->sitters;
    for (int i = 0; i < chosen; i++)
        first += cast->subjects->items[i].pack.count;
    return first + lm_random_below(&random, cast->subjects->items[chosen].pack.count);
}

void lm_cast_free(lm_cast *cast) {
    for (int i = 0; i < cast->count; i++)
        if (cast->sitters[i].owns_cells)
            lm_cells_free(cast->sitters[i].cells);
    free(cast->sitters);
    *cast = (lm_cast){0};
}
