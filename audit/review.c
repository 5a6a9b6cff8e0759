#include "audit/review.h"

#include <string.h>

#include "audit/page_shell.h"
#include "audit/tree.h"
#include "core/loop.h"
#include "formats/codes.h"
#include "matting/foreground.h"

LM_EMBED(review_html, "review.html");
LM_EMBED(review_css, "review.css");
LM_EMBED(review_decisions_js, "review_decisions.js");
LM_EMBED(review_js, "review.js");

lm_status lm_review_take(const char *folder, const char *table, lm_pseudo_labels *labels,
                         lm_error *err) {
    LM_AUTO_FREE char *path = lm_format("%s/" LM_DECISIONS_FILE, folder);
    LM_AUTO_FREE char *backup = lm_format("%s/" LM_DECISIONS_FILE ".old", folder);
    if (!path || !backup)
        return LM_FAIL_MEMORY(err);
    LM_TRY(lm_decisions_read(table, labels, err));
    LM_AUTO(lm_bytes) old = {0};
    if (lm_path_exists(path)) {
        LM_TRY(lm_file_read(path, SIZE_MAX, &old, err));
        LM_TRY(lm_file_write(backup, old.data, old.size, err));
    }
    return lm_decisions_write(path, labels, err);
}

/* It names the pictures and the browser's record, so that neither outlives its matte. */
static lm_hash_hex identify(const lm_pseudo_label *label) {
    lm_hash files = lm_hash_join(label->image_hash, label->matte_hash);
    lm_hash_hex hex =
        lm_hash_format(lm_hash_join(files, lm_hash_bytes(label->name, strlen(label->name))));
    hex.text[16] = '\0';
    return hex;
}

static lm_status read_picture(const char *folder, const char *file, lm_hash hash,
                              const lm_read_options *options, lm_picture *picture, lm_error *err) {
    LM_AUTO_FREE char *path = lm_format("%s/%s", folder, file);
    LM_AUTO(lm_bytes) bytes = {0};
    if (!path)
        return LM_FAIL_MEMORY(err);
    if (lm_file_read(path, LM_PICTURE_MAX_BYTES, &bytes, err))
        return LM_BAD_DATA;
    if (!lm_hash_equal(lm_hash_bytes(bytes.data, bytes.size), hash))
        return LM_FAIL(err, LM_BAD_DATA,
                       "%s has changed; remove it, and run `matte ensemble --resume`", path);
    return lm_picture_decode(&bytes, path, options, picture, err);
}

/* A browser blends encoded values, so the foreground is estimated in those. */
static lm_status cut_out(const uint8_t *codes, lm_image *image, const lm_image *alpha,
                         const char *path, lm_error *err) {
    for (size_t i = 0; i < lm_image_values(image); i++)
        image->pixels[i] = (float)codes[i] * (1.f / UINT8_MAX);
    LM_AUTO(lm_image) colour = {0};
    LM_TRY(lm_foreground_estimate(image, alpha, 1, &colour, NULL, err));
    LM_AUTO_FREE uint8_t *rgb = lm_codes_create(&colour, 8, true);
    LM_AUTO_FREE uint8_t *cover = lm_codes_create(alpha, 8, true);
    LM_AUTO_FREE uint8_t *rgba = lm_alloc_zeroed(lm_image_area(alpha), 4);
    if (!rgb || !cover || !rgba)
        return LM_FAIL_MEMORY(err);
    for (size_t i = 0; i < lm_image_area(alpha); i++)
        if ((rgba[4 * i + 3] = cover[i]))
            memcpy(rgba + 4 * i, rgb + 3 * i, 3);
    return lm_picture_write_codes(path, rgba, (lm_size){alpha->width, alpha->height}, 4, 8, err);
}

