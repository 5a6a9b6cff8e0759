/* Every layout comes down to words and numbers, each number belonging to the word before it, so one
 * scanner reads them all. That includes OpenCV's YAML, which is not valid YAML. */
#include "formats/intrinsics.h"

#include <ctype.h>
#include <math.h>
#include <string.h>

#include "core/geometry.h"
#include "core/text.h"
#include "formats/file.h"

enum { MOST_BYTES = 1 << 20, MOST_NUMBERS = 16, MOST_NAME = 32 };
typedef enum { FX, FY, CX, CY, WIDTH, HEIGHT, SCALE, MATRIX, LENS, BARE, OTHER, KEYS } key;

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
    [BARE] = " intrinsics "};

typedef struct {
    double numbers[KEYS][MOST_NUMBERS];
    int counts[KEYS];
    key columns[MOST_NUMBERS]; /* the last run of words, which may head a row of numbers */
    int column_count, column;
    key current, held; /* `held` waits for its `data` */
    bool foreign;
} scan;

static bool is_among(const char *word, const char *list) {
    return strstr(list, word) != NULL;
}

/* `word` has a space at each end. */
static void take_word(scan *s, const char *word) {
    key found = FX;
    while (found < OTHER && !is_among(word, names[found]))
        found++;
    if (is_among(word, " rows cols dt opencv matrix data type id ")) {
        s->held = s->current == MATRIX || s->current == LENS ? s->current : s->held;
        s->current = is_among(word, " data ") ? s->held : OTHER;
        return;
    }
    /* "dt: d" gives a type, and no lens. */
    if (s->held != OTHER && s->current == OTHER && !s->counts[s->held] && strlen(word) == 3)
        return;
    if (s->column || s->column_count == MOST_NUMBERS)
        s->column = s->column_count = 0;
    s->foreign |= found == MATRIX || is_among(word, " ppx ");
    s->columns[s->column_count++] = s->current = found;
    s->held = OTHER;
}

/* The run of words is a header if it names both fx and cx. A title may come before it. */
static int header_start(const scan *s) {
    int first = -1, seen = 0;
    for (int i = s->column_count - 1; i >= 0; i--)
        if (s->columns[i] < MATRIX && !(seen & 1 << s->columns[i]))
            first = i, seen |= 1 << s->columns[i];
    return (seen & 1 << FX) && (seen & 1 << CX) ? first : -1;
}

static void take_number(scan *s, double value) {
    int first = header_start(s), at = first + s->column++;
    key to = s->current;
    if (first >= 0)
        to = s->columns[first + (at - first) % (s->column_count - first)];
    if (s->counts[to] < MOST_NUMBERS)
        s->numbers[to][s->counts[to]++] = value;
}

static void scan_line(scan *s, const char *at) {
    bool comment = false;
    while (*at) {
        double value;
        const char *after = at;
        if (isalpha((unsigned char)*at)) {
            char word[MOST_NAME + 3] = " ";
            int length = 1;
            for (; isalnum((unsigned char)*at) || *at == '_'; at++)
                if (*at != '_' && length <= MOST_NAME)
                    word[length++] = (char)tolower((unsigned char)*at);
            word[length] = ' ';
            take_word(s, word);
        } else if (*at != ' ' && lm_text_number(&after, &value)) {
            if (!comment)
                take_number(s, value);
            at = after;
        } else {
            comment |= *at++ == '#';
        }
    }
    /* A comment that is no header says nothing of what follows. */
    if (comment && header_start(s) < 0)
        s->current = BARE, s->column = s->column_count = 0;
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
    key row = s->counts[MATRIX] ? MATRIX : s->counts[BARE] ? BARE : OTHER;
    if (!(s->counts[FX] ? s->counts[CX] && s->counts[CY]
                        : take_row(n[row], s->counts[row], out, size)))
        return LM_FAIL(err, LM_BAD_DATA,
                       "no intrinsics were found; give 'fx fy cx cy', 'width height fx fy cx cy', "
                       "or a 3x3 matrix");
    for (int i = 0; i < s->counts[LENS]; i++)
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
    scan s = {.current = BARE, .held = OTHER};
    bool typed = !lm_path_exists(text) && !text[strspn(text, "0123456789.,;eE+-[] ")];
    if (typed) {
        scan_line(&s, text);
    } else {
        LM_AUTO(lm_bytes) file = {0};
        LM_TRY(lm_file_read(text, MOST_BYTES, &file, err));
        /* Without its zero bytes, UTF-16 reads as well as UTF-8. */
        size_t length = 0;
        for (size_t i = 0; i < file.size; i++)
            if (file.data[i])
                file.data[length++] = file.data[i];
        file.data[length] = 0;
        mend_decimal_commas((char *)file.data);
        for (char *cursor = (char *)file.data; *cursor;)
            scan_line(&s, lm_text_take_line(&cursor));
    }
    if (interpret(&s, intrinsics, err) == LM_OK)
        return LM_OK;
    lm_error_prefix(err, "%s", text);
    return typed ? LM_BAD_USAGE : LM_BAD_DATA;
}
