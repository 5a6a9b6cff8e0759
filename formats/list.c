#include "formats/list.h"

#include <string.h>

#include "formats/picture.h"

enum { LARGEST = 256 << 20 };

#define BLANKS " \t"
#define SEPARATORS "\t;,"
#define BYTE_ORDER_MARK "\xef\xbb\xbf"

/* Without the blanks and quotes around it, to free(); or NULL. */
static char *unwrap(const char *text, size_t length) {
    for (; length && strchr(BLANKS, *text); length--)
        text++;
    while (length && strchr(BLANKS, text[length - 1]))
        length--;
    bool quoted = length > 1 && strchr("\"'", *text) && text[length - 1] == *text;
    return quoted ? strndup(text + 1, length - 2) : strndup(text, length);
}

typedef struct {
    char *file;
    int relative;
    enum { NOTHING, ABSENT_PICTURE, IGNORED, INPUT } kind; /* the best reading is the last */
} reading;

static void reading_free(reading *r) {
    free(r->file);
}

/* Keeps the better of `best` and the reading of `text` as a path. */
static lm_status consider(const char *folder, const char *text, size_t length, reading *best,
                          lm_error *err) {
    LM_AUTO_FREE char *name = unwrap(text, length);
    if (!name)
        return LM_FAIL_MEMORY(err);
    if (!*name)
        return LM_OK;
    LM_AUTO(reading) r = {*name == '/' ? strdup(name) : lm_format("%s/%s", folder, name)};
    if (!r.file)
        return LM_FAIL_MEMORY(err);
    if (!lm_path_exists(r.file))
        for (char *at = r.file + strlen(r.file) - strlen(name); (at = strchr(at, '\\'));)
            *at = '/';
    r.relative = *name == '/' ? lm_path_name(r.file) - r.file : (int)strlen(folder) + 1;
    while (strncmp(r.file + r.relative, "./", 2) == 0)
        r.relative += 2;
    if (lm_path_exists(r.file))
        r.kind = lm_picture_is_named(r.file) || lm_path_is_folder(r.file) ? INPUT : IGNORED;
    else
        r.kind = lm_picture_is_named(r.file) ? ABSENT_PICTURE : NOTHING;
    if (r.kind > best->kind) {
        reading worse = *best;
        *best = r;
        r = worse;
    }
    return LM_OK;
}

/* Only a cell named as a picture counts: a label beside it may well be a folder's name too. */
static lm_status read_cells(const char *folder, const char *line, char separator, reading *best,
                            lm_error *err) {
    int pictures = 0;
    for (const char *cell = line, *end; *cell; cell = end + (*end != '\0')) {
        const char *quote = *cell == '"' ? strchr(cell + 1, '"') : NULL;
        end = strchrnul(quote ? quote : cell, separator);
        LM_AUTO_FREE char *name = unwrap(cell, end - cell);
        if (!name)
            return LM_FAIL_MEMORY(err);
        if (!lm_picture_is_named(name))
            continue;
        if (pictures++)
            return LM_FAIL(err, LM_BAD_DATA, "several pictures in one row; name one a line");
        LM_TRY(consider(folder, cell, end - cell, best, err));
    }
    return LM_OK;
}

/* A line is a path, or else a row of a table. */
static lm_status read_line(const char *folder, const char *line, reading *best, lm_error *err) {
    LM_TRY(consider(folder, line, strlen(line), best, err));
    if (line[strspn(line, BLANKS)] == '#') {
        best->kind = best->kind == INPUT ? INPUT : IGNORED;
        return LM_OK;
    }
    for (const char *separator = SEPARATORS; *separator && best->kind < IGNORED; separator++)
        LM_TRY(read_cells(folder, line, *separator, best, err));
    return LM_OK;
}

static bool is_blank(const char *line) {
    return !line[strspn(line, BLANKS SEPARATORS "\"")];
}

/* Above the first entry, anything is a title or a header unless it looks like a path. */
static bool may_be_title(const char *line) {
    return !strpbrk(line, "/\\") || strchr(line, ' ');
}

/* Ends the line at `*cursor` and steps past it. */
static char *take_line(char **cursor) {
    char *line = *cursor, *end = line + strcspn(line, "\r\n");
    *cursor = end + (*end != '\0') + (end[0] == '\r' && end[1] == '\n');
    *end = '\0';
    /* Lists that were joined have a mark at the start of each part. */
    return strncmp(line, BYTE_ORDER_MARK, 3) == 0 ? line + 3 : line;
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
        const char *line = take_line(&text);
        if (is_blank(line))
            continue;
        LM_AUTO(reading) best = {0};
        lm_status status = read_line(folder, line, &best, err);
        if (status) {
            lm_error_prefix(err, "%s:%d", path, number);
            return status;
        }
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
