#include "core/letters.h"

#include <fnmatch.h>
#include <stdlib.h>
#include <string.h>
#include <utf8proc.h>

/* glibc hands out one static object for the C locale, so this costs nothing and cannot fail. */
locale_t lm_locale_enter(void) {
    return uselocale(newlocale(LC_ALL_MASK, "C", (locale_t)0));
}

void lm_locale_leave(const locale_t *outer) {
    freelocale(uselocale(*outer));
}

int lm_case_order_n(const char *a, const char *b, size_t most) {
    for (size_t i = 0; i < most && (a[i] || b[i]); i++) {
        int order = lm_lower((uint8_t)a[i]) - lm_lower((uint8_t)b[i]);
        if (order)
            return order;
    }
    return 0;
}

bool lm_wildcard_fits(const char *pattern, const char *text) {
    LM_C_LOCALE;
    return fnmatch(pattern, text, 0) == 0;
}

bool lm_wildcard_fits_any_case(const char *pattern, const char *text) {
    LM_C_LOCALE;
    return fnmatch(pattern, text, FNM_CASEFOLD) == 0;
}

bool lm_letters_are_ascii(const char *text) {
    while (*text && (uint8_t)*text < 0x80)
        text++;
    return !*text;
}

void lm_letters_compose(char *text) {
    char *composed = lm_letters_are_ascii(text) ? NULL : (char *)utf8proc_NFC((uint8_t *)text);
    if (composed && strlen(composed) <= strlen(text))
        memcpy(text, composed, strlen(composed) + 1);
    free(composed);
}

void lm_letters_fold(char *text) {
    lm_letters_compose(text);
    uint8_t *out = (uint8_t *)text;
    for (const uint8_t *at = out, *end = at + strlen(text); at < end;) {
        int32_t code;
        ptrdiff_t length = *at < 0x80 ? 0 : utf8proc_iterate(at, end - at, &code);
        if (length <= 0) {
            *out++ = (uint8_t)lm_lower(*at++);
            continue;
        }
        bool space = utf8proc_category(code) == UTF8PROC_CATEGORY_ZS;
        uint8_t lower[4];
        ptrdiff_t size = utf8proc_encode_char(space ? ' ' : utf8proc_tolower(code), lower);
        memmove(out, size <= length ? lower : at, size <= length ? size : length);
        out += size <= length ? size : length;
        at += length;
    }
    *out = '\0';
}
