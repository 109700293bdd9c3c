/* A quick 64-bit digest (FNV-1a), to notice that something in Slurm's records has changed. */
#ifndef PLUGINS_CONTROLLER_SLURM_DIGEST_H
#define PLUGINS_CONTROLLER_SLURM_DIGEST_H

#include <stdint.h>

#define DIGEST_START UINT64_C(0xcbf29ce484222325)

static inline void digest_number(uint64_t *digest, uint64_t number)
{
    *digest = (*digest ^ number) * UINT64_C(0x100000001b3);
}

static inline void digest_text(uint64_t *digest, const char *text)
{
    for (; text && *text; text++)
        digest_number(digest, (unsigned char)*text);
    digest_number(digest, 0);
}

#endif
