#include "tests/unit/check.h"

#include <dirent.h>
#include <fcntl.h>
#include <hdf5.h>
#include <signal.h>
#include <stdio.h>
#include <sys/resource.h>
#include <unistd.h>

#include "formats/file.h"
#include "store/reader.h"
#include "store/shard.h"

/* Enough for the small fields to fill several chunks, and part of one more. */
enum { SAMPLES = 250 };

static lm_fields fields;

static void declare_fields(const lm_texts *only, const lm_texts *extra) {
    static const lm_field declared[] = {
        {"envmap", LM_FLOAT32, {8, 16, 3}, "radiance", "W/sr/m²", "linear", .mantissa_bits = 10},
        {"rig/front/image", LM_UINT8, {9, 11, 3}, .encoding = "srgb"},
        {"rig/front/rotation", LM_FLOAT32, {3, 3}},
        {"noise", LM_UINT8, {10, 10}, .optional = true},
        {"alpha", LM_UINT16, {9, 11}},
    };
    lm_fields_start(&fields, only, extra);
    for (size_t i = 0; i < LM_COUNT(declared); i++)
        CHECK_OK(lm_fields_add(&fields, declared[i], &(const lm_field *){0}, &err));
}

static void fill(uint8_t *sample, int row) {
    lm_random random = seeded(row);
    for (size_t i = 0; i < fields.sample_bytes; i++)
        sample[i] = lm_random_bits(&random) % (1 + row);
}

static json_t *attributes_json(void) {
    return json_pack("{si ss s[i]}", "seed", 7, "split", "val", "list", 1);
}

/* Writes in the current folder, through the name `path`.part. */
static lm_status write_shard(const char *path, lm_compression compression, lm_hash *hash,
                             lm_error *error) {
    json_auto_t *attributes = attributes_json();
    LM_AUTO_FREE char *part = lm_format("%s.part", path);
    LM_AUTO_FREE uint8_t *sample = lm_alloc(fields.sample_bytes, 1);
    LM_AUTO(lm_packed) packed = {0};
    lm_packer *packer = NULL;
    lm_shard *shard = NULL;
    lm_status status = lm_packer_create(&fields, compression, &packer, error);
    if (!status)
        status = lm_shard_create(part, &fields, compression, SAMPLES, attributes, &shard, error);
    for (int row = 0; !status && row < SAMPLES; row++) {
        fill(sample, row);
        if (!(status = lm_packer_pack(packer, sample, &packed, error)))
            status = lm_shard_append(shard, &packed, error);
    }
    if (!status)
        status = lm_shard_publish(shard, path, hash, &(int64_t){0}, error);
    lm_shard_free(shard);
    lm_packer_free(packer);
    return status;
}

static int count_entries(const char *path) {
    DIR *folder = opendir(path);
    CHECK(folder, "cannot list %s", path);
    int count = -2;
    while (readdir(folder))
        count++;
    closedir(folder);
    return count;
}

static bool is_stored(const char *name) {
    return lm_fields_find(&fields, name)->stored;
}

TEST(fields_are_chosen_by_name_and_pattern) {
    declare_fields(NULL, &(lm_texts){1, {"noise"}});
    assert_true(is_stored("noise") && is_stored("alpha"));
    declare_fields(&(lm_texts){2, {"*/image", "Envmap"}}, NULL);
    assert_true(is_stored("id") && is_stored("envmap") && is_stored("rig/front/image"));
    assert_false(is_stored("alpha") || is_stored("noise") || is_stored("rig/front/rotation"));
    CHECK_OK(lm_fields_check(&fields, &err));
    declare_fields(NULL, &(lm_texts){1, {"alhpa"}});
    CHECK_FAILS(lm_fields_check(&fields, &err), LM_BAD_USAGE, "did you mean 'alpha'");
}

TEST(fields_that_cannot_be_stored_are_refused) {
    declare_fields(NULL, NULL);
    const lm_field *added, clashing[] = {{"alpha"}, {"alpha/image"}, {"rig/front"}};
    for (size_t i = 0; i < LM_COUNT(clashing); i++)
        CHECK_FAILS(lm_fields_add(&fields, clashing[i], &added, &err), LM_BAD_USAGE, "clashes");
    lm_field huge = {"huge", LM_INT64, {65536, 65536, 65536, 65536}};
    CHECK_FAILS(lm_fields_add(&fields, huge, &added, &err), LM_BAD_USAGE, "smaller");
}

