/* Every layout comes down to words and numbers, a number belonging to the word before it or above
 * it, so one scanner reads them all. That includes OpenCV's YAML, which is not valid YAML. */
#include "formats/intrinsics.h"

#include <ctype.h>
#include <math.h>
#include <string.h>

#include "core/geometry.h"
#include "core/letters.h"
#include "core/text.h"
#include "formats/text_file.h"

enum { MOST_BYTES = 1 << 20, MOST_NUMBERS = 16, MOST_COLUMNS = 64, MOST_NAME = 32 };
/* BARE numbers stand on lines without a word. */
typedef enum { FX, FY, CX, CY, WIDTH, HEIGHT, SCALE, MATRIX, LENS, ROW, OTHER, BARE, KEYS } key;

/* In lower case and without underscores. */
static const char *const names[OTHER] = {
    [FX] = " fx flx ",
    [FY] = " fy fly ",
    [CX] = " cx ppx ",
    [CY] = " cy ppy ",
    [WIDTH] = " width w imagewidth ",
    [HEIGHT] = " height h imageheight ",
    [SCALE] = " depthunitspermetre depthunitspermeter depthscale depthmapfactor ",
    [MATRIX] = " intrinsicmatrix cameramatrix k ",
    [LENS] = " distortioncoefficients distcoeffs coeffs d k1 k2 p1 p2 ",
    [ROW] = " intrinsics "};

typedef struct {
    key words[MOST_COLUMNS];
    double numbers[MOST_COLUMNS];
    int word_count, number_count;
} line;

typedef struct {
    double numbers[KEYS][MOST_NUMBERS];
    int counts[KEYS]; /* of all that were met */
    line header;
    key current;
    bool aside; /* the next word or number is a matrix's shape or type */
    bool foreign, named[KEYS];
} scan;

static void keep(scan *s, key to, double value) {
    if (s->counts[to]++ < MOST_NUMBERS)
        s->numbers[to][s->counts[to] - 1] = value;
}

/* Steps past the word. */
static key take_word(scan *s, const char **at) {
    char word[MOST_NAME + 3] = " ";
    int length = 1;
    for (; isalnum((unsigned char)**at) || **at == '_'; ++*at)
        if (**at != '_' && length <= MOST_NAME)
            word[length++] = (char)lm_lower((unsigned char)**at);
    word[length] = ' ';
    key found = s->aside ? OTHER : FX;
    while (found < OTHER && !strstr(names[found], word))
        found++;
    s->named[found] = true;
    s->foreign |= found == MATRIX || strcmp(word, " ppx ") == 0;
    /* Other words may stand between a matrix's name and its data. */
    bool awaited = (s->current == MATRIX || s->current == LENS) && !s->counts[s->current];
    s->aside = awaited && strstr(" rows cols dt ", word);
    s->current = awaited && found == OTHER ? s->current : found;
    return found;
}

static bool has_word(const line *l, key word) {
    for (int i = 0; i < l->word_count; i++)
        if (l->words[i] == word)
            return true;
    return false;
}

static bool has_name(const line *l) {
    for (key name = FX; name < OTHER; name++)
        if (has_word(l, name))
            return true;
    return false;
}

/* Words of the header that mean nothing here are columns too, unless the row is too short. */
static void take_columns(scan *s, const line *row) {
    const line *header = &s->header;
    bool all = row->number_count == header->word_count;
    int known = 0;
    for (int i = 0; i < header->word_count; i++)
        known += header->words[i] < OTHER;
    for (int i = 0, at = 0; i < header->word_count && (all || known == row->number_count); i++)
        if (all || header->words[i] < OTHER)
            keep(s, header->words[i], row->numbers[at++]);
}

static void scan_line(scan *s, const char *at) {
    line l = {0};
    for (bool comment = false; *at;) {
        double value;
        if (isalpha((unsigned char)*at)) {
            l.word_count = LM_MIN(l.word_count + 1, MOST_COLUMNS);
            l.words[l.word_count - 1] = take_word(s, &at);
        } else if (!comment && *at != ' ' && lm_text_number(&at, &value)) {
            l.number_count = LM_MIN(l.number_count + 1, MOST_COLUMNS);
            l.numbers[l.number_count - 1] = value;
            keep(s, s->aside || (s->header.word_count && !has_name(&l)) ? OTHER : s->current,
                 value);
            s->aside = false;
        } else {
            comment |= *at == '#';
            at += strncmp(at, "</", 2) == 0 ? strcspn(at, ">") : 1;
        }
    }
    if (s->header.word_count && l.number_count && !has_name(&l))
        take_columns(s, &l);
    else if (!l.number_count && has_word(&l, FX) && has_word(&l, CX))
        s->header = l;
    else
        for (int i = 0; !l.word_count && i < l.number_count; i++)
            keep(s, BARE, l.numbers[i]);
}

