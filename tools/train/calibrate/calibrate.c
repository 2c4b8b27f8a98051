/* Runs the measurements, and decides which of the core's parameters they replace. */
#include "train/calibrate/calibrate.h"

#include "common/options.h"
#include "table/table.h"
#include "train/calibrate/pages.h"
#include "train/calibrate/routines.h"
#include "train/calibrate/sizes.h"
#include "train/calibrate/x87_timing.h"
#include "train/measure/meter.h"

/* These depend on the chip, its memory and any hypervisor, or are in no manual. */
static bool varies_within_a_core(const char *parameter)
{
    return find_choice(parameter, "l2_kib|l2_ways|l3_kib|l3_latency|l3_line_cycles|memory_latency|"
                                  "memory_line_cycles|page_walk_latency|mispredict_penalty|"
                                  "kernel_entry") >= 0;
}

static void calibrate_core(const core_clock *clock, bc_table *table, FILE *log)
{
    bc_parameters found = table->parameters;
    far_memory far;
    measure_widths(clock, &found);
    measure_caches(clock, &found, &far);
    measure_queues(clock, &found, &far);
    pages_unmap(far.start, far.size);
    measure_tlbs(clock, &found);
    measure_branch_unit(clock, &found);
    measure_kernel_entry(clock, &found);

    bool documented = same_core(table->cpu, meter_cpu());
    if (log)
        fprintf(log, "%-24s %8s %10s\n", "parameter", "measured", table->cpu);
    for (size_t i = 0; i < BC_PARAMETER_COUNT; i++) {
        const char *name = bc_parameter_infos[i].name;
        float *kept = bc_parameter(&table->parameters, i), measured = *bc_parameter(&found, i);
        bool replaces = !documented || varies_within_a_core(name);
        if (log && measured != *kept)
            fprintf(log, "%-24s %8.1f %10.1f%s\n", name, measured, *kept,
                    replaces ? "" : "  (kept)");
        if (replaces)
            *kept = measured;
    }
}

void calibrate(const core_clock *clock, bc_table *table, calibration_part part, FILE *log)
{
    if (part == PART_CORE)
        calibrate_core(clock, table, log);
    else if (part == PART_X87)
        calibrate_x87(clock, table, log);
    else
        calibrate_routines(clock, table, log);
}
