#include "gen/phone/step_fields.h"

#define ROW(member, name, type, meaning, units, encoding, ...)                                     \
    {                                                                                              \
        &added->member, {                                                                          \
            name, LM_##type, {__VA_ARGS__}, meaning, units, encoding                               \
        }                                                                                          \
    }

lm_status lm_step_fields_open(lm_step_fields *added, lm_size map, int readings, lm_fields *fields,
                              lm_error *err) {
    const lm_field_row rows[] = {
        ROW(partial, "partial", UINT8,
            "the map so far at `gain`: the front frame over all back frames; 0 where unseen",
            "none", "srgb", map.height, map.width, 3),
        ROW(mask, "mask", UINT8,
            "bit 0 is set where the front camera sees, and bit 1 where the back camera has seen",
            "none", "bits", map.height, map.width),
        ROW(sequence, "sequence", INT64, "which of its source's sequences this is", "none", "index",
            0),
        ROW(step, "step", INT32, "its place in the sequence, from 0", "none", "index", 0),
        ROW(time, "time", FLOAT32, "since the sequence began", "seconds", "linear", 0),
        ROW(rotation, "phone/rotation", FLOAT32, "phone to map frame", "none", "matrix", 3, 3),
        ROW(position, "phone/position", FLOAT32, "from the head, in the map frame", "metres",
            "linear", 3),
        ROW(activity, "phone/activity", UINT8, "0 in a pause, 1 in a turn, 2 in a guided sweep",
            "none", "index", 0),
        ROW(gyroscope, "imu/gyroscope", FLOAT32,
            "evenly spaced readings since the last step, about the phone's axes",
            "radians / second", "linear", readings, 3),
        ROW(accelerometer, "imu/accelerometer", FLOAT32,
            "at the same times; at rest it reads 9.81 upwards", "metres / second^2", "linear",
            readings, 3),
        ROW(bias, "imu/bias", FLOAT32, "the offsets in the gyroscope and in the accelerometer",
            "radians / second; metres / second^2", "linear", 2, 3),
        ROW(axis, "change/axis", FLOAT32, "towards the scene's second side, in the map frame",
            "unit vector", "linear", 3),
        ROW(sides, "change/sides", FLOAT32,
            "what the source's RGB is now multiplied by on each side", "none", "linear", 2, 3),
        {0},
    };
    return lm_fields_add_rows(fields, rows, err);
}
