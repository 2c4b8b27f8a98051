/* Label files: blocks with their measured cost. Without a header the columns are
 * hex,cycles_per_100[,reason,cpu,mode], which covers BHive's files and those from `measure`. */
#ifndef COMMON_LABELS_H
#define COMMON_LABELS_H

#include "blockcost.h"

typedef struct label {
    uint8_t *code;
    size_t size;
    double cycles;    /* per iteration; always positive */
    bc_mode mode;     /* BC_MODE_AUTO unless the row says */
    const char *cpu;  /* "" unless the row says; rows that agree share one pointer */
    const char *file; /* the caller's `path` */
    unsigned line;
} label;

/* Start with all zeros. */
typedef struct label_set {
    label *labels;
    size_t count, capacity;
    size_t untimed; /* rows left out because they have no block or no positive label */
    char **cpus;    /* each CPU that a row names */
    size_t cpu_count;
} label_set;

/* Adds a file's rows; "-" means standard input. Returns false after reporting each bad row, an
 * unclear unit or an unreadable file. */
bool labels_read(label_set *set, const char *path);
void labels_free(label_set *set);

/* The project's one split, by a hash of the bytes: a tenth is held out from all training and
 * tuning, and another tenth is for tuning. */
bool held_out(const uint8_t *code, size_t size);
bool in_tuning_tenth(const uint8_t *code, size_t size);

#endif
