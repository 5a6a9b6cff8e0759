#include <string.h>

#include "core/colour.h"
#include "core/geometry.h"
#include "formats/mesh_ordered_parts.h"
#include "formats/picture.h"
#include "formats/text_file.h"

typedef struct {
    lm_mesh_reading *reading;
    char *library;      /* the path of its materials */
    char *picture_path; /* of `picture` */
    lm_picture picture;
    bool textured; /* the present material has that picture */
    float (*uvs)[2];
    float (*baked)[4]; /* for each vertex, a sum of texels and their count */
    size_t uv_count, uv_room, baked_count, baked_room;
} obj;

static void obj_free(obj *o) {
    free(o->library);
    free(o->picture_path);
    lm_picture_free(&o->picture);
    free(o->uvs);
    free(o->baked);
}

/* Whether the line starts with this word; if so, steps past it. */
static inline bool take_word(const char **at, const char *word) {
    size_t length = strlen(word);
    bool found = !memcmp(*at, word, length) && ((*at)[length] == ' ' || (*at)[length] == '\t');
    *at += found ? length : 0;
    return found;
}

/* The rest of the line without the blanks around it, to free(); or NULL. */
static char *rest_of_line(const char *at) {
    at += strspn(at, " \t");
    size_t length = strcspn(at, "\r\n");
    while (length && (at[length - 1] == ' ' || at[length - 1] == '\t'))
        length--;
    return lm_format("%.*s", (int)length, at);
}

static char *path_named(const char *file, const char *line) {
    LM_AUTO_FREE char *folder = lm_path_folder(file);
    LM_AUTO_FREE char *name = rest_of_line(line);
    return folder && name ? lm_mesh_companion(folder, name) : NULL;
}

static lm_status use_picture(obj *o, const char *line, lm_error *err) {
    /* Options, such as "-s 1 1 1", come before a name. */
    for (const char *word = line += strspn(line, " \t"); *line == '-' && *word; word++)
        if (word[0] == ' ' && word[1] && !strchr(word + 1, ' '))
            line = word;
    LM_AUTO_FREE char *path = path_named(o->library, line);
    if (!path)
        return LM_FAIL_MEMORY(err);
    o->textured = true;
    if (o->picture_path && !strcmp(path, o->picture_path))
        return LM_OK;
    lm_picture_free(&o->picture);
    free(o->picture_path);
    o->picture_path = path, path = NULL;
    return lm_picture_read(o->picture_path, &(lm_read_options){.rgb = true, .opaque = true},
                           &o->picture, err);
}

/* Meshes often name a library that was not kept, which only means that they have no colour. */
static lm_status use_material(obj *o, const char *line, lm_error *err) {
    o->textured = false;
    if (!o->library || !lm_path_exists(o->library))
        return LM_OK;
    LM_AUTO(lm_bytes) bytes = {0};
    LM_TRY(lm_text_file_read(o->library, 1 << 20, &bytes, err));
    LM_AUTO_FREE char *wanted = rest_of_line(line);
    bool within = false;
    for (char *cursor = (char *)bytes.data; wanted && *cursor;) {
        const char *at = lm_text_take_line(&cursor);
        at += strspn(at, " \t");
        if (take_word(&at, "newmtl")) {
            LM_AUTO_FREE char *name = rest_of_line(at);
            within = name && !strcmp(name, wanted);
        } else if (within && take_word(&at, "map_Kd")) {
            return use_picture(o, at, err);
        }
    }
    return wanted ? LM_OK : LM_FAIL_MEMORY(err);
}

static lm_status read_vertex(obj *o, const char **at, lm_error *err) {
    double values[6];
    int count = 0;
    while (count < 6 && lm_reading_number(at, &values[count]))
        count++;
    if (count < 3)
        return LM_FAIL(err, LM_BAD_DATA,
                       "a vertex needs three numbers, with decimal points; export it again");
    bool coloured = count == 6 && o->reading->colour;
    float colour[3];
    for (int c = 0; coloured && c < 3; c++)
        colour[c] = (float)LM_CLAMP(values[3 + c], 0, 255);
    return lm_reading_add_vertex(o->reading, values, coloured ? colour : NULL, err);
}

static lm_status read_uv(obj *o, const char **at, lm_error *err) {
    double u, v;
    if (!lm_reading_number(at, &u) || !lm_reading_number(at, &v))
        return LM_FAIL(err, LM_BAD_DATA, "a texture coordinate needs two numbers; export it again");
    LM_TRY(lm_reserve(&o->uvs, &o->uv_room, o->uv_count + 1, sizeof *o->uvs, err));
    /* A picture repeats, but its own far edge is not its near one. */
    o->uvs[o->uv_count][0] = (float)(u == 1 ? 1 : u - floor(u));
    o->uvs[o->uv_count++][1] = (float)(v == 1 ? 1 : v - floor(v));
    return LM_OK;
}

