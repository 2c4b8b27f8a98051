/* Makes blocks to time. The same forms and seed give the same blocks. */
#ifndef TRAIN_GENERATE_GENERATE_H
#define TRAIN_GENERATE_GENERATE_H

#include "train/generate/catalogue.h"

enum { LONGEST_SEQUENCE = 20 }; /* instructions */

typedef struct sequence_options {
    size_t count;
    unsigned max_length;
    bool registers_only;
    uint64_t seed;
} sequence_options;

/* Adds distinct random sequences: fewer than asked only if there are too few to find. */
void generate_sequences(const catalogue *forms, const sequence_options *options, block_list *list);
/* Adds probes of each form's latencies, throughput, micro-ops and ports, then those below. */
void generate_probes(const catalogue *forms, block_list *list);
/* Adds probes of fusion, branches, store forwarding and the like. */
void generate_core_probes(bool with_avx, block_list *list);

#endif
