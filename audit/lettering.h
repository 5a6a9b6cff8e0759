/* Captions in capitals of 3 by 5 dots, so that a contact sheet needs no font file. */
#ifndef LM_AUDIT_LETTERING_H
#define LM_AUDIT_LETTERING_H

#include <stddef.h>
#include <stdint.h>

enum { LM_LETTER_WIDTH = 8, LM_LINE_HEIGHT = 14 };

/* Draws up to `most` bytes of `text` in grey `ink`, on RGB rows that are `stride` bytes apart. */
void lm_letter(const char *text, int most, uint8_t ink, uint8_t *corner, size_t stride);

#endif
