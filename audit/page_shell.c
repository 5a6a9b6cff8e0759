#include "audit/page_shell.h"

#include <string.h>

#include "formats/file.h"

LM_EMBED(page_css, "page.css");
LM_EMBED(page_elements_js, "elements.js");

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

size_t lm_page_size(const json_t *value) {
    script s = {0};
    json_dump_callback(value, append, &s, STYLE);
    return s.size;
}

static lm_bytes part(const char *text) {
    return (lm_bytes){(uint8_t *)text, text ? strlen(text) : 0};
}

lm_status lm_page_write(const lm_page *page, const char *path, lm_error *err) {
    LM_AUTO_FREE char *text = page->data ? malloc(lm_page_size(page->data)) : NULL;
    script data = {text};
    if (!text || json_dump_callback(page->data, append, &data, STYLE))
        return LM_FAIL_MEMORY(err);
    const lm_bytes parts[] = {
        part(page->html),
        part("<style>\n"),
        part(page_css),
        part(page->css),
        part("</style>\n<script type=\"application/json\" id=\"report\">"),
        {(uint8_t *)text, data.size},
        part("</script>\n<script>\n\"use strict\";\n"),
        part(page_elements_js),
        part(page->scripts[0]),
        part(page->scripts[1]),
        part(page->scripts[2]),
        part("</script>\n"),
    };
    return lm_file_write_parts(path, parts, LM_COUNT(parts), err);
}
