/* What the vendors' optimisation manuals say of each core that has a shipped table. The sizes of
 * the third-level cache, and the times beyond the second, are those of a typical chip.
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
    "store_address_latency 4\n bypass_latency 1\n avx_transition 140\n" \
    "retire_width 4\n micro_op_queue 56\n micro_op_cache 1536\n scheduler 60\n" \
    "load_queue 72\n store_queue 42\n integer_registers 136\n vector_registers 136\n" \
    "l2_kib 256\n l3_kib 8192\n l2_latency 12\n l3_latency 36\n memory_latency 230\n" \
    "l2_line_cycles 2.3\n l3_line_cycles 5\n memory_line_cycles 14\n miss_buffers 10\n" \
    "code_tlb 128\n l2_tlb 1024\n l2_tlb_latency 8\n l1_targets 128\n l2_targets 4096\n" \
    "l2_target_latency 1\n return_stack 16\n predictor_kib 15\n"
#define IVY_BRIDGE HASWELL \
    "resources p0 p1 p5 p01 p05 p15 p015 divider moves other\n" \
    "window 168\n mispredict_penalty 15\n unlaminates 2\n indexed_store 0\n" \
    "store_address_latency 8\n renames_bytes 1\n bank_conflict 0.5\n" \
    "scheduler 54\n load_queue 64\n store_queue 36\n integer_registers 128\n" \
    "vector_registers 112\n l3_latency 30\n l2_line_cycles 4\n l3_line_cycles 6\n" \
    "l2_tlb 512\n l2_tlb_latency 7\n"
#define BROADWELL HASWELL "scheduler 64\n l3_latency 38\n l2_tlb 1536\n"
#define SKYLAKE BROADWELL \
    "fetch_width 6\n window 224\n mispredict_penalty 17\n false_lzcnt 0\n jcc_erratum 1\n" \
    "forward_latency 4.5\n vector_forward_latency 5\n avx_transition 0\n" \
    "micro_op_queue 64\n scheduler 97\n store_queue 56\n integer_registers 148\n l2_ways 4\n" \
    "l3_latency 42\n memory_latency 250\n l2_line_cycles 2.2\n l3_line_cycles 4\n" \
    "l2_tlb_latency 9\n predictor_kib 30\n fuses_last_decoded 1\n"
/* A mesh puts a server's third-level cache and memory further from each core. */
#define MESH \
    "l3_kib 32768\n l3_latency 70\n memory_latency 290\n l3_line_cycles 9\n" \
    "memory_line_cycles 17\n"
#define SKYLAKE_SERVER SKYLAKE MESH "avx512 1\n l2_kib 1024\n l2_ways 16\n l2_latency 14\n"
#define ICE_LAKE SKYLAKE \
    "avx512 1\n dispatch_width 5\n window 352\n false_popcnt 0\n indexed_store 0\n" \
    "chase_saving 0\n renames_memory 1\n failed_forward_latency 19\n jcc_erratum 0\n" \
    "retire_width 8\n micro_op_queue 70\n micro_op_cache 2304\n scheduler 160\n" \
    "load_queue 128\n store_queue 72\n integer_registers 248\n vector_registers 192\n" \
    "l1_kib 48\n l1_ways 12\n l2_kib 512\n l2_ways 8\n l2_latency 13\n memory_latency 320\n" \
    "l2_line_cycles 1.5\n miss_buffers 12\n l2_tlb 2048\n l2_tlb_latency 7\n" \
    "l1_targets 256\n l2_targets 5120\n return_stack 32\n"
#define ICE_LAKE_SERVER ICE_LAKE MESH \
    "l2_kib 1280\n l2_ways 20\n l2_latency 14\n l3_latency 80\n"
#define GOLDEN_COVE ICE_LAKE \
    "resources p0 p1 p5 p01 p05 p06 p15 p015 p056 p15B p0156B divider moves other\n" \
    "dispatch_width 6\n fetch_width 8\n window 512\n decode_width 6\n predecode_width 6\n" \
    "predecode_cycles 0.5\n decode_bytes 32\n micro_op_queue 144\n micro_op_cache 4096\n" \
    "scheduler 205\n load_queue 192\n store_queue 112\n vector_registers 300\n" \
    "l2_kib 1280\n l2_ways 10\n l2_latency 15\n l3_kib 24576\n l3_latency 67\n" \
    "memory_latency 370\n miss_buffers 16\n code_tlb 256\n l1_tlb 96\n l1_targets 128\n" \
    "l2_targets 12288\n predictor_kib 48\n"
#define SAPPHIRE_RAPIDS GOLDEN_COVE MESH \
    "l2_kib 2048\n l2_ways 16\n l2_latency 16\n l3_latency 100\n memory_latency 380\n"
