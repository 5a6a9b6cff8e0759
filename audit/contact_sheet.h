/* A PNG of samples side by side, each over its split, id and source. */
#ifndef LM_AUDIT_CONTACT_SHEET_H
#define LM_AUDIT_CONTACT_SHEET_H

#include "audit/exhibit.h"

typedef struct {
    lm_exhibit_request exhibit;
    const char *out;
    lm_split split;  /* LM_SPLITS for all */
    lm_texts fields; /* names or patterns; none for the views, alpha and maps */
    int count;       /* at most; they are evenly spread */
    int height;      /* of each picture */
    int columns;     /* 0 for a sheet that suits a screen */
} lm_contact_request;

/* `report` is a new {width, height, columns, samples}, with the samples in reading order. */
lm_status lm_contact_sheet(const lm_contact_request *request, json_t **report,
                           lm_error *err) LM_CHECKED;

#endif
