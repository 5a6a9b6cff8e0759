/* A packed sample is its stored fields, end to end: a finished chunk for each image, and the bare
 * values of each small field, which the shard gathers into chunks. */
#include <string.h>

#include "store/shard.h"

struct lm_packer {
    const lm_fields *fields;
    lm_compression compression;
    lm_codec codec;
};

void lm_packed_free(lm_packed *packed) {
    free(packed->data);
    *packed = (lm_packed){0};
}

lm_status lm_packer_create(const lm_fields *fields, lm_compression compression, lm_packer **packer,
                           lm_error *err) {
    if (!(*packer = malloc(sizeof **packer)))
        return LM_FAIL_MEMORY(err);
    **packer = (lm_packer){.fields = fields, .compression = compression};
    return LM_OK;
}

lm_status lm_packer_pack(lm_packer *packer, const uint8_t *sample, lm_packed *packed,
                         lm_error *err) {
    size_t used = 0;
    for (int i = 0; i < packer->fields->count; i++) {
        const lm_field *field = &packer->fields->items[i];
        packed->sizes[i] = 0;
        if (!field->stored)
            continue;
        lm_chunk_form form =
            lm_chunk_form_of(field->bytes, lm_type_size(field->type), packer->compression);
        LM_TRY(lm_reserve(&packed->data, &packed->capacity, used + lm_chunk_bound(form), 1, err));
        if (lm_field_is_small(field))
            memcpy(packed->data + used, lm_field_in(field, sample),
                   packed->sizes[i] = field->bytes);
        else
            LM_TRY(lm_chunk_encode(&packer->codec, form, lm_field_in(field, sample),
                                   packed->data + used, &packed->sizes[i], err));
        used += packed->sizes[i];
    }
    return LM_OK;
}

void lm_packer_free(lm_packer *packer) {
    if (packer)
        lm_codec_free(&packer->codec);
    free(packer);
}
