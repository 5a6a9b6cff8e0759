/* The audit's page, and what is cut to keep it small. */
#include "audit/page_shell.h"
#include "audit/report.h"
#include "audit/tree.h"

LM_EMBED(page_html, "page.html");
LM_EMBED(page_plots_js, "plots.js");
LM_EMBED(page_gallery_js, "gallery.js");
LM_EMBED(page_js, "page.js");

/* In bytes. With every kind of finding they come to under 19 MB. */
enum { TILES = 11000000, SOURCES = 3000000, OTHER_LIST = 300000, CASES = 60000 };

/* Keeps the start of a list or an object that fits, and adds what it drops to `*cut`. */
static void fit(json_t *parent, const char *name, size_t budget, size_t *cut) {
    json_t *list = json_object_get(parent, name), *value;
    size_t used = 0, kept = 0;
    while (kept < json_array_size(list) &&
           (used += lm_page_size(json_array_get(list, kept)) + 1) <= budget)
        kept++;
    for (; json_array_size(list) > kept; ++*cut)
        json_array_remove(list, json_array_size(list) - 1);
    const char *key;
    void *next;
    json_object_foreach_safe(list, next, key, value) {
        if ((used += lm_page_size(value) + 6 * strlen(key) + 4) > budget)
            *cut += json_object_del(list, key) == 0;
    }
}

static json_t *abridge(const json_t *report, json_t *tiles) {
    json_t *page = json_deep_copy(report);
    if (tiles)
        lm_tree_put(&page, "gallery", json_copy(tiles));
    if (page && strcmp(lm_tree_text(report, "kind"), "panoramas") != 0)
        lm_tree_put(&page, "croissant", lm_report_croissant(report));
    size_t cut = 0, pictures = 0;
    fit(page, "gallery", TILES, &pictures);
    fit(page, "rejects", OTHER_LIST, &cut);
    if (lm_page_size(json_object_get(page, "croissant")) > OTHER_LIST)
        json_object_del(page, "croissant");
    json_t *datasheet = json_object_get(page, "datasheet");
    fit(datasheet, "sources", SOURCES, &cut);
    static const char *const lists[] = {"subjects", "skipped", "collections", "configs"};
    for (size_t i = 0; i < LM_COUNT(lists); i++)
        fit(datasheet, lists[i], OTHER_LIST, &cut);
    json_t *balance = json_object_get(json_object_get(page, "plots"), "balance");
    fit(balance, "source_tags", CASES, &cut);
    fit(balance, "subject_tags", CASES, &cut);
    const json_t *findings = json_object_get(page, "findings");
    for (size_t i = 0; i < json_array_size(findings); i++)
        fit(json_array_get(findings, i), "cases", CASES, &cut);
    lm_tree_put(&page, "cut", json_integer((json_int_t)cut));
    return page;
}

lm_status lm_report_write_page(const json_t *report, json_t *tiles, const char *path,
                               lm_error *err) {
    json_auto_t *data = abridge(report, tiles);
    const lm_page page = {page_html, "", data, {page_plots_js, page_gallery_js, page_js}};
    return lm_page_write(&page, path, err);
}
