/* field write FILE [noise]
 *     Packs 331 lamps at 512x512, with a soft-edged subject that fills 70% of the frame: a shaded
 *     ball in a room, or with `noise` random values. No lamp is dark anywhere on it.
 * field time FILE BATCH THREADS [avx2|baseline]
 *     Prints the images a second, read back row by row. */
#include <omp.h>
#include <stdio.h>
#include <string.h>

#include "core/cpu.h"
#include "core/random.h"
#include "core/sphere.h"
#include "relight/pack.h"

enum { SIDE = 512, LAMPS = 331, IMAGES = 384 };
static const double FILL = 0.7, EDGE_PIXELS = 6, BOUNCE = 0.01;

static lm_status read_lamp(const lm_capture *capture, int lamp, lm_image *image, lm_error *err) {
    const lm_view *view = &capture->view;
    bool noise = *(const bool *)capture->state;
    lm_random random = lm_random_start(1, (lm_hash){0}, lamp);
    LM_TRY(lm_image_create(image, SIDE, SIDE, 3, err));
    for (int i = 0; i < SIDE * SIDE; i++) {
        const float *n = view->normals.pixels + 3 * i;
        double facing = lm_vec3_dot((lm_vec3){n[0], n[1], n[2]}, view->lamps[lamp]);
        double light = noise ? lm_random_unit(&random) : LM_MAX(facing, 0) + BOUNCE;
        for (int c = 0; c < 3; c++)
            image->pixels[3 * i + c] =
                (float)light * view->albedo.pixels[3 * i + c] * view->alpha.pixels[i];
    }
    return LM_OK;
}

static lm_status open_ball(void *noise, int index, lm_capture *capture, lm_error *err) {
    (void)index;
    *capture = (lm_capture){.read = read_lamp, .state = noise};
    lm_view *view = &capture->view;
    *view = (lm_view){.size = {SIDE, SIDE}, .rotation = lm_mat3_pose(0, 0, 0), .lamp_count = LAMPS};
    if (!(view->lamps = lm_alloc(LAMPS, sizeof(lm_vec3))))
        return LM_FAIL_MEMORY(err);
    for (int i = 0; i < LAMPS; i++)
        view->lamps[i] = lm_sphere_lattice(i, LAMPS);
    LM_TRY(lm_image_create(&view->alpha, SIDE, SIDE, 1, err));
    LM_TRY(lm_image_create(&view->albedo, SIDE, SIDE, 3, err));
    LM_TRY(lm_image_create(&view->normals, SIDE, SIDE, 3, err));
    double radius = SIDE * sqrt(FILL / LM_PI), middle = (SIDE - 1) / 2.0;
    for (int y = 0; y < SIDE; y++)
        for (int x = 0; x < SIDE; x++) {
            lm_vec3 n = {(x - middle) / radius, (middle - y) / radius};
            double out = lm_vec3_length(n);
            n.z = sqrt(fmax(0, 1 - out * out));
            n = lm_vec3_unit(n);
            *lm_image_at(&view->alpha, x, y) = LM_CLAMP((1 - out) * radius / EDGE_PIXELS, 0, 1);
            memcpy(lm_image_at(&view->normals, x, y), (float[]){n.x, n.y, n.z}, sizeof(float[3]));
            memcpy(lm_image_at(&view->albedo, x, y), (float[]){0.6f, 0.4f, 0.3f}, sizeof(float[3]));
        }
    return LM_OK;
}

static lm_status relight_batch(const lm_pack *pack, const float *weights, int batch,
                               lm_relit *relit, lm_error *err) {
    _Alignas(LM_SLACK) float row[3][SIDE + LM_SLACK];
    LM_TRY(lm_relight(pack->views, weights, batch, relit, err));
    for (int image = 0; image < batch; image++)
        for (int y = 0; y < SIDE; y++)
            lm_relit_row(relit, image, y, (float *[]){row[0], row[1], row[2]});
    return LM_OK;
}

/* Like the peer, it leaves out a first batch, which touches the memory. */
static lm_status time_thread(const lm_pack *pack, int batch, double *rate, lm_error *err) {
    LM_AUTO(lm_relit) relit = {0};
    LM_AUTO_FREE float *weights = lm_alloc((size_t)batch * LAMPS, sizeof(float[3]));
    if (!weights)
        return LM_FAIL_MEMORY(err);
    lm_random random = lm_random_start(2, (lm_hash){0}, 0);
    for (int i = 0; i < batch * LAMPS * 3; i++)
        weights[i] = (float)lm_random_unit(&random);
    LM_TRY(relight_batch(pack, weights, batch, &relit, err));
    double start = omp_get_wtime();
    int done = 0;
    for (; done < IMAGES; done += batch)
        LM_TRY(relight_batch(pack, weights, batch, &relit, err));
    *rate = done / (omp_get_wtime() - start);
    return LM_OK;
}

static lm_status time_pack(const char *path, int batch, int threads, lm_error *err) {
    LM_AUTO(lm_pack) pack = {0};
    LM_TRY(lm_pack_open(path, &pack, err));
    double rate = 0;
    int failures = 0;
#pragma omp parallel num_threads(threads) reduction(+ : rate, failures)
    failures = time_thread(&pack, batch, &rate, &(lm_error){0}) != LM_OK;
    if (failures)
        return LM_FAIL(err, LM_SYSTEM, "%s: relighting failed", path);
    printf("%.1f images/s\n", rate);
    return LM_OK;
}

static int count(const char *text) {
    long number = strtol(text, NULL, 10);
    return (int)LM_CLAMP(number, 1, IMAGES);
}

int main(int argc, char **argv) {
    lm_error err = {"usage: field write FILE [noise] | time FILE BATCH THREADS [avx2|baseline]"};
    lm_status status = LM_BAD_USAGE;
    if (argc > 5)
        lm_cpu_limit_kernels(strcmp(argv[5], "avx2") ? LM_KERNELS_BASELINE : LM_KERNELS_AVX2);
    if (argc > 2 && !strcmp(argv[1], "write"))
        status =
            lm_pack_write(argv[2], (lm_hash){0}, 1, open_ball, &(bool){argc > 3}, 0, NULL, &err);
    else if (argc > 4 && !strcmp(argv[1], "time"))
        status = time_pack(argv[2], count(argv[3]), count(argv[4]), &err);
    if (status)
        fprintf(stderr, "%s\n", err.message);
    return status != LM_OK;
}
