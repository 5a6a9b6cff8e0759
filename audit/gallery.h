/* The samples that the page shows. */
#ifndef LM_AUDIT_GALLERY_H
#define LM_AUDIT_GALLERY_H

#include "audit/findings.h"

/* A new list of tiles, each with its pictures as data URLs. The findings' first cases lead, and
 * any start of the rest is a fair draw, so the list may be cut anywhere. */
lm_status lm_gallery_make(const lm_exhibit *exhibit, const lm_findings *findings, json_t **tiles,
                          lm_error *err) LM_CHECKED;

#endif
