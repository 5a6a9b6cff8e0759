/* Pictures and meshes. */
#include <math.h>

#include "formats/codec.h"
#include "formats/exif.h"
#include "formats/mesh_ordered.h"
#include "tests/fuzz/fuzz.h"

static lm_status decode(lm_decoder *decoder, lm_bytes input, lm_error *err) {
    lm_read_options options = {.data = input.size & 1, .opaque = input.size & 2};
    LM_AUTO(lm_picture) picture = {0};
    LM_TRY(decoder(&input, &options, &picture, err));
    const lm_image *image = &picture.image;
    assert(image->width > 0 && image->height > 0 && image->channels >= 1 && image->channels <= 4);
    return LM_OK;
}

FUZZ(exr) {
    return decode(lm_exr_decode, input, err);
}

FUZZ(radiance) {
    return decode(lm_radiance_decode, input, err);
}

FUZZ(pfm) {
    return decode(lm_pfm_decode, input, err);
}

FUZZ(png) {
    return decode(lm_png_decode, input, err);
}

FUZZ(tiff) {
    return decode(lm_tiff_decode, input, err);
}

FUZZ(jpeg) {
    lm_exif exif = lm_exif_of(&input);
    assert(isfinite(exif.exposure + exif.focal_35mm));
    return decode(lm_jpeg_decode, input, err);
}

static lm_status read_mesh(const char *path, lm_error *err) {
    LM_AUTO(lm_ordered_mesh) mesh = {0};
    LM_TRY(lm_ordered_mesh_read(path, true, &mesh, err));
    const lm_surface *s = &mesh.surface;
    for (int c = 0; c < 3; c++) {
        for (int i = 0; i < s->triangle_count; i++)
            assert(isfinite(s->positions[s->triangles[i][c]][c]));
        for (int i = 0; s->colours && i < s->vertex_count; i++)
            assert(s->colours[i][c] >= 0 && s->colours[i][c] <= 1);
    }
    return LM_OK;
}

FUZZ(obj) {
    LM_TRY(fuzz_stay_inside(input, err));
    fuzz_save("a.mtl", fuzz_take(&input));
    return read_mesh(fuzz_save("a.obj", input), err);
}

FUZZ(ply) {
    return read_mesh(fuzz_save("a.ply", input), err);
}
