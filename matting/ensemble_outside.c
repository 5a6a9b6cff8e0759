#include "matting/ensemble_outside.h"

#include <dirent.h>
#include <fcntl.h>
#include <omp.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "core/geometry.h"
#include "matting/errors.h"

/* Photographs in a row that fail alone, after which a matter is not asked for the rest: of a batch
 * of which it has answered none, of any batch, and of the run if it has never answered. */
enum { PROBES = 3, PATIENCE = 8, HOPELESS = 9 };

/* The folder that `at` starts with the mark of, or NULL. */
static const char *marked(const char *at) {
    for (int i = 0; *at == '{' && i <= LM_LAYERS; i++) {
        const char *name = i < LM_LAYERS ? lm_layer_folders[i] : "mattes";
        if (strncmp(at + 1, name, strlen(name)) == 0 && at[1 + strlen(name)] == '}')
            return name;
    }
    return NULL;
}

lm_status lm_outside_parse(const char *line, lm_outside *matter, lm_error *err) {
    LM_TRY(lm_words_split(line, &matter->command, err));
    if (!matter->command.count)
        return LM_FAIL(err, LM_BAD_USAGE,
                       "a matter is empty; name mask, trimap, plate or a command");
    for (const char *at = line; *at; at++)
        for (int layer = 0; layer < LM_LAYERS; layer++)
            matter->layers |= (unsigned)(marked(at) == lm_layer_folders[layer]) << layer;
    if (strstr(line, "{mattes}") && !matter->layers)
        return LM_FAIL(err, LM_BAD_USAGE, "%s: it names {mattes}, so say where {images} goes too",
                       line);
    if (strstr(line, "{mattes}"))
        return LM_OK;
    if (matter->layers & 1 << LM_LAYER_IMAGE)
        return LM_FAIL(err, LM_BAD_USAGE, "%s: it names {images}, so say where {mattes} goes too",
                       line);
    matter->layers |= 1 << LM_LAYER_IMAGE;
    lm_words_add(&matter->command, "{images}");
    lm_words_add(&matter->command, "{mattes}");
    return matter->command.failed ? LM_FAIL_MEMORY(err) : LM_OK;
}

void lm_outside_free(lm_outside *matter) {
    lm_words_free(&matter->command);
}

lm_status lm_answers_read(const lm_answers *answers, int item, int view, lm_image *alpha,
                          lm_error *err) {
    const char *file = answers->files[item * answers->views + view],
               *reason = answers->reasons[item];
    if (!file)
        return LM_FAIL(err, LM_BAD_DATA, "%s",
                       reason ? reason : "it was not shown this photograph");
    return lm_matte_read_sound(file, alpha, err);
}

void lm_answers_free(lm_answers *answers) {
    for (int i = 0; answers->files && i < answers->count * answers->views; i++)
        free(answers->files[i]);
    for (int i = 0; answers->reasons && i < answers->count; i++)
        free(answers->reasons[i]);
    free(answers->files);
    free(answers->reasons);
    *answers = (lm_answers){0};
}

typedef struct {
    lm_outside *matter;
    const lm_view_batch *batch;
    const lm_outside_watch *watch;
    lm_answers *answers;
    int answered, failures; /* views; and photographs in a row that failed alone */
    bool failed, given_up;  /* the last start; the batch */
    lm_error reason;        /* why the last start left some unanswered */
} inquiry;

static lm_status create_below(const char *folder, const char *name, lm_error *err) {
    LM_AUTO_FREE char *path = lm_format("%s/%s", folder, name);
    return path ? lm_folder_create(path, err) : LM_FAIL_MEMORY(err);
}

/* Links, so that a program that clears away its inputs takes none from the others. */
static lm_status link_views(const inquiry *q, const char *folder, lm_layer layer, int item,
                            lm_error *err) {
    for (int view = 0; view < q->batch->views; view++) {
        LM_AUTO_FREE char *from = lm_view_batch_file(q->batch, q->batch->folder, layer, item, view);
        LM_AUTO_FREE char *to = lm_view_batch_file(q->batch, folder, layer, item, view);
        if (!from || !to)
            return LM_FAIL_MEMORY(err);
        if (!q->answers->files[item * q->batch->views + view] && link(from, to) != 0)
            return LM_FAIL_ERRNO(err, "cannot link to %s; set TMPDIR to a local disk", from);
    }
    return LM_OK;
}

