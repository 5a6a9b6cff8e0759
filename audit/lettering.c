#include "audit/lettering.h"

#include <ctype.h>
#include <string.h>

#include "core/letters.h"

enum { DOT = 2 };

static const char LETTERS[] = "0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZ .-_?";
/* One octal digit a row, from the top. */
static const uint16_t SHAPES[sizeof LETTERS - 1] = {
    075557, 026227, 071747, 071317, 055711, 074717, 074757, 071122, 075757, 075717, 025755,
    065656, 034443, 065556, 074647, 074644, 034553, 055755, 072227, 011152, 055655, 044447,
    057755, 065555, 025552, 065644, 025573, 065655, 034216, 072222, 055557, 055552, 055775,
    055255, 055222, 071247, 000000, 000002, 000700, 000007, 061202};

void lm_letter(const char *text, int most, uint8_t ink, uint8_t *corner, size_t stride) {
    LM_C_LOCALE;
    for (int i = 0; i < most && text[i]; i++, corner += 3 * LM_LETTER_WIDTH) {
        const char *known = strchr(LETTERS, toupper((unsigned char)text[i]));
        unsigned shape = SHAPES[(known ? known : strchr(LETTERS, '?')) - LETTERS];
        for (int y = 0; y < 5 * DOT; y++)
            for (int x = 0; x < 3 * DOT; x++)
                if (shape >> (14 - 3 * (y / DOT) - x / DOT) & 1)
                    memset(corner + y * stride + 3 * x, ink, 3);
    }
}
