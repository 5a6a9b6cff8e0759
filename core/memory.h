/* Allocation, and variables that release what they own when their scope ends. */
#ifndef LM_CORE_MEMORY_H
#define LM_CORE_MEMORY_H

#include <stddef.h>
#include <stdlib.h>

#include "core/error.h"

/* Every block is aligned to this and followed by this many spare, zeroed bytes, so that a vector
 * kernel may finish with a whole vector. */
#define LM_SLACK 256

/* Both give NULL on failure or overflow. Release with free(). */
void *lm_alloc(size_t count, size_t size);
void *lm_alloc_zeroed(size_t count, size_t size);

/* Makes room for `needed` items in the array at `*items`, whose new part is not cleared. */
lm_status lm_reserve(void *items, size_t *capacity, size_t needed, size_t size,
                     lm_error *err) LM_CHECKED;

/* A formatted string to free(), or NULL. */
char *lm_format(const char *format, ...) LM_PRINTF(1);

static inline void lm_free_pointer(void *variable) {
    free(*(void **)variable);
}

/* `LM_AUTO(lm_image) image = {0};` calls lm_image_free(&image) at the end of the scope. */
#define LM_AUTO(type) __attribute__((cleanup(type##_free))) type
/* `LM_AUTO_FREE float *row = lm_alloc(...);` calls free(row). */
#define LM_AUTO_FREE __attribute__((cleanup(lm_free_pointer)))

#define LM_COUNT(array) (sizeof(array) / sizeof((array)[0]))

#endif
