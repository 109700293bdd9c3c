/* Slurm's strings of generic resources, such as gres/gpu:a100:2,gres/tmpfs:7. Every release's
 * spelling is read: with the prefix gres: or gres/ or none, and with a colon or = before a count.
 */
#ifndef LIB_JOB_GRES_H
#define LIB_JOB_GRES_H

#include "lib/job/job.h"

#define GRES_TEXT_MAX 4096
#define GRES_COUNT_MAX INT64_C(1000000)

/* Reads the GPUs in `text`, which may be NULL, over those in `gpus`: as in Slurm, a type's last
 * count wins, and a count of 0 says nothing. Returns NULL, or what is wrong with the text. */
const char *gres_read(const char *text, struct gpu_list *gpus);

/* The same for its shards and MPS shares: `shares` has SHARINGS entries. A kind that the text names
 * replaces the one in `shares`. */
const char *gres_read_shares(const char *text, struct share_count *shares);

/* The figure for each GPU in --mem-per-gpu's or --cpus-per-gpu's string, which has the same form.
 * Leaves `figure` alone if there is none. */
const char *gres_read_figure(const char *text, int64_t *figure);

/* `text`, which gres_read accepted, with `gpus` in place of its GPUs, each written after `prefix`
 * ("gres/gpu:", say). NULL if nothing is left. */
char *gres_write(const char *text, const struct gpu_list *gpus, const char *prefix);

/* `text` without its shards and MPS shares. NULL if nothing is left. */
char *gres_drop_shares(const char *text);

#endif