/* 3x3 or 4x4, by rows or, as Open3D saves it, by columns. */
static bool take_matrix(const double *m, int count, lm_intrinsics *out) {
    int side = count == 9 ? 3 : 4;
    if ((count != 9 && count != 16) || m[2 * side + 2] != 1)
        return false;
    bool rows = m[2 * side] == 0 && m[2 * side + 1] == 0;
    out->fx = m[0], out->fy = m[side + 1];
    out->cx = m[rows ? 2 : 2 * side], out->cy = m[rows ? side + 2 : 2 * side + 1];
    return rows || (m[2] == 0 && m[side + 2] == 0);
}

static bool take_row(const double *row, int count, lm_intrinsics *out, double size[2]) {
    if (count != 4 && count != 6 && count != 7)
        return take_matrix(row, count, out);
    if (count > 4)
        size[0] = row[0], size[1] = row[1], row += 2;
    out->fx = row[0], out->fy = row[1], out->cx = row[2], out->cy = row[3];
    out->scale = count == 7 ? row[4] : out->scale;
    return true;
}

static lm_status interpret(const scan *s, lm_intrinsics *out, lm_error *err) {
    const double(*n)[MOST_NUMBERS] = s->numbers;
    double size[2] = {n[WIDTH][0], n[HEIGHT][0]};
    *out = (lm_intrinsics){n[FX][0], n[s->counts[FY] ? FY : FX][0], n[CX][0],
                           n[CY][0], .scale = n[SCALE][0],          .whole_centres = s->foreign};
    if (s->counts[FX] > 1 || (s->counts[MATRIX] > 9 && n[MATRIX][8] == 1))
        return LM_FAIL(err, LM_BAD_DATA, "it holds several cameras; keep only the depth map's");
    bool listed = !s->counts[FX] && (take_matrix(n[MATRIX], s->counts[MATRIX], out) ||
                                     take_row(n[ROW], s->counts[ROW], out, size) ||
                                     take_row(n[BARE], s->counts[BARE], out, size));
    for (key name = FX; !listed && s->named[FX] && name <= CY; name++)
        if (!s->counts[name] && (name != FY || s->named[FY]))
            return LM_FAIL(err, LM_BAD_DATA,
                           "%.2s has no number, or its row lacks one; give each name a number",
                           names[name] + 1);
    if (!listed && !s->counts[FX])
        return LM_FAIL(err, LM_BAD_DATA,
                       "no intrinsics were found; give 'fx fy cx cy', 'width height fx fy cx cy', "
                       "or a 3x3 matrix");
    for (int i = 0; i < MOST_NUMBERS; i++)
        out->distorted |= n[LENS][i] != 0;
    for (int i = 0; i < 2; i++)
        if (size[i] < 0 || size[i] > LM_IMAGE_MAX_SIDE || size[i] != floor(size[i]) ||
            (size[i] == 0) != (size[0] == 0))
            return LM_FAIL(err, LM_BAD_DATA,
                           "%g by %g is no image's size; give 'width height fx fy cx cy'", size[0],
                           size[1]);
    out->size = (lm_size){(int)size[0], (int)size[1]};
    if (out->scale < 0)
        return LM_FAIL(err, LM_BAD_DATA, "the depth scale is below 0; give units to the metre");
    /* Tools differ on which way up this ratio goes, but none counts in units above a metre. */
    out->scale = out->scale > 0 && out->scale < 1 ? 1 / out->scale : out->scale;
    return LM_OK;
}

/* Where semicolons or tabs part the cells of a table, a comma between digits is a decimal one. */
static void mend_decimal_commas(char *text) {
    if (strchr(text, '.') || strchr(text, '[') || !strpbrk(text, ";\t"))
        return;
    for (char *at = text; (at = strchr(at, ',')); at++)
        if (at > text && isdigit((unsigned char)at[-1]) && isdigit((unsigned char)at[1]))
            *at = '.';
}

lm_status lm_intrinsics_read(const char *text, lm_intrinsics *intrinsics, lm_error *err) {
    scan s = {.current = OTHER};
    bool typed = !lm_path_exists(text) && !text[strspn(text, "0123456789.,;eE+-[] ")];
    if (typed) {
        scan_line(&s, text);
    } else {
        LM_AUTO(lm_bytes) file = {0};
        LM_TRY(lm_text_file_read(text, MOST_BYTES, &file, err));
        mend_decimal_commas((char *)file.data);
        for (char *cursor = (char *)file.data; *cursor;)
            scan_line(&s, lm_text_take_line(&cursor));
    }
    if (interpret(&s, intrinsics, err) == LM_OK)
        return LM_OK;
    lm_error_prefix(err, "%s", text);
    return typed ? LM_BAD_USAGE : LM_BAD_DATA;
}