static void check_row(const lm_reader *reader, int row, lm_unpacker *unpacker) {
    LM_AUTO_FREE uint8_t *given = lm_alloc(fields.sample_bytes, 1);
    LM_AUTO_FREE uint8_t *read = lm_alloc(reader->fields.sample_bytes, 1);
    fill(given, row);
    CHECK_OK(lm_reader_read_sample(reader, row, unpacker, read, &err));
    for (int i = 0; i < reader->fields.count; i++) {
        const lm_field *found = &reader->fields.items[i],
                       *made = lm_fields_find(&fields, found->name);
        assert_int_equal(found->type, made->type);
        assert_memory_equal(found->shape, made->shape, sizeof made->shape);
        assert_memory_equal(lm_field_in(found, read), lm_field_in(made, given), made->bytes);
    }
}

TEST(what_is_written_is_read_back) {
    declare_fields(NULL, NULL);
    LM_AUTO(lm_unpacker) unpacker = {0};
    for (lm_compression compression = 0; compression <= LM_UNCOMPRESSED; compression++) {
        LM_AUTO(lm_reader) reader = {0};
        CHECK_OK(write_shard("shard", compression, &(lm_hash){0}, &err));
        CHECK_OK(lm_reader_open("shard", &reader, &err));
        assert_int_equal(reader.samples, SAMPLES);
        assert_int_equal(reader.fields.count, fields.count - 1);
        assert_string_equal(lm_fields_find(&reader.fields, "envmap")->units, "W/sr/m²");
        json_auto_t *attributes = attributes_json();
        assert_true(json_equal(reader.attributes, attributes));
        for (int row = 0; row < SAMPLES; row++)
            check_row(&reader, row, &unpacker);
        CHECK_FAILS(lm_reader_read(&reader, reader.fields.items, SAMPLES, 1, &unpacker, NULL, &err),
                    LM_BAD_USAGE, "0 to 249");
    }
    assert_int_equal(unlink("shard"), 0);
}

TEST(a_range_that_spans_chunks_equals_its_rows) {
    declare_fields(NULL, NULL);
    LM_AUTO(lm_unpacker) unpacker = {0};
    LM_AUTO(lm_reader) reader = {0};
    CHECK_OK(write_shard("shard", LM_ZSTD, &(lm_hash){0}, &err));
    CHECK_OK(lm_reader_open("shard", &reader, &err));
    const lm_field *field = lm_fields_find(&reader.fields, "rig/front/rotation");
    uint8_t range[SAMPLES][36], one[36];
    CHECK_OK(lm_reader_read(&reader, field, 5, SAMPLES - 5, &unpacker, range[5], &err));
    for (int row = 5; row < SAMPLES; row++) {
        CHECK_OK(lm_reader_read(&reader, field, row, 1, &unpacker, one, &err));
        assert_memory_equal(one, range[row], sizeof one);
    }
    assert_int_equal(unlink("shard"), 0);
}

TEST(bytes_depend_on_neither_threads_nor_the_clock) {
    declare_fields(NULL, NULL);
    lm_hash first, later[4];
    CHECK_OK(write_shard("shard", LM_ZSTD, &first, &err));
    sleep(1);
    int failures = 0;
#pragma omp parallel for num_threads(4) reduction(+ : failures)
    for (int i = 0; i < 4; i++) {
        char path[] = {(char)('a' + i), 0};
        failures += write_shard(path, LM_ZSTD, &later[i], &(lm_error){0}) || unlink(path);
    }
    assert_int_equal(failures, 0);
    for (int i = 0; i < 4; i++)
        assert_true(lm_hash_equal(first, later[i]));
    CHECK_OK(lm_file_hash("shard", &later[0], &err));
    assert_true(lm_hash_equal(first, later[0]));
    assert_int_equal(unlink("shard"), 0);
}

static struct rlimit usual;

/* So only one write fails, and that one must not go unnoticed. */
static void lift_limit(int signal_number __attribute__((unused))) {
    setrlimit(RLIMIT_FSIZE, &usual);
}

