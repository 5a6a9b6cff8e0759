/* The whole engine, through lm_generate, with a recipe whose samples say where they came from. */
#include <hdf5.h>
#include <stdatomic.h>
#include <stdio.h>
#include <unistd.h>

#include "formats/file.h"
#include "formats/json.h"
#include "gen/generate.h"
#include "gen/recipe.h"
#include "tests/unit/scratch.h"

enum { SOURCES = 12, EACH = 23, RUN = 5, SHARD = 16 };
enum { ORDINAL, PLACE_IN_RUN, BRIGHTNESS, AUGMENTED, FACTS };

static enum { NOWHERE, IN_PREPARE, IN_RENDER, BY_EMITTING_LESS } fail_where;
static atomic_int prepares, releases;

static lm_status open_recipe(const void *settings, lm_fields *fields, lm_needs *needs, void **state,
                             lm_error *error) {
    (void)settings;
    needs->run_length = RUN;
    return lm_fields_add(fields, (lm_field){"facts", LM_INT64, {FACTS}}, (const lm_field **)state,
                         error);
}

static void do_nothing(void *thing) {
    (void)thing;
}

static lm_status prepare(const void *state, lm_panorama *panorama, void **prepared,
                         lm_error *error) {
    (void)state;
    float *pixels = *prepared = lm_image_take(&panorama->radiance).pixels;
    prepares++;
    if (fail_where == IN_PREPARE && pixels[0] == 7)
        return LM_FAIL(error, LM_BAD_DATA, "cannot be prepared");
    return LM_OK;
}

static void release(void *prepared) {
    releases += prepared != NULL;
    free(prepared);
}

static lm_status create_scratch(const void *state, void **scratch, lm_error *error) {
    (void)state;
    return (*scratch = malloc(1)) ? LM_OK : LM_FAIL_MEMORY(error);
}

static lm_status render(const void *state, const void *prepared, void *scratch, lm_run *run,
                        lm_error *error) {
    (void)scratch;
    float brightness = *(const float *)prepared;
    lm_random random = lm_run_random(run, 0);
    usleep(lm_random_below(&random, 300)); /* so that runs finish out of order */
    if (fail_where == IN_RENDER && brightness == 7 && run->first == RUN)
        return LM_FAIL(error, LM_BAD_DATA, "cannot be rendered");
    for (int i = fail_where == BY_EMITTING_LESS; i < run->count; i++) {
        const int64_t facts[FACTS] = {run->first + i, i, (int64_t)brightness, run->augment};
        memcpy(lm_field_in(state, run->sample), facts, sizeof facts);
        LM_TRY(run->emit(run, error));
    }
    return LM_OK;
}

static const lm_option no_options[] = {{0}};
static const lm_recipe recipe = {.name = "probe",
                                 .summary = "",
                                 .options = no_options,
                                 .settings_size = 1,
                                 .open = open_recipe,
                                 .close = do_nothing,
                                 .prepare = prepare,
                                 .release = release,
                                 .create_scratch = create_scratch,
                                 .free_scratch = free,
                                 .render = render};
/* Takes the place of the library's list. */
const lm_recipe *const lm_recipes[] = {&recipe, NULL};

/* Source i starts with the value i + 1. */
static void write_source(int i) {
    static const char header[] = "PF\n64 32\n-1\n";
    static float pixels[32][64 * 3];
    lm_random random = seeded(i);
    for (int y = 0; y < 32; y++)
        for (int x = 0; x < 64 * 3; x++)
            pixels[y][x] = x ? lm_random_uniform(&random, 0.1, 9) : i + 1;
    LM_AUTO_FREE char *name = lm_format("in/%c.pfm", 'a' + i);
    lm_bytes parts[] = {{(uint8_t *)header, sizeof header - 1}, {(uint8_t *)pixels, sizeof pixels}};
    CHECK_OK(lm_file_create(name, parts, 2, &err));
}

static int write_inputs(void **state) {
    assert_int_equal(enter_scratch_folder(state), 0);
    write_text("probe.yaml", "recipe: probe\nshard_samples: 16\n");
    CHECK_OK(lm_folder_create("in", &err));
    for (int i = 0; i < SOURCES; i++)
        write_source(i);
    return 0;
}

static lm_generate_summary made;

static lm_status generate(const char *out, int threads, const char *set,
                          const lm_progress *progress) {
    lm_generate_request request = {.config = "probe.yaml",
                                   .set = {set != NULL, {set}},
                                   .panoramas = {1, {"in"}},
                                   .out = out,
                                   .samples_per_source = EACH,
                                   .threads = threads,
                                   .progress = progress};
    prepares = releases = 0;
    lm_status status = lm_generate(&request, &made, &err);
    assert_int_equal(prepares, releases);
    return status;
}

static json_t *manifest_of(const char *out) {
    LM_AUTO_FREE char *path = lm_format("%s/corpus.json", out);
    json_t *manifest;
    return lm_json_read(path, &manifest, &err) == LM_OK ? manifest : NULL;
}

static void check_undisturbed(const char *out) {
    CHECK_OK(generate("undisturbed", 1, NULL, NULL));
    json_auto_t *expected = manifest_of("undisturbed"), *got = manifest_of(out);
    assert_true(json_equal(expected, got));
}

