/* libblockcost as a search loop's cost function: picks the cheapest way to write each step of
 *
 *     x *= 9;  x ^= y * 8;  y *= 3;  x = (uint32_t)x;  x *= 31;
 *
 * with x in rax and y in rdx. Each spelling is decoded once; a candidate is then only copied. */
#include <blockcost.h>

#include <math.h>
#include <stdio.h>
#include <string.h>

enum { STEPS = 5, CHOICES = 2, LONGEST = 3 };

typedef struct spelling {
    const char *text, *code;
    size_t size;
    bc_instruction decoded[LONGEST];
    size_t count;
} spelling;

#define SPELL(assembly, bytes) {.text = (assembly), .code = (bytes), .size = sizeof(bytes) - 1}

static spelling steps[STEPS][CHOICES] = {
    {SPELL("imul $9, %rax", "\x48\x6b\xc0\x09"),
     SPELL("lea (%rax,%rax,8), %rax", "\x48\x8d\x04\xc0")},
    {SPELL("imul $8, %rdx, %rcx; xor %rcx, %rax", "\x48\x6b\xca\x08\x48\x31\xc8"),
     SPELL("mov %rdx, %rcx; shl $3, %rcx; xor %rcx, %rax",
           "\x48\x89\xd1\x48\xc1\xe1\x03\x48\x31\xc8")},
    {SPELL("imul $3, %rdx", "\x48\x6b\xd2\x03"),
     SPELL("lea (%rdx,%rdx,2), %rdx", "\x48\x8d\x14\x52")},
    {SPELL("shl $32, %rax; shr $32, %rax", "\x48\xc1\xe0\x20\x48\xc1\xe8\x20"),
     SPELL("mov %eax, %eax", "\x89\xc0")},
    {SPELL("imul $31, %rax", "\x48\x6b\xc0\x1f"),
     SPELL("mov %rax, %rcx; shl $5, %rax; sub %rcx, %rax",
           "\x48\x89\xc1\x48\xc1\xe0\x05\x48\x29\xc8")},
};

/* A candidate has one bit a step. */
static const spelling *chosen(unsigned candidate, int step)
{
    return &steps[step][candidate >> step & 1];
}

static float cycles_of(const bc_table *table, unsigned candidate)
{
    bc_instruction block[STEPS * LONGEST];
    size_t count = 0;
    for (int step = 0; step < STEPS; step++) {
        const spelling *s = chosen(candidate, step);
        memcpy(block + count, s->decoded, s->count * sizeof *block);
        count += s->count;
    }
    bc_options options = {.mode = BC_MODE_LOOP};
    bc_cost cost;
    return bc_predict_decoded(table, block, count, &options, &cost) ? INFINITY : cost.cycles;
}

int main(int argc, char **argv)
{
    bc_table *table;
    bc_error error;
    if (bc_table_open(argc > 1 ? argv[1] : "generic", &table, &error) != BC_OK) {
        fprintf(stderr, "%s\n", error.message);
        return 1;
    }
    for (int step = 0; step < STEPS; step++)
        for (spelling *s = steps[step]; s < steps[step] + CHOICES; s++)
            if (bc_decode(table, (const uint8_t *)s->code, s->size, s->decoded, LONGEST, &s->count))
                return 1;

    unsigned best = 0;
    float first = cycles_of(table, 0), least = first;
    for (unsigned candidate = 1; candidate < 1 << STEPS; candidate++) {
        float cycles = cycles_of(table, candidate);
        if (cycles < least) {
            least = cycles;
            best = candidate;
        }
    }
    printf("%s: from %.1f cycles to %.1f\n", bc_table_describe(table)->label, first, least);
    for (int step = 0; step < STEPS; step++)
        printf("    %s\n", chosen(best, step)->text);
    bc_table_close(table);
    return 0;
}
