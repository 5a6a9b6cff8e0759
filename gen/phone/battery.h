/* What the back camera costs, from the table that Zhao, Fanello and Guo measured (HotMobile '23).
 */
#ifndef LM_GEN_PHONE_BATTERY_H
#define LM_GEN_PHONE_BATTERY_H

#define LM_BATTERY_TRIAL_SECONDS 600.0

/* The percent of a battery used in `seconds` with the front camera on, and the back camera on for
 * `camera_seconds` of them. It is linear between the table's rows, and in the session's length. */
double lm_battery_used(double camera_seconds, double seconds);

#endif
