/* What can be told to be wrong from one sample alone. */
#ifndef LM_AUDIT_CHECKS_H
#define LM_AUDIT_CHECKS_H

#include "audit/findings.h"

typedef struct {
    uint64_t content;    /* a hash of its views; 0 if they are blank, since all blanks are alike */
    double focal_length; /* the longest of its cameras, in pixels */
} lm_checked;

/* Each fault counts once a sample. */
lm_checked lm_check_specimen(const lm_exhibit *exhibit, const lm_specimen *specimen,
                             lm_findings *findings);

#endif
