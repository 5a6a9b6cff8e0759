#include "formats/mesh_write.h"

#include <stdio.h>
#include <string.h>

#include "core/colour.h"
#include "core/text.h"
#include "formats/file.h"

/* The most bytes that a header, a vertex and a triangle take, in text and in binary. */
enum { HEADER = 512, TEXT_VERTEX = 224, TEXT_TRIANGLE = 104, VERTEX = 28, TRIANGLE = 13 };

/* Fills `out` and gives its end. `codes` are the vertices' colours, or NULL. */
typedef char *encoder(const lm_surface *surface, const uint8_t (*codes)[3], char *out);

/* Both binary formats are little-endian, as is every processor that lightmill runs on. */
static char *put_geometry(const lm_surface *surface, int vertex, char *out) {
    out = mempcpy(out, surface->positions[vertex], sizeof *surface->positions);
    return surface->normals ? mempcpy(out, surface->normals[vertex], sizeof *surface->normals)
                            : out;
}

static char *encode_ply(const lm_surface *surface, const uint8_t (*codes)[3], char *out) {
    out +=
        sprintf(out,
                "ply\nformat binary_little_endian 1.0\nelement vertex %d\n"
                "property float x\nproperty float y\nproperty float z\n%s%s",
                surface->vertex_count,
                surface->normals ? "property float nx\nproperty float ny\nproperty float nz\n" : "",
                codes ? "property uchar red\nproperty uchar green\nproperty uchar blue\n" : "");
    if (surface->triangle_count)
        out += sprintf(out, "element face %d\nproperty list uchar int vertex_indices\n",
                       surface->triangle_count);
    out = stpcpy(out, "end_header\n");
    for (int i = 0; i < surface->vertex_count; i++) {
        out = put_geometry(surface, i, out);
        out = codes ? mempcpy(out, codes[i], sizeof *codes) : out;
    }
    for (int i = 0; i < surface->triangle_count; i++) {
        *out++ = 3;
        out = mempcpy(out, surface->triangles[i], sizeof *surface->triangles);
    }
    return out;
}

static char *encode_pcd(const lm_surface *surface, const uint8_t (*codes)[3], char *out) {
    int width = 2 * (3 + (surface->normals ? 3 : 0) + (codes != NULL));
    out += sprintf(out,
                   "# .PCD v0.7 - Point Cloud Data file format\nVERSION 0.7\nFIELDS x y z%s%s\n"
                   "SIZE%.*s\nTYPE%.*s\nCOUNT%.*s\n"
                   "WIDTH %d\nHEIGHT 1\nVIEWPOINT 0 0 0 1 0 0 0\nPOINTS %d\nDATA binary\n",
                   surface->normals ? " normal_x normal_y normal_z" : "", codes ? " rgb" : "",
                   width, " 4 4 4 4 4 4 4", width, " F F F F F F F", width, " 1 1 1 1 1 1 1",
                   surface->vertex_count, surface->vertex_count);
    for (int i = 0; i < surface->vertex_count; i++) {
        out = put_geometry(surface, i, out);
        /* PCL's way: the bytes of a colour, called a float. */
        if (codes)
            out = mempcpy(out, (uint8_t[]){codes[i][2], codes[i][1], codes[i][0], 0}, 4);
    }
    return out;
}

static char *put_digits(uint64_t value, int least, char *out) {
    int count = 1;
    for (uint64_t power = 10; power <= value || count < least; power *= 10)
        count++;
    for (int i = count - 1; i >= 0; i--, value /= 10)
        out[i] = (char)('0' + value % 10);
    return out + count;
}

/* A space and a number, with no more than `most` significant digits; nine give a float back.
 * printf is several times slower, and follows the locale. */
