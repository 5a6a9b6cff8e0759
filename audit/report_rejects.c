/* The panoramas that are better left out, as a table for `gen --exclude`. */
#include <stdio.h>

#include "audit/report.h"
#include "audit/tree.h"
#include "core/text.h"
#include "formats/draft.h"
#include "formats/table.h"
#include "splits/source.h"

static lm_status add_copy(lm_exhibit *exhibit, const lm_input *input, const json_t *known,
                          lm_error *err) {
    LM_AUTO_FREE char *path = lm_source_text(input->path);
    if (!path)
        return LM_FAIL_MEMORY(err);
    if (json_object_get(known, path))
        return LM_OK;
    lm_hash hash;
    LM_TRY(lm_file_hash(input->file, &hash, err));
    const char *original = lm_tree_text(known, lm_hash_format(hash).text);
    if (*original)
        lm_tree_push(&exhibit->skipped, json_pack("{ss ss+ sb}", "path", path, "reason",
                                                  "the same bytes as ", original, "copy", true));
    return exhibit->skipped ? LM_OK : LM_FAIL_MEMORY(err);
}

lm_status lm_rejects_find_copies(lm_exhibit *exhibit, lm_error *err) {
    json_auto_t *known = json_object(); /* a path by itself, and a source's by its hash too */
    const json_t *lists[] = {exhibit->sources, exhibit->skipped};
    for (size_t k = 0; k < LM_COUNT(lists); k++)
        for (size_t i = 0; i < json_array_size(lists[k]); i++) {
            const json_t *entry = json_array_get(lists[k], i);
            json_t *path = json_object_get(entry, "path");
            lm_tree_put(&known, json_string_value(path), json_incref(path));
            lm_tree_put(&known, lm_tree_text(entry, "hash"), json_incref(path));
        }
    if (!known)
        return LM_FAIL_MEMORY(err);
    LM_AUTO(lm_inputs) inputs = {0};
    LM_TRY(lm_inputs_find(exhibit->request->path, &inputs, err));
    for (size_t i = 0; i < inputs.count; i++)
        LM_TRY(add_copy(exhibit, &inputs.items[i], known, err));
    return LM_OK;
}

json_t *lm_rejects_json(const lm_exhibit *exhibit) {
    json_t *rejects = json_array();
    for (size_t i = 0; i < json_array_size(exhibit->skipped); i++) {
        const json_t *file = json_array_get(exhibit->skipped, i);
        lm_tree_push(&rejects, json_pack("{ss ss}", "path", lm_tree_text(file, "path"), "reason",
                                         json_object_get(file, "copy") ? "duplicate_source"
                                                                       : "skipped_file"));
    }
    for (size_t i = 0; i < json_array_size(exhibit->sources); i++) {
        const json_t *source = json_array_get(exhibit->sources, i);
        json_t *gravest = json_array_get(json_object_get(source, "faults"), 0);
        if (gravest)
            lm_tree_push(&rejects, json_pack("{ss sO}", "path", lm_tree_text(source, "path"),
                                             "reason", gravest));
    }
    return rejects;
}

lm_status lm_rejects_write(const json_t *rejects, const char *path, lm_error *err) {
    LM_AUTO(lm_draft) draft = {0};
    LM_TRY(lm_draft_open(&draft, err));
    FILE *stream = draft.out;
    char separator = lm_text_ends_with(path, ".csv") ? ',' : '\t';
    fprintf(stream, "path%creason\n", separator);
    for (size_t i = 0; i < json_array_size(rejects); i++) {
        lm_table_print_path(stream, lm_tree_text(json_array_get(rejects, i), "path"));
        fprintf(stream, "%c%s\n", separator, lm_tree_text(json_array_get(rejects, i), "reason"));
    }
    return lm_draft_save(&draft, path, err);
}
