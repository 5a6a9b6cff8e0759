/* Letters and reals that do not depend on the locale, which a program that loads the library may
 * have set. In Turkish the C library's "TIF" is not "tif", and in German it prints 2.4 as "2,4". */
#ifndef LM_CORE_LETTERS_H
#define LM_CORE_LETTERS_H

#include <locale.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* Puts this thread in the C locale until the end of the scope. Keep JSON out of such a scope:
 * jansson asks for the decimal point through a buffer that all threads share. */
#define LM_C_LOCALE                                                                                \
    __attribute__((cleanup(lm_locale_leave), unused)) locale_t lm_outer_locale = lm_locale_enter()
locale_t lm_locale_enter(void);
void lm_locale_leave(const locale_t *outer);

/* tolower, strncasecmp and strcasecmp, for ASCII. */
static inline int lm_lower(int letter) {
    return letter >= 'A' && letter <= 'Z' ? letter - 'A' + 'a' : letter;
}
int lm_case_order_n(const char *a, const char *b, size_t most);
static inline int lm_case_order(const char *a, const char *b) {
    return lm_case_order_n(a, b, SIZE_MAX);
}
/* Whether a shell's pattern fits, byte by byte. */
bool lm_wildcard_fits(const char *pattern, const char *text);
bool lm_wildcard_fits_any_case(const char *pattern, const char *text);

bool lm_letters_are_ascii(const char *text);
/* Both change UTF-8 in place, never lengthen it, and leave other bytes as they are. The first joins
 * accents to their letters, which macOS saves apart. */
void lm_letters_compose(char *text);
/* The second also lowers letters of every script, and makes no-break spaces plain. */
void lm_letters_fold(char *text);

#endif
