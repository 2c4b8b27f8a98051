/* What the vendors' optimisation manuals say of each core that has a shipped table.
 *
 * A resource is a group of ports, named as in the listings, or one of: `divider`; `moves`, the
 * slots for eliminated moves; `other`, for instructions slower than their ports explain. Later
 * settings override earlier ones. */
#include "cores.h"

#include <stddef.h>
#include <string.h>

/* clang-format off */
#define HASWELL \
    "resources p0 p1 p5 p01 p05 p06 p15 p015 p056 p156 p0156 divider moves other\n" \
    "intel_rules 1\n dispatch_width 4\n fetch_width 4\n window 192\n mispredict_penalty 16\n" \
    "unlaminates 1\n false_popcnt 1\n false_lzcnt 1\n stack_sync 1\n indexed_store 0.17\n" \
    "load_latency 5\n chase_saving 1\n vector_load_latency 6\n forward_latency 5\n" \
    "store_address_latency 4\n bypass_latency 1\n avx_transition 140\n"
#define SKYLAKE HASWELL \
    "fetch_width 6\n window 224\n mispredict_penalty 17\n false_lzcnt 0\n" \
    "forward_latency 4.5\n vector_forward_latency 5\n avx_transition 0\n"
#define ICELAKE SKYLAKE \
    "avx512 1\n dispatch_width 5\n window 352\n false_popcnt 0\n indexed_store 0\n" \
    "chase_saving 0\n renames_memory 1\n failed_forward_latency 19\n"
#define GOLDEN_COVE ICELAKE \
    "resources p0 p1 p5 p01 p05 p06 p15 p015 p056 p15B p0156B divider moves other\n" \
    "dispatch_width 6\n fetch_width 8\n window 512\n decode_width 6\n predecode_width 6\n" \
    "predecode_cycles 0.5\n"
#define ZEN \
    "resources alu0123 alu03 alu12 alu1 fp0123 fp013 fp01 fp23 fp12 fp03 fp0 fp2 fp3 " \
    "divider other\n" \
    "dispatch_width 5\n fetch_width 8\n window 192\n mispredict_penalty 19\n" \
    "fuses_arithmetic 0\n  narrow_commit 1\n load_latency 4\n" \
    "store_address_latency 5\n" \
    "scaled_latency 1\n vector_load_latency 7\n bypass_latency 1\n forward_latency 7\n" \
    "narrow_forward_latency 7\n partial_forward_latency 7\n vector_forward_latency 8\n"
#define ZEN2 ZEN "window 224\n mispredict_penalty 18\n  renames_memory 1\n"
/* The stalls from here on were timed on a Zen 3, one probe each; its successors inherit them. */
#define ZEN3 ZEN2 \
    "resources alu0123 alu03 alu12 alu1 fp0123 fp123 fp01 fp23 fp12 fp03 fp1 fp45 " \
    "divider from-vector to-vector other\n" \
    "dispatch_width 6\n window 256\n mispredict_penalty 20.6\n fuses_arithmetic 1\n" \
    "tracks_zero_lanes 1\n partial_store 5\n forward_latency 6\n vector_forward_latency 9\n" \
    "narrow_forward_latency 6\n partial_forward_latency 6\n failed_forward_stall 18\n" \
    "failed_forward_latency 18\n avx_transition 340\n flags_replay 33\n"
#define ZEN4 ZEN3 "avx512 1\n window 320\n fetch_width 9\n"
/* clang-format on */

static const core cores[] = {
    {"ivybridge",
     "haswell",
     HASWELL "resources p0 p1 p5 p01 p05 p15 p015 divider moves other\n"
             "window 168\n mispredict_penalty 15\n unlaminates 2\n indexed_store 0\n"
             "store_address_latency 8\n renames_bytes 1\n bank_conflict 0.5\n",
     {2, 2, 1, 1, 2},
     .data_bits = 128,
     .lacks = " AVX2 AVX2GATHER FMA BMI1 BMI2 LZCNT MOVBE ",
     .no_port_6 = true},
    {"haswell", "haswell", HASWELL, {2, 2, 1, 1, 3}, .data_bits = 256},
    {"broadwell", "broadwell", HASWELL, {2, 2, 1, 1, 3}, .data_bits = 256},
    {"skylake", "skylake", SKYLAKE, {2, 2, 1, 1, 3}, .data_bits = 256},
    {"skylake-avx512", "skylakex", SKYLAKE "avx512 1\n", {2, 2, 1, 1, 3}, .data_bits = 512},
    {"icelake", "icelake", ICELAKE, {2, 2, 2, 2, 4}, .data_bits = 512},
    {"rocketlake", "rocketlake", ICELAKE, {2, 2, 2, 2, 4}, .data_bits = 512},
    {"alderlake",
     "alderlakep",
     GOLDEN_COVE "avx512 0\n",
     {3, 3, 2, 2, 5},
     .data_bits = 256,
     .lacks = " AVX512EVEX AVX512VEX "},
    {"sapphirerapids", "alderlakep", GOLDEN_COVE, {3, 3, 2, 2, 5}, .data_bits = 512},
    {"znver1", "zen", ZEN, {2, 2, 1, 1, 2}, .data_bits = 128},
    {"znver2", "zen2", ZEN2, {2, 2, 1, 1, 3}, .data_bits = 256},
    {"znver3", "zen3", ZEN3, {3, 2, 2, 1, 3}, .data_bits = 256},
    {"znver4", "zen4", ZEN4, {3, 2, 2, 1, 3}, .data_bits = 256},
    {"znver5",
     "zen4",
     ZEN4 "dispatch_width 8\n fetch_width 12\n window 448\n",
     {4, 2, 2, 2, 4},
     .data_bits = 512,
     .six_alus = true,
     .full_width = true},
};

const core *core_named(const char *cpu)
{
    for (size_t i = 0; i < sizeof cores / sizeof *cores; i++)
        if (strcmp(cores[i].cpu, cpu) == 0)
            return &cores[i];
    return NULL;
}
