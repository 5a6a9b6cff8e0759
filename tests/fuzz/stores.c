/* What lightmill writes itself. Checksums are made right first, or no change would get past them.
 */
#include <string.h>

#include "formats/json.h"
#include "relight/face/fit_file.h"
#include "relight/pack_file.h"
#include "store/corpus.h"
#include "store/h5.h"
#include "store/manifest.h"
#include "store/mix_file.h"
#include "store/seal.h"
#include "tests/fuzz/fuzz.h"

FUZZ(manifest) {
    fuzz_save("corpus.json", input);
    LM_AUTO(lm_corpus) corpus = {0};
    LM_TRY(lm_corpus_open(".", &corpus, err));
    for (lm_split split = 0; split < LM_SPLITS; split++)
        if (lm_corpus_length(&corpus, split)) {
            lm_corpus_row row = lm_corpus_draw(&corpus, split, 1, 0);
            assert(row.row >= 0 && row.row < row.shard->samples);
        }
    return LM_OK;
}

FUZZ(plan) {
    json_auto_t *json = NULL;
    LM_TRY(lm_json_parse("plan", (const char *)input.data, input.size, &json, err));
    lm_hash hash;
    LM_TRY(lm_plan_hash(json, &hash, err));
    json_object_set_new(json, "plan", json_string(lm_hash_format(hash).text));
    LM_AUTO(lm_plan) plan = {0};
    LM_TRY(lm_plan_parse(json, &plan, err));
    lm_slice last = lm_plan_slice(&plan, plan.shards - 1);
    assert(last.first + last.samples == plan.samples);
    assert(lm_plan_share_at(&plan, plan.samples - 1) == plan.share_count - 1);
    json_decref(lm_shard_attributes(&plan, 0));
    LM_AUTO_FREE lm_receipt *receipts = lm_alloc_zeroed(plan.shards, sizeof *receipts);
    if (receipts)
        lm_manifest_parse(&plan, json, receipts);
    return LM_OK;
}

FUZZ(mixture) {
    json_auto_t *json = NULL;
    LM_TRY(lm_json_parse("mixture", (const char *)input.data, input.size, &json, err));
    LM_TRY(lm_seal_write_json(LM_MIX_FILE, json, err));
    LM_AUTO(lm_mix_file) file = {0};
    return lm_mix_file_read(LM_MIX_FILE, &file, err);
}

/* Two bytes give the form. The rest is tried as a chunk, and as values that must come back. */
FUZZ(chunk) {
    if (input.size < 6)
        return LM_OK;
    size_t planes = 1 << (input.data[1] % 3), size = (input.size - 2) / planes * planes;
    lm_chunk_form form = lm_chunk_form_of(size, planes, input.data[0] % 3);
    LM_AUTO(lm_codec) codec = {0};
    LM_AUTO_FREE uint8_t *chunk = lm_alloc(lm_chunk_bound(form), 1);
    LM_AUTO_FREE uint8_t *values = lm_alloc(size, 1);
    size_t stored;
    LM_TRY(lm_chunk_encode(&codec, form, input.data + 2, chunk, &stored, err));
    lm_status status = lm_chunk_decode(&codec, form, chunk, stored, values, err);
    assert(status == LM_OK && memcmp(values, input.data + 2, size) == 0);
    memcpy(chunk, input.data + 2, size);
    return lm_chunk_decode(&codec, form, chunk, lm_chunk_seal(chunk, size), values, err);
}

static lm_status relight(const lm_reflectance *field, lm_error *err) {
    LM_AUTO_FREE float *weights = lm_alloc(field->view.lamp_count, sizeof(float[3]));
    for (int i = 0; i < 3 * field->view.lamp_count; i++)
        weights[i] = 1;
    LM_AUTO(lm_relit) relit = {0};
    LM_TRY(lm_relight(field, weights, 1, &relit, err));
    LM_AUTO_FREE float *row = lm_alloc(field->view.size.width, sizeof *row);
    lm_relit_row(&relit, 0, field->view.size.height - 1, (float *const[]){row, row, row});
    return LM_OK;
}

