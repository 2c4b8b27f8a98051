/* Finds the store that feeds a load, and what that costs. */
#include "stores.h"

/* A load that has run before a store that it needed then waits for the addresses of all older
 * stores, until it has needed none of them this many times. */
enum { CAUTIOUS_LOADS = 16 };
/* A pair is renamed once it has come again this many times. */
enum { TRAINING_REPEATS = 2 };

void bc_stores_init(bc_stores *stores, const bc_parameters *core)
{
    stores->next = BC_KEPT_STORES;
    stores->capacity = bc_size_within(core->store_queue, 1, BC_KEPT_STORES - 1);
    stores->unit_bits = BC_LINE_BITS - (core->narrow_commit != 0);
    stores->commit_time = bc_ticks(core->store_commit);
    stores->load_time = bc_ticks(core->load_latency);
    stores->address_time = bc_latency(core->store_address_latency);
    stores->wary_time = bc_latency(core->store_address_latency + core->forward_latency);
    stores->partial_time = bc_ticks(core->partial_store);
    stores->replay_time = bc_ticks(core->partial_store_replay);
    stores->next_pair = stores->pair_count = bc_size_within(core->renamed_loads, 0, BC_PAIRS);
}

/* The last queued store that wrote any of the bytes. */
static const bc_store *find_store(bc_stores *stores, uint64_t address, unsigned size)
{
    const bc_store *found = NULL;
    uint32_t nearest = stores->capacity + 1;
    uint64_t end = address + size;
    for (uint64_t at = address & -(1ULL << BC_GRANULE_BITS); at < end; at += 1 << BC_GRANULE_BITS)
        for (uint32_t number = *bc_latest_store(stores, at); stores->next - number < nearest;) {
            const bc_store *store = &stores->queue[number % BC_KEPT_STORES];
            if (store->address < end && address < store->address + store->size) {
                found = store;
                nearest = stores->next - number;
            }
            number = store->previous;
        }
    return found;
}

/* Notes that the store has fed the load once more. Returns whether the renamer expected that. */
static bool learn_pair(bc_stores *stores, uint32_t store, uint64_t load)
{
    uint32_t key = bc_scramble((uint64_t)store << 32 ^ load);
    bc_pair *pair = &stores->pairs[key % BC_PAIRS];
    if (pair->key != key || stores->next_pair - pair->number > stores->pair_count)
        *pair = (bc_pair){key, stores->next_pair++, 0};
    else
        pair->repeats += pair->repeats < TRAINING_REPEATS;
    return pair->repeats == TRAINING_REPEATS;
}

/* Whether the renamer knew which store feeds the load: from their offsets on the stack, or else by
 * having learned the pair. Every load that is fed takes part, even one that it cannot rename. */
static bool is_foreseen(bc_stores *stores, const bc_parameters *core, bc_mode mode,
                        const bc_instruction *load, uint64_t code, const bc_store *store,
                        const bc_instruction *storer)
{
    uint32_t back = (stores->next - (uint32_t)(store - stores->queue)) % BC_KEPT_STORES;
    if (core->renames_memory == 0 || (float)back > core->renaming_reach)
        return false;
    if (bc_on_stack(load, storer) && store->tracked && back <= stores->next - stores->stack_lost)
        return true;
    return mode != BC_MODE_UNROLLED && !((load->flags | store->flags) & BC_FLAG(BC_STACK)) &&
           learn_pair(stores, store->code, code);
}

/* When a load could have the store's bytes by way of the cache. The table counts from the store's
 * data, which is there a cycle before the store retires. */
static bc_time in_cache(const bc_stores *stores, const bc_parameters *core,
                        const bc_instruction *load, const bc_store *store)
{
    const bc_store *before = &stores->queue[(store - stores->queue - 1) & (BC_KEPT_STORES - 1)];
    bool joins = (before->address + before->size - 1) / BC_WORD == store->address / BC_WORD &&
                 before->committed + BC_CYCLE >= store->committed;
    return store->committed - BC_CYCLE +
           bc_ticks(bc_failed_forward_latency(core, load) +
                    bc_commit_delay(core, (uint32_t)store->address, store->size, joins));
}

bc_forwarded bc_forward_store(bc_stores *stores, const bc_parameters *core, bc_mode mode,
                              const bc_instruction *load, uint64_t code, uint64_t address,
                              unsigned size, bc_time issue)
{
    const bc_store *store = find_store(stores, address, size);
    bc_time cached = store ? in_cache(stores, core, load, store) : 0;
    uint8_t *caution = bc_caution_of(stores, code);
    bc_time wary = *caution ? stores->addresses_known + stores->wary_time : 0;
    if (cached - stores->load_time <= issue) {
        *caution -= *caution > 0;
        return (bc_forwarded){.ready = wary};
    }
    if (bc_forward_fails((uint32_t)(address - store->address), size, store->size)) {
        bc_time ready = bc_later(cached, stores->next_failure) & ~(bc_time)BC_DEBT;
        if (core->overlaps_failures == 0)
            stores->next_failure = ready + bc_ticks(core->failed_forward_stall);
        return (bc_forwarded){.ready = ready, .store = store, .failed = true};
    }
    const bc_instruction storer = {
        .flags = store->flags, .base = store->base, .access_size = store->size};
    bc_time known = bc_later(store->data, store->address_known + stores->address_time);
    if (is_foreseen(stores, core, mode, load, code, store, &storer) && address == store->address &&
        bc_is_renamed(core, BC_MODE_LOOP, load, &storer)) {
        *caution = 0;
        return (bc_forwarded){.ready = store->data, .store = store, .renamed = true};
    }
    bool early = store->address_known > issue;
    /* The many copies of an unrolled block are taken to have learned already. */
    early &= mode != BC_MODE_UNROLLED;
    bool violated = early && !*caution;
    if (early)
        *caution = CAUTIOUS_LOADS;
    bc_time ready = known + bc_latency(bc_forward_latency(core, load, &storer));
    return (bc_forwarded){.ready = bc_later(ready, wary), .store = store, .violated = violated};
}

/* Zen's cache protects whole words, so a run that writes part of one must read it first, and waits
 * for the last such run to that word. One that comes too soon has to start again. */
void bc_end_partial_run(bc_stores *stores)
{
    uint32_t words = bc_partial_words((uint32_t)stores->unit_bytes);
    struct bc_partial_run *last =
        &stores->partial_runs[bc_scramble(stores->unit) % BC_PARTIAL_RUNS];
    bc_time allowed = last->committed + stores->partial_time;
    if (last->unit == stores->unit && last->words & words && stores->committed < allowed)
        stores->committed = bc_later(stores->committed + stores->replay_time, allowed);
    *last = (struct bc_partial_run){stores->unit, words, stores->committed};
}
