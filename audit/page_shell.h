/* A page is a fixed shell around some JSON, which its script turns into elements. So a user's text
 * is never part of the markup. */
#ifndef LM_AUDIT_PAGE_SHELL_H
#define LM_AUDIT_PAGE_SHELL_H

#include <jansson.h>

#include "core/error.h"

/* Declares the text of a file in audit/page. The Makefile lists the sources that use it. */
#define LM_EMBED(name, file)                                                                       \
    __asm__(".pushsection .rodata\n" #name ": .incbin \"audit/page/" file                          \
            "\"\n.byte 0\n.popsection");                                                           \
    extern const char(name)[] __attribute__((visibility("hidden")))

/* Its own style and scripts follow page.css and elements.js, which calls the data `report`. */
typedef struct {
    const char *html, *css;
    const json_t *data;     /* NULL is reported as a lack of memory */
    const char *scripts[3]; /* those not needed are NULL */
} lm_page;

lm_status lm_page_write(const lm_page *page, const char *path, lm_error *err) LM_CHECKED;
/* The bytes that a value takes in a page. */
size_t lm_page_size(const json_t *value);

#endif
