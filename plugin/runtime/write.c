/* Turns the counters into a profile's text. */
#include "branch/profile.h"
#include "state.h"

#include <errno.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/param.h>

/* A site that ran only between bursts is taken to miss whenever it leaves its usual way. One that
 * was rarely sampled met a cold predictor, so none misses more than on leaving and on returning. */
static uint64_t estimate_misses(const uint64_t *cells, uint32_t ways)
{
    uint64_t executed = 0;
    uint64_t usual = 0;
    for (uint32_t way = 0; way < ways; way++) {
        executed += cells[way];
        usual = cells[way] > usual ? cells[way] : usual;
    }
    uint64_t sampled = cells[ways + CELL_SAMPLED];
    uint64_t missed = cells[ways + CELL_MISSED];
    if (!sampled)
        return executed - usual;
    unsigned __int128 scaled = (((unsigned __int128)executed * missed) + (sampled / 2)) / sampled;
    return MIN(scaled, MIN(executed, 2 * (executed - usual)));
}

/* `profile` is the module's description. */
static char *write_functions(char *text, bc_profile *profile, const uint64_t *cells)
{
    bc_site_counts *site = profile->sites;
    for (size_t i = 0; i < profile->function_count; i++) {
        bc_function_profile *function = &profile->functions[i];
        function->calls = *cells++;
        /* A function that was running at a fork has counts but no calls. */
        bool ran = function->calls;
        for (const bc_site_counts *end = site + function->site_count; site < end; site++) {
            site->counts = cells;
            site->mispredicted = estimate_misses(cells, site->ways);
            for (uint32_t way = 0; way < site->ways; way++)
                ran |= cells[way] != 0;
            cells += site->ways + CELLS_AFTER_WAYS;
        }
        if (ran)
            text = bc_profile_write_function(text, function);
    }
    return text;
}

/* NULL after a failure. */
static char *write_module(char *text, const module_state *module)
{
    size_t size = strlen(module->description);
    size_t space = bc_profile_space(module->description, size);
    bc_profile *profile = bc_runtime_map(space);
    if (!profile)
        return NULL;
    if (bc_profile_read(module->description, size, profile, NULL) == BC_OK) {
        text = write_functions(text, profile, module->fresh + FIXED_CELLS);
    } else {
        text = NULL;
        errno = EPROTO;
    }
    munmap(profile, space);
    return text;
}

static bool write_modules(const module_state *modules)
{
    size_t space = sizeof BC_PROFILE_HEADER BC_PROFILE_FOOTER;
    for (const module_state *module = modules; module; module = module->next)
        space += strlen(module->description) + (module->cell_count * sizeof "18446744073709551615");
    char *text = bc_runtime_map(space);
    if (!text)
        return false;
    char *start = stpcpy(text, BC_PROFILE_HEADER);
    char *end = start;
    for (const module_state *module = modules; module && end; module = module->next)
        end = write_module(end, module);
    if (end && end != start)
        bc_runtime_save(text, (size_t)(stpcpy(end, BC_PROFILE_FOOTER) - text));
    munmap(text, space);
    return end;
}

void blockcost_profile_write(void)
{
    int saved_errno = errno;
    int cancel_state;
    pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &cancel_state);
    sigset_t blocked;
    bc_runtime_lock(&blocked);
    if (!write_modules(bc_runtime_collect()))
        bc_runtime_complain(strerrordesc_np(errno));
    bc_runtime_unlock(&blocked);
    pthread_setcancelstate(cancel_state, NULL);
    errno = saved_errno;
}
