/* Photometric stereo and the check of axes, on surfaces whose normals are known. */
#include "relight/axes.h"
#include "relight/photometric.h"
#include "tests/unit/check.h"

enum { SIDE = 80, LAMPS = 60 };

typedef enum { SPHERE, BOWL, BUMPS, CARD, STRIPED_CARD, SHAPES } shape;

typedef struct {
    shape shape;
    double gloss, ambient, noise;
    lm_vec3 truth[LAMPS], table[LAMPS];
} scene;

static lm_vec3 normal_at(shape s, int column, int row) {
    double x = (2 * column + 1.0) / SIDE - 1, y = 1 - (2 * row + 1.0) / SIDE;
    double z = sqrt(fmax(1 - x * x - y * y, 0));
    if (s == SPHERE || s == BOWL)
        return z == 0 ? (lm_vec3){0} : s == BOWL ? (lm_vec3){-x, -y, z} : (lm_vec3){x, y, z};
    double height = s == BUMPS ? 0.6 : 0;
    return lm_vec3_unit((lm_vec3){0.2 + height * cos(9 * x) * sin(9 * y),
                                  height * sin(9 * x) * cos(9 * y) - 0.2, 1});
}

static lm_status render(const lm_capture *capture, int lamp, lm_image *image, lm_error *fault) {
    const scene *s = capture->state;
    LM_TRY(lm_image_create(image, SIDE, SIDE, 3, fault));
    lm_vec3 light = s->truth[lamp], half = lm_vec3_unit(lm_vec3_add(light, (lm_vec3){0, 0, 1}));
    lm_random random = seeded(lamp);
    for (int y = 0; y < SIDE; y++)
        for (int x = 0; x < SIDE; x++) {
            lm_vec3 n = normal_at(s->shape, x, y);
            bool shadowed = s->gloss > 0 && lamp % 7 == 0 && s->shape < CARD;
            double lit = shadowed ? 0.02 : fmax(lm_vec3_dot(n, light), 0);
            double paint = s->shape == STRIPED_CARD ? 0.55 + 0.45 * sin(0.5 * (x + y)) : 1;
            double rest = s->gloss * lit * pow(fmax(lm_vec3_dot(n, half), 0), 200) + s->ambient;
            for (int c = 0; c < 3; c++)
                lm_image_at(image, x, y)[c] = (float)((0.7 - 0.2 * c) * paint * lit + rest +
                                                      s->noise * lm_random_unit(&random));
        }
    return LM_OK;
}

/* Lamps from the camera's side down to a height of `lowest`, in a table with these signs. */
static lm_capture stage(scene *s, double lowest, lm_vec3 signs) {
    for (int i = 0; i < LAMPS; i++) {
        double z = 1 - (1 - lowest) * (i + 0.5) / LAMPS, r = sqrt(1 - z * z);
        lm_vec3 l = s->truth[i] = (lm_vec3){r * cos(2.39996 * i), r * sin(2.39996 * i), z};
        s->table[i] = (lm_vec3){l.x * signs.x, l.y * signs.y, l.z * signs.z};
    }
    return (lm_capture){.view = {.size = {SIDE, SIDE}, .lamp_count = LAMPS, .lamps = s->table},
                        .read = render,
                        .state = s};
}

TEST(highlights_and_shadows_leave_normals_and_albedo_right) {
    scene s = {.shape = SPHERE, .gloss = 8, .noise = 0.002};
    lm_capture capture = stage(&s, -1, (lm_vec3){1, 1, 1});
    LM_AUTO(lm_image) albedo = {0};
    LM_AUTO(lm_image) normals = {0};
    CHECK_OK(lm_photometric_stereo(&capture, 2, NULL, &albedo, &normals, &err));
    double angle = 0, colour = 0, count = 0;
    for (int y = 0; y < SIDE; y++)
        for (int x = 0; x < SIDE; x++) {
            const float *n = lm_image_at(&normals, x, y);
            if (normal_at(SPHERE, x, y).z == 0)
                continue;
            angle += lm_vec3_angle(normal_at(SPHERE, x, y), (lm_vec3){n[0], n[1], n[2]});
            colour += fabs(lm_image_at(&albedo, x, y)[0] - 0.7), count++;
        }
    CHECK_NEAR(angle / count / LM_DEGREE, 0, 1);
    CHECK_NEAR(colour / count, 0, 0.025);
}

TEST(only_a_mirrored_table_is_flipped_and_only_on_evidence) {
    for (shape kind = 0; kind < SHAPES; kind++)
        for (int variant = 0; variant < 8; variant++) {
            double rough = variant & 1, y = variant & 2 ? -1 : 1;
            scene s = {
                .shape = kind, .gloss = 3 * rough, .ambient = 0.05 * rough, .noise = 0.02 * rough};
            lm_capture capture = stage(&s, variant & 4 ? -1 : 0.3, (lm_vec3){1, y, 1});
            lm_vec3 signs;
            CHECK_OK(lm_axes_check(&capture, 1, &signs, &err));
            CHECK(signs.x == 1 && signs.y == (kind < CARD ? y : 1) && signs.z == 1,
                  "shape %d, variant %d: %g %g %g", kind, variant, signs.x, signs.y, signs.z);
        }
}

TEST(a_table_that_faces_away_is_noticed) {
    scene s = {.shape = BUMPS};
    lm_capture capture = stage(&s, -1, (lm_vec3){-1, 1, -1});
    lm_vec3 signs;
    CHECK_OK(lm_axes_check(&capture, 1, &signs, &err));
    CHECK_NEAR(signs.z, 0, 0);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(highlights_and_shadows_leave_normals_and_albedo_right),
        cmocka_unit_test(only_a_mirrored_table_is_flipped_and_only_on_evidence),
        cmocka_unit_test(a_table_that_faces_away_is_noticed),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
