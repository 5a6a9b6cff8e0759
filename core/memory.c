#include "core/memory.h"

#include <stdarg.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>

#include "core/letters.h"

enum { HUGE_PAGE = 2 << 20 };

void *lm_alloc(size_t count, size_t size) {
    size_t bytes;
    if (__builtin_mul_overflow(count, size, &bytes) || bytes > PTRDIFF_MAX - LM_SLACK)
        return NULL;
    /* Faulting a panorama in 4 kB at a time costs more than filtering it. */
    int huge = bytes >= HUGE_PAGE;
    void *block;
    if (posix_memalign(&block, huge ? HUGE_PAGE : LM_SLACK, bytes + LM_SLACK) != 0)
        return NULL;
    if (huge)
        madvise(block, bytes, MADV_HUGEPAGE);
    memset((char *)block + bytes, 0, LM_SLACK);
    return block;
}

void *lm_alloc_zeroed(size_t count, size_t size) {
    void *block = lm_alloc(count, size);
    return block ? memset(block, 0, count * size) : NULL;
}

lm_status lm_reserve(void *items, size_t *capacity, size_t needed, size_t size, lm_error *err) {
    if (needed <= *capacity)
        return LM_OK;
    size_t wanted = needed > 2 * *capacity ? needed : 2 * *capacity;
    void *grown = reallocarray(*(void **)items, wanted, size);
    if (!grown)
        return LM_FAIL_MEMORY(err);
    *(void **)items = grown;
    *capacity = wanted;
    return LM_OK;
}

char *lm_format(const char *format, ...) {
    LM_C_LOCALE;
    char *text;
    va_list arguments;
    va_start(arguments, format);
    int length = vasprintf(&text, format, arguments);
    va_end(arguments);
    return length < 0 ? NULL : text;
}
