#include <string.h>

#include "core/colour.h"
#include "core/geometry.h"
#include "core/letters.h"
#include "formats/mesh_ordered_parts.h"

enum { MOST_ELEMENTS = 16, MOST_PROPERTIES = 64 };
typedef enum { I8, U8, I16, U16, I32, U32, F32, F64, NONE } type;
/* What a property means. The first six index a vertex's values. */
enum { X, RED = 3, CORNERS = 6, UNUSED };

typedef struct {
    type kind, length; /* the latter is NONE unless it is a list */
    int role;
} property;

typedef struct {
    enum { OTHER, VERTICES, FACES } kind;
    int count, property_count;
    unsigned roles; /* a bit for each that it has */
    property properties[MOST_PROPERTIES];
} element;

typedef struct {
    enum { UNKNOWN, TEXT, LITTLE, BIG } format;
    const char *at, *end;
    int count;
    element elements[MOST_ELEMENTS];
    float linear[256]; /* of each 8-bit code */
} ply;

static int find(const char *word, const char *const *names, int count) {
    int index = 0;
    while (index < count && strcmp(word, names[index]) != 0)
        index++;
    return index;
}

static type type_named(const char *word) {
    static const char *const old[] = {"char", "uchar", "short", "ushort",
                                      "int",  "uint",  "float", "double"};
    static const char *const sized[] = {"int8",  "uint8",  "int16",   "uint16",
                                        "int32", "uint32", "float32", "float64"};
    return LM_MIN(find(word, old, NONE), find(word, sized, NONE));
}

static bool add_property(element *e, const char *const *words) {
    static const char *const usual[] = {"x", "y", "z", "red", "green", "blue", "vertex_indices"};
    static const char *const other[] = {
        "x", "y", "z", "diffuse_red", "diffuse_green", "diffuse_blue", "vertex_index"};
    bool list = !strcmp(words[1], "list");
    const char *name = words[list ? 4 : 2];
    property p = {type_named(words[list ? 3 : 1]), list ? type_named(words[2]) : NONE,
                  LM_MIN(find(name, usual, UNUSED), find(name, other, UNUSED))};
    if (p.kind == NONE || (list && p.length == NONE) || e->property_count == MOST_PROPERTIES)
        return false;
    p.role = list == (p.role == CORNERS) ? p.role : UNUSED;
    e->roles |= 1u << p.role;
    e->properties[e->property_count++] = p;
    return true;
}

static bool read_header(ply *file, char *cursor) {
    static const char *const formats[] = {"", "ascii", "binary_little_endian", "binary_big_endian"};
    if (lm_case_order_n(lm_text_take_line(&cursor), "ply", 3) != 0)
        return false;
    while (*cursor) {
        const char *words[5];
        char *line = lm_text_take_line(&cursor), *rest;
        for (int i = 0; i < 5; i++)
            if (!(words[i] = strtok_r(i ? NULL : line, " \t\r", &rest)))
                words[i] = "";
        if (!strcmp(words[0], "end_header")) {
            file->at = cursor;
            return file->format != UNKNOWN;
        }
        if (!strcmp(words[0], "format"))
            file->format = find(words[1], formats, 4) % 4;
        if (!strcmp(words[0], "property") &&
            (!file->count || !add_property(&file->elements[file->count - 1], words)))
            return false;
        if (strcmp(words[0], "element") != 0)
            continue;
        double count;
        if (file->count == MOST_ELEMENTS || !lm_text_number(&words[2], &count) || count < 0 ||
            count > INT32_MAX)
            return false;
        file->elements[file->count++] = (element){!strcmp(words[1], "vertex") ? VERTICES
                                                  : !strcmp(words[1], "face") ? FACES
                                                                              : OTHER,
                                                  (int)count};
    }
    return false;
}

bool lm_ply_header_fits(char *start, int64_t size) {
    ply file = {0};
    if (!read_header(&file, start))
        return false;
    for (const element *e = file.elements; e < file.elements + file.count; e++)
        size -= (int64_t)e->count * LM_MAX(e->property_count, 1);
    return size >= 0;
}

static inline bool read_value(ply *file, type kind, double *value) {
    if (file->format == TEXT) {
        file->at += strspn(file->at, " \t\r\n");
        return lm_reading_number(&file->at, value);
    }
    int size = kind == F64 ? 8 : kind == F32 ? 4 : 1 << kind / 2;
    if (file->end - file->at < size)
        return false;
    union {
        uint64_t bits;
        float single;
        double twice;
    } v;
    memcpy(&v, file->at, sizeof v);
    file->at += size;
    int spare = 64 - 8 * size;
    uint64_t high = file->format == BIG ? __builtin_bswap64(v.bits) : v.bits << spare;
    v.bits = high >> spare;
    *value = kind == F32   ? v.single
             : kind == F64 ? v.twice
             : kind % 2    ? (double)(int64_t)v.bits
                           : (double)((int64_t)high >> spare);
    return true;
}

typedef struct {
    double position[3];
    float colour[3];
    int corner_count;
    uint32_t corners[LM_MAX_CORNERS];
} item;

static float linear_colour(const ply *file, type kind, double value) {
    double top = kind >= F32 ? 1 : kind == U16 ? 65535 : 255, code = fmin(fmax(value, 0), top);
    return top == 255 ? file->linear[(int)code] : (float)lm_colour_decode(code / top, LM_SRGB);
}

static bool read_item(ply *file, const element *e, item *out) {
    out->corner_count = 0;
    for (const property *p = e->properties; p < e->properties + e->property_count; p++) {
        double length = 1, value;
        if (p->length != NONE &&
            !(read_value(file, p->length, &length) && length >= 0 && length <= INT32_MAX))
            return false;
        for (int i = 0; i < (int)length; i++) {
            if (!read_value(file, p->kind, &value))
                return false;
            if (p->role < RED)
                out->position[p->role] = value;
            else if (p->role < CORNERS)
                out->colour[p->role - RED] = linear_colour(file, p->kind, value);
            else if (p->role == CORNERS && out->corner_count == LM_MAX_CORNERS)
                return false;
            else if (p->role == CORNERS)
                out->corners[out->corner_count++] =
                    value >= 0 && value < UINT32_MAX ? (uint32_t)value : UINT32_MAX;
        }
    }
    return true;
}

lm_status lm_ply_parse(lm_mesh_reading *reading, lm_bytes *bytes, lm_error *err) {
    ply file = {.end = (const char *)bytes->data + bytes->size};
    if (!read_header(&file, (char *)bytes->data))
        return LM_FAIL(err, LM_BAD_DATA, "its header is not a PLY's; export it again");
    for (int code = 0; code < 256; code++)
        file.linear[code] = (float)lm_colour_decode(code / 255.0, LM_SRGB);
    item one = {0};
    for (const element *e = file.elements; e < file.elements + file.count; e++) {
        bool coloured = reading->colour && (e->roles >> RED & 7) == 7;
        if (e->kind == VERTICES && (e->roles >> X & 7) != 7)
            return LM_FAIL(err, LM_BAD_DATA, "its vertices lack x, y or z; export it again");
        for (int i = 0; e->property_count && i < e->count; i++) {
            if (!read_item(&file, e, &one))
                return LM_FAIL(err, LM_BAD_DATA,
                               "it is cut short or damaged; copy or export it again");
            if (e->kind == VERTICES)
                LM_TRY(lm_reading_add_vertex(reading, one.position, coloured ? one.colour : NULL,
                                             err));
            else if (e->kind == FACES)
                LM_TRY(lm_reading_add_polygon(reading, one.corners, one.corner_count, err));
        }
    }
    return LM_OK;
}
