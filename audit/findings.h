/* The faults that an audit finds: all are counted, and a bounded, repeatable few are kept. */
#ifndef LM_AUDIT_FINDINGS_H
#define LM_AUDIT_FINDINGS_H

#include "audit/exhibit.h"

/* From the gravest. */
typedef enum {
    LM_FAULT_UNREADABLE,
    LM_FAULT_NON_FINITE,
    LM_FAULT_SCENE_LEAK,
    LM_FAULT_SUBJECT_LEAK,
    LM_FAULT_WRONG_SPLIT,
    LM_FAULT_DUPLICATE,
    LM_FAULT_DUPLICATE_ID,
    LM_FAULT_BLACK,
    LM_FAULT_BLOWN,
    LM_FAULT_EMPTY_MASK,
    LM_FAULT_SKIPPED,
    LM_FAULT_NON_FINITE_SOURCE,
    LM_FAULT_NOT_HDR,
    LM_FAULT_CLIPPED,
    LM_FAULT_TOO_SMALL,
    LM_FAULT_SHIFT,
    LM_FAULT_COPY,
    LM_FAULT_UNCHECKED,
    LM_FAULTS
} lm_fault;

typedef enum { LM_SEVERITY_NOTE, LM_SEVERITY_WARNING, LM_SEVERITY_SERIOUS } lm_severity;

/* Where a fault lies. Members that do not apply are -1, and the split LM_SPLITS. */
typedef struct {
    int64_t position, id;
    lm_split split;
    int source, subject;
} lm_site;
#define LM_NO_SITE ((lm_site){-1, -1, LM_SPLITS, -1, -1})

static inline lm_site lm_site_of(const lm_specimen *s) {
    return (lm_site){s->position, s->id, s->split, s->source, s->subject};
}

enum { LM_MOST_CASES = 100 };

typedef struct {
    uint64_t rank;
    lm_site site;
    char detail[512];
} lm_case;

typedef struct {
    lm_severity severity;
    int64_t count;
    int kept;
    lm_case cases[LM_MOST_CASES]; /* by rank */
} lm_finding;

typedef struct {
    lm_finding items[LM_FAULTS];
} lm_findings;

/* Of the same `rank`, cases stay together; the lowest ranks are kept. Any thread may call it. */
void lm_findings_add(lm_findings *findings, lm_fault fault, uint64_t rank, lm_site site,
                     const char *format, ...) LM_PRINTF(5);
/* Makes a finding graver than its kind is at least. Any thread may call it. */
void lm_findings_raise(lm_findings *findings, lm_fault fault, lm_severity severity);
/* A rank that scatters the kept cases over the whole exhibit. */
uint64_t lm_rank_of(int64_t number);

const char *lm_fault_name(lm_fault fault);
/* A new list, gravest first; or NULL. */
json_t *lm_findings_json(const lm_findings *findings, const lm_exhibit *exhibit);
/* A new object that names the sample, its split and its inputs; or NULL. */
json_t *lm_site_json(lm_site site, const lm_exhibit *exhibit);

#endif
