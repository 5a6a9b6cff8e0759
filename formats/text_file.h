/* A text file that a person saved. */
#ifndef LM_FORMATS_TEXT_FILE_H
#define LM_FORMATS_TEXT_FILE_H

#include "formats/file.h"

/* Gives the text without its byte-order mark. UTF-16 with a mark, as Windows saves it, becomes
 * UTF-8. Other bytes are left as they are, but a zero byte is refused. Free `text` even if this
 * fails. */
lm_status lm_text_file_read(const char *path, size_t limit, lm_bytes *text,
                            lm_error *err) LM_CHECKED;

#endif
