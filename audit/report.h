/* An audit: everything about an exhibit as one JSON object, which docs/audit.md describes, and the
 * files that are made from it. */
#ifndef LM_AUDIT_REPORT_H
#define LM_AUDIT_REPORT_H

#include "audit/exhibit.h"

typedef struct {
    lm_exhibit_request exhibit;
    int64_t samples; /* how many to look at; 0 for all */
    bool no_images;
    const char *page, *croissant, *rejects; /* files to write; each may be NULL */
} lm_audit_request;

/* A finding is no error: the new report counts the `serious` ones. */
lm_status lm_audit(const lm_audit_request *request, json_t **report, lm_error *err) LM_CHECKED;

/* `tiles` is NULL for a page without pictures. Lists are cut to keep it under 20 MB. */
lm_status lm_report_write_page(const json_t *report, json_t *tiles, const char *path,
                               lm_error *err) LM_CHECKED;
/* A new Croissant 1.0 description of a corpus or a mixture; or NULL. */
json_t *lm_report_croissant(const json_t *report);

/* Adds to the exhibit's `skipped` the files that the catalogue dropped as identical copies. */
lm_status lm_rejects_find_copies(lm_exhibit *exhibit, lm_error *err) LM_CHECKED;
/* A new list of {path, reason}: the panoramas that have a fault; or NULL. */
json_t *lm_rejects_json(const lm_exhibit *exhibit);
lm_status lm_rejects_write(const json_t *rejects, const char *path, lm_error *err) LM_CHECKED;

#endif
