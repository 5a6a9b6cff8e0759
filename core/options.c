#include "core/options.h"

#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "core/geometry.h"
#include "core/letters.h"
#include "core/text.h"

lm_status lm_options_reset(const lm_option *table, void *settings, lm_error *err) {
    for (const lm_option *option = table; option->name; option++)
        if (option->type == LM_OPTION_GROUP)
            LM_TRY(lm_options_reset(option->children, lm_option_value(option, settings), err));
        else if (option->fallback)
            LM_TRY(lm_option_parse(option, option->fallback, settings, err));
    return LM_OK;
}

const lm_option *lm_options_find(const lm_option *table, const char *name) {
    for (const lm_option *option = table; option->name; option++)
        if (lm_text_distance(option->name, name) == 0)
            return option;
    return NULL;
}

const char *lm_options_nearest(const lm_option *table, const char *name) {
    const char *nearest = table->name;
    for (const lm_option *option = table; option->name; option++)
        if (lm_text_distance(option->name, name) < lm_text_distance(nearest, name))
            nearest = option->name;
    return nearest;
}

const char *lm_option_choice(const lm_option *option, int index, int *length) {
    const char *at = option->choices;
    for (; index > 0; index--) {
        at = strchr(at, '|');
        if (!at)
            return NULL;
        at++;
    }
    *length = (int)strcspn(at, "|");
    return at;
}

const char *lm_option_form(const lm_option *option) {
    static const char *const forms[] = {
        [LM_OPTION_FLAG] = "true or false",
        [LM_OPTION_INT] = "a whole number",
        [LM_OPTION_LONG] = "a whole number",
        [LM_OPTION_REAL] = "a number",
        [LM_OPTION_TEXT] = "text",
        [LM_OPTION_PATH] = "a path",
        [LM_OPTION_SIZE] = "WIDTHxHEIGHT",
        [LM_OPTION_REALS] = "a list of numbers",
        [LM_OPTION_DISTRIBUTION] = "a number, [low, high], normal(mean, deviation) or choice(a, b)",
        [LM_OPTION_TEXTS] = "a list of texts",
        [LM_OPTION_GROUP] = "keys",
        [LM_OPTION_NAMED] = "named entries",
    };
    return option->type == LM_OPTION_CHOICE ? option->choices : forms[option->type];
}

/* Keeps the 15 digits that JSON is written with, so that a value read back is the same value. */
static bool scan_number(const char **cursor, double *value) {
    if (!lm_text_number(cursor, value))
        return false;
    LM_C_LOCALE;
    char digits[32];
    snprintf(digits, sizeof digits, "%.15g", *value);
    if (*value != floor(*value))
        *value = strtod(digits, NULL);
    *value += 0.0; /* -0 is 0 */
    return true;
}

static bool bounded(const lm_option *option) {
    return option->min != 0 || option->max != 0;
}

static lm_status check_range(const lm_option *option, double value, lm_error *err) {
    if (bounded(option) && (value < option->min || value > option->max))
        return LM_FAIL(err, LM_BAD_USAGE, "%.16g is out of range; give %.16g to %.16g", value,
                       option->min, option->max);
    return LM_OK;
}

static lm_status parse_real(const lm_option *option, const char *text, double *value,
                            lm_error *err) {
    const char *at = text;
    if (!scan_number(&at, value) || *at)
        return LM_FAIL(err, LM_BAD_USAGE, "'%s' is not a number%s", text,
                       *at == ',' ? "; use a decimal point, and no thousands separator" : "");
    return check_range(option, *value, err);
}

static lm_status parse_whole(const lm_option *option, const char *text, void *out, lm_error *err) {
    double value, limit = option->type == LM_OPTION_INT ? INT_MAX : 0x1p53 - 1;
    LM_TRY(parse_real(option, text, &value, err));
    /* "5.000" is five thousand in half the world. */
    const char *point = strchr(text, '.');
    if (value != floor(value) || (point && strlen(point) == 4 && !strpbrk(point, "eE")))
        return LM_FAIL(err, LM_BAD_USAGE, "'%s' is not a whole number; write digits alone", text);
    if (fabs(value) > limit)
        return LM_FAIL(err, LM_BAD_USAGE, "%s is too large; the limit is %.0f", text, limit);
    if (option->type == LM_OPTION_INT)
        *(int *)out = (int)value;
    else
        *(int64_t *)out = (int64_t)value;
    return LM_OK;
}

static lm_status parse_flag(const char *text, bool *value, lm_error *err) {
    static const char *const words[] = {"false", "true", "no", "yes", "off", "on", "0", "1"};
    for (size_t i = 0; i < LM_COUNT(words); i++)
        if (lm_case_order(text, words[i]) == 0) {
            *value = i % 2;
            return LM_OK;
        }
    return LM_FAIL(err, LM_BAD_USAGE, "'%s' is neither true nor false", text);
}

static lm_status parse_choice(const lm_option *option, const char *text, int *value,
                              lm_error *err) {
    const char *choice;
    for (int index = 0, length; (choice = lm_option_choice(option, index, &length)); index++) {
        char name[64];
        snprintf(name, sizeof name, "%.*s", length, choice);
        if (lm_text_distance(name, text) == 0) {
            *value = index;
            return LM_OK;
        }
    }
    return LM_FAIL(err, LM_BAD_USAGE, "'%s' is not one of %s", text, option->choices);
}

/* Reads "[a, b]" or "(a, b)" to the end of the text. Returns the count, or 0. */
static int scan_list(const char *at, double *values, int most) {
    at += strspn(at, " ");
    if (*at != '[' && *at != '(')
        return 0;
    int count = 0;
    do {
        at++;
        if (count == most || !scan_number(&at, &values[count++]))
            return 0;
    } while (*at == ',');
    return (*at == ']' || *at == ')') && !at[1] ? count : 0;
}