TEST(a_write_that_fails_anywhere_leaves_nothing_behind) {
    declare_fields(NULL, NULL);
    lm_hash before, after;
    LM_AUTO(lm_bytes) whole = {0};
    CHECK_OK(write_shard("shard", LM_ZSTD, &before, &err));
    CHECK_OK(lm_file_read("shard", SIZE_MAX, &whole, &err));
    assert_int_equal(unlink("shard"), 0);
    int descriptors = count_entries("/proc/self/fd"), failures = 0;
    getrlimit(RLIMIT_FSIZE, &usual);
    sigaction(SIGXFSZ, &(struct sigaction){.sa_handler = lift_limit}, NULL);
    for (size_t step = 0; step < whole.size; step += 1 + step / 2)
        for (int from_end = 0; from_end < 2; from_end++) {
            size_t room = from_end ? whole.size - 1 - step : step;
            setrlimit(RLIMIT_FSIZE, &(struct rlimit){room, usual.rlim_max});
            lm_status status = write_shard("shard", LM_ZSTD, &after, &err);
            setrlimit(RLIMIT_FSIZE, &usual);
            /* A failure to reserve pages is harmless, and the shard is then the same. */
            if (!status) {
                assert_true(lm_hash_equal(before, after));
                assert_int_equal(unlink("shard"), 0);
                continue;
            }
            CHECK_FAILS(status, LM_SYSTEM, "shard.part: cannot write this shard: File too large");
            assert_int_equal(count_entries("."), 0);
            failures++;
        }
    assert_true(failures > 40);
    assert_int_equal(count_entries("/proc/self/fd"), descriptors);
    CHECK_OK(write_shard("shard", LM_ZSTD, &after, &err));
    assert_true(lm_hash_equal(before, after));
    assert_int_equal(unlink("shard"), 0);
}

TEST(hdf5_lets_go_of_a_shard_whose_disk_stays_full) {
    declare_fields(NULL, NULL);
    int full = open("/dev/full", O_RDWR), next = dup(full);
    close(next);
    lm_shard *shard;
    CHECK_OK(lm_shard_create("part", &fields, LM_ZSTD, 1, NULL, &shard, &err));
    /* The shard took the lowest free descriptor. */
    assert_int_equal(dup2(full, next), next);
    lm_packer *packer;
    LM_AUTO(lm_packed) packed = {0};
    LM_AUTO_FREE uint8_t *sample = lm_alloc_zeroed(fields.sample_bytes, 1);
    CHECK_OK(lm_packer_create(&fields, LM_ZSTD, &packer, &err));
    CHECK_OK(lm_packer_pack(packer, sample, &packed, &err));
    CHECK_FAILS(lm_shard_append(shard, &packed, &err), LM_SYSTEM, "No space left on device");
    lm_packer_free(packer);
    lm_shard_free(shard);
    close(full);
    assert_int_equal(count_entries("."), 0);
    assert_int_equal(H5Fget_obj_count(H5F_OBJ_ALL, H5F_OBJ_ALL), 0);
}

TEST(an_unfinished_shard_is_not_published) {
    declare_fields(NULL, NULL);
    lm_shard *shard;
    CHECK_FAILS(lm_shard_create("no/part", &fields, LM_ZSTD, 1, NULL, &shard, &err), LM_SYSTEM,
                "No such file");
    CHECK_OK(lm_shard_create("part", &fields, LM_ZSTD, 1, NULL, &shard, &err));
    CHECK_FAILS(lm_shard_publish(shard, "shard", NULL, NULL, &err), LM_BAD_USAGE, "only 0 of 1");
    lm_shard_free(shard);
    assert_int_equal(count_entries("."), 0);
}

int main(void) {
    char folder[] = "/tmp/lightmill-shard-XXXXXX";
    if (!mkdtemp(folder) || chdir(folder) != 0)
        return 1;
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(fields_are_chosen_by_name_and_pattern),
        cmocka_unit_test(fields_that_cannot_be_stored_are_refused),
        cmocka_unit_test(what_is_written_is_read_back),
        cmocka_unit_test(a_range_that_spans_chunks_equals_its_rows),
        cmocka_unit_test(bytes_depend_on_neither_threads_nor_the_clock),
        cmocka_unit_test(a_write_that_fails_anywhere_leaves_nothing_behind),
        cmocka_unit_test(hdf5_lets_go_of_a_shard_whose_disk_stays_full),
        cmocka_unit_test(an_unfinished_shard_is_not_published),
    };
    int failed = cmocka_run_group_tests(tests, NULL, NULL);
    return failed + (rmdir(folder) != 0);
}
