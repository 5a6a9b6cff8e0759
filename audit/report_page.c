/* The page is a fixed shell around the report's JSON, which its script turns into elements. So a
 * user's text is never part of the markup. */
#include "audit/report.h"
#include "audit/tree.h"

#define EMBED(name, file)                                                                          \
    __asm__(".pushsection .rodata\n" #name ": .incbin \"audit/page/" file                          \
            "\"\n.byte 0\n.popsection");                                                           \
    extern const char(name)[] __attribute__((visibility("hidden")))

EMBED(page_html, "page.html");
EMBED(page_css, "page.css");
EMBED(page_elements_js, "elements.js");
EMBED(page_plots_js, "plots.js");
EMBED(page_gallery_js, "gallery.js");
EMBED(page_js, "page.js");

/* In bytes. With every kind of finding they come to under 19 MB. */
enum { TILES = 11000000, SOURCES = 3000000, OTHER_LIST = 300000, CASES = 60000 };
#define STYLE (JSON_COMPACT | JSON_ENCODE_ANY | JSON_REAL_PRECISION(7))

typedef struct {
    char *text; /* NULL only to count */
    size_t size;
} script;

/* With no '<' in it, nothing can end the script element or open a comment. */
static int append(const char *part, size_t size, void *context) {
    script *s = context;
    for (size_t i = 0; i < size; i++) {
        size_t length = part[i] == '<' ? 6 : 1;
        if (s->text)
            memcpy(s->text + s->size, length > 1 ? "\\u003c" : part + i, length);
        s->size += length;
    }
    return 0;
}

static size_t size_of(const json_t *value) {
    script s = {0};
    json_dump_callback(value, append, &s, STYLE);
    return s.size;
}

/* Keeps the start of a list or an object that fits, and adds what it drops to `*cut`. */
static void fit(json_t *parent, const char *name, size_t budget, size_t *cut) {
    json_t *list = json_object_get(parent, name), *value;
    size_t used = 0, kept = 0;
    while (kept < json_array_size(list) &&
           (used += size_of(json_array_get(list, kept)) + 1) <= budget)
        kept++;
    for (; json_array_size(list) > kept; ++*cut)
        json_array_remove(list, json_array_size(list) - 1);
    const char *key;
    void *next;
    json_object_foreach_safe(list, next, key, value) {
        if ((used += size_of(value) + 6 * strlen(key) + 4) > budget)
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
    if (size_of(json_object_get(page, "croissant")) > OTHER_LIST)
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

static lm_bytes part(const char *text) {
    return (lm_bytes){(uint8_t *)text, strlen(text)};
}

lm_status lm_report_write_page(const json_t *report, json_t *tiles, const char *path,
                               lm_error *err) {
    json_auto_t *page = abridge(report, tiles);
    LM_AUTO_FREE char *text = page ? malloc(size_of(page)) : NULL;
    script data = {text};
    if (!text || json_dump_callback(page, append, &data, STYLE))
        return LM_FAIL_MEMORY(err);
    const lm_bytes parts[] = {
        part(page_html),
        part("<style>\n"),
        part(page_css),
        part("</style>\n<script type=\"application/json\" id=\"report\">"),
        {(uint8_t *)text, data.size},
        part("</script>\n<script>\n\"use strict\";\n"),
        part(page_elements_js),
        part(page_plots_js),
        part(page_gallery_js),
        part(page_js),
        part("</script>\n"),
    };
    return lm_file_write_parts(path, parts, LM_COUNT(parts), err);
}