static char *put_number(float value, int most, char *out) {
    double scaled = fabsf(value), unit = 1, enough = 0.1;
    int decimals = 0, exponent = 0;
    for (int i = 0; i < most; i++)
        enough *= 10;
    out = stpcpy(out, value < 0 ? " -" : " ");
    if (!isfinite(value) || scaled == 0)
        return stpcpy(out, scaled == 0 ? "0" : isnan(value) ? "nan" : "inf");
    if (scaled < 1e-5 || scaled >= 1e9)
        scaled /= exp10(exponent = (int)floor(log10(scaled)));
    for (; scaled * unit < enough; decimals++)
        unit *= 10;
    out = put_digits((uint64_t)(scaled * unit + 0.5), decimals + 1, out);
    for (; decimals && out[-1] == '0'; decimals--)
        out--;
    if (decimals) {
        memmove(out - decimals + 1, out - decimals, decimals);
        out++ [-decimals] = '.';
    }
    return exponent ? out + sprintf(out, "e%d", exponent) : out;
}

static char *put_line(const char *keyword, const float *values, int count, int digits, char *out) {
    out = stpcpy(out, keyword);
    for (int i = 0; i < count; i++)
        out = put_number(values[i], digits, out);
    return out;
}

static char *encode_obj(const lm_surface *surface, const uint8_t (*codes)[3], char *out) {
    out = stpcpy(out, "# lightmill");
    for (int i = 0; i < surface->vertex_count; i++) {
        out = put_line("\nv", surface->positions[i], 3, 9, out);
        for (int c = 0; codes && c < 3; c++)
            out = put_number((float)codes[i][c] / UINT8_MAX, 4, out);
    }
    for (int i = 0; surface->uvs && i < surface->vertex_count; i++)
        out = put_line("\nvt", surface->uvs[i], 2, 7, out);
    for (int i = 0; surface->normals && i < surface->vertex_count; i++)
        out = put_line("\nvn", surface->normals[i], 3, 5, out);
    for (int i = 0; i < surface->triangle_count; i++) {
        out = stpcpy(out, "\nf");
        for (int k = 0; k < 3; k++) {
            const char *number = out = stpcpy(out, " ");
            out = put_digits(surface->triangles[i][k] + UINT64_C(1), 1, out);
            size_t length = (size_t)(out - number);
            if (surface->uvs || surface->normals)
                out = mempcpy(stpcpy(out, "/"), number, surface->uvs ? length : 0);
            if (surface->normals)
                out = mempcpy(stpcpy(out, "/"), number, length);
        }
    }
    return stpcpy(out, "\n");
}

typedef struct {
    const char *extension;
    encoder *encode;
    size_t vertex, triangle;
} format;

static lm_status find_format(const char *path, const format **found, lm_error *err) {
    static const format formats[] = {{".ply", encode_ply, VERTEX, TRIANGLE},
                                     {".obj", encode_obj, TEXT_VERTEX, TEXT_TRIANGLE},
                                     {".pcd", encode_pcd, VERTEX, 0}};
    for (*found = formats; *found < formats + LM_COUNT(formats); ++*found)
        if (lm_text_ends_with(path, (*found)->extension))
            return LM_OK;
    return LM_FAIL(err, LM_BAD_USAGE,
                   "%s: the name gives no mesh format; end it in .ply, .obj or .pcd", path);
}

lm_status lm_mesh_check_name(const char *path, lm_error *err) {
    const format *found;
    return find_format(path, &found, err);
}

lm_status lm_mesh_write(const char *path, const lm_surface *surface, lm_error *err) {
    const format *found;
    LM_TRY(find_format(path, &found, err));
    size_t count = (size_t)surface->vertex_count;
    LM_AUTO_FREE uint8_t *codes = surface->colours ? lm_alloc(count, 3) : NULL;
    LM_AUTO_FREE char *file =
        lm_alloc(HEADER + count * found->vertex + surface->triangle_count * found->triangle, 1);
    if (!file || (surface->colours && !codes))
        return LM_FAIL_MEMORY(err);
    if (codes)
        lm_colour_codes(*surface->colours, 3 * count, 1, LM_SRGB, codes);
    const char *end = found->encode(surface, (const uint8_t(*)[3])codes, file);
    return lm_file_write(path, file, (size_t)(end - file), err);
}
