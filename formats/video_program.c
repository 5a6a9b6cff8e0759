/* Starting and ending ffprobe and ffmpeg. */
#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include "formats/video.h"

/* The most that Linux gives any user. */
enum { PIPE_BYTES = 1 << 20 };

void lm_video_name_input(lm_words *words, const char *path) {
    /* Playlists and scripts, which name further files, are not among these formats. */
    lm_words_add_all(words, "-v error -protocol_whitelist file -format_whitelist "
                            "mov,matroska,avi,mpegts,mpeg,mxf,nut,flv,asf,ogg,ivf,yuv4mpegpipe,"
                            "h264,hevc -i");
    lm_words_add(words, "file:%s", path);
}

lm_status lm_video_program_start(const lm_words *words, lm_video_program *program, lm_error *err) {
    /* Complaints go to a file, since a pipe that nobody reads would stall the program. */
    int ends[2], complaints = memfd_create("complaints", MFD_CLOEXEC);
    if (complaints < 0 || !(program->complaints = fdopen(complaints, "r")) ||
        pipe2(ends, O_CLOEXEC) != 0)
        return LM_FAIL_ERRNO(err, "cannot run ffmpeg");
    fcntl(ends[0], F_SETPIPE_SZ, PIPE_BYTES);
    lm_status status = lm_words_start(words, ends[1], complaints, &program->child, err);
    if (status && errno == ENOENT)
        lm_error_append(err, "; install ffmpeg, or give folders of frames");
    close(ends[1]);
    if (!(program->output = fdopen(ends[0], "r"))) {
        close(ends[0]);
        return LM_FAIL_MEMORY(err);
    }
    return status;
}

/* Its first line, less the name and address of the part that speaks, and the file's name. */
static const char *first_complaint(FILE *complaints, const char *path, char *line, int size) {
    rewind(complaints);
    if (!fgets(line, size, complaints))
        return "it gives no reason";
    line[strcspn(line, "\n")] = '\0';
    const char *named = strstr(line, path), *speaker = *line == '[' ? strstr(line, "] ") : NULL;
    const char *said = named ? named + strlen(path) : speaker ? speaker + 1 : line;
    /* It may quote the file's own bytes, which must not reach a terminal. */
    for (char *c = line; *c; c++)
        *c = *c < ' ' || *c > '~' ? '?' : *c;
    return said + strspn(said, ": ");
}

static int wait_for(lm_video_program *program) {
    int outcome = 0;
    while (waitpid(program->child, &outcome, 0) < 0 && errno == EINTR)
        continue;
    program->child = 0;
    return outcome;
}

lm_status lm_video_program_finish(lm_video_program *program, const char *path, lm_error *err) {
    int outcome = wait_for(program);
    char line[512];
    if (WIFSIGNALED(outcome))
        return LM_FAIL(err, LM_SYSTEM, "%s: ffmpeg was ended by signal %d", path,
                       WTERMSIG(outcome));
    if (outcome)
        return LM_FAIL(err, LM_BAD_DATA,
                       "%s: ffmpeg cannot read it (%s); copy or export it again, as MP4 or MKV",
                       path, first_complaint(program->complaints, path, line, sizeof line));
    return LM_OK;
}

void lm_video_program_free(lm_video_program *program) {
    if (program->child > 0) {
        kill(program->child, SIGKILL);
        wait_for(program);
    }
    if (program->output)
        fclose(program->output);
    if (program->complaints)
        fclose(program->complaints);
    *program = (lm_video_program){0};
}
