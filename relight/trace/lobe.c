#include "relight/trace/lobe.h"

#include <pthread.h>

enum { ROUGHNESSES = 24, COSINES = 24, DRAWS = 256 };

/* By roughness and by the root of the cosine: what the lobe reflects if its facets reflect all, and
 * the part of that which Schlick's term gives to the grazing reflectance. */
static float table[ROUGHNESSES + 1][COSINES + 1][2];

/* Over the facets that the viewer sees, which `circle` helps to draw as points_kernels.c does. */
static void integrate(double alpha, double out, const lm_vec3 circle[DRAWS], float sums[2]) {
    lm_vec3 view = {sqrt(1 - out * out), 0, out};
    lm_vec3 stretched = lm_vec3_unit((lm_vec3){view.x * alpha, 0, out});
    double seen = hypot(out, alpha * view.x);
    for (int i = 0; i < DRAWS; i++) {
        /* Closer together towards the rim, where a narrow lobe has its long tail. */
        double rest = 1 - (i + 0.5) / DRAWS, height = 1 - (1 - rest * rest) * (1 + stretched.z);
        lm_vec3 facet = lm_vec3_add(lm_vec3_scale(circle[i], sqrt(1 - height * height)), stretched);
        facet = lm_vec3_unit((lm_vec3){facet.x * alpha, facet.y * alpha, facet.z + height});
        double facing = lm_vec3_dot(facet, view), away = 1 - facing;
        double in = LM_CLAMP(2 * facing * facet.z - out, 0, 1);
        double lit = sqrt(in * in + alpha * alpha * (1 - in * in));
        double kept = in * (out + seen) / (in * seen + out * lit) * 2 * rest / DRAWS;
        sums[0] += (float)kept;
        sums[1] += (float)(kept * away * away * away * away * away);
    }
}

static void fill_table(void) {
    lm_vec3 circle[DRAWS];
    for (int i = 0; i < DRAWS; i++)
        circle[i] = (lm_vec3){cos(i * LM_PI * (3 - sqrt(5))), sin(i * LM_PI * (3 - sqrt(5))), 0};
    for (int r = 0; r <= ROUGHNESSES; r++)
        for (int c = 0; c <= COSINES; c++)
            integrate(lm_lobe_width((float)r / ROUGHNESSES),
                      LM_MAX((double)c * c / (COSINES * COSINES), 1e-3), circle, table[r][c]);
}

float lm_lobe_albedo(float specular, float roughness, float cosine) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, fill_table);
    float down = LM_CLAMP(roughness, 0, 1) * ROUGHNESSES,
          across = sqrtf(LM_CLAMP(cosine, 0, 1)) * COSINES;
    int r = LM_MIN((int)down, ROUGHNESSES - 1), c = LM_MIN((int)across, COSINES - 1);
    float sums[2];
    for (int k = 0; k < 2; k++) {
        float near = table[r][c][k] + (table[r][c + 1][k] - table[r][c][k]) * (across - c);
        float far =
            table[r + 1][c][k] + (table[r + 1][c + 1][k] - table[r + 1][c][k]) * (across - c);
        sums[k] = near + (far - near) * (down - r);
    }
    float albedo = specular * sums[0] + (LM_MIN(50 * specular, 1) - specular) * sums[1];
    return LM_MIN(albedo, 1);
}
