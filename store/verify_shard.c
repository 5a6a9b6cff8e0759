#include "store/verify_shard.h"

#include <inttypes.h>
#include <string.h>

#include "core/geometry.h"
#include "store/seal.h"

void lm_shard_report_free(lm_shard_report *report) {
    json_decref(report->attributes);
    *report = (lm_shard_report){0};
}

static lm_status name_damage(const char *path, const lm_shard_report *report, int64_t damaged,
                             const lm_error *cause, lm_error *err) {
    lm_error_set(err, "%s: damaged in field '%s' of sample %" PRId64, path, report->field,
                 report->first_sample);
    if (report->last_sample > report->first_sample)
        lm_error_append(err, " to %" PRId64, report->last_sample);
    lm_error_append(err, ": %s", cause->message);
    if (damaged > 1)
        lm_error_append(err, " (%" PRId64 " chunks are damaged in all)", damaged);
    return LM_BAD_DATA;
}

static lm_status check_chunks(const lm_reader *reader, lm_shard_report *report, lm_error *err) {
    LM_AUTO(lm_unpacker) unpacker = {0};
    lm_error first_cause;
    int64_t damaged = 0;
    for (int i = 0; i < reader->fields.count; i++) {
        const lm_field *field = &reader->fields.items[i];
        int64_t step = lm_reader_chunk_samples(reader, field);
        for (int64_t row = 0; row < reader->samples; row += step, report->chunks++) {
            lm_status status = lm_reader_check_chunk(reader, field, row, &unpacker, err);
            if (status == LM_SYSTEM) {
                lm_error_prefix(err, "%s: cannot read it", reader->path);
                return status;
            }
            if (!status || damaged++)
                continue;
            first_cause = *err;
            memcpy(report->field, field->name, sizeof report->field);
            report->first_sample = row;
            report->last_sample = LM_MIN(row + step, reader->samples) - 1;
        }
    }
    return damaged ? name_damage(reader->path, report, damaged, &first_cause, err) : LM_OK;
}

lm_status lm_verify_shard(const char *path, lm_shard_report *report, lm_error *err) {
    bool intact;
    lm_receipt receipt = {0};
    /* First, so that the disk is read in order and outside HDF5's lock. */
    LM_TRY(lm_seal_check_shard(path, &intact, &receipt.hash, &receipt.bytes, err));
    LM_AUTO(lm_reader) reader = {0};
    lm_status status = lm_reader_open(path, &reader, err);
    if (status)
        return intact ? status : LM_BAD_DATA;
    LM_TRY(check_chunks(&reader, report, err));
    if (!intact)
        return LM_FAIL(err, LM_BAD_DATA,
                       "%s: damaged or edited: its hash is wrong, though no chunk's checksum is",
                       path);
    report->receipt = receipt;
    report->samples = reader.samples;
    report->attributes = json_incref(reader.attributes);
    return LM_OK;
}

lm_status lm_verify_planned_shard(const char *path, const lm_plan *plan, int shard,
                                  lm_shard_report *report, lm_error *err) {
    LM_TRY(lm_verify_shard(path, report, err));
    lm_slice slice = lm_plan_slice(plan, shard);
    const char *place = json_string_value(json_object_get(report->attributes, "shard"));
    if (!json_equal(json_object_get(report->attributes, "plan"),
                    json_object_get(plan->rounds[slice.round].json, "plan")))
        return LM_FAIL(err, LM_BAD_DATA, "%s: a shard of another corpus", path);
    if (!place || strcmp(place, slice.path) != 0)
        return LM_FAIL(err, LM_BAD_DATA, "%s: a copy of %s", path, place ? place : "another shard");
    return LM_OK;
}
