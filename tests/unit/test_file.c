#include "tests/unit/scratch.h"

#include <glob.h>
#include <signal.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/wait.h>

TEST(a_file_reads_and_hashes_as_it_was_written) {
    static uint8_t data[600001];
    lm_random random = seeded(1);
    for (size_t i = 0; i < sizeof data; i++)
        data[i] = (uint8_t)lm_random_bits(&random);
    lm_bytes parts[] = {{data, 7}, {NULL, 0}, {data + 7, sizeof data - 7}};
    CHECK_OK(lm_file_write_parts("data", parts, 3, &err));

    LM_AUTO(lm_bytes) bytes = {0};
    lm_hash hash;
    CHECK_FAILS(lm_file_read("data", sizeof data - 1, &bytes, &err), LM_BAD_DATA, "data: larger");
    CHECK_OK(lm_file_read("data", sizeof data, &bytes, &err));
    assert_true(bytes.size == sizeof data && bytes.data[bytes.size] == 0);
    assert_memory_equal(bytes.data, data, sizeof data);
    CHECK_OK(lm_file_hash("data", &hash, &err));
    assert_true(lm_hash_equal(hash, lm_hash_bytes(data, sizeof data)));
}

TEST(a_failed_write_keeps_the_old_file_and_leaves_no_other) {
    write_text("kept", "old");
    struct rlimit before;
    getrlimit(RLIMIT_FSIZE, &before);
    signal(SIGXFSZ, SIG_IGN);
    setrlimit(RLIMIT_FSIZE, &(struct rlimit){4, before.rlim_max});
    lm_status status = lm_file_write("kept", "too long", 8, &err);
    setrlimit(RLIMIT_FSIZE, &before);
    CHECK_FAILS(status, LM_SYSTEM, "kept: cannot write it");

    LM_AUTO(lm_bytes) bytes = {0};
    CHECK_OK(lm_file_read("kept", 99, &bytes, &err));
    assert_string_equal((char *)bytes.data, "old");
    glob_t found;
    assert_int_equal(glob(".*.part", 0, NULL, &found), GLOB_NOMATCH);
}

TEST(only_regular_files_are_read_or_replaced) {
    LM_AUTO(lm_bytes) bytes = {0};
    assert_int_equal(mkfifo("pipe", 0600), 0);
    CHECK_FAILS(lm_file_read("pipe", 9, &bytes, &err), LM_BAD_DATA, "not a regular file");
    CHECK_FAILS(lm_file_write("pipe", "x", 1, &err), LM_BAD_USAGE, "not a regular file");
    CHECK_FAILS(lm_file_read("absent", 9, &bytes, &err), LM_SYSTEM, "absent: cannot open it");
}

TEST(a_temporary_name_is_abandoned_once_its_process_has_ended) {
    LM_AUTO_FREE char *mine = lm_file_temporary_name(".", "a@b");
    LM_AUTO_FREE char *next = lm_file_temporary_name(".", "a@b");
    assert_string_not_equal(mine, next);
    assert_false(lm_file_is_abandoned(lm_path_name(mine)));
    assert_false(lm_file_is_abandoned(".notes@home.part"));

    pid_t child = fork();
    if (child == 0)
        _exit(lm_file_create(lm_file_temporary_name(".", "left"), NULL, 0, &err));
    assert_int_equal(waitpid(child, NULL, 0), child);
    glob_t found;
    assert_int_equal(glob(".left*", 0, NULL, &found), 0);
    assert_true(lm_file_is_abandoned(found.gl_pathv[0]));
    globfree(&found);
}

TEST(folders_are_made_with_those_above_them) {
    for (int again = 0; again < 2; again++)
        CHECK_OK(lm_folder_create("a/b//c/", &err));
    assert_true(lm_path_is_folder("a/b/c"));
    write_text("a/file", "");
    CHECK_FAILS(lm_folder_create("a/file", &err), LM_SYSTEM, "cannot make this folder");
}

TEST(a_path_splits_into_folder_and_name) {
    static const char *const cases[][3] = {
        {"a/b/c", "a/b", "c"}, {"c", ".", "c"}, {"/c", "/", "c"}};
    for (size_t i = 0; i < LM_COUNT(cases); i++) {
        LM_AUTO_FREE char *folder = lm_path_folder(cases[i][0]);
        assert_string_equal(folder, cases[i][1]);
        assert_string_equal(lm_path_name(cases[i][0]), cases[i][2]);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_file_reads_and_hashes_as_it_was_written),
        cmocka_unit_test(a_failed_write_keeps_the_old_file_and_leaves_no_other),
        cmocka_unit_test(only_regular_files_are_read_or_replaced),
        cmocka_unit_test(a_temporary_name_is_abandoned_once_its_process_has_ended),
        cmocka_unit_test(folders_are_made_with_those_above_them),
        cmocka_unit_test(a_path_splits_into_folder_and_name),
    };
    return cmocka_run_group_tests(tests, enter_scratch_folder, remove_scratch_folder);
}
