#include "formats/landmarks.h"

#include <math.h>
#include <string.h>

#include "core/letters.h"
#include "core/text.h"
#include "formats/json.h"
#include "formats/landmarks_parts.h"
#include "formats/table.h"
#include "formats/text_file.h"

void lm_landmarks_free(lm_landmarks *landmarks) {
    free(landmarks->points);
    *landmarks = (lm_landmarks){0};
}

lm_status lm_landmarks_create(const char *path, int64_t frames, int64_t count,
                              lm_landmarks *landmarks, lm_error *err) {
    if (frames < 1 || count < 1)
        return LM_FAIL(err, LM_BAD_DATA, "%s: no landmarks; give an x and a y for each", path);
    if (count > LM_MAX_LANDMARKS || frames > LM_MAX_LANDMARK_POINTS / count)
        return LM_FAIL(err, LM_BAD_DATA,
                       "%s: %lld frames of %lld landmarks; give at most %d a frame and %d in all",
                       path, (long long)frames, (long long)count, LM_MAX_LANDMARKS,
                       LM_MAX_LANDMARK_POINTS);
    *landmarks =
        (lm_landmarks){(int)frames, (int)count, lm_alloc(frames * count, sizeof(lm_landmark))};
    if (!landmarks->points)
        return LM_FAIL_MEMORY(err);
    for (int64_t i = 0; i < frames * count; i++)
        landmarks->points[i] = (lm_landmark){NAN, NAN};
    return LM_OK;
}

static json_t *member(json_t *object, const char *name) {
    const char *key;
    json_t *value;
    json_object_foreach(object, key, value) if (!lm_case_order(key, name)) return value;
    return NULL;
}

/* The list that objects such as {"landmarks": [...]} hold. */
static json_t *unwrap(json_t *value) {
    static const char *const names[] = {"landmarks", "points", "keypoints", "frames", "faces"};
    for (size_t i = 0; i < LM_COUNT(names); i++)
        if (member(value, names[i]))
            return unwrap(member(value, names[i]));
    return value;
}

static bool read_point(json_t *value, lm_landmark *point) {
    bool listed = json_array_size(value) == 2 || json_array_size(value) == 3;
    json_t *x = listed ? json_array_get(value, 0) : member(value, "x");
    json_t *y = listed ? json_array_get(value, 1) : member(value, "y");
    if (json_is_number(x) && json_is_number(y))
        *point = (lm_landmark){json_number_value(x), json_number_value(y)};
    return (json_is_number(x) && json_is_number(y)) || (json_is_null(x) && json_is_null(y));
}

/* The first item that says anything. */
static json_t *first_item(json_t *list) {
    for (size_t i = 0; i < json_array_size(list); i++) {
        json_t *item = unwrap(json_array_get(list, i));
        if (!json_is_null(item) && !(json_is_array(item) && !json_array_size(item)))
            return item;
    }
    return NULL;
}

static size_t count_points(json_t *face) {
    return (json_array_size(face) + json_is_number(first_item(face))) /
           (json_is_number(first_item(face)) ? 2 : 1);
}

static lm_status read_face(const char *path, json_t *face, int frame, lm_landmarks *landmarks,
                           lm_error *err) {
    if (json_is_null(face) || (json_is_array(face) && !json_array_size(face)))
        return LM_OK;
    if (count_points(face) != (size_t)landmarks->count)
        return LM_FAIL(err, LM_BAD_DATA,
                       "%s: frame %d has %zu landmarks, not %d; write null for a missing one", path,
                       frame, count_points(face), landmarks->count);
    bool flat = json_is_number(first_item(face));
    for (size_t i = 0; i < (size_t)landmarks->count; i++) {
        json_auto_t *item =
            flat ? json_pack("[OO]", json_array_get(face, 2 * i), json_array_get(face, 2 * i + 1))
                 : json_incref(json_array_get(face, i));
        if (!json_is_null(item) &&
            !read_point(item, &landmarks->points[(size_t)frame * landmarks->count + i]))
            return LM_FAIL(err, LM_BAD_DATA,
                           "%s: landmark %zu of frame %d is not a point; write [x, y], or null",
                           path, i, frame);
    }
    return LM_OK;
}

static lm_status read_json(const char *path, lm_landmarks *landmarks, lm_error *err) {
    LM_AUTO(lm_bytes) text = {0};
    LM_TRY(lm_text_file_read(path, LM_TABLE_MAX_BYTES, &text, err));
    json_auto_t *root = NULL;
    LM_TRY(lm_json_parse(path, (char *)text.data, text.size, &root, err));
    json_t *list = unwrap(root), *first = first_item(list);
    bool single = json_is_number(first) || read_point(first, &(lm_landmark){0});
    int64_t frames = single ? 1 : (int64_t)json_array_size(list);
    LM_TRY(lm_landmarks_create(path, frames, (int64_t)count_points(single ? list : first),
                               landmarks, err));
    for (int frame = 0; frame < frames; frame++)
        LM_TRY(read_face(path, single ? list : unwrap(json_array_get(list, frame)), frame,
                         landmarks, err));
    return LM_OK;
}

lm_status lm_landmarks_read(const char *path, lm_landmarks *landmarks, lm_error *err) {
    lm_status status = lm_text_ends_with(path, ".json")
                           ? read_json(path, landmarks, err)
                           : lm_landmarks_read_table(path, landmarks, err);
    if (status != LM_OK)
        lm_landmarks_free(landmarks);
    return status;
}

void lm_landmarks_to_pixels(lm_landmarks *landmarks, lm_size size) {
    size_t total = (size_t)landmarks->frames * (size_t)landmarks->count;
    for (size_t i = 0; i < total; i++)
        if (fabs(landmarks->points[i].x) > 2 || fabs(landmarks->points[i].y) > 2)
            return;
    for (size_t i = 0; i < total; i++) {
        landmarks->points[i].x *= size.width;
        landmarks->points[i].y *= size.height;
    }
}
