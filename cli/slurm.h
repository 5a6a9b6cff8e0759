/* Slurm, through its own commands: what the site allows, and a chain of batch jobs. */
#ifndef LM_CLI_SLURM_H
#define LM_CLI_SLURM_H

#include <jansson.h>

#include "core/options.h"
#include "core/words.h"

/* What all jobs of one corpus share. It borrows everything, and its paths are absolute. */
typedef struct {
    const char *program, *directory; /* what the jobs run, and where */
    const char *corpus, *logs;
    const lm_texts *site; /* options for sbatch; they win over the defaults */
    bool pretend;         /* ask Slurm nothing, and send nothing */
} lm_slurm;

typedef struct {
    const char *step;      /* "plan", "task" or "finalize": ends the job's name, starts its log's */
    const lm_words *words; /* for the program */
    const char *more;      /* further words, which the shell expands */
    int cpus;
    bool insist;            /* on `cpus`, whatever the site options say */
    const char *array;      /* as for --array; or NULL */
    const char *dependency; /* as for --dependency; or NULL */
} lm_slurm_job;

/* Refuses site options and folders that would break the chain. */
lm_status lm_slurm_check(const lm_slurm *slurm, lm_error *err) LM_CHECKED;
/* How many indices, from 0, one job array may have. */
int lm_slurm_array_size(const lm_slurm *slurm);
/* `wanted`, or the processors of the smallest node if they are fewer. */
int lm_slurm_cpus(const lm_slurm *slurm, int wanted);

/* Adds {step, id, command} to `jobs`, with `cluster` if sbatch names one. */
lm_status lm_slurm_send(const lm_slurm *slurm, const lm_slurm_job *job, json_t *jobs,
                        lm_error *err) LM_CHECKED;
/* The ids of `jobs` from `first` on, joined by `between`, to free(); or NULL. */
char *lm_slurm_ids(const json_t *jobs, size_t first, char between);
void lm_slurm_cancel(const json_t *jobs);

/* The indices that are set, as "0-3,7", to free(); or NULL. */
char *lm_slurm_ranges(const bool *set, int count);

#endif
