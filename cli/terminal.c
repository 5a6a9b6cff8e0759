/* Progress, notes and JSON on the standard streams. */
#include <inttypes.h>
#include <omp.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "cli/command.h"
#include "formats/json.h"

static atomic_bool interrupted;

static struct {
    char unit[32];
    double started, shown;
    int64_t first;
    bool terminal, drawn;
} bar;

lm_status lm_print_json(json_t *value, lm_error *err) {
    LM_AUTO_FREE char *text = json_dumps(value, LM_JSON_STYLE | JSON_INDENT(2));
    json_decref(value);
    if (!text)
        return LM_FAIL_MEMORY(err);
    puts(text);
    return LM_OK;
}

void lm_terminal_clear(void) {
    if (bar.drawn)
        fputs("\r\033[K", stderr);
    bar.drawn = false;
}

static void draw(int64_t done, int64_t total, double rate) {
    enum { CELLS = 20 };
    char cells[CELLS + 1] = {0};
    for (int i = 0; i < CELLS; i++)
        cells[i] = (i + 1) * total <= done * CELLS ? '#' : '-';
    int64_t left = (int64_t)((double)(total - done) / rate + 0.5);
    if (bar.terminal)
        fprintf(stderr, "\r[%s] ", cells);
    fprintf(stderr, "%" PRId64 " of %" PRId64 " %s, %.*f/s, %" PRId64 ":%02d:%02d left%s", done,
            total, bar.unit, rate < 10, rate, left / 3600, (int)(left / 60 % 60), (int)(left % 60),
            bar.terminal ? "\033[K" : "\n");
    bar.drawn = bar.terminal;
}

static bool step(void *context, const char *unit, int64_t done, int64_t total) {
    (void)context;
    double now = omp_get_wtime();
    if (strcmp(unit, bar.unit) != 0) {
        snprintf(bar.unit, sizeof bar.unit, "%s", unit);
        bar.started = bar.shown = now;
        bar.first = done;
    }
    if (done >= total) {
        lm_terminal_clear();
    } else if (done > bar.first && now - bar.shown >= (bar.terminal ? 0.1 : 10)) {
        bar.shown = now;
        draw(done, total, (double)(done - bar.first) / (now - bar.started));
    }
    return !atomic_load(&interrupted);
}

static void note(void *context, const char *text) {
    (void)context;
    lm_terminal_clear();
    fprintf(stderr, "note: %s\n", text);
}

static void interrupt(int signal_number) {
    (void)signal_number;
    atomic_store(&interrupted, true);
}

const lm_progress *lm_terminal_progress(void) {
    static const lm_progress progress = {step, note, NULL};
    struct sigaction action = {.sa_handler = interrupt, .sa_flags = SA_RESETHAND | SA_RESTART};
    sigaction(SIGINT, &action, NULL);
    sigaction(SIGTERM, &action, NULL);
    bar.terminal = isatty(STDERR_FILENO);
    return &progress;
}
