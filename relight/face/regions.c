#include "relight/face/regions.h"

#include "relight/stage/people/shapes.h"

bool lm_face_includes(lm_vec3 p) {
    return p.y < 55 && p.y > -112 && p.z > 22 + 0.55 * fmax(-40 - p.y, 0);
}

/* 1 within an ellipse, and 0 from `fade` outside it. */
static double within(double x, double y, double half_width, double half_height, double fade) {
    double size = hypot(x / half_width, y / half_height);
    return size <= 1 ? 1 : lm_ease(hypot(x, y) * (1 - 1 / size), fade, 0);
}

void lm_face_region_shares(lm_vec3 p, double shares[LM_FACE_REGIONS]) {
    double front = lm_ease(p.z, 0, 45);
    double eyes = 1 - (1 - within(p.x - 33, p.y - 3, 18, 14, 22)) *
                          (1 - within(p.x + 33, p.y - 3, 18, 14, 22));
    double mouth = within(p.x, p.y + 66, 30, 11, 22), nose = within(p.x, p.y + 26, 15, 17, 22);
    shares[LM_FACE_EYES] = front * eyes;
    shares[LM_FACE_MOUTH] = front * (1 - eyes) * mouth;
    shares[LM_FACE_NOSE] = front * (1 - eyes) * (1 - mouth) * nose;
    shares[LM_FACE_REST] =
        fmax(1 - shares[LM_FACE_EYES] - shares[LM_FACE_MOUTH] - shares[LM_FACE_NOSE], 0);
}
