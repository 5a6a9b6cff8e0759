#include "formats/file.h"

#include <errno.h>
#include <fcntl.h>
#include <ftw.h>
#include <limits.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/statvfs.h>
#include <unistd.h>
#include <xxhash.h>
#ifdef __x86_64__
#include <xxh_x86dispatch.h>
#endif

#include "core/geometry.h"
#include "core/text.h"

void lm_bytes_free(lm_bytes *bytes) {
    free(bytes->data);
    *bytes = (lm_bytes){0};
}

lm_status lm_file_open(const char *path, int *descriptor, int64_t *size, lm_error *err) {
    struct stat facts;
    int fd = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (fd < 0)
        return LM_FAIL_ERRNO(err, "%s: cannot open it", path);
    if (fstat(fd, &facts) != 0 || !S_ISREG(facts.st_mode)) {
        close(fd);
        return LM_FAIL(err, LM_BAD_DATA, "%s: not a regular file; name a file on disk", path);
    }
    *descriptor = fd;
    *size = facts.st_size;
    return LM_OK;
}

lm_status lm_file_check(const char *path, lm_error *err) {
    int descriptor;
    LM_TRY(lm_file_open(path, &descriptor, &(int64_t){0}, err));
    close(descriptor);
    return LM_OK;
}

lm_status lm_file_read_at(int descriptor, const char *path, void *out, size_t size, int64_t offset,
                          lm_error *err) {
    for (size_t done = 0; done < size;) {
        ssize_t got = pread(descriptor, (char *)out + done, size - done, offset + (off_t)done);
        if (got == 0)
            return LM_FAIL(err, LM_BAD_DATA, "%s: the file ends early; copy it again", path);
        if (got < 0 && errno != EINTR)
            return LM_FAIL_ERRNO(err, "%s: cannot read it", path);
        done += (size_t)LM_MAX(got, 0);
    }
    return LM_OK;
}

lm_status lm_file_read(const char *path, size_t limit, lm_bytes *bytes, lm_error *err) {
    int fd;
    int64_t size;
    *bytes = (lm_bytes){0};
    LM_TRY(lm_file_open(path, &fd, &size, err));
    lm_status status;
    if ((uint64_t)size > limit)
        status = LM_FAIL(err, LM_BAD_DATA, "%s: larger than the %zu bytes such a file may have",
                         path, limit);
    else if (!(bytes->data = lm_alloc((size_t)size, 1)))
        status = LM_FAIL_MEMORY(err);
    else
        status = lm_file_read_at(fd, path, bytes->data, bytes->size = (size_t)size, 0, err);
    close(fd);
    if (status)
        lm_bytes_free(bytes);
    return status;
}

static lm_hash digest(const XXH3_state_t *state) {
    XXH128_hash_t hash = XXH3_128bits_digest(state);
    return (lm_hash){hash.high64, hash.low64};
}

lm_status lm_file_hash_start(const char *path, int64_t most, lm_hash *hash, lm_hash *sealed,
                             lm_error *err) {
    enum { BLOCK = 256 << 10 };
    int fd;
    int64_t size;
    LM_TRY(lm_file_open(path, &fd, &size, err));
    size = LM_MIN(size, most);
    LM_AUTO_FREE char *block = lm_alloc(BLOCK, 1);
    XXH3_state_t *state = XXH3_createState();
    lm_status status = block && state && !XXH3_128bits_reset(state) ? LM_OK : LM_FAIL_MEMORY(err);
    for (int64_t at = 0; !status && at < size; at += BLOCK) {
        size_t count = (size_t)LM_MIN(size - at, BLOCK);
        status = lm_file_read_at(fd, path, block, count, at, err);
        XXH3_128bits_update(state, block, status ? 0 : count);
    }
    if (!status) {
        *hash = digest(state);
        lm_hash_hex hex = lm_hash_format(*hash);
        XXH3_128bits_update(state, hex.text, strlen(hex.text));
        *sealed = digest(state);
    }
    XXH3_freeState(state);
    close(fd);
    return status;
}

lm_status lm_file_hash(const char *path, lm_hash *hash, lm_error *err) {
    return lm_file_hash_start(path, INT64_MAX, hash, &(lm_hash){0}, err);
}

/* Containers on one host may share its name and each other's process numbers, but not a PID
 * namespace. */
static unsigned host_tag(void) {
    struct {
        char name[HOST_NAME_MAX + 8];
        ino_t namespace;
    } host;
    struct stat facts;
    memset(&host, 0, sizeof host);
    gethostname(host.name, HOST_NAME_MAX);
    if (stat("/proc/self/ns/pid", &facts) == 0)
        host.namespace = facts.st_ino;
    return (unsigned)lm_hash_bytes(&host, sizeof host).low;
}

char *lm_file_temporary_name(const char *folder, const char *name) {
    static atomic_uint serial;
    return lm_format("%s/.%.150s@%08x-%d-%u.part", folder, name, host_tag(), (int)getpid(),
                     atomic_fetch_add(&serial, 1));
}

bool lm_file_is_abandoned(const char *name) {
    char *at = strrchr(name, '@');
    if (name[0] != '.' || !at || !lm_text_ends_with(name, ".part") ||
        strtoul(at + 1, &at, 16) != host_tag() || *at != '-')
        return false;
    long process = strtol(at + 1, NULL, 10);
    return process > 0 && process <= INT_MAX && kill((pid_t)process, 0) != 0 && errno == ESRCH;
}

