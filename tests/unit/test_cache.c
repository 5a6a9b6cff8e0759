#include "tests/unit/scratch.h"

#include <fcntl.h>
#include <glob.h>
#include <sys/wait.h>

#include "splits/cache.h"

/* Ten such entries fit in LIMIT, and eleven do not. */
enum { SIZE = 100000 };
#define LIMIT 1.1e-3

static lm_cache *open_cache(const char *folder) {
    lm_cache *cache;
    CHECK_OK(lm_cache_open(folder, LIMIT, &cache, &err));
    return cache;
}

static lm_cache_entry entry_of(int number, uint8_t *data) {
    return (lm_cache_entry){{0, number}, {{data, SIZE - 7}, {data + SIZE - 7, 7}}};
}

static void put(lm_cache *cache, int number) {
    uint8_t data[SIZE];
    memset(data, number, SIZE);
    lm_cache_entry entry = entry_of(number, data);
    lm_cache_put(cache, &entry);
}

static bool get(lm_cache *cache, int number) {
    uint8_t data[SIZE] = {0};
    lm_cache_entry entry = entry_of(number, data);
    bool hit = lm_cache_get(cache, &entry);
    for (int i = 0; hit && i < SIZE; i++)
        CHECK(data[i] == number, "byte %d of entry %d is wrong", i, number);
    return hit;
}

/* Uses the entries from `first` to `end` as one job would, and counts the hits. */
static int run_job(const char *folder, int first, int end) {
    lm_cache *cache = open_cache(folder);
    int hits = 0;
    for (int number = first; number < end; number++)
        if (get(cache, number))
            hits++;
        else
            put(cache, number);
    lm_cache_close(cache);
    return hits;
}

static size_t count_files(const char *pattern) {
    glob_t found;
    size_t count = glob(pattern, 0, NULL, &found) == 0 ? found.gl_pathc : 0;
    globfree(&found);
    return count;
}

TEST(a_damaged_short_or_misnamed_entry_is_a_miss) {
    const char *path = "damage/00000000000000000000000000000001.lightmill";
    assert_int_equal(run_job("damage", 1, 3), 0);
    for (int i = 0; i < 3; i++) {
        assert_int_equal(run_job("damage", 1, 2), 1);
        int fd = open(path, O_WRONLY);
        assert_int_equal(pwrite(fd, "xy", 2, (int[]){0, SIZE - 2, SIZE + 3}[i]), 2);
        close(fd);
        assert_int_equal(run_job("damage", 1, 2), 0);
    }
    assert_int_equal(truncate(path, SIZE), 0);
    assert_int_equal(run_job("damage", 1, 2), 0);
    assert_int_equal(rename("damage/00000000000000000000000000000002.lightmill", path), 0);
    assert_int_equal(run_job("damage", 1, 2), 0);
}

TEST(the_least_recently_used_goes_first) {
    run_job("order", 0, 10);
    assert_int_equal(run_job("order", 0, 3), 3);
    run_job("order", 10, 14);
    assert_int_equal(run_job("order", 0, 3) + run_job("order", 7, 14), 10);
    assert_int_equal(count_files("order/*"), 10);
}

TEST(a_job_larger_than_the_cache_keeps_what_fits) {
    run_job("large", 50, 60);
    assert_int_equal(run_job("large", 0, 25), 0);
    assert_int_equal(run_job("large", 0, 25), 10);
    assert_int_equal(run_job("large", 0, 25), 10);
}

TEST(other_files_are_never_removed) {
    const char *names[] = {"mixed/notes.lightmill", "mixed/00000000000000000000000000000001.exr",
                           "mixed/00000000000000000000000000000001.lightmill.bak",
                           "mixed/.shard.h5@00000000-1-0.part"};
    CHECK_OK(lm_folder_create("mixed", &err));
    for (size_t i = 0; i < LM_COUNT(names); i++)
        write_text(names[i], "mine");
    for (int job = 0; job < 3; job++)
        run_job("mixed", 10 * job, 10 * job + 10);
    for (size_t i = 0; i < LM_COUNT(names); i++)
        CHECK(lm_path_exists(names[i]), "%s is gone", names[i]);
}

TEST(processes_share_it_within_the_limit) {
    enum { PROCESSES = 6 };
    for (int i = 0; i < PROCESSES; i++)
        if (fork() == 0) {
            /* A failed check must end the child, not return to the test runner. */
            setenv("CMOCKA_TEST_ABORT", "1", 1);
            for (int job = 0; job < 10; job++)
                run_job("shared", 3 * i + job, 3 * i + job + 12);
            _exit(0);
        }
    for (int i = 0, status; i < PROCESSES; i++)
        CHECK(wait(&status) > 0 && status == 0, "a process failed");
    assert_in_range(count_files("shared/*"), 1, 10);
    assert_int_equal(count_files("shared/.*.part"), 0);
}

static lm_status write_file(void *size, const char *path, lm_error *error) {
    LM_AUTO_FREE uint8_t *data = lm_alloc_zeroed(*(size_t *)size, 1);
    return lm_file_write(path, data, *(size_t *)size, error);
}

static lm_status read_file(void *size, const char *path, lm_error *error) {
    LM_AUTO(lm_bytes) bytes = {0};
    return lm_file_read(path, *(size_t *)size, &bytes, error);
}

/* Uses one file as a job would, and tells whether it was there. */
static bool use_file(const char *folder, int number, size_t size) {
    lm_cache *cache = folder ? open_cache(folder) : NULL;
    lm_cache_file file = {{1, number}, write_file, read_file, &size};
    bool hit = lm_cache_map(cache, &file);
    if (!hit)
        CHECK_OK(lm_cache_make(cache, &file, &err));
    lm_cache_close(cache);
    return hit;
}

TEST(files_count_once_towards_the_limit) {
    run_job("files", 0, 10);
    assert_false(use_file("files", 1, 4 * (size_t)SIZE));
    assert_true(use_file("files", 1, 4 * (size_t)SIZE));
    assert_int_equal(run_job("files", 4, 10), 6);
    assert_false(use_file("files", 2, 11 * (size_t)SIZE));
    assert_int_equal(count_files("files/*"), 7);
    assert_int_equal(count_files("files/.*.part"), 0);
}

TEST(without_a_cache_a_file_is_temporary) {
    CHECK_OK(lm_folder_create("temporary", &err));
    setenv("TMPDIR", "temporary", 1);
    write_text("blocked", "not a folder");
    assert_false(use_file(NULL, 1, SIZE));
    assert_false(use_file("blocked", 1, SIZE));
    assert_int_equal(rmdir("temporary"), 0);
    lm_cache_file file = {{1}, write_file, read_file, &(size_t){SIZE}};
    CHECK_FAILS(lm_cache_make(NULL, &file, &err), LM_SYSTEM, "temporary/");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_damaged_short_or_misnamed_entry_is_a_miss),
        cmocka_unit_test(the_least_recently_used_goes_first),
        cmocka_unit_test(a_job_larger_than_the_cache_keeps_what_fits),
        cmocka_unit_test(other_files_are_never_removed),
        cmocka_unit_test(processes_share_it_within_the_limit),
        cmocka_unit_test(files_count_once_towards_the_limit),
        cmocka_unit_test(without_a_cache_a_file_is_temporary),
    };
    return cmocka_run_group_tests(tests, enter_scratch_folder, remove_scratch_folder);
}
