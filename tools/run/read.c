/* Reads a run file, and checks all that profile.h promises of it. */
#include "common/memory.h"
#include "input/mapping.h"
#include "run/file.h"
#include "run/strings.h"

#include <errno.h>
#include <error.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>
#include <xxhash.h>

/* Leaves room to add and subtract the figures of several runs. */
#define LARGEST_SUM (UINT64_C(1) << 60)

/* The fewest bytes that each can take, which bound what a count may allocate. */
enum { SMALLEST_FUNCTION = 10, SMALLEST_INSTRUCTION = 7, SMALLEST_CALL = 4, SMALLEST_PATH = 3 };
enum { MAGIC_SIZE = sizeof RUN_FILE_MAGIC - 1 };

/* Once it has failed, every number read is 0. */
typedef struct file_reader {
    const uint8_t *next, *end;
    bool failed;
    run_profile *profile;
    const char **strings;
    size_t string_count;
} file_reader;

static bool require(file_reader *in, bool condition)
{
    in->failed |= !condition;
    return !in->failed;
}

static uint64_t get_number(file_reader *in, uint64_t most)
{
    enum { MORE = 0x80 };
    uint64_t number = 0;
    for (unsigned shift = 0; require(in, in->next < in->end && shift < 64); shift += 7) {
        uint8_t byte = *in->next++;
        number |= (uint64_t)(byte & ~MORE) << shift;
        if (!(byte & MORE))
            break;
    }
    return require(in, number <= most) ? number : 0;
}

/* NULL if there are not so many. */
static const uint8_t *get_bytes(file_reader *in, size_t size)
{
    if (!require(in, size <= (size_t)(in->end - in->next)))
        return NULL;
    in->next += size;
    return in->next - size;
}

static size_t get_count(file_reader *in, size_t smallest)
{
    return get_number(in, (size_t)(in->end - in->next) / smallest);
}

static uint32_t get_index(file_reader *in, size_t count)
{
    return require(in, count) ? (uint32_t)get_number(in, count - 1) : 0;
}

static const char *get_string(file_reader *in)
{
    size_t number = get_index(in, in->string_count);
    return in->failed ? "" : in->strings[number];
}

static void get_strings(file_reader *in)
{
    size_t count = get_count(in, 1);
    in->strings = (const char **)allocate(count, sizeof *in->strings);
    for (; in->string_count < count; in->string_count++) {
        const uint8_t *end = memchr(in->next, 0, (size_t)(in->end - in->next));
        if (!require(in, end))
            return;
        const char *text = (const char *)in->next;
        in->next = end + 1;
        const uint8_t *checksum = get_number(in, 1) ? get_bytes(in, RUN_CHECKSUM_SIZE) : NULL;
        in->strings[in->string_count] = run_intern_source(in->profile, text, checksum);
    }
}

/* `previous` is the instruction before, or NULL. */
static void get_instruction(file_reader *in, run_instruction *instruction,
                            const run_instruction *previous)
{
    instruction->address = get_number(in, UINT64_MAX) + (previous ? previous->address : 0);
    instruction->length = (uint8_t)get_number(in, RUN_LONGEST_INSTRUCTION);
    require(in, instruction->length && (!previous || previous->address < instruction->address));
    const uint8_t *bytes = get_bytes(in, instruction->length);
    if (bytes)
        memcpy(instruction->bytes, bytes, instruction->length);
    instruction->file = get_string(in);
    instruction->line = (uint32_t)get_number(in, UINT32_MAX);
    run_cost *cost = &instruction->cost;
    cost->instructions = get_number(in, LARGEST_SUM);
    for (uint64_t left = get_number(in, (1U << BC_CAUSE_COUNT) - 1); left; left &= left - 1) {
        int cause = __builtin_ctzll(left);
        cost->causes[cause] = get_number(in, LARGEST_SUM - cost->cycles);
        cost->cycles += cost->causes[cause];
    }
}

static void get_callees(file_reader *in, run_function *function)
{
    function->callee_count = get_count(in, SMALLEST_CALL);
    function->callees = allocate(function->callee_count, sizeof(run_call));
    for (size_t i = 0; i < function->callee_count && !in->failed; i++) {
        run_call *call = &function->callees[i];
        call->site = get_number(in, UINT64_MAX);
        call->callee = get_index(in, in->profile->function_count);
        call->count = get_number(in, LARGEST_SUM);
        call->cycles = get_number(in, LARGEST_SUM);
        require(in,
                run_instruction_at(function, call->site) && (!i || call[-1].site <= call->site));
    }
}