static lm_status parse_size(const lm_option *option, const char *text, lm_size *size,
                            lm_error *err) {
    double sides[2] = {0};
    if (scan_list(text, sides, 2) != 2) {
        /* Not by strtod alone, to which "0x10" is one number. */
        char width[10], height[10], extra;
        if (sscanf(text, "%9[0-9]%*[ xX*×]%9[0-9]%c", width, height, &extra) != 2)
            return LM_FAIL(err, LM_BAD_USAGE, "'%s' is not a size; write WIDTHxHEIGHT, as 192x256",
                           text);
        sides[0] = (double)strtol(width, NULL, 10);
        sides[1] = (double)strtol(height, NULL, 10);
    }
    for (int i = 0; i < 2; i++) {
        LM_TRY(check_range(option, sides[i], err));
        if (sides[i] != floor(sides[i]) || fabs(sides[i]) > INT_MAX)
            return LM_FAIL(err, LM_BAD_USAGE, "'%s' is not a size in whole pixels", text);
    }
    *size = (lm_size){(int)sides[0], (int)sides[1]};
    return lm_image_check_size(size->width, size->height, err) ? LM_BAD_USAGE : LM_OK;
}

static lm_status parse_reals(const lm_option *option, const char *text, double *values,
                             lm_error *err) {
    /* On a command line the brackets would need quoting, so they may be left out. */
    char bracketed[256];
    bool bare = strchr(text, ',') && !strpbrk(text, "([") && strlen(text) + 2 < sizeof bracketed;
    snprintf(bracketed, sizeof bracketed, "[%s]", text);
    if (scan_list(bare ? bracketed : text, values, option->count) != option->count)
        return LM_FAIL(err, LM_BAD_USAGE, "'%s' is not a list of %d numbers, as [1, 2]", text,
                       option->count);
    for (int i = 0; i < option->count; i++)
        LM_TRY(check_range(option, values[i], err));
    return LM_OK;
}

static lm_status parse_distribution(const lm_option *option, const char *text, lm_distribution *d,
                                    lm_error *err) {
    size_t word = strcspn(text, " ([");
    *d = (lm_distribution){.kind = LM_FIXED, .count = 1};
    if (!strpbrk(text, "([")) {
        LM_TRY(parse_real(option, text, &d->values[0], err));
    } else {
        d->count = scan_list(text + word, d->values, LM_MAX_CHOICES);
        if (d->count == 2 && (word == 0 || (word == 7 && !lm_case_order_n(text, "uniform", word))))
            d->kind = LM_UNIFORM;
        else if (d->count == 2 && word == 6 && !lm_case_order_n(text, "normal", word))
            d->kind = LM_NORMAL;
        else if (d->count > 0 && word == 6 && !lm_case_order_n(text, "choice", word))
            d->kind = LM_CHOICE;
        else
            return LM_FAIL(err, LM_BAD_USAGE,
                           "'%s' is not a number, [low, high], normal(mean, deviation) or "
                           "choice(a, b, ...) with up to %d choices",
                           text, LM_MAX_CHOICES);
    }
    d->low = d->high = d->values[0];
    for (int i = 0; i < (d->kind == LM_NORMAL ? 1 : d->count); i++) {
        LM_TRY(check_range(option, d->values[i], err));
        d->low = fmin(d->low, d->values[i]);
        d->high = fmax(d->high, d->values[i]);
    }
    if (d->kind == LM_UNIFORM && d->values[0] > d->values[1])
        return LM_FAIL(err, LM_BAD_USAGE, "'%s' runs backwards; write [low, high]", text);
    if (d->kind == LM_NORMAL) {
        if (d->values[1] < 0)
            return LM_FAIL(err, LM_BAD_USAGE, "the deviation in '%s' is negative", text);
        d->low = fmax(d->low - 4 * d->values[1], bounded(option) ? option->min : -INFINITY);
        d->high = fmin(d->high + 4 * d->values[1], bounded(option) ? option->max : INFINITY);
    }
    if (d->low == d->high)
        *d = (lm_distribution){LM_FIXED, 1, {d->low}, d->low, d->low};
    return LM_OK;
}

lm_status lm_option_parse(const lm_option *option, const char *text, void *settings,
                          lm_error *err) {
    void *value = lm_option_value(option, settings);
    switch (option->type) {
    case LM_OPTION_FLAG:
        return parse_flag(text, value, err);
    case LM_OPTION_INT:
    case LM_OPTION_LONG:
        return parse_whole(option, text, value, err);
    case LM_OPTION_REAL:
        return parse_real(option, text, value, err);
    case LM_OPTION_TEXT:
    case LM_OPTION_PATH:
        *(const char **)value = text;
        return LM_OK;
    case LM_OPTION_CHOICE:
        return parse_choice(option, text, value, err);
    case LM_OPTION_SIZE:
        return parse_size(option, text, value, err);
    case LM_OPTION_REALS:
        return parse_reals(option, text, value, err);
    case LM_OPTION_DISTRIBUTION:
        return parse_distribution(option, text, value, err);
    case LM_OPTION_TEXTS: {
        lm_texts *texts = value;
        if (texts->count == LM_MAX_TEXTS)
            return LM_FAIL(err, LM_BAD_USAGE, "more than %d values are given", LM_MAX_TEXTS);
        texts->items[texts->count++] = text;
        return LM_OK;
    }
    default:
        return LM_FAIL(err, LM_BAD_USAGE, "expected keys such as '%s' here, not '%s'",
                       option->children->name, text);
    }
}