#define ZEN \
    "resources alu0123 alu03 alu12 alu1 fp0123 fp013 fp01 fp23 fp12 fp03 fp0 fp2 fp3 " \
    "divider other\n" \
    "dispatch_width 5\n fetch_width 8\n window 192\n mispredict_penalty 19\n" \
    "fuses_arithmetic 0\n stack_sync 1\n narrow_commit 1\n load_latency 4\n store_address_latency 5\n" \
    "scaled_latency 1\n vector_load_latency 7\n bypass_latency 1\n forward_latency 7\n" \
    "narrow_forward_latency 7\n partial_forward_latency 7\n vector_forward_latency 8\n" \
    "micro_op_queue 72\n scheduler 84\n vector_scheduler 100\n load_queue 72\n store_queue 44\n" \
    "integer_registers 136\n vector_registers 128\n l1_code_kib 64\n l3_kib 8192\n" \
    "l2_latency 12\n l3_latency 40\n l3_line_cycles 3\n l1_targets 256\n l2_targets 4096\n" \
    "l2_target_latency 4\n indirect_targets 512\n return_stack 31\n predictor_kib 15\n" \
    "l2_code_tlb 512\n"
#define ZEN2 ZEN \
    "window 224\n mispredict_penalty 18\n renames_memory 1\n micro_op_cache 4096\n" \
    "scheduler 92\n load_queue 116\n store_queue 48\n integer_registers 148\n l1_code_kib 32\n" \
    "l3_kib 16384\n miss_buffers 22\n l2_tlb 2048\n l1_targets 512\n l2_targets 7168\n" \
    "indirect_targets 1024\n predictor_kib 48\n"
#define ZEN3 ZEN2 \
    "resources alu0123 alu03 alu12 alu1 fp0123 fp123 fp01 fp23 fp12 fp03 fp1 fp45 " \
    "divider from-vector to-vector other\n" \
    "dispatch_width 6\n window 256\n fuses_arithmetic 1\n tracks_zero_lanes 1\n" \
    "forward_latency 6\n narrow_forward_latency 6\n partial_forward_latency 6\n" \
    "vector_forward_latency 9\n scheduler 96\n vector_scheduler 128\n store_queue 64\n" \
    "integer_registers 160\n l3_kib 32768\n l3_latency 46\n miss_buffers 24\n" \
    "l1_targets 1024\n l2_targets 6656\n l2_target_latency 3\n indirect_targets 1536\n" \
    "return_stack 32\n pending_loads 44\n"
/* These were timed on a Zen 3, one probe each, and are not known to hold for its successors. */
#define ZEN3_STALLS \
    "mispredict_penalty 20.6\n partial_store 5\n failed_forward_stall 18\n" \
    "failed_forward_latency 18\n avx_transition 340\n flags_replay 33\n" \
    "failed_vector_latency 2\n partial_word_latency 7\n store_reach 128\n overlaps_failures 1\n" \
    "fetch_slots 20\n dispatches_to_ports 1\n dispatch_constants 6\n dispatch_lines 2\n" \
    "forward_cycles 0.5\n update_saving 1\n partial_store_replay 3\n slow_elements 32\n" \
    "fill_cycles 1.7\n write_back_cycles 2.7\n indirect_latency 0.6\n release_latency 9\n" \
    "pending_loads 46\n scheduler 80\n line_targets 4\n entry_branches 2\n quick_patterns 256\n"
#define ZEN4 ZEN3 \
    "avx512 1\n window 320\n fetch_width 9\n failed_forward_latency 19\n flags_replay 16\n" \
    "micro_op_cache 6912\n load_queue 136\n integer_registers 192\n vector_registers 160\n" \
    "l2_kib 1024\n l2_latency 14\n l3_latency 50\n memory_latency 370\n l1_tlb 72\n" \
    "l2_tlb 3072\n l1_targets 1536\n l2_targets 7680\n indirect_targets 3072\n" \
    "pending_loads 48\n"
#define ZEN5 ZEN4 \
    "resources alu012345 alu012 alu345 fp0123 fp123 fp01 fp23 fp12 fp1 fp45 " \
    "vector-dispatch divider from-vector to-vector other\n" \
    "dispatch_width 8\n fetch_width 12\n window 448\n narrow_commit 0\n micro_op_cache 6144\n" \
    "scheduler 88\n vector_scheduler 76\n load_queue 202\n" \
    "store_queue 104\n integer_registers 208\n vector_registers 352\n l1_kib 48\n l1_ways 12\n" \
    "l2_ways 16\n l3_latency 47\n l2_line_cycles 1\n miss_buffers 124\n l1_tlb 96\n" \
    "l2_tlb 4096\n l1_targets 16384\n l2_targets 24576\n return_stack 52\n pending_loads 64\n" \
    "l2_code_tlb 2048\n"