FUZZ(pack) {
    lm_pack_header *header = (lm_pack_header *)input.data;
    if (header->count <= LM_MAX_VIEWS && lm_pack_header_size(header->count) <= input.size) {
        header->size = input.size;
        header->header_hash = lm_pack_header_hash(header);
    }
    LM_AUTO(lm_pack) pack = {0};
    LM_TRY(lm_pack_open(fuzz_save("a.lmpack", input), &pack, err));
    for (int i = 0; i < pack.count; i++)
        LM_TRY(relight(&pack.views[i], err));
    return LM_OK;
}

/* HDF5 checks its own bytes, so a file is described instead: JSON whose object is the contents,
 * whose integers are attributes, and with for each dataset [shape, value, type]. */
static lm_status add_dataset(hid_t file, const char *name, json_t *description, lm_error *err) {
    json_t *sides;
    double value;
    int type;
    if (json_unpack(description, "[oFi]", &sides, &value, &type) || type < 0 || type > LM_FLOAT32 ||
        json_array_size(sides) > 6)
        return LM_OK;
    int rank = (int)json_array_size(sides);
    hsize_t shape[6], chunk[6];
    for (int i = 0; i < rank; i++) {
        shape[i] = (hsize_t)json_integer_value(json_array_get(sides, i));
        chunk[i] = i ? shape[i] : 1;
    }
    LM_AUTO(lm_h5) space = H5Screate_simple(rank, shape, NULL);
    LM_AUTO(lm_h5) creation = H5Pcreate(H5P_DATASET_CREATE);
    if (H5Pset_chunk(creation, rank, chunk) >= 0)
        H5Pset_fletcher32(creation);
    H5Pset_fill_value(creation, H5T_NATIVE_DOUBLE, &value);
    LM_AUTO(lm_h5) set = 0;
    LM_H5_TRY(set = H5Dcreate2(file, name, lm_h5_type(type), space, 0, creation, 0), err);
    return LM_OK;
}

static lm_status write_described(lm_bytes input, const char *path, lm_error *err) {
    json_auto_t *json = NULL;
    LM_TRY(lm_json_parse(path, (const char *)input.data, input.size, &json, err));
    LM_H5_LOCK;
    LM_AUTO(lm_h5) access = 0, file = 0;
    LM_TRY(lm_h5_access(&access, err));
    LM_H5_TRY(file = H5Fcreate(path, H5F_ACC_TRUNC, H5P_DEFAULT, access), err);
    const char *name;
    json_t *value;
    json_object_foreach(json, name, value) {
        LM_TRY(json_is_object(value) ? lm_h5_write_contents(file, value, err)
               : json_is_integer(value)
                   ? lm_h5_write_integer(file, name, json_integer_value(value), err)
                   : add_dataset(file, name, value, err));
    }
    return LM_OK;
}

FUZZ(shard) {
    LM_TRY(write_described(input, "a.h5", err));
    LM_AUTO(lm_corpus) corpus = {0};
    LM_TRY(lm_corpus_open("a.h5", &corpus, err));
    LM_AUTO(lm_reader) reader = {0};
    return lm_corpus_open_shard(&corpus, corpus.shards, &reader, err);
}

FUZZ(face_model) {
    LM_TRY(write_described(input, "a.h5", err));
    LM_AUTO(lm_face_model) model = {0};
    LM_TRY(lm_face_model_open("a.h5", &model, err));
    LM_AUTO(lm_surface) surface = {0};
    return lm_face_surface(&model, &(lm_face_weights){{1}, {1}, {1}}, &surface, err);
}

FUZZ(face_fit) {
    json_auto_t *root = NULL;
    LM_TRY(lm_json_read(fuzz_save("a.json", input), &root, err));
    const lm_face_model model = {.identity.count = 2, .expression.count = 1};
    lm_face_fit fit;
    return lm_face_fit_parse(root, &model, (lm_size){8, 8}, &fit, err);
}

FUZZ(face_subject) {
    LM_TRY(fuzz_stay_inside(input, err));
    lm_face_subject subject;
    LM_AUTO(lm_face_source) source = {0};
    return lm_face_subject_read(fuzz_save("a.face.json", input), &subject, &source, err);
}