/* The photograph is saved anew, since a browser cannot show every format. */
static lm_status make_pictures(const char *folder, const lm_pseudo_label *label, lm_error *err) {
    enum { QUALITY = 92 };
    LM_AUTO_FREE char *photo = lm_format("%s/review/%s.jpg", folder, identify(label).text);
    LM_AUTO_FREE char *cut = lm_format("%s/review/%s.png", folder, identify(label).text);
    if (!photo || !cut)
        return LM_FAIL_MEMORY(err);
    if (lm_path_exists(photo) && lm_path_exists(cut))
        return LM_OK;
    LM_AUTO(lm_picture) image = {0}, matte = {0};
    LM_TRY(read_picture(folder, label->image, label->image_hash, &(lm_read_options){.rgb = true},
                        &image, err));
    LM_TRY(read_picture(folder, label->matte, label->matte_hash, &(lm_read_options){.data = true},
                        &matte, err));
    const lm_size size = {image.image.width, image.image.height};
    if (matte.image.width != size.width || matte.image.height != size.height ||
        matte.image.channels != 1)
        return LM_FAIL(err, LM_BAD_DATA, "%s is no matte of %s", label->matte, label->image);
    LM_AUTO_FREE uint8_t *codes = lm_codes_create(&image.image, 8, false);
    LM_AUTO(lm_bytes) jpeg = {0};
    if (!codes)
        return LM_FAIL_MEMORY(err);
    LM_TRY(lm_jpeg_encode(codes, size, 3, QUALITY, &jpeg, err));
    LM_TRY(lm_file_write(photo, jpeg.data, jpeg.size, err));
    return cut_out(codes, &image.image, &matte.image, cut, err);
}

static lm_status make_all(const char *folder, const lm_pseudo_labels *labels, int threads,
                          const lm_progress *progress, bool *shown, lm_error *err) {
    lm_loop loop = {(int64_t)labels->count, err, 1, progress, "photographs"};
#pragma omp parallel num_threads(threads)
    for (lm_turn turn = {0}; lm_loop_next(&loop, &turn);) {
        turn.status = make_pictures(folder, &labels->items[turn.index], &turn.err);
        shown[turn.index] = turn.status == LM_OK;
        if (turn.status == LM_BAD_DATA) {
#pragma omp critical(lm_loop)
            lm_progress_note(progress, "left out: %s", turn.err.message);
            turn.status = LM_OK;
        }
    }
    return loop.status;
}

static json_t *describe(const lm_pseudo_label *label, bool shown) {
    return json_pack("{ss ss ss ss ss si si sf si ss sb sb}", "key", identify(label).text, "name",
                     label->name, "matte", label->matte, "map", label->map, "matte_hash",
                     lm_hash_format(label->matte_hash).text, "width", label->size.width, "height",
                     label->size.height, "disagreement", label->disagreement, "members",
                     label->members, "decision", lm_decision_name(label->decision), "outdated",
                     label->outdated, "shown", shown);
}

lm_status lm_review_write(const char *folder, const lm_pseudo_labels *labels, int threads,
                          const lm_progress *progress, lm_error *err) {
    LM_AUTO_FREE char *pictures = lm_format("%s/review", folder);
    LM_AUTO_FREE char *path = lm_format("%s/" LM_REVIEW_PAGE, folder);
    LM_AUTO_FREE bool *shown = lm_alloc_zeroed(labels->count, sizeof *shown);
    if (!pictures || !path || !shown)
        return LM_FAIL_MEMORY(err);
    if (!labels->count)
        return LM_FAIL(err, LM_BAD_DATA, "%s has no matte yet; run `matte ensemble --resume`",
                       folder);
    LM_TRY(lm_folder_create(pictures, err));
    LM_TRY(make_all(folder, labels, threads, progress, shown, err));
    json_t *list = json_array();
    for (size_t i = 0; i < labels->count; i++)
        lm_tree_push(&list, describe(&labels->items[i], shown[i]));
    json_auto_t *data = json_pack("{si so}", "members", labels->members, "photographs", list);
    const lm_page page = {review_html, review_css, data, {review_decisions_js, review_js}};
    return lm_page_write(&page, path, err);
}
