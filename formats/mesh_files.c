#include "formats/mesh_files.h"

#include <string.h>
#include <unistd.h>

#include "core/geometry.h"
#include "core/letters.h"
#include "formats/finder.h"
#include "formats/mesh_ordered_parts.h"

enum { LONGEST_HEADER = 64 << 10 };

typedef struct {
    struct aiFile file;
    int descriptor;
    int64_t size, at;
} open_file;

static size_t read_some(struct aiFile *file, char *out, size_t size, size_t count) {
    open_file *f = (open_file *)file;
    count = size ? LM_MIN(count, (size_t)(f->size - f->at) / size) : 0;
    if (lm_file_read_at(f->descriptor, "", out, size * count, f->at, &(lm_error){0}))
        return 0;
    f->at += (int64_t)(size * count);
    return count;
}

static size_t tell(struct aiFile *file) {
    return (size_t)((open_file *)file)->at;
}

static size_t size_of(struct aiFile *file) {
    return (size_t)((open_file *)file)->size;
}

static enum aiReturn seek(struct aiFile *file, size_t offset, enum aiOrigin origin) {
    offset += origin == aiOrigin_CUR ? tell(file) : origin == aiOrigin_END ? size_of(file) : 0;
    if (offset > size_of(file))
        return aiReturn_FAILURE;
    ((open_file *)file)->at = (int64_t)offset;
    return aiReturn_SUCCESS;
}

static lm_status check_header(const open_file *f, const char *path, lm_error *err) {
    size_t size = LM_MIN(f->size, LONGEST_HEADER);
    LM_AUTO_FREE char *header = lm_alloc(size, 1);
    if (!header)
        return LM_FAIL_MEMORY(err);
    LM_TRY(lm_file_read_at(f->descriptor, path, header, size, 0, err));
    if (lm_case_order_n(header, "ply", 3) == 0 && !lm_ply_header_fits(header, f->size))
        return LM_FAIL(err, LM_BAD_DATA,
                       "%s: its header is damaged, or claims more than the file holds; copy or "
                       "export it again",
                       path);
    return LM_OK;
}

static void close_file(struct aiFileIO *io __attribute__((unused)), struct aiFile *file) {
    if (((open_file *)file)->descriptor >= 0)
        close(((open_file *)file)->descriptor);
    free(file);
}

static struct aiFile *open_named(struct aiFileIO *io, const char *name,
                                 const char *mode __attribute__((unused))) {
    lm_mesh_files *files = (lm_mesh_files *)io;
    LM_AUTO(lm_finder) finder = {0};
    LM_AUTO_FREE char *found = lm_finder_locate(&finder, ".", name);
    if (files->status || (found && (!lm_path_exists(found) || lm_path_is_folder(found))))
        return NULL;
    open_file *f = found ? malloc(sizeof *f) : NULL;
    if (!f) {
        files->status = LM_FAIL_MEMORY(files->err);
        return NULL;
    }
    *f = (open_file){
        {.ReadProc = read_some, .TellProc = tell, .FileSizeProc = size_of, .SeekProc = seek}, -1};
    const char *path = found + (*name == '/' ? 0 : strlen("./"));
    if (!(files->status = lm_file_open(path, &f->descriptor, &f->size, files->err)) &&
        !(files->status = check_header(f, path, files->err)))
        return &f->file;
    close_file(io, &f->file);
    return NULL;
}

lm_mesh_files lm_mesh_files_start(lm_error *err) {
    return (lm_mesh_files){{open_named, close_file}, LM_OK, err};
}
