#include "formats/text_file.h"

#include <iconv.h>
#include <string.h>

static lm_status from_utf16(const char *path, lm_bytes *text, lm_error *err) {
    LM_AUTO(lm_bytes) wide = *text;
    size_t left = wide.size, room = wide.size / 2 * 3;
    *text = (lm_bytes){lm_alloc_zeroed(room, 1), room};
    if (!text->data)
        return LM_FAIL_MEMORY(err);
    iconv_t converter = iconv_open("UTF-8", "UTF-16");
    if ((intptr_t)converter == -1)
        return LM_FAIL(err, LM_SYSTEM, "%s: this system cannot read UTF-16; save it as UTF-8",
                       path);
    iconv(converter, &(char *){(char *)wide.data}, &left, &(char *){(char *)text->data}, &room);
    iconv_close(converter);
    text->size -= room;
    return left ? LM_FAIL(err, LM_BAD_DATA, "%s: its UTF-16 is damaged; save it as UTF-8", path)
                : LM_OK;
}

lm_status lm_text_file_read(const char *path, size_t limit, lm_bytes *text, lm_error *err) {
    LM_TRY(lm_file_read(path, limit, text, err));
    if (!memcmp(text->data, "\xff\xfe", 2) || !memcmp(text->data, "\xfe\xff", 2))
        LM_TRY(from_utf16(path, text, err));
    if (!memcmp(text->data, "\xef\xbb\xbf", 3)) {
        memmove(text->data, text->data + 3, text->size);
        text->size -= 3;
    }
    if (!memchr(text->data, 0, text->size))
        return LM_OK;
    bool zipped = !memcmp(text->data, "PK\3\4", 4);
    return LM_FAIL(err, LM_BAD_DATA, "%s: %s", path,
                   zipped ? "a workbook or an archive, not text; save it as \"CSV UTF-8\""
                          : "not text; save it as plain text in UTF-8");
}
