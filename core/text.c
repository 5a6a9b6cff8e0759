#include "core/text.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "core/geometry.h"
#include "core/letters.h"

#define BYTE_ORDER_MARK "\xef\xbb\xbf"

bool lm_text_number(const char **cursor, double *value) {
    char *end;
    LM_C_LOCALE;
    *value = strtod(*cursor, &end);
    if (end == *cursor || !isfinite(*value))
        return false;
    *cursor = end + strspn(end, " \t");
    return true;
}

static int folded(char letter) {
    return letter == '-' ? '_' : lm_lower(letter);
}

int lm_text_distance(const char *a, const char *b) {
    enum { LONGEST = 64 };
    int rows = (int)strnlen(a, LONGEST), columns = (int)strnlen(b, LONGEST);
    unsigned char cost[LONGEST + 1][LONGEST + 1] = {0};
    for (int i = 0; i <= rows; i++)
        for (int j = 0; j <= columns; j++) {
            int best = i + j;
            if (i > 0 && j > 0) {
                best = cost[i - 1][j - 1] + (folded(a[i - 1]) != folded(b[j - 1]));
                best = LM_MIN(best, LM_MIN(cost[i - 1][j], cost[i][j - 1]) + 1);
            }
            if (i > 1 && j > 1 && folded(a[i - 1]) == folded(b[j - 2]) &&
                folded(a[i - 2]) == folded(b[j - 1]))
                best = LM_MIN(best, cost[i - 2][j - 2] + 1);
            cost[i][j] = (unsigned char)best;
        }
    return cost[rows][columns];
}

bool lm_text_ends_with(const char *path, const char *suffix) {
    size_t length = strlen(path), tail = strlen(suffix);
    return length >= tail && lm_case_order(path + length - tail, suffix) == 0;
}

char *lm_text_take_line(char **cursor) {
    char *line = *cursor, *end = line + strcspn(line, "\r\n");
    *cursor = end + (*end != '\0') + (end[0] == '\r' && end[1] == '\n');
    *end = '\0';
    /* Files that were joined have a mark at the start of each part. */
    return strncmp(line, BYTE_ORDER_MARK, 3) == 0 ? line + 3 : line;
}
