#include "gen/synth/set.h"

lm_v4 lm_set_colour(lm_set *set, double saturation, double darkest, double lightest) {
    double hue = lm_set_draw(set, 0, 1);
    return lm_tint(hue, saturation, lm_set_draw(set, darkest, lightest));
}

lm_vec3 lm_set_place(lm_set *set, double nearest, double farthest) {
    double bearing = lm_set_draw(set, 0, 2 * LM_PI), distance = lm_set_draw(set, nearest, farthest);
    return (lm_vec3){distance * sin(bearing), 0, distance * cos(bearing)};
}

static void append_box(lm_solids *solids, lm_set_box box, double margin) {
    const double a[] = {box.low.x, box.low.y, box.low.z},
                 b[] = {box.high.x, box.high.y, box.high.z};
    for (int axis = 0; axis < 3; axis++) {
        solids->low[axis][solids->boxes] = (float)(fmin(a[axis], b[axis]) - margin);
        solids->high[axis][solids->boxes] = (float)(fmax(a[axis], b[axis]) + margin);
    }
    solids->boxes++;
}

void lm_set_add_box(lm_set *set, lm_set_box box, lm_finish finish) {
    if (set->solids.boxes == LM_MAX_SOLIDS)
        return;
    set->finishes[set->solids.boxes] = finish;
    append_box(&set->solids, box, 0);
}

void lm_set_add_ball(lm_set *set, lm_vec3 centre, double radius, lm_finish finish) {
    lm_solids *solids = &set->solids;
    if (solids->balls == LM_MAX_SOLIDS)
        return;
    int i = solids->balls++;
    solids->centre[0][i] = (float)centre.x;
    solids->centre[1][i] = (float)centre.y;
    solids->centre[2][i] = (float)centre.z;
    solids->radius[i] = (float)radius;
    set->finishes[LM_MAX_SOLIDS + i] = finish;
}

void lm_set_add_lamp(lm_set *set, lm_set_lamp lamp) {
    if (set->lamp_count < LM_SET_MAX_LAMPS)
        set->lamps[set->lamp_count++] = lamp;
}

lm_set_box lm_set_column(lm_vec3 foot, double half_width, double height) {
    return (lm_set_box){{foot.x - half_width, foot.y, foot.z - half_width},
                        {foot.x + half_width, foot.y + height, foot.z + half_width}};
}

void lm_set_add_sky(lm_set *set, lm_sky_hour hour, lm_vec3 sun) {
    const double distance = 1e4;
    set->sky = lm_sky_draw(hour, sun, &set->random);
    lm_set_add_lamp(set, (lm_set_lamp){lm_vec3_add(set->eye, lm_vec3_scale(sun, distance)),
                                       distance * lm_set_draw(set, 0.6, 1.5) * LM_DEGREE,
                                       set->sky.sunlight * (float)(distance * distance)});
}

bool lm_set_add_globe(lm_set *set, lm_vec3 position, double radius, double flux) {
    lm_vec3 offset = lm_vec3_sub(position, set->eye);
    for (int i = 0; i < set->lamp_count; i++)
        if (!set->lamps[i].is_window &&
            lm_vec3_angle(offset, lm_vec3_sub(set->lamps[i].position, set->eye)) < 35 * LM_DEGREE)
            return false;
    lm_v4 colour =
        lm_blend((lm_v4){1.35f, 0.92f, 0.5f}, (lm_v4){1, 1, 0.95f}, lm_set_draw(set, 0, 1));
    flux *= lm_set_draw(set, 0.75, 1.25);
    lm_set_add_lamp(
        set, (lm_set_lamp){position, radius, colour * (float)(flux * lm_vec3_dot(offset, offset))});
    return true;
}

bool lm_set_hides_lamp(const lm_set *set, lm_set_box box) {
    lm_solids alone = {0};
    append_box(&alone, box, 0.3 + 0.04 * lm_vec3_length(box.high));
    for (int i = 0; i < set->lamp_count; i++) {
        lm_vec3 offset = lm_vec3_sub(set->lamps[i].position, set->eye);
        lm_segment sight = {set->eye, lm_vec3_unit(offset), lm_vec3_length(offset)};
        if (!set->lamps[i].is_window && lm_solids_kernels_get()->clearance(&alone, &sight) == 0)
            return true;
    }
    return false;
}
