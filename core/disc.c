#include "core/disc.h"

#include <math.h>

void lm_disc_shape(double radius, lm_disc *disc) {
    radius = fmax(radius, 0.5);
    *disc = (lm_disc){(int)ceil(radius - 0.5)};
    double total = 0;
    for (int x = 0; x <= disc->reach; x++)
        for (int y = 0; y <= disc->reach; y++) {
            double weight = fmin(radius + 0.5 - sqrt(x * x + y * y), 1);
            if (weight <= 0)
                break;
            disc->whole[x] += weight == 1;
            disc->end[x]++;
            disc->rim[x][y] = (float)weight;
            total += weight * (x ? 2 : 1) * (y ? 2 : 1);
        }
    disc->scale = (float)(1 / total);
}
