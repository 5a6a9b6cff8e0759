#include "formats/list.h"

#include <string.h>

#include "core/geometry.h"
#include "formats/finder.h"
#include "formats/picture.h"
#include "formats/table.h"
#include "formats/text_file.h"

enum { LARGEST = 256 << 20, JUDGED_ROWS = 500 };

typedef struct {
    const char *folder;
    lm_finder finder;
} list;

typedef struct {
    char *file;
    int relative;
    enum { NOTHING, ABSENT_PICTURE, IGNORED, INPUT } kind; /* from the worst reading to the best */
    int pictures;                                          /* in its row */
} entry;

static void list_free(list *l) {
    lm_finder_free(&l->finder);
}

static void entry_free(entry *e) {
    free(e->file);
}

/* A word that may be a title, which must not stand for a folder that differs in letter case. */
static bool is_plain_word(const char *name) {
    for (const char *at = name; *at; at++)
        if (*at & 0x80 || strchr("/\\.", *at))
            return false;
    return true;
}

/* Its `file` is NULL for lack of memory. */
static entry read_cell(list *l, const char *cell) {
    size_t length = strlen(cell);
    bool quoted = length > 2 && *cell == '\'' && cell[length - 1] == '\'';
    LM_AUTO_FREE char *name = lm_format("%.*s", (int)(length - 2 * quoted), cell + quoted);
    entry e = {!name                 ? NULL
               : is_plain_word(name) ? lm_format("%s/%s", l->folder, name)
                                     : lm_finder_locate(&l->finder, l->folder, name)};
    if (!e.file)
        return e;
    e.relative = (int)(*name == '/' ? lm_path_name(e.file) - e.file : (int)strlen(l->folder) + 1);
    while (strncmp(e.file + e.relative, "./", 2) == 0)
        e.relative += 2;
    e.pictures = lm_picture_is_named(e.file);
    if (lm_path_exists(e.file))
        e.kind = e.pictures || lm_path_is_folder(e.file) ? INPUT : IGNORED;
    else
        e.kind = e.pictures ? ABSENT_PICTURE : NOTHING;
    return e;
}

/* A row is a path, a comment, or cells of which one is a picture. No other cell counts: a label may
 * well be a folder's name too. False for lack of memory. */
static bool read_row(list *l, const lm_table *table, int row, entry *best) {
    int cells = 0, pictures = 0;
    for (int column = 0; column < table->rows[row].count; column++)
        cells += *lm_table_cell(table, row, column) != '\0';
    for (int column = 0; column < table->rows[row].count; column++) {
        const char *cell = lm_table_cell(table, row, column);
        if (!*cell || (cells > 1 && !lm_picture_is_named(cell)))
            continue;
        LM_AUTO(entry) e = read_cell(l, cell);
        if (!e.file)
            return false;
        pictures += e.pictures;
        if (e.kind > best->kind) {
            entry_free(best);
            *best = e;
            memset(&e, 0, sizeof e);
        }
    }
    bool comment = *lm_table_cell(table, row, 0) == '#' && (cells > 1 || best->kind != INPUT);
    best->kind = comment ? IGNORED : best->kind;
    best->pictures = comment ? 0 : pictures;
    return true;
}

/* Files that exist speak for a separator. Names of absent ones only break a tie. */
static int64_t judge(void *l, const lm_table *table) {
    int64_t sense = 0;
    for (int row = 0; row < LM_MIN(table->count, JUDGED_ROWS); row++) {
        LM_AUTO(entry) e = {0};
        if (read_row(l, table, row, &e))
            sense += e.kind == INPUT ? JUDGED_ROWS : e.kind == ABSENT_PICTURE;
    }
    return sense;
}

/* Above the first entry, anything is a title or a header unless it looks like a path. */
static bool may_be_title(const lm_table *table, int row) {
    const char *first = lm_table_cell(table, row, 0);
    return table->rows[row].count > 1 || !strpbrk(first, "/\\") || strchr(first, ' ');
}

static bool is_blank(const lm_table *table, int row) {
    const char *first = lm_table_cell(table, row, 0);
    return table->rows[row].count == 1 && !first[strspn(first, " \t;,\"")];
}

static lm_status refuse(const char *path, int line, lm_error *err) {
    return LM_FAIL(err, LM_BAD_DATA,
                   "%s:%d: no such picture or folder; paths are relative to the list, and a title "
                   "or comment starts with #",
                   path, line);
}

static lm_status visit_rows(const char *path, list *l, const lm_table *table,
                            lm_list_visitor *visit, void *context, lm_error *err) {
    bool begun = false;
    for (int row = 0, title = 0; row < table->count; row++) {
        int line = table->rows[row].line;
        LM_AUTO(entry) e = {0};
        if (is_blank(table, row))
            continue;
        if (!read_row(l, table, row, &e))
            return LM_FAIL_MEMORY(err);
        if (e.pictures > 1)
            return LM_FAIL(err, LM_BAD_DATA, "%s:%d: several pictures in one row; name one a line",
                           path, line);
        if (e.kind == NOTHING) {
            if (begun || !may_be_title(table, row))
                return refuse(path, line, err);
            title = line;
        } else if (e.kind != IGNORED) {
            /* Above a folder, it may as well be another folder, mistyped. */
            if (title && !begun && lm_path_is_folder(e.file))
                return refuse(path, title, err);
            LM_TRY(visit(context, e.file, e.relative, err));
            begun = true;
        }
    }
    return LM_OK;
}

lm_status lm_list_read(const char *path, lm_list_visitor *visit, void *context, lm_error *err) {
    LM_AUTO(lm_bytes) text = {0};
    lm_status status = lm_text_file_read(path, LARGEST, &text, err);
    if (status == LM_BAD_DATA && text.data)
        lm_error_append(err, ", or if it is a picture, give it its extension");
    LM_TRY(status);
    LM_AUTO_FREE char *folder = lm_path_folder(path);
    if (!folder)
        return LM_FAIL_MEMORY(err);
    LM_AUTO(list) l = {folder};
    LM_AUTO(lm_table) table = {0};
    LM_TRY(lm_table_parse(path, (char *)text.data, judge, &l, &table, err));
    return visit_rows(path, &l, &table, visit, context, err);
}