static lm_status lay_out(const inquiry *q, char *folder, const int *items, int count,
                         lm_error *err) {
    if (!mkdtemp(folder))
        return LM_FAIL_ERRNO(err, "%s: cannot make this folder", folder);
    for (int layer = 0; layer < LM_LAYERS; layer++) {
        if (!(q->matter->layers >> layer & 1))
            continue;
        LM_TRY(create_below(folder, lm_layer_folders[layer], err));
        for (int i = 0; i < count; i++)
            LM_TRY(link_views(q, folder, layer, items[i], err));
    }
    return create_below(folder, "mattes", err);
}

static void add_filled(lm_words *words, const char *word, const char *folder) {
    LM_AUTO_FREE char *text = NULL;
    FILE *to = open_memstream(&text, &(size_t){0});
    for (; to && *word; word++) {
        const char *name = marked(word);
        if (name)
            fprintf(to, "%s/%s", folder, name), word += strlen(name) + 1;
        else
            fputc(*word, to);
    }
    if (to && fclose(to) == 0)
        lm_words_add(words, "%s", text);
    else
        words->failed = true;
}

/* Fills `found`, which has a place for each view, and gives how many are new. Of several files for
 * one view, the shortest name wins. */
static int look(const inquiry *q, const char *mattes, char **found) {
    DIR *folder = opendir(mattes);
    int count = 0;
    for (struct dirent *entry; folder && (entry = readdir(folder));) {
        const char *name = entry->d_name;
        int at = lm_view_batch_find(q->batch, name);
        if (at < 0 || q->answers->files[at])
            continue;
        const char *rival = found[at] ? lm_path_name(found[at]) : NULL;
        if (rival && access(found[at], F_OK) == 0 &&
            (strlen(rival) == strlen(name) ? strcmp(rival, name) <= 0
                                           : strlen(rival) < strlen(name)))
            continue;
        count += !rival;
        free(found[at]);
        found[at] = lm_format("%s/%s", mattes, name);
    }
    if (folder)
        closedir(folder);
    return count;
}

/* Waits for the program's end, then ends all that it started. False if the caller asked to stop. */
static bool attend(inquiry *q, pid_t child, const char *mattes, char **found) {
    const int64_t total = (int64_t)q->batch->count * q->batch->views;
    double started = omp_get_wtime(), heard = started, looked = started, now = started;
    siginfo_t end = {0};
    bool wanted = true;
    /* Left unreaped until the kill, so that its number still names its own group. */
    for (int done = q->answered; wanted && looked - heard <= q->watch->timeout &&
                                 waitid(P_PID, child, &end, WEXITED | WNOHANG | WNOWAIT) == 0 &&
                                 !end.si_pid;) {
        usleep((useconds_t)(1e6 * LM_CLAMP((now - started) / 20, 0.001, 0.05)));
        if ((now = omp_get_wtime()) - looked < 0.25)
            continue;
        int more = look(q, mattes, found);
        looked = now;
        heard = more ? now : heard;
        wanted = lm_progress_step(q->watch->progress, "views", done += more, total);
    }
    kill(-child, SIGKILL);
    kill(child, SIGKILL);
    waitpid(child, NULL, 0);
    q->failed = !end.si_pid || end.si_status;
    if (!end.si_pid)
        lm_error_set(&q->reason, "it wrote no matte for %g seconds (--timeout)", q->watch->timeout);
    else if (end.si_code != CLD_EXITED)
        lm_error_set(&q->reason, "it died: %s", strsignal(end.si_status));
    else if (end.si_status)
        lm_error_set(&q->reason, "it ended with status %d", end.si_status);
    else
        lm_error_set(&q->reason, "it wrote no matte under the view's name");
    lm_error_append(&q->reason, "; see %s", q->watch->log);
    return wanted;
}

/* A program that failed may have left a file half written. */
static void keep_answers(inquiry *q, char **found) {
    for (int at = 0; at < q->batch->count * q->batch->views; at++) {
        LM_AUTO(lm_picture) picture = {0};
        if (!found[at])
            continue;
        if (q->failed &&
            lm_picture_read(found[at], &(lm_read_options){.data = true}, &picture, &(lm_error){0}))
            free(found[at]);
        else
            q->answers->files[at] = found[at], q->answered++;
    }
}

