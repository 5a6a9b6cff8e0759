#include "formats/list.h"

#include <limits.h>
#include <stdio.h>
#include <string.h>

#include "core/text.h"
#include "formats/picture.h"

enum { LARGEST = 256 << 20 };

#define BLANKS " \t"
#define SEPARATORS "\t;,"

typedef struct {
    char file[PATH_MAX];
    int relative;
    enum { NOTHING, ABSENT_PICTURE, IGNORED, INPUT } kind; /* from the worst reading to the best */
} reading;

/* Reads the text up to `end` as a path, without the blanks and quotes around it. */
static reading read_path(const char *folder, const char *text, const char *end) {
    reading r = {0};
    while (text < end && strchr(BLANKS, *text))
        text++;
    while (text < end && strchr(BLANKS, end[-1]))
        end--;
    if (end - text > 1 && strchr("\"'", *text) && end[-1] == *text)
        text++, end--;
    bool absolute = *text == '/';
    size_t start = absolute ? 0 : strlen(folder) + 1;
    if (text == end || start + (end - text) >= sizeof r.file)
        return r;
    snprintf(r.file, sizeof r.file, "%s/", folder);
    snprintf(r.file + start, sizeof r.file - start, "%.*s", (int)(end - text), text);
    if (!lm_path_exists(r.file))
        for (char *at = r.file + start; (at = strchr(at, '\\'));)
            *at = '/';
    r.relative = absolute ? (int)(lm_path_name(r.file) - r.file) : (int)start;
    while (strncmp(r.file + r.relative, "./", 2) == 0)
        r.relative += 2;
    if (lm_path_exists(r.file))
        r.kind = lm_picture_is_named(r.file) || lm_path_is_folder(r.file) ? INPUT : IGNORED;
    else
        r.kind = lm_picture_is_named(r.file) ? ABSENT_PICTURE : NOTHING;
    return r;
}

/* Returns how many cells are named as pictures, and keeps the best reading of those. No other cell
 * counts: a label may well be a folder's name too. */
static int read_cells(const char *folder, const char *line, char separator, reading *best) {
    int pictures = 0;
    for (const char *cell = line, *end; *cell; cell = end + (*end != '\0')) {
        const char *quote = *cell == '"' ? strchr(cell + 1, '"') : NULL;
        end = strchrnul(quote ? quote : cell, separator);
        reading r = read_path(folder, cell, end);
        if (!lm_picture_is_named(r.file))
            continue;
        pictures++;
        if (r.kind > best->kind)
            *best = r;
    }
    return pictures;
}

/* A line is a path, a comment, or else a row of a table. False if it names several pictures. */
static bool read_line(const char *folder, const char *line, reading *best) {
    *best = read_path(folder, line, line + strlen(line));
    if (best->kind != INPUT && line[strspn(line, BLANKS)] == '#')
        best->kind = IGNORED;
    for (const char *separator = SEPARATORS; *separator && best->kind < IGNORED; separator++)
        if (read_cells(folder, line, *separator, best) > 1)
            return false;
    return true;
}

static bool is_blank(const char *line) {
    return !line[strspn(line, BLANKS SEPARATORS "\"")];
}

/* Above the first entry, anything is a title or a header unless it looks like a path. */
static bool may_be_title(const char *line) {
    return !strpbrk(line, "/\\") || strchr(line, ' ');
}

static lm_status refuse(const char *path, int number, lm_error *err) {
    return LM_FAIL(err, LM_BAD_DATA,
                   "%s:%d: no such picture or folder; paths are relative to the list, and a title "
                   "or comment starts with #",
                   path, number);
}

static lm_status read_lines(const char *path, char *text, lm_list_visitor *visit, void *context,
                            lm_error *err) {
    LM_AUTO_FREE char *folder = lm_path_folder(path);
    if (!folder)
        return LM_FAIL_MEMORY(err);
    bool begun = false;
    for (int number = 1, title = 0; *text; number++) {
        const char *line = lm_text_take_line(&text);
        if (is_blank(line))
            continue;
        reading best;
        if (!read_line(folder, line, &best))
            return LM_FAIL(err, LM_BAD_DATA, "%s:%d: several pictures in one row; name one a line",
                           path, number);
        if (best.kind == NOTHING) {
            if (begun || !may_be_title(line))
                return refuse(path, number, err);
            title = number;
        } else if (best.kind != IGNORED) {
            /* Above a folder, it may as well be another folder, mistyped. */
            if (title && !begun && lm_path_is_folder(best.file))
                return refuse(path, title, err);
            LM_TRY(visit(context, best.file, best.relative, err));
            begun = true;
        }
    }
    return LM_OK;
}

lm_status lm_list_read(const char *path, lm_list_visitor *visit, void *context, lm_error *err) {
    LM_AUTO(lm_bytes) bytes = {0};
    LM_TRY(lm_file_read(path, LARGEST, &bytes, err));
    if (memchr(bytes.data, 0, bytes.size))
        return LM_FAIL(err, LM_BAD_DATA,
                       "%s: neither named as a picture nor a list in UTF-8; give a picture its "
                       "extension, or save the list as UTF-8 text",
                       path);
    return read_lines(path, (char *)bytes.data, visit, context, err);
}
