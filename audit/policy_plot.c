/* Map quality against battery, and against camera time, since the battery's table is flat at both
 * ends. Coordinates are whole numbers, which no locale prints differently. */
#include <stdio.h>
#include <string.h>

#include "audit/policy_report.h"
#include "audit/tree.h"
#include "formats/draft.h"

enum { WIDTH = 940, LEFT = 80, TOP = 50, ACROSS = 380, DOWN = 240, GAP = 65 };
enum { MOST_POINTS = 32 };

static const char *const COLOURS[LM_POLICY_KINDS] = {"#222222", "#0072b2", "#e69f00", "#009e73"};

typedef struct {
    const char *key, *title;
    double low, high, tick, factor;
} axis;

typedef struct {
    FILE *out;
    int left, top;
    axis x, y;
} panel;

static double value(const json_t *entry, const axis *a) {
    const json_t *number = json_object_get(entry, a->key);
    return json_is_number(number) ? json_number_value(number) * a->factor : NAN;
}

static int across(const panel *p, double x) {
    return p->left + (int)lround(ACROSS * (x - p->x.low) / (p->x.high - p->x.low));
}

static int down(const panel *p, double y) {
    return p->top + (int)lround(DOWN * (p->y.high - y) / (p->y.high - p->y.low));
}

/* In tenths of a decibel. */
static axis quality_axis(const json_t *entries, const char *key, const char *title) {
    axis y = {key, title, INFINITY, -INFINITY, 1, 10};
    for (size_t i = 0; i < json_array_size(entries); i++) {
        y.low = fmin(y.low, value(json_array_get(entries, i), &y));
        y.high = fmax(y.high, value(json_array_get(entries, i), &y));
    }
    if (y.low > y.high)
        y.low = y.high = 0;
    for (int i = 0; y.high - y.low > 6 * y.tick; i++)
        y.tick *= i % 3 == 1 ? 2.5 : 2;
    y.low = floor(y.low / y.tick) * y.tick;
    y.high = (floor(y.high / y.tick) + 1) * y.tick;
    return y;
}

static void draw_axes(const panel *p) {
    for (int x = (int)p->x.low; x <= p->x.high; x += (int)p->x.tick)
        fprintf(p->out, "<path d='M%d %dv%d' stroke='#ddd'/><text x='%d' y='%d'>%d</text>\n",
                across(p, x), p->top, DOWN, across(p, x), p->top + DOWN + 20, x);
    for (int y = (int)p->y.low; y <= p->y.high; y += (int)p->y.tick)
        fprintf(p->out, "<path d='M%d %dh%d' stroke='#ddd'/><text x='%d' y='%d'>%d.%d</text>\n",
                p->left, down(p, y), ACROSS, p->left - 24, down(p, y) + 5, y / 10, y % 10);
    fprintf(p->out, "<text x='%d' y='%d'>%s</text>\n", p->left + ACROSS / 2, p->top + DOWN + 42,
            p->x.title);
}

static int by_time(const void *a, const void *b) {
    const axis share = {"camera_share", .factor = 1};
    double first = value(*(json_t *const *)a, &share), second = value(*(json_t *const *)b, &share);
    return (first > second) - (first < second);
}

/* The entries start with one of each kind, at the settings that were asked for: the large dots. */
static void draw_curve(const panel *p, const json_t *entries, int kind) {
    const json_t *points[MOST_POINTS], *own = json_array_get(entries, kind);
    size_t count = 0;
    for (size_t i = 0; i < json_array_size(entries) && count < MOST_POINTS; i++) {
        const json_t *entry = json_array_get(entries, i);
        if (strcmp(lm_tree_text(entry, "policy"), lm_tree_text(own, "policy")) == 0 &&
            !isnan(value(entry, &p->y)))
            points[count++] = entry;
    }
    qsort(points, count, sizeof(json_t *), by_time);
    for (size_t i = 0; i < count; i++) {
        const json_t *before = points[i ? i - 1 : 0];
        int x = across(p, value(points[i], &p->x)), y = down(p, value(points[i], &p->y));
        fprintf(p->out,
                "<path d='M%d %dL%d %d' stroke='%s' stroke-width='2'/>"
                "<circle cx='%d' cy='%d' r='%d' fill='%s'/>\n",
                across(p, value(before, &p->x)), down(p, value(before, &p->y)), x, y, COLOURS[kind],
                x, y, points[i] == own ? 6 : 3, COLOURS[kind]);
    }
}

static void draw_row(FILE *out, const json_t *entries, int top, axis y) {
    const panel panels[] = {
        {out,
         LEFT,
         top,
         {"battery_in_10_minutes", "Battery used in 10 minutes (%)", 2, 5, 1, 1},
         y},
        {out,
         LEFT + ACROSS + GAP,
         top,
         {"camera_share", "Time with the back camera on (%)", 0, 100, 20, 100},
         y},
    };
    fprintf(out, "<text transform='translate(22 %d) rotate(-90)'>%s</text>\n", top + DOWN / 2,
            y.title);
    for (size_t i = 0; i < LM_COUNT(panels); i++) {
        draw_axes(&panels[i]);
        for (int kind = 0; kind < LM_POLICY_KINDS; kind++)
            draw_curve(&panels[i], entries, kind);
    }
}

static void draw(FILE *out, const json_t *entries, bool truth) {
    fprintf(
        out,
        "<svg xmlns='http://www.w3.org/2000/svg' width='%d' height='%d' font-family='sans-serif' "
        "font-size='14' text-anchor='middle'>\n<rect width='100%%' height='100%%' fill='white'/>\n",
        WIDTH, TOP + (1 + truth) * (DOWN + GAP));
    if (truth) {
        draw_row(out, entries, TOP, quality_axis(entries, "psnr", "PSNR of the whole map (dB)"));
        draw_row(out, entries, TOP + DOWN + GAP,
                 quality_axis(entries, "psnr_seen", "PSNR where seen (dB)"));
    } else {
        draw_row(out, entries, TOP,
                 quality_axis(entries, "psnr_seen", "PSNR against always on (dB)"));
    }
    for (int kind = 0, x = LEFT + 6; kind < LM_POLICY_KINDS; kind++, x += 120)
        fprintf(out,
                "<circle cx='%d' cy='24' r='6' fill='%s'/><text x='%d' y='29' "
                "text-anchor='start'>%s</text>\n",
                x, COLOURS[kind], x + 14, lm_tree_text(json_array_get(entries, kind), "policy"));
    fputs("</svg>\n", out);
}

lm_status lm_policy_plot(const json_t *report, const char *path, lm_error *err) {
    json_auto_t *entries = json_copy(json_object_get(report, "policies"));
    if (json_array_extend(entries, json_object_get(report, "curves")))
        return LM_FAIL_MEMORY(err);
    LM_AUTO(lm_draft) draft = {0};
    LM_TRY(lm_draft_open(&draft, err));
    draw(draft.out, entries, strcmp(lm_tree_text(report, "reference"), "truth") == 0);
    return lm_draft_save(&draft, path, err);
}
