#include "formats/list.h"

#include <string.h>

#include "formats/picture.h"

enum { LARGEST = 256 << 20 };

#define BLANKS " \t"
#define SEPARATORS ",;\t"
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
    enum { NOTHING, ABSENT_PICTURE, OTHER_FILE, INPUT } kind; /* the best reading is the last */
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
        r.kind = lm_picture_is_named(r.file) || lm_path_is_folder(r.file) ? INPUT : OTHER_FILE;
    else
        r.kind = lm_picture_is_named(r.file) ? ABSENT_PICTURE : NOTHING;
    if (r.kind > best->kind) {
        reading worse = *best;
        *best = r;
        r = worse;
    }
    return LM_OK;
}

/* A line is a path, or else a row of a table in which a cell names a picture. */
static lm_status read_line(const char *folder, const char *line, reading *best, lm_error *err) {
    LM_TRY(consider(folder, line, strlen(line), best, err));
    if (best->kind >= OTHER_FILE || !strpbrk(line, SEPARATORS))
        return LM_OK;
    for (const char *cell = line; *cell; cell += strspn(cell, SEPARATORS)) {
        const char *quote = *cell == '"' ? strchr(cell + 1, '"') : NULL;
        const char *end = quote ? quote : cell;
        end += strcspn(end, SEPARATORS);
        LM_AUTO_FREE char *name = unwrap(cell, end - cell);
        if (!name)
            return LM_FAIL_MEMORY(err);
        /* A label beside the picture may well be the name of a folder too. */
        if (lm_picture_is_named(name))
            LM_TRY(consider(folder, cell, end - cell, best, err));
        cell = end;
    }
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

lm_status lm_list_read(const char *path, lm_list_visitor *visit, void *context, lm_error *err) {
    LM_AUTO(lm_bytes) bytes = {0};
    LM_TRY(lm_file_read(path, LARGEST, &bytes, err));
    if (memchr(bytes.data, 0, bytes.size))
        return LM_FAIL(err, LM_BAD_DATA,
                       "%s: neither named as a picture nor a list in UTF-8; give a picture its "
                       "extension, or save the list as UTF-8 text",
                       path);
    LM_AUTO_FREE char *folder = lm_path_folder(path);
    if (!folder)
        return LM_FAIL_MEMORY(err);
    bool begun = false;
    char *cursor = (char *)bytes.data;
    for (int number = 1; *cursor; number++) {
        const char *line = take_line(&cursor);
        if (is_blank(line))
            continue;
        LM_AUTO(reading) best = {0};
        bool comment = line[strspn(line, BLANKS)] == '#';
        LM_TRY(comment ? consider(folder, line, strlen(line), &best, err)
                       : read_line(folder, line, &best, err));
        if (best.kind == INPUT || (best.kind == ABSENT_PICTURE && !comment)) {
            LM_TRY(visit(context, best.file, best.relative, err));
            begun = true;
        } else if (best.kind == NOTHING && !comment && (begun || !may_be_title(line))) {
            return LM_FAIL(err, LM_BAD_DATA,
                           "%s:%d: '%.200s' is no picture or folder; paths are relative to the "
                           "list, and a comment starts with #",
                           path, number, line);
        }
    }
    return LM_OK;
}