/* From 0. Negative ones count back from `count`. UINT32_MAX if there is none. */
static inline uint32_t read_index(const char **at, size_t count) {
    bool back = **at == '-';
    int64_t index = 0;
    for (*at += back; lm_is_digit(**at) && index < INT32_MAX; ++*at)
        index = 10 * index + (**at - '0');
    index = back && index ? (int64_t)count - index : index - 1;
    return index < 0 || index >= INT32_MAX ? UINT32_MAX : (uint32_t)index;
}

static lm_status bake(obj *o, uint32_t vertex, uint32_t uv, lm_error *err) {
    size_t count = (size_t)o->reading->mesh->surface.vertex_count;
    if (uv >= o->uv_count || vertex >= count)
        return LM_OK;
    LM_TRY(lm_reserve(&o->baked, &o->baked_room, count, sizeof *o->baked, err));
    memset(o->baked + o->baked_count, 0, (count - o->baked_count) * sizeof *o->baked);
    o->baked_count = count;
    const lm_image *image = &o->picture.image;
    int x = (int)(o->uvs[uv][0] * image->width), y = (int)((1 - o->uvs[uv][1]) * image->height);
    const float *texel =
        lm_image_at(image, LM_MIN(x, image->width - 1), LM_MIN(y, image->height - 1));
    for (int c = 0; c < 4; c++)
        o->baked[vertex][c] += c < 3 ? fminf(fmaxf(texel[c], 0), 1) : 1;
    return LM_OK;
}

static lm_status read_face(obj *o, const char **cursor, lm_error *err) {
    uint32_t corners[LM_MAX_CORNERS];
    const char *at = *cursor;
    int count = 0;
    for (;; count++) {
        while (*at == ' ' || *at == '\t')
            at++;
        if ((unsigned char)*at < ' ' || *at == '#')
            break;
        uint32_t vertex = read_index(&at, (size_t)o->reading->mesh->surface.vertex_count);
        if (count == LM_MAX_CORNERS || vertex == UINT32_MAX || (*at > ' ' && *at != '/'))
            return LM_FAIL(err, LM_BAD_DATA,
                           "a face is not a list of up to %d vertex numbers; export it again",
                           LM_MAX_CORNERS);
        corners[count] = vertex;
        if (o->textured && *at == '/')
            LM_TRY((at++, bake(o, vertex, read_index(&at, o->uv_count), err)));
        while ((unsigned char)*at > ' ')
            at++;
    }
    *cursor = at;
    return lm_reading_add_polygon(o->reading, corners, count, err);
}

static lm_status read_line(obj *o, const char **at, lm_error *err) {
    while (**at == ' ' || **at == '\t')
        ++*at;
    if (take_word(at, "v"))
        return read_vertex(o, at, err);
    if (take_word(at, "f"))
        return read_face(o, at, err);
    if (!o->reading->colour)
        return LM_OK;
    if (take_word(at, "vt"))
        return read_uv(o, at, err);
    if (take_word(at, "usemtl"))
        return use_material(o, *at, err);
    if (!o->library && take_word(at, "mtllib") && !(o->library = path_named(o->reading->path, *at)))
        return LM_FAIL_MEMORY(err);
    return LM_OK;
}

/* Colours beside positions are sRGB, up to 1 or up to 255. */
static lm_status finish_colours(const obj *o, lm_surface *s, lm_error *err) {
    float *values = (float *)s->colours, top = 1;
    for (int i = 0; values && i < 3 * s->vertex_count; i++)
        top = values[i] > 1.5f ? 255 : top;
    for (int i = 0; values && i < 3 * s->vertex_count; i++)
        values[i] = (float)lm_colour_decode(fminf(values[i] / top, 1), LM_SRGB);
    if (values || !o->baked)
        return LM_OK;
    if (!(s->colours = lm_alloc(s->vertex_count, sizeof *s->colours)))
        return LM_FAIL_MEMORY(err);
    for (size_t i = 0; i < (size_t)s->vertex_count; i++)
        for (int c = 0; c < 3; c++)
            s->colours[i][c] =
                i < o->baked_count && o->baked[i][3] > 0 ? o->baked[i][c] / o->baked[i][3] : 0.5f;
    return LM_OK;
}

lm_status lm_obj_parse(lm_mesh_reading *reading, lm_bytes *bytes, lm_error *err) {
    char *text = (char *)bytes->data, *end = text + bytes->size;
    /* A backslash at the end of a line joins the next to it. */
    for (char *slash = text; (slash = memchr(slash, '\\', (size_t)(end - slash))); slash++)
        if (slash[1] == '\n' || (slash[1] == '\r' && slash[2] == '\n'))
            memset(slash, ' ', slash[1] == '\n' ? 2 : 3);
    LM_AUTO(obj) o = {reading};
    const char *at = text + (memcmp(text, "\xef\xbb\xbf", 3) ? 0 : 3);
    for (int line = 1; at < end; line++) {
        lm_status status = read_line(&o, &at, err);
        if (status) {
            lm_error_prefix(err, "line %d", line);
            return status;
        }
        if (*at != '\n')
            at += strcspn(at, "\r\n");
        at += 1 + (at[0] == '\r' && at[1] == '\n');
    }
    return finish_colours(&o, &reading->mesh->surface, err);
}
