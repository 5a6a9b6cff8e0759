/* Finding a folder's light table. */
#include "core/letters.h"
#include "core/text.h"
#include "formats/light_table_frames.h"
#include "relight/folder_camera.h"

typedef enum { NO_TABLE, READS_AS_TABLE, NAMED_AS_TABLE, NAMED_AND_READS, TABLE_FORMAT } likelihood;

static bool is_text(const char *path) {
    return lm_name_has_word(lm_path_name(path) + lm_name_stem(lm_path_name(path)),
                            "txt|csv|tsv|xyz|dat");
}

static bool is_intensities(const char *path) {
    return is_text(path) && lm_wildcard_fits_any_case("*intensit*", lm_path_name(path));
}

static likelihood likelihood_of(const char *path) {
    if (lm_text_ends_with(path, ".lp") || lm_text_ends_with(path, "/" LM_LIGHT_PATTERNS))
        return TABLE_FORMAT;
    if (!is_text(path) || is_intensities(path))
        return NO_TABLE;
    bool named =
        lm_name_has_word(lm_path_name(path), "light|lights|lamps|leds|dirs|directions|positions");
    LM_AUTO(lm_light_table) table = {0};
    lm_error ignored;
    if (lm_light_table_read(path, NULL, &table, &ignored) != LM_OK)
        return named ? NAMED_AS_TABLE : NO_TABLE;
    /* Three rows may as well be a camera's matrix. */
    return named ? NAMED_AND_READS : table.count > 3 ? READS_AS_TABLE : NO_TABLE;
}

lm_status lm_table_files_find(lm_listing *listing, const char *declared, lm_table_files *files,
                              lm_error *err) {
    for (int i = 0, own = listing->count; i < own; i++)
        if (lm_name_has_word(lm_path_name(listing->paths[i]), LM_TABLE_FOLDERS) &&
            lm_path_is_folder(listing->paths[i]))
            LM_TRY(lm_listing_add(listing, listing->paths[i], 0, err));
    *files = (lm_table_files){.table = declared};
    const char *rival = NULL;
    likelihood best = NO_TABLE;
    for (int i = 0; i < listing->count; i++) {
        const char *path = listing->paths[i];
        if (is_intensities(path))
            files->intensities = path;
        if (lm_text_ends_with(path, "/filenames.txt"))
            files->names = path;
        likelihood found = declared ? NO_TABLE : likelihood_of(path);
        if (found > best)
            best = found, files->table = path, rival = NULL;
        else if (found == best && found != NO_TABLE)
            rival = path;
    }
    if (rival)
        return LM_FAIL(err, LM_BAD_DATA,
                       "%s and %s both look like the light table; remove one, or "
                       "name the right one as 'lights' in capture.yaml",
                       files->table, rival);
    return LM_OK;
}
