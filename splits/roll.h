/* The first few of many files, for a message. */
#ifndef LM_SPLITS_ROLL_H
#define LM_SPLITS_ROLL_H

/* Zeroed is empty. `text` follows a colon: each file is on a new line. */
typedef struct {
    int count;
    char text[1700];
} lm_roll;

void lm_roll_add(lm_roll *roll, const char *file, const char *remark, const char *more);

static inline const char *lm_plural(int count) {
    return count == 1 ? "" : "s";
}

#endif
