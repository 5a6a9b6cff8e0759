#include "splits/roll.h"

#include <stdio.h>
#include <string.h>

enum { SHOWN = 4 };

void lm_roll_add(lm_roll *roll, const char *file, const char *remark, const char *more) {
    size_t used = strlen(roll->text);
    if (roll->count < SHOWN)
        snprintf(roll->text + used, sizeof roll->text - used, "\n  %s: %s%s", file, remark, more);
    else if (roll->count == SHOWN)
        snprintf(roll->text + used, sizeof roll->text - used, "\n  ...");
    roll->count++;
}
