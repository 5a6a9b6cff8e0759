/* From a light table's rows to the pictures in a camera's folder. */
#include <ctype.h>
#include <limits.h>
#include <stdio.h>

#include "core/letters.h"
#include "relight/folder_camera.h"

static lm_role role_at(const lm_camera_files *camera, int index) {
    return lm_name_role(lm_camera_relative(camera, camera->listing.paths[index]));
}

/* Above 0 if `path` may be the file that another machine knew as `written`. */
static int likeness(const char *path, const char *written) {
    const char *name = lm_path_name(path), *wanted = lm_path_name(written);
    size_t stem = lm_name_stem(wanted);
    if (lm_case_order_n(name, wanted, stem + 1) != 0 || lm_name_stem(name) != stem ||
        !lm_picture_is_named(name))
        return 0;
    lm_role role = lm_name_role(path);
    if (role != lm_name_role(wanted))
        return 0;
    size_t folder = name - path, before = wanted - written;
    bool same_folder = folder <= before && lm_case_order_n(path, wanted - folder, folder) == 0;
    int place = !same_folder ? 0 : folder ? 2 : 1;
    return 1 + 3 * place + !lm_case_order(name, wanted) + !strcmp(name, wanted);
}

/* The same beyond ASCII, where `folded` is what lm_letters_fold makes of `written`. */
static int folded_likeness(const char *path, const char *folded, const char *written) {
    char own[PATH_MAX];
    snprintf(own, sizeof own, "%s", path);
    lm_letters_fold(own);
    int score = likeness(own, folded);
    return score ? 2 * score + !strcmp(lm_path_name(path), lm_path_name(written)) : 0;
}

lm_status lm_match_name(const lm_camera_files *camera, const char *written, const char **image,
                        lm_error *err) {
    LM_AUTO_FREE char *wanted = lm_format("%s", written);
    if (!wanted)
        return LM_FAIL_MEMORY(err);
    for (char *at = wanted; *at; at++)
        *at = *at == '\\' ? '/' : *at;
    bool plain = lm_letters_are_ascii(wanted);
    if (!plain)
        lm_letters_fold(wanted);
    const char *rival = NULL;
    int best = 0;
    for (int i = 0; i < camera->listing.count; i++) {
        const char *path = camera->listing.paths[i];
        const char *own = lm_camera_relative(camera, path);
        int score = plain ? likeness(own, wanted) : folded_likeness(own, wanted, written);
        if (score > best)
            best = score, *image = path, rival = NULL;
        else if (score && score == best)
            rival = path;
    }
    if (!best)
        return LM_FAIL(err, LM_BAD_DATA,
                       "%s: the image '%s' is missing from %s; put it there, or "
                       "remove its row",
                       camera->tables.table, written, camera->folder);
    if (rival)
        return LM_FAIL(err, LM_BAD_DATA, "%s: '%s' may be %s or %s; name one of them exactly",
                       camera->tables.table, written, *image, rival);
    return LM_OK;
}

lm_status lm_match_frame(const lm_camera_files *camera, int frame, const char **image,
                         lm_error *err) {
    *image = NULL;
    for (int i = 0; i < camera->listing.count; i++) {
        const char *path = camera->listing.paths[i];
        if (lm_name_number(path) != frame || role_at(camera, i) != LM_ROLE_LAMP)
            continue;
        if (*image)
            return LM_FAIL(err, LM_BAD_DATA, "%s and %s are both frame %d; remove one", *image,
                           path, frame);
        *image = path;
    }
    if (!*image)
        return LM_FAIL(err, LM_BAD_DATA,
                       "%s: the image of frame %d is missing; put it there, or "
                       "remove the frame from the list",
                       camera->folder, frame);
    return LM_OK;
}

/* Whether two paths have the same letters. */
static bool same_series(const char *a, const char *b) {
    for (;; a++, b++) {
        while (*a && !isalpha((uint8_t)*a))
            a++;
        while (*b && !isalpha((uint8_t)*b))
            b++;
        if (!*a || lm_lower((uint8_t)*a) != lm_lower((uint8_t)*b))
            return *a == *b;
    }
}

/* Keeps only the series that most of the paths are of, if there is one, so that a stray preview
 * neither upsets the count nor stands in for a missing image. Gives how many are left. */
static int keep_series(const char **paths, int count) {
    const char *leader = NULL;
    for (int i = 0, lead = 0; i < count; i++) {
        leader = lead ? leader : paths[i];
        lead += same_series(leader, paths[i]) ? 1 : -1;
    }
    int members = 0, kept = 0;
    for (int i = 0; i < count; i++)
        members += same_series(leader, paths[i]);
    for (int i = 0; i < count; i++)
        if (2 * members <= count || same_series(leader, paths[i]))
            paths[kept++] = paths[i];
    return kept;
}

static lm_status refuse_count(const lm_camera_files *camera, const char **paths, int count,
                              lm_error *err) {
    lm_error_set(err, "%s has %d lights, but %s has %d images", camera->tables.table,
                 camera->lamp_count, camera->folder, count);
    if (count)
        lm_error_append(err, ", %s to %s", lm_path_name(paths[0]), lm_path_name(paths[count - 1]));
    for (int i = 1; i < count && count < camera->lamp_count; i++)
        if (lm_name_number(paths[i]) > lm_name_number(paths[i - 1]) + 1) {
            lm_error_append(err, ", and number %.0f is missing", lm_name_number(paths[i - 1]) + 1);
            break;
        }
    lm_error_append(err, "; give each row one image");
    return LM_BAD_DATA;
}

lm_status lm_match_order(lm_camera_files *camera, lm_error *err) {
    LM_AUTO_FREE const char **paths = lm_alloc(camera->listing.count, sizeof *paths);
    if (!paths)
        return LM_FAIL_MEMORY(err);
    /* The folder's own pictures, or if too few, those of the folders in it as well. */
    int count = 0;
    for (int deep = 0; deep < 2 && 2 * count <= camera->lamp_count; deep++) {
        count = 0;
        for (int i = 0; i < camera->listing.count; i++)
            if (role_at(camera, i) == LM_ROLE_LAMP &&
                (deep || !strchr(lm_camera_relative(camera, camera->listing.paths[i]), '/')))
                paths[count++] = camera->listing.paths[i];
        count = keep_series(paths, count);
    }
    if (count != camera->lamp_count)
        return refuse_count(camera, paths, count, err);
    for (int i = 0; i < count; i++)
        camera->lamps[i].image = paths[i];
    return LM_OK;
}