static lm_status start(inquiry *q, const int *items, int count, lm_error *err) {
    LM_AUTO_FREE char *folder = lm_format("%s/XXXXXX", q->batch->folder);
    LM_AUTO_FREE char **found =
        lm_alloc_zeroed((size_t)q->batch->count * q->batch->views, sizeof(char *));
    if (!folder || !found)
        return LM_FAIL_MEMORY(err);
    LM_TRY(lay_out(q, folder, items, count, err));
    LM_AUTO_FREE char *mattes = lm_format("%s/mattes", folder);
    LM_AUTO(lm_words) words = {0};
    for (size_t i = 0; i < q->matter->command.count; i++)
        add_filled(&words, q->matter->command.items[i], folder);
    if (!mattes || words.failed)
        return LM_FAIL_MEMORY(err);
    int log = open(q->watch->log, O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0666);
    if (log < 0)
        return LM_FAIL_ERRNO(err, "%s: cannot write it", q->watch->log);
    pid_t child;
    q->failed = q->given_up = lm_words_start(&words, log, log, &child, &q->reason) != LM_OK;
    close(log);
    if (q->given_up)
        return LM_OK;
    q->matter->starts++;
    bool wanted = attend(q, child, mattes, found);
    look(q, mattes, found);
    q->failed &= wanted;
    keep_answers(q, found);
    return wanted ? LM_OK : LM_FAIL(err, LM_STOPPED, "stopped");
}

/* Keeps, in order, the items that lack an answer and have no reason yet. */
static int keep_open(const inquiry *q, int *items, int count) {
    int kept = 0;
    for (int i = 0; i < count; i++) {
        bool lacking = false;
        for (int view = 0; view < q->batch->views; view++)
            lacking |= !q->answers->files[items[i] * q->batch->views + view];
        if (lacking && !q->answers->reasons[items[i]])
            items[kept++] = items[i];
    }
    return kept;
}

static lm_status settle(inquiry *q, const int *items, int count, lm_error *err) {
    for (int i = 0; i < count; i++)
        if (!(q->answers->reasons[items[i]] = strdup(q->reason.message)))
            return LM_FAIL_MEMORY(err);
    return LM_OK;
}

static lm_status ask(inquiry *q, int *items, int count, lm_error *err) {
    const int before = q->answered;
    if (!(count = keep_open(q, items, count)))
        return LM_OK;
    if (!q->given_up)
        LM_TRY(start(q, items, count, err));
    const bool gained = q->answered > before;
    if (gained)
        q->failures = 0, q->matter->failures = -1;
    count = keep_open(q, items, count);
    if (!q->failed || q->given_up || count <= 1) {
        LM_TRY(settle(q, items, count, err));
        if (!q->failed || q->given_up || gained)
            return LM_OK;
        q->matter->failures += q->matter->failures >= 0;
        if ((q->given_up = ++q->failures >= (q->answered ? PATIENCE : PROBES)))
            lm_error_prefix(&q->reason, "given up after %d photographs in a row", q->failures);
        return LM_OK;
    }
    /* If the program goes by name, the first is at fault. If not, halving finds which is. */
    int suspects[PROBES] = {items[0], items[count - 1], items[count / 2]};
    for (int i = 0; i < PROBES && (!i || !q->answered); i++)
        LM_TRY(ask(q, &suspects[i], 1, err));
    const int half = gained ? count : count / 2;
    LM_TRY(ask(q, items, half, err));
    return ask(q, items + half, count - half, err);
}

lm_status lm_outside_ask(lm_outside *matter, const lm_view_batch *batch,
                         const lm_outside_watch *watch, lm_answers *answers, lm_error *err) {
    *answers = (lm_answers){batch->count, batch->views,
                            lm_alloc_zeroed((size_t)batch->count * batch->views, sizeof(char *)),
                            lm_alloc_zeroed(batch->count, sizeof(char *))};
    LM_AUTO_FREE int *items = lm_alloc(batch->count, sizeof(int));
    if (!answers->files || !answers->reasons || !items)
        return LM_FAIL_MEMORY(err);
    int count = 0;
    for (int i = 0; i < batch->count; i++)
        if (!(matter->layers & ~batch->items[i].layers))
            items[count++] = i;
    inquiry q = {matter, batch, watch, answers, .given_up = matter->failures >= HOPELESS};
    lm_error_set(&q.reason, "given up, as it has never answered; see %s", watch->log);
    return ask(&q, items, count, err);
}
