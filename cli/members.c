#include "cli/members.h"

#include <stdio.h>

void lm_print_members(const json_t *summary) {
    json_t *members = json_object_get(summary, "members");
    json_int_t epoch = json_integer_value(json_object_get(summary, "epoch"));
    printf("mixture of %zu, seed %lld, %lld training samples an epoch, %lld scenes shared\n\n",
           json_array_size(members), json_integer_value(json_object_get(summary, "seed")), epoch,
           json_integer_value(json_object_get(summary, "shared_scenes")));
    printf("%6s %11s %11s %9s %9s  %s\n", "share", "an epoch", "train", "val", "test", "corpus");
    for (size_t i = 0; i < json_array_size(members); i++) {
        const char *path;
        json_int_t draws, train, val, test;
        if (json_unpack(json_array_get(members, i), "{ss sI s{sI sI sI}}", "path", &path, "draws",
                        &draws, "splits", "train", &train, "val", &val, "test", &test) == 0)
            printf("%5.1f%% %11lld %11lld %9lld %9lld  %s\n", epoch ? 100.0 * draws / epoch : 0,
                   draws, train, val, test, path);
    }
}