static void get_function(file_reader *in, run_function *function)
{
    function->symbol = get_string(in);
    function->binary = get_string(in);
    function->unit = get_string(in);
    function->file = get_string(in);
    function->line = (uint32_t)get_number(in, UINT32_MAX);
    function->address = get_number(in, UINT64_MAX);
    function->inclusive = get_number(in, LARGEST_SUM);
    function->calls = get_number(in, LARGEST_SUM);
    function->instruction_count = get_count(in, SMALLEST_INSTRUCTION);
    function->instructions = allocate(function->instruction_count, sizeof(run_instruction));
    run_cost *total = &in->profile->total;
    for (size_t i = 0; i < function->instruction_count && !in->failed; i++) {
        run_instruction *instruction = &function->instructions[i];
        get_instruction(in, instruction, i ? instruction - 1 : NULL);
        run_cost_add(&function->own, &instruction->cost);
        run_cost_add(total, &instruction->cost);
        require(in, total->cycles <= LARGEST_SUM && total->instructions <= LARGEST_SUM);
    }
    require(in, function->own.cycles <= function->inclusive);
    get_callees(in, function);
}

static void get_paths(file_reader *in, run_profile *profile)
{
    profile->path_count = get_count(in, SMALLEST_PATH);
    profile->paths = allocate(profile->path_count, sizeof(run_path));
    uint64_t left = profile->total.cycles;
    for (size_t i = 0; i < profile->path_count && !in->failed; i++) {
        run_path *path = &profile->paths[i];
        size_t distance = get_number(in, i);
        path->parent = distance ? (uint32_t)(i - distance) : RUN_NONE;
        path->function = get_index(in, profile->function_count);
        path->cycles = get_number(in, left);
        left -= path->cycles;
    }
    require(in, !left);
}

static void get_profile(file_reader *in, run_profile *profile)
{
    get_strings(in);
    profile->command = get_string(in);
    profile->cpu = get_string(in);
    profile->label = get_string(in);
    profile->only = get_string(in);
    profile->exit_status = (uint32_t)get_number(in, UINT8_MAX);
    profile->system_calls = get_number(in, LARGEST_SUM);
    profile->processes = get_number(in, LARGEST_SUM);
    profile->threads = get_number(in, LARGEST_SUM);
    profile->timed_instructions = get_number(in, LARGEST_SUM);
    profile->function_count = get_count(in, SMALLEST_FUNCTION);
    profile->functions = allocate(profile->function_count, sizeof(run_function));
    for (size_t i = 0; i < profile->function_count && !in->failed; i++) {
        run_function *function = &profile->functions[i];
        get_function(in, function);
        require(in, !i || function[-1].own.cycles >= function->own.cycles);
    }
    get_paths(in, profile);
    require(in, in->next == in->end);
}

static bool refuse(const char *name, const char *why)
{
    error(0, 0, "%s: %s", name, why);
    return false;
}

bool run_file_parse(const char *name, const char *data, size_t size, run_profile *profile)
{
    *profile = (run_profile){0};
    uint64_t checksum;
    if (size < MAGIC_SIZE || memcmp(data, RUN_FILE_MAGIC, MAGIC_SIZE) != 0)
        return refuse(name, "not a run file; make one with blockcost run");
    if (size < MAGIC_SIZE + 2 + sizeof checksum)
        return refuse(name, "the run file is cut short");
    if (data[MAGIC_SIZE] == '0' + RUN_FILE_VERSION && data[MAGIC_SIZE + 1] == '\r')
        return refuse(
            name, "the run file is binary, but its line ends were converted as if it were text");
    if (data[MAGIC_SIZE] != '0' + RUN_FILE_VERSION || data[MAGIC_SIZE + 1] != '\n')
        return refuse(name, "the run file was written by a later release of blockcost");
    size -= sizeof checksum;
    memcpy(&checksum, data + size, sizeof checksum);
    if (checksum != XXH64(data, size, 0))
        return refuse(name, "the run file is cut short or damaged: its checksum is wrong");

    const uint8_t *bytes = (const uint8_t *)data;
    file_reader in = {.next = bytes + MAGIC_SIZE + 2, .end = bytes + size, .profile = profile};
    get_profile(&in, profile);
    free((void *)in.strings);
    if (in.failed) {
        error(0, 0, "%s: the run file is damaged before byte %td", name, in.next - bytes);
        run_profile_free(profile);
    }
    return !in.failed;
}

bool run_file_read(const char *path, run_profile *profile)
{
    *profile = (run_profile){0};
    size_t size = 0;
    int file = open(path, O_RDONLY | O_CLOEXEC);
    char *data = file < 0 ? NULL : map_content(file, &size);
    if (!data)
        error(0, errno, "cannot read %s", path);
    if (file >= 0)
        close(file);
    bool parsed = data && run_file_parse(path, data, size, profile);
    if (data)
        unmap_content(data, size);
    return parsed;
}

bool run_file_detect(const char *path)
{
    struct stat status;
    int file =
        stat(path, &status) || !S_ISREG(status.st_mode) ? -1 : open(path, O_RDONLY | O_CLOEXEC);
    if (file < 0)
        return false;
    char start[MAGIC_SIZE];
    bool found = read(file, start, sizeof start) == sizeof start &&
                 !memcmp(start, RUN_FILE_MAGIC, sizeof start);
    close(file);
    return found;
}
