#include "gen/phone/battery.h"

static const double MINUTES[] = {0, 1, 3, 5, 7, 10}, PERCENT[] = {2, 2, 3, 4, 5, 5};
enum { LAST_ROW = 5 };

double lm_battery_used(double camera_seconds, double seconds) {
    if (seconds <= 0)
        return 0;
    double minutes = MINUTES[LAST_ROW] * camera_seconds / seconds;
    int row = 1;
    while (row < LAST_ROW && MINUTES[row] < minutes)
        row++;
    double part = (minutes - MINUTES[row - 1]) / (MINUTES[row] - MINUTES[row - 1]);
    double percent = PERCENT[row - 1] + (PERCENT[row] - PERCENT[row - 1]) * part;
    return percent * seconds / LM_BATTERY_TRIAL_SECONDS;
}
