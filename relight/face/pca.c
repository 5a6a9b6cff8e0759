#include "relight/face/pca.h"

#include <omp.h>
#include <string.h>

#include "core/linear.h"

enum { SLAB_VERTICES = LM_PCA_SLAB / 3, PARTS = 8 };
/* Of the first deviation: what lies below is the rounding of the samples. */
#define NOTHING 2e-6

static int padded(int count) {
    return (count + LM_PCA_ROWS - 1) / LM_PCA_ROWS * LM_PCA_ROWS;
}

static int slab_count(const lm_pca *pca) {
    return (pca->vertex_count + SLAB_VERTICES - 1) / SLAB_VERTICES;
}

/* Gives how many values of each row are in use, or 0 if the mask hides them all. */
static int fill_slab(const lm_pca *pca, int index, double *slab) {
    int first = index * SLAB_VERTICES, used = 3 * LM_MIN(SLAB_VERTICES, pca->vertex_count - first);
    float mask[LM_PCA_SLAB], highest = 0;
    for (int i = 0; i < used; i++) {
        mask[i] = pca->mask ? pca->mask[first + i / 3] : 1;
        highest = LM_MAX(highest, mask[i]);
    }
    for (int k = 0; highest > 0 && k < pca->count; k++, slab += LM_PCA_SLAB) {
        const float *row = (const float *)(pca->offsets + (size_t)k * pca->vertex_count + first);
#pragma omp simd
        for (int i = 0; i < used; i++)
            slab[i] = row[i] * mask[i];
        memset(slab + used, 0, (LM_PCA_SLAB - used) * sizeof *slab);
    }
    return highest > 0 ? used : 0;
}

/* The rounding of the mean would else be a component of its own. */
static void centre(int n, double *gram, double *means) {
    double whole = 0;
    for (int i = 0; i < n; i++) {
        means[i] = 0;
        for (int j = 0; j < n; j++)
            means[i] += gram[(size_t)i * n + j] / n;
        whole += means[i] / n;
    }
    for (int i = 0; i < n; i++)
        for (int j = 0; j < n; j++)
            gram[(size_t)i * n + j] += whole - (means[i] + means[j]);
}

/* The vertices are cut into a fixed number of parts, whatever the threads. */
static lm_status find_gram(const lm_pca *pca, double *slabs, int threads, double *gram,
                           lm_error *err) {
    int n = pca->count, rows = padded(n);
    size_t area = (size_t)rows * rows;
    LM_AUTO_FREE double *parts = lm_alloc_zeroed(PARTS * area, sizeof *parts);
    if (!parts)
        return LM_FAIL_MEMORY(err);
#pragma omp parallel for num_threads(threads) schedule(dynamic)
    for (int part = 0; part < PARTS; part++) {
        double *slab = slabs + (size_t)omp_get_thread_num() * rows * LM_PCA_SLAB;
        for (int index = part; index < slab_count(pca); index += PARTS)
            for (int first = 0, end = fill_slab(pca, index, slab) ? rows : 0; first < end;
                 first += LM_PCA_ROWS)
                lm_pca_kernels_get()->multiply(slab, rows, first, parts + part * area);
    }
    for (int i = 0; i < n; i++)
        for (int j = 0; j <= i; j++) {
            double sum = 0;
            for (int part = 0; part < PARTS; part++)
                sum += parts[part * area + (size_t)i * rows + j];
            gram[(size_t)i * n + j] = gram[(size_t)j * n + i] = sum;
        }
    return LM_OK;
}

static int count_kept(const lm_pca *pca, const double *values, double whole) {
    int kept = 0;
    for (double sum = 0; kept < LM_MIN(pca->most, pca->count - pca->centred); sum += values[kept++])
        if (!(values[kept] > NOTHING * NOTHING * values[0]) ||
            (pca->share < 1 && sum >= pca->share * whole))
            break;
    return kept;
}

static void combine(const lm_pca *pca, double *slabs, int threads, const double *weights,
                    const lm_face_basis *basis) {
    int rows = padded(pca->count);
#pragma omp parallel for num_threads(threads) schedule(dynamic)
    for (int index = 0; index < slab_count(pca); index++) {
        double *slab = slabs + (size_t)omp_get_thread_num() * rows * LM_PCA_SLAB;
        int used = fill_slab(pca, index, slab);
        for (int first = 0; used && first < basis->count; first += LM_PCA_ROWS) {
            float out[LM_PCA_ROWS][LM_PCA_SLAB];
            lm_pca_kernels_get()->combine(slab, rows, weights + (size_t)first * rows, out);
            for (int k = first; k < LM_MIN(first + LM_PCA_ROWS, basis->count); k++)
                memcpy(basis->vectors + (size_t)k * pca->vertex_count + index * SLAB_VERTICES,
                       out[k - first], used * sizeof(float));
        }
    }
}

lm_status lm_pca_solve(const lm_pca *pca, lm_face_basis *basis, double *variance, lm_error *err) {
    int n = pca->count, rows = padded(n), threads = LM_MIN(lm_cpu_threads(pca->threads), PARTS);
    LM_AUTO_FREE double *gram = lm_alloc((size_t)n * n, sizeof *gram);
    LM_AUTO_FREE double *values = lm_alloc(n, sizeof *values);
    LM_AUTO_FREE double *weights = lm_alloc_zeroed((size_t)rows * rows, sizeof *weights);
    LM_AUTO_FREE double *slabs =
        lm_alloc_zeroed((size_t)threads * rows * LM_PCA_SLAB, sizeof *slabs);
    if (!gram || !values || !weights || !slabs)
        return LM_FAIL_MEMORY(err);
    LM_TRY(find_gram(pca, slabs, threads, gram, err));
    if (pca->centred)
        centre(n, gram, values);
    LM_TRY(lm_symmetric_eigen(n, gram, values, err));
    double whole = 0, freedom = pca->centred ? n - 1 : 1;
    for (int k = 0; k < n; k++)
        whole += values[k];
    if (variance)
        *variance = whole / freedom;
    LM_TRY(lm_face_basis_create(basis, count_kept(pca, values, whole), pca->vertex_count, err));
    for (int k = 0; k < basis->count; k++) {
        basis->deviations[k] = (float)sqrt(values[k] / freedom);
        for (int i = 0; i < n; i++)
            weights[(size_t)k * rows + i] = (float)(gram[(size_t)k * n + i] / sqrt(values[k]));
    }
    combine(pca, slabs, threads, weights, basis);
    return LM_OK;
}