/* False with errno set. */
static bool create(const char *path, const lm_bytes *parts, int count) {
    FILE *file = fopen(path, "wbe");
    if (!file)
        return false;
    bool written = true;
    for (int i = 0; written && i < count; i++)
        written = !parts[i].size || fwrite(parts[i].data, parts[i].size, 1, file) == 1;
    int cause = errno;
    if (fclose(file) != 0)
        cause = errno;
    else if (written)
        return true;
    unlink(path);
    errno = cause;
    return false;
}

lm_status lm_file_create(const char *path, const lm_bytes *parts, int count, lm_error *err) {
    return create(path, parts, count) ? LM_OK : LM_FAIL_ERRNO(err, "%s: cannot write it", path);
}

lm_status lm_file_sync(const char *path, lm_error *err) {
    int fd = open(path, O_RDONLY | O_CLOEXEC);
    /* EINVAL: the file system has no way to sync a folder. */
    bool synced = fd >= 0 && (fsync(fd) == 0 || errno == EINVAL);
    lm_status status = synced ? LM_OK : LM_FAIL_ERRNO(err, "%s: cannot save it to disk", path);
    if (fd >= 0)
        close(fd);
    return status;
}

lm_status lm_file_name_part(const char *path, char **part, lm_error *err) {
    struct stat facts;
    if (stat(path, &facts) == 0 && !S_ISREG(facts.st_mode))
        return LM_FAIL(err, LM_BAD_USAGE, "%s: not a regular file; choose another name", path);
    LM_AUTO_FREE char *folder = lm_path_folder(path);
    *part = folder ? lm_file_temporary_name(folder, lm_path_name(path)) : NULL;
    return *part ? LM_OK : LM_FAIL_MEMORY(err);
}

lm_status lm_file_write_parts(const char *path, const lm_bytes *parts, int count, lm_error *err) {
    LM_AUTO_FREE char *part = NULL;
    LM_TRY(lm_file_name_part(path, &part, err));
    if (create(part, parts, count) && rename(part, path) == 0)
        return LM_OK;
    lm_error_set_errno(err, "%s: cannot write it", path);
    unlink(part);
    return LM_SYSTEM;
}

lm_status lm_file_write(const char *path, const void *data, size_t size, lm_error *err) {
    return lm_file_write_parts(path, &(lm_bytes){(uint8_t *)data, size}, 1, err);
}

lm_status lm_folder_create(const char *path, lm_error *err) {
    if (mkdir(path, 0777) == 0 || (errno != ENOENT && lm_path_is_folder(path)))
        return LM_OK;
    if (errno == ENOENT && strchr(path, '/')) {
        LM_AUTO_FREE char *above = lm_path_folder(path);
        if (!above)
            return LM_FAIL_MEMORY(err);
        LM_TRY(lm_folder_create(above, err));
        if (mkdir(path, 0777) == 0 || (errno == EEXIST && lm_path_is_folder(path)))
            return LM_OK;
    }
    return LM_FAIL_ERRNO(err, "%s: cannot make this folder", path);
}

static int remove_entry(const char *path, const struct stat *about, int kind, struct FTW *walk) {
    (void)about, (void)kind, (void)walk;
    return remove(path);
}

void lm_folder_remove(const char *path) {
    nftw(path, remove_entry, 8, FTW_DEPTH | FTW_PHYS);
}

double lm_folder_free_bytes(const char *folder) {
    struct statvfs facts;
    if (statvfs(folder, &facts) == 0)
        return facts.f_blocks ? (double)facts.f_bavail * (double)facts.f_frsize : -1;
    LM_AUTO_FREE char *above = lm_path_folder(folder);
    return above && strcmp(above, folder) != 0 ? lm_folder_free_bytes(above) : -1;
}

bool lm_path_exists(const char *path) {
    return access(path, F_OK) == 0;
}

bool lm_folder_holds(const char *folder, const char *name) {
    LM_AUTO_FREE char *path = lm_format("%s/%s", folder, name);
    return path && lm_path_exists(path);
}

bool lm_path_is_folder(const char *path) {
    struct stat facts;
    int before = errno;
    bool folder = stat(path, &facts) == 0 && S_ISDIR(facts.st_mode);
    errno = before;
    return folder;
}

static bool is_same_file(const char *path, const char *other) {
    struct stat a, b;
    return strcmp(path, other) == 0 || (stat(path, &a) == 0 && stat(other, &b) == 0 &&
                                        a.st_dev == b.st_dev && a.st_ino == b.st_ino);
}

lm_status lm_path_check_output(const char *path, const char *const *others, int count,
                               lm_error *err) {
    for (int i = 0; i < count; i++)
        if (others[i] && is_same_file(path, others[i]))
            return LM_FAIL(
                err, LM_BAD_USAGE,
                "%s is named twice, and would be overwritten; give each output a new name", path);
    return LM_OK;
}

bool lm_path_stays_inside(const char *path) {
    if (!*path || *path == '/')
        return false;
    for (const char *dots = path; (dots = strstr(dots, "..")); dots++)
        if ((dots == path || dots[-1] == '/') && (!dots[2] || dots[2] == '/'))
            return false;
    return true;
}

const char *lm_path_name(const char *path) {
    const char *slash = strrchr(path, '/');
    return slash ? slash + 1 : path;
}

char *lm_path_folder(const char *path) {
    const char *slash = strrchr(path, '/');
    return slash ? lm_format("%.*s", slash == path ? 1 : (int)(slash - path), path)
                 : lm_format(".");
}
