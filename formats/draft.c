#include "formats/draft.h"

#include "formats/file.h"

lm_status lm_draft_open(lm_draft *draft, lm_error *err) {
    draft->out = open_memstream(&draft->text, &draft->size);
    return draft->out ? LM_OK : LM_FAIL_MEMORY(err);
}

lm_status lm_draft_save(lm_draft *draft, const char *path, lm_error *err) {
    if (fflush(draft->out) || ferror(draft->out))
        return LM_FAIL_MEMORY(err);
    return lm_file_write(path, draft->text, draft->size, err);
}

void lm_draft_free(lm_draft *draft) {
    if (draft->out)
        fclose(draft->out);
    free(draft->text);
    *draft = (lm_draft){0};
}
