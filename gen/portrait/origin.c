#include "gen/portrait/origin.h"

lm_status lm_origin_open(lm_origin_fields *origin, lm_fields *fields, lm_error *err) {
    const lm_field_row rows[] = {
        {&origin->subject,
         {"subject", LM_INT32, {0}, "index into the corpus's subjects, or -1", "none", "index"}},
        {&origin->view, {"view", LM_INT32, {0}, "which of the subject's cameras", "none", "index"}},
        {&origin->intrinsics,
         {"camera/intrinsics",
          LM_FLOAT32,
          {4},
          "fx, fy, cx, cy of the background",
          "pixels",
          "linear"}},
        {&origin->defocus,
         {"camera/defocus",
          LM_FLOAT32,
          {0},
          "radius of the background's blur",
          "pixels",
          "linear"}},
        {&origin->pseudo_label,
         {"pseudo_label",
          LM_UINT8,
          {0},
          "1 if alpha and foreground are estimates, and subject, camera and light are not known",
          "none",
          "flag"}},
        {0},
    };
    return lm_fields_add_rows(fields, rows, err);
}
