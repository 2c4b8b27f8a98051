/* Predictors by name, and the one interface to them all. */
#include "branch/predictor.h"

#include "branch/hashed.h"
#include "fail.h"

#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

typedef struct hashed_predictor {
    bc_predictor base;
    bc_hashed state;
} hashed_predictor;

static size_t run_hashed(bc_predictor *predictor, bc_branch *branches, size_t count)
{
    bc_hashed *state = &((hashed_predictor *)predictor)->state;
    size_t misses = 0;
    for (bc_branch *branch = branches; branch < branches + count; branch++) {
        branch->missed = bc_hashed_step(state, branch->address, branch->taken);
        misses += branch->missed;
    }
    return misses;
}

static size_t list_hashed(const bc_predictor *predictor, uint64_t address, bc_weight *weights)
{
    bc_hashed_weights(&((const hashed_predictor *)predictor)->state, address, weights);
    return BC_HASHED_TABLES;
}

static bc_predictor *create_hashed(void)
{
    hashed_predictor *self = calloc(1, sizeof *self);
    if (self)
        self->base = (bc_predictor){
            .info.bytes = sizeof self->state, .run = run_hashed, .weights = list_hashed};
    return (bc_predictor *)self;
}

typedef struct fixed_predictor {
    bc_predictor base;
    bool guess;
} fixed_predictor;

static size_t run_fixed(bc_predictor *predictor, bc_branch *branches, size_t count)
{
    size_t misses = 0;
    for (bc_branch *branch = branches; branch < branches + count; branch++) {
        branch->missed = branch->taken != ((fixed_predictor *)predictor)->guess;
        misses += branch->missed;
    }
    return misses;
}

static bc_predictor *create_fixed(bool guess)
{
    fixed_predictor *self = malloc(sizeof *self);
    if (self)
        *self = (fixed_predictor){.base.run = run_fixed, .guess = guess};
    return (bc_predictor *)self;
}

typedef enum kind { HASHED, PERCEPTRON, GSHARE, BIMODAL, TAKEN, NOT_TAKEN, KIND_COUNT } kind;

enum { MAX_ARGUMENTS = 2 };

static const struct syntax {
    const char *name;
    struct parameter {
        const char *name;
        unsigned usual, least, most;
    } parameters[MAX_ARGUMENTS];
} syntaxes[KIND_COUNT] = {
    [HASHED] = {.name = "hashed"},
    [PERCEPTRON] = {"perceptron",
                    {{"HISTORY", 24, 1, BC_MAX_WEIGHTS - 1}, {"BYTES", 4096, 2, 16 << 20}}},
    [GSHARE] = {"gshare", {{"BITS", 13, 1, 26}}},
    [BIMODAL] = {"bimodal", {{"BITS", 13, 1, 26}}},
    [TAKEN] = {.name = "taken"},
    [NOT_TAKEN] = {.name = "not-taken"},
};

static bc_predictor *create(kind which, const unsigned *arguments)
{
    switch (which) {
    case HASHED:
        return create_hashed();
    case PERCEPTRON:
        return bc_perceptron_create(arguments[0], arguments[1]);
    case GSHARE:
    case BIMODAL:
        return bc_counters_create(arguments[0], which == GSHARE);
    default:
        return create_fixed(which == TAKEN);
    }
}

/* Reads ":N:N" from `text`, and spells out the whole name in `info`. */
static bc_status parse_arguments(const struct syntax *syntax, const char *text, unsigned *arguments,
                                 bc_predictor_info *info, bc_error *error)
{
    size_t length = snprintf(info->name, sizeof info->name, "%s", syntax->name);
    for (int i = 0; i < MAX_ARGUMENTS && syntax->parameters[i].name; i++) {
        const struct parameter *parameter = &syntax->parameters[i];
        unsigned long value = parameter->usual;
        if (*text) {
            char *end = NULL;
            value = isdigit((unsigned char)text[1]) ? strtoul(text + 1, &end, 10) : 0;
            if (!end || value < parameter->least || value > parameter->most ||
                (*end && *end != ':'))
                return bc_fail(error, BC_ERROR_ARGUMENT, 0,
                               "%s's %s must be a whole number from %u to %u", syntax->name,
                               parameter->name, parameter->least, parameter->most);
            text = end;
        }
        arguments[i] = (unsigned)value;
        length += snprintf(info->name + length, sizeof info->name - length, ":%lu", value);
    }
    if (*text)
        return bc_fail(error, BC_ERROR_ARGUMENT, 0, "too many arguments for %s", syntax->name);
    return BC_OK;
}

bc_status bc_predictor_open(const char *name, bc_predictor **predictor, bc_error *error)
{
    *predictor = NULL;
    if (!name)
        name = syntaxes[HASHED].name;
    size_t length = strcspn(name, ":");
    kind which = HASHED;
    while (which < KIND_COUNT && (strlen(syntaxes[which].name) != length ||
                                  strncmp(syntaxes[which].name, name, length) != 0))
        which++;
    if (which == KIND_COUNT)
        return bc_fail(error, BC_ERROR_ARGUMENT, 0,
                       "unknown predictor '%.40s'; choose hashed, perceptron, gshare, bimodal, "
                       "taken or not-taken",
                       name);

    unsigned arguments[MAX_ARGUMENTS] = {0};
    bc_predictor_info info;
    bc_status status = parse_arguments(&syntaxes[which], name + length, arguments, &info, error);
    if (status != BC_OK)
        return status;
    if (which == PERCEPTRON && arguments[1] <= arguments[0])
        return bc_fail(error, BC_ERROR_ARGUMENT, 0, "one row of %s needs %u bytes", info.name,
                       arguments[0] + 1);
    *predictor = create(which, arguments);
    if (!*predictor)
        return bc_fail(error, BC_ERROR_MEMORY, 0, "no memory for %s", info.name);
    info.bytes = (*predictor)->info.bytes;
    (*predictor)->info = info;
    return BC_OK;
}

void bc_predictor_close(bc_predictor *predictor)
{
    free(predictor);
}

const bc_predictor_info *bc_predictor_describe(const bc_predictor *predictor)
{
    return &predictor->info;
}

size_t bc_predictor_run(bc_predictor *predictor, bc_branch *branches, size_t count)
{
    return predictor->run(predictor, branches, count);
}

size_t bc_predictor_weights(const bc_predictor *predictor, uint64_t address,
                            bc_weight weights[BC_MAX_WEIGHTS])
{
    return predictor->weights ? predictor->weights(predictor, address, weights) : 0;
}