static void read_field(const char *path, const char *name, void *values) {
    hid_t file = H5Fopen(path, H5F_ACC_RDONLY, H5P_DEFAULT);
    hid_t dataset = H5Dopen2(file, name, H5P_DEFAULT);
    assert_true(H5Dread(dataset, H5T_NATIVE_INT64, H5S_ALL, H5S_ALL, H5P_DEFAULT, values) >= 0);
    H5Dclose(dataset);
    H5Fclose(file);
}

static void check_split(const char *out, lm_split split, bool augmented) {
    int64_t samples = made.split_samples[split], previous = -1;
    int64_t facts[SHARD][FACTS] = {0}, sources[SHARD] = {0};
    assert_true(samples > 0);
    for (int i = 0; i < samples; i++) {
        if (i % SHARD == 0) {
            LM_AUTO_FREE char *path =
                lm_format("%s/%s/shard-%05d.h5", out, lm_split_name(split), i / SHARD);
            read_field(path, "facts", facts);
            read_field(path, "source", sources);
        }
        int64_t source = sources[i % SHARD];
        const int64_t expected[FACTS] = {i % EACH, i % EACH % RUN, source + 1, augmented};
        assert_memory_equal(facts[i % SHARD], expected, sizeof expected);
        assert_true(i % EACH ? source == previous : source > previous);
        previous = source;
    }
}

TEST(samples_lie_in_order_and_runs_straddle_shards) {
    CHECK_OK(generate("ordered", 5, NULL, NULL));
    assert_int_equal(made.rendered, SOURCES * EACH);
    assert_int_equal(prepares, SOURCES);
    for (int split = 0; split < LM_SPLITS; split++)
        check_split("ordered", split, split == LM_TRAIN);
}

TEST(every_split_is_augmented_on_request) {
    CHECK_OK(generate("augmented", 2, "augment_all=true", NULL));
    for (int split = 0; split < LM_SPLITS; split++)
        check_split("augmented", split, true);
}

TEST(threads_change_no_byte) {
    for (int threads = 2; threads <= 64; threads *= 2) {
        LM_AUTO_FREE char *out = lm_format("threads-%d", threads);
        CHECK_OK(generate(out, threads, NULL, NULL));
        check_undisturbed(out);
    }
}

TEST(the_first_error_is_reported_and_the_work_resumes) {
    const char *const messages[] = {[IN_PREPARE] = "g.pfm: cannot be prepared",
                                    [IN_RENDER] = "g.pfm: cannot be rendered",
                                    [BY_EMITTING_LESS] = "the probe recipe made"};
    for (fail_where = BY_EMITTING_LESS; fail_where != NOWHERE; fail_where--)
        for (int threads = 1; threads <= 16; threads *= 4) {
            CHECK_FAILS(generate("failed", threads, NULL, NULL), LM_BAD_DATA, messages[fail_where]);
            assert_false(lm_path_exists("failed/corpus.json"));
        }
    CHECK_OK(generate("failed", 3, NULL, NULL));
    check_undisturbed("failed");
}

static bool stop_at(void *context, const char *unit, int64_t done, int64_t total) {
    (void)total;
    return strcmp(unit, "samples") != 0 || done < *(const int *)context;
}

TEST(a_stop_keeps_the_full_shards) {
    int limit = 5 * SHARD;
    CHECK_FAILS(generate("stopped", 1, NULL, &(lm_progress){stop_at, .context = &limit}),
                LM_STOPPED, "resume");
    assert_false(lm_path_exists("stopped/corpus.json"));
    CHECK_OK(generate("stopped", 4, NULL, NULL));
    assert_int_equal(made.rendered, SOURCES * EACH - limit);
    assert_int_equal(prepares, SOURCES - limit / EACH);
    check_undisturbed("stopped");
}

TEST(a_corpus_being_mended_has_no_manifest) {
    int limit = 0;
    CHECK_OK(generate("mended", 2, NULL, NULL));
    assert_int_equal(remove("mended/train/shard-00001.h5"), 0);
    CHECK_FAILS(generate("mended", 2, NULL, &(lm_progress){stop_at, .context = &limit}), LM_STOPPED,
                "resume");
    assert_false(lm_path_exists("mended/corpus.json"));
    CHECK_OK(generate("mended", 2, NULL, NULL));
    assert_int_equal(made.rendered, SHARD);
    check_undisturbed("mended");
}

TEST(one_thread_from_openmp_is_enough) {
    /* A region inside another gets no further threads. */
    lm_status status = LM_STOPPED;
#pragma omp parallel num_threads(2)
#pragma omp master
    status = generate("nested", 4, NULL, NULL);
    CHECK_OK(status);
    check_undisturbed("nested");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(samples_lie_in_order_and_runs_straddle_shards),
        cmocka_unit_test(every_split_is_augmented_on_request),
        cmocka_unit_test(threads_change_no_byte),
        cmocka_unit_test(the_first_error_is_reported_and_the_work_resumes),
        cmocka_unit_test(a_stop_keeps_the_full_shards),
        cmocka_unit_test(a_corpus_being_mended_has_no_manifest),
        cmocka_unit_test(one_thread_from_openmp_is_enough),
    };
    return cmocka_run_group_tests(tests, write_inputs, remove_scratch_folder);
}