/* And these on a Zen 5. */
#define ZEN5_STALLS \
    "mispredict_penalty 24.9\n fetch_pipes 2\n taken_branch 0.5\n store_commit 0.5\n" \
    "renames_operands 1\n renames_by_base 1\n renamed_loads 128\n store_sets 1\n" \
    "bypass_latency 0\n adder_bypass 1\n forward_latency 7\n narrow_forward_latency 7\n" \
    "partial_forward_latency 7\n update_latency 6\n failed_forward_latency 14\n" \
    "failed_forward_stall 14\n overlaps_failures 1\n store_reach 128\n flags_replay 37\n" \
    "avx_transition 1\n call_cycles 1.5\n l2_target_latency 0.4\n entry_branches 2\n" \
    "slow_elements 32\n predictor_kib 60\n loop_restart 16\n restart_trips 90\n" \
    "learnt_trips 128\n masks_forwarding 1\n line_commit 1\n fuses_moves 1\n waiting_room 88\n" \
    "failed_vector_latency 2\n failed_vector_stall 5\n commit_conflict 0.3\n" \
    "dependent_share 0.2\n fetch_slots 18\n dispatch_lines 2\n ordering_latency 24\n" \
    "renaming_repeats 20\n second_branch 0.5\n indirect_latency 1.6\n forgets_branches 1\n" \
    "folds_history 1\n decode_bytes 16\n"
#define ZEN_ALUS {"alu0123", "alu1", "alu0123", "alu0123", "alu03"}
#define ZEN3_ALUS {"alu0123", "alu1", "alu12", "alu03", "alu03"}
#define ZEN5_ALUS {"alu012345", "alu012", "alu345", "alu012345", "alu345"}

static const core cores[] = {
    {"ivybridge", "haswell", "Haswell, less its port 6", IVY_BRIDGE,
     {2, 2, 1, 1, 2}, 128, X87_HASWELL, {correct_ivy_bridge},
     .lacks = " AVX2 AVX2GATHER FMA BMI1 BMI2 LZCNT MOVBE "},
    {"haswell", "haswell", "Haswell", HASWELL,
     {2, 2, 1, 1, 3}, 256, .x87 = X87_HASWELL},
    {"broadwell", "broadwell", "Broadwell", BROADWELL,
     {2, 2, 1, 1, 3}, 256, .x87 = X87_HASWELL},
    {"skylake", "skylake", "a client Skylake", SKYLAKE,
     {2, 2, 1, 1, 3}, 256, .x87 = X87_SKYLAKE},
    {"skylake-avx512", "skylakex", "Skylake-X, with two 512-bit FMA units", SKYLAKE_SERVER,
     {2, 2, 1, 1, 3}, 512, X87_SKYLAKE, .corrections = {correct_skylake_server}},
    {"icelake", "icelake", "a client Ice Lake", ICE_LAKE,
     {2, 2, 2, 2, 4}, 512, X87_SKYLAKE, .corrections = {correct_ice_lake}},
    {"icelake-server", "icelake", "a client Ice Lake, plus a second 512-bit FMA unit",
     ICE_LAKE_SERVER,
     {2, 2, 2, 2, 4}, 512, X87_SKYLAKE, .corrections = {correct_ice_lake, correct_second_fma}},
    {"rocketlake", "rocketlake", "Rocket Lake", ICE_LAKE "l3_kib 16384\n l3_latency 52\n",
     {2, 2, 2, 2, 4}, 512, X87_SKYLAKE, .corrections = {correct_ice_lake}},
    {"alderlake", "alderlakep", "Alder Lake's performance core", GOLDEN_COVE "avx512 0\n",
     {3, 3, 2, 2, 5}, 256, X87_SKYLAKE, {correct_ice_lake, correct_golden_cove},
     .lacks = " AVX512EVEX AVX512VEX "},
    {"sapphirerapids", "alderlakep",
     "Alder Lake's performance core, plus a second 512-bit FMA unit", SAPPHIRE_RAPIDS,
     {3, 3, 2, 2, 5}, 512, X87_SKYLAKE,
     .corrections = {correct_ice_lake, correct_golden_cove, correct_second_fma}},
    {"znver1", "zen", "Zen+", ZEN,
     {2, 2, 1, 1, 2}, 128, X87_ZEN, {correct_zen1}, .alus = ZEN_ALUS},
    {"znver2", "zen2", "Zen 2", ZEN2,
     {2, 2, 1, 1, 3}, 256, X87_ZEN, .alus = ZEN_ALUS},
    {"znver3", "zen3", "Zen 3", ZEN3 ZEN3_STALLS,
     {3, 2, 2, 1, 3}, 256, .x87 = X87_ZEN3, .free_jumps = true, .alus = ZEN3_ALUS},
    {"znver4", "zen4", "Zen 4", ZEN4,
     {3, 2, 2, 1, 3}, 256, .x87 = X87_ZEN3, .alus = ZEN3_ALUS},
    {"znver5", "zen4", "Zen 4, with the units of a desktop or server Zen 5", ZEN5 ZEN5_STALLS,
     {4, 2, 2, 2, 4}, 512, X87_ZEN3, {correct_zen5}, .stores_take_alus = true, .alus = ZEN5_ALUS},
};
/* clang-format on */

const core *core_named(const char *cpu)
{
    for (size_t i = 0; i < sizeof cores / sizeof *cores; i++)
        if (strcmp(cores[i].cpu, cpu) == 0)
            return &cores[i];
    return NULL;
}
