/* How alike two fingerprints are at their best turn about the vertical, mirrored or not. */
#ifndef LM_SPLITS_LIKENESS_H
#define LM_SPLITS_LIKENESS_H

#include <stdbool.h>

#include "core/cpu.h"
#include "splits/fingerprint.h"

/* No copy is less similar than this. */
#define LM_LEAST_COPY 0.7f

/* The correlation of their contrast, 0 to 1; the same on every processor. */
double lm_similarity(const lm_fingerprint *a, const lm_fingerprint *b);
/* The similarity that such panoramas do not reach by chance, so that it proves one a copy of the
 * other. Above 1 if none would. */
double lm_copy_similarity(const lm_fingerprint *a, const lm_fingerprint *b);

/* A fingerprint made ready for many quick comparisons. */
typedef struct {
    _Alignas(64) float waves[LM_FINGERPRINT_ROWS][2][LM_FINGERPRINT_WAVES]; /* of norm 1, or 0 */
} lm_probe;

enum { LM_PROBE_TURNS = 64 };

/* Each wave's cosine and sine, at even steps over half a turn. */
typedef struct {
    _Alignas(64) float at[LM_FINGERPRINT_WAVES][2][LM_PROBE_TURNS];
} lm_probe_turns;

void lm_probe_turns_fill(lm_probe_turns *turns);

typedef struct {
    void (*prepare)(const lm_fingerprint *print, lm_probe *probe);
    /* False only if their similarity is below `least`. A hundred times quicker than finding it. */
    bool (*may_reach)(const lm_probe *a, const lm_probe *b, const lm_probe_turns *turns,
                      float least);
} lm_likeness_kernels;
LM_DECLARE_KERNELS(lm_likeness_kernels)

#endif
