// Functions whose counts the code does not fix.
extern double table[4];
extern int weigh(const char *text);

double checked(double x, unsigned long bits)
{
    if (bits >> 52 == 0x7ff)
        return x;
    if (bits >> 63)
        return 0;
    double y = 1 / x;
    for (int i = 0; i < 3; i++)
        y = y / (x + table[i]) + table[i + 1] / (y - x);
    return y;
}

double unchecked(double x)
{
    double y = 1 / x;
    for (int i = 0; i < 3; i++)
        y = y / (x + table[i]) + table[i + 1] / (y - x);
    return y;
}

const char *one_run(const char *text)
{
    while (*text == ' ')
        text++;
    return text;
}

const char *three_runs(const char *text)
{
    while (*text == ' ')
        text++;
    while (*text == '0')
        text++;
    while (*text == '1')
        text++;
    return text;
}

const char *by_words(const char *text)
{
    const unsigned long *word = (const unsigned long *)text;
    while (!((*word - 0x0101010101010101) & ~*word & 0x8080808080808080))
        word++;
    for (text = (const char *)word; *text == ' ';)
        text++;
    return text;
}

__attribute__((noinline)) unsigned long bounded(const char *text, unsigned long most)
{
    unsigned long spaces = 0;
    for (unsigned long i = 0; i < most && text[i]; i++)
        spaces += text[i] == ' ';
    return spaces;
}

unsigned long unbounded(const char *text)
{
    return bounded(text, -1);
}

struct lexer {
    const char *text;
    unsigned long at, end;
};

__attribute__((noinline)) void skip_word(struct lexer *lexer)
{
    while (lexer->at < lexer->end && lexer->text[lexer->at] > ' ')
        lexer->at++;
}

unsigned count_words(struct lexer *lexer)
{
    unsigned words = 0;
    for (; lexer->at < lexer->end; lexer->at++, words++)
        skip_word(lexer);
    return words;
}

struct node {
    struct node *next;
};

extern struct node *list_for(int level);

#define LEVEL(name, work)                                                                          \
    __attribute__((noinline)) int name(void)                                                       \
    {                                                                                              \
        int sum = 0;                                                                               \
        for (struct node *node = list_for(__LINE__); node; node = node->next)                      \
            sum += work + work + work;                                                             \
        return sum;                                                                                \
    }

LEVEL(level_1, weigh(""))
LEVEL(level_2, level_1())
LEVEL(level_3, level_2())
LEVEL(level_4, level_3())
LEVEL(level_5, level_4())
LEVEL(level_6, level_5())
LEVEL(level_7, level_6())
LEVEL(level_8, level_7())

struct hash {
    unsigned char block[64];
    unsigned used;
};

extern void compress(struct hash *hash);

void update(struct hash *restrict hash, const unsigned char *bytes, long count)
{
    for (long i = 0; i < count; i++) {
        hash->block[hash->used] = bytes[i];
        if (++hash->used >= 48) {
            compress(hash);
            hash->used = 0;
        }
    }
}

static unsigned char ready, crc_table[256];
extern void fill_table(unsigned char *table);

unsigned add_byte(unsigned crc, unsigned char byte)
{
    if (!ready) {
        fill_table(crc_table);
        ready = 1;
    }
    return crc >> 8 ^ crc_table[(crc ^ byte) & 255];
}

unsigned narrow_guard(const unsigned short *values, unsigned short count)
{
    unsigned hash = 0;
    if (count >= 300)
        return 0;
    for (int i = 0; i < count; i++)
        hash = hash * 31 + values[i];
    return hash;
}

void copy_if_aligned(volatile char *to, const char *from, unsigned long size)
{
    if (size >= 32 && (((unsigned long)to | (unsigned long)from) & 7) == 0) {
        for (; size >= 32; size -= 32)
            for (int i = 0; i < 4; i++, to += 8, from += 8)
                *(volatile long *)to = *(const long *)from;
        for (; size >= 8; size -= 8, to += 8, from += 8)
            *(volatile long *)to = *(const long *)from;
    }
    while (size--)
        *to++ = *from++;
}

unsigned after_blanks(const char *text)
{
    unsigned hash = 0;
    while (*text == ' ')
        text++;
    while (*text)
        hash = hash * 31 + (unsigned char)*text++;
    return hash;
}

const char *first_in_set(const char *text, const char *set)
{
    for (; *text; text++)
        for (const char *member = set; *member; member++)
            if (*member == *text)
                return text;
    return 0;
}

extern void report(int code);
extern void *more_memory(void);

void if_negative(const int *codes, int count)
{
    for (int i = 0; i < count; i++)
        if (codes[i] < 0)
            report(i);
}

void if_positive(const int *codes, int count)
{
    for (int i = 0; i < count; i++)
        if (codes[i] > 0)
            report(i);
}

void if_flagged(const int *codes, int count)
{
    for (int i = 0; i < count; i++)
        if (codes[i] & 0x40)
            report(i);
}

void if_odd(const int *codes, int count)
{
    for (int i = 0; i < count; i++)
        if (codes[i] & 1)
            report(i);
}

struct cell {
    struct cell *next;
    long values[3];
};

struct cell *take_from_pool(struct cell **spare, long value)
{
    struct cell *taken = *spare;
    if (!taken) {
        taken = more_memory();
        for (int i = 0; i < 1000; i++)
            taken[i].next = &taken[i + 1];
    }
    *spare = taken->next;
    *taken = (struct cell){0, {value, value + 1, value * 3}};
    return taken;
}

struct stream {
    unsigned long sum, used;
    char buffer[16];
};

void top_up(struct stream *state, const char *input, unsigned long size)
{
    const char *end = input + size;
    if (state->used) {
        __builtin_memcpy(state->buffer + state->used, input, 16 - state->used);
        input += 16 - state->used;
    }
    unsigned long sum = state->sum;
    for (; input + 16 <= end; input += 16)
        sum = sum * sum + (unsigned char)*input;
    state->sum = sum;
}

char *copy_by_words(char *to, const char *from)
{
    char *start = to;
    if (((unsigned long)to | (unsigned long)from) % 8 == 0)
        for (unsigned long word; word = *(const unsigned long *)from,
                                 !((word - 0x0101010101010101) & ~word & 0x8080808080808080);
             from += 8, to += 8)
            *(unsigned long *)to = word;
    while ((*to++ = *from++))
        ;
    return start;
}

int normalise(void)
{
    int shifts = 0;
    for (int bits = weigh(""); bits < 0x40000000; bits *= 2)
        report(shifts++);
    return shifts;
}

void if_complaining(const int *codes, int count)
{
    extern void perror(const char *);
    for (int i = 0; i < count; i++)
        if (codes[i] & 1)
            perror("odd");
}

unsigned long trimmed(const char *text, unsigned long length)
{
    while (length > 0 && text[length - 1] == ' ')
        length--;
    return length;
}

int decode(const signed char *text)
{
    if (*text >= 0)
        return *text;
    for (int i = 0; i < 6 && text[i] < 0; i++)
        report(text[i]);
    return 0;
}

void six_bits_at_a_time(const unsigned char *bytes, long count, volatile char *out)
{
    int held = 0, bits = 0;
    for (long i = 0; i < count; i++) {
        held = held << 8 | bytes[i];
        bits += 8;
#pragma GCC unroll 1
        do {
            bits -= 6;
            *out = (char)(held >> bits & 63);
        } while (bits >= 6);
    }
}

const char *screened(const unsigned long *words, long count)
{
    for (long i = 0; i < count; i++) {
        const volatile char *bytes = (const char *)&words[i];
        if ((words[i] - 0x0101010101010101) & 0x8080808080808080 &&
            !(bytes[0] && bytes[1] && bytes[2] && bytes[3] && bytes[4] && bytes[5] && bytes[6]))
            return (const char *)bytes;
    }
    return 0;
}

void from_start(volatile long *words, unsigned long size, unsigned long start)
{
    if (start < size)
        for (unsigned long i = start / 64; i < size / 64; i++)
            words[i] = 0;
}

void none_or_few(volatile int *out, unsigned channels)
{
    if (channels != 0 && (report(0), channels < 3 || channels > 4))
        return;
    report(1);
    for (unsigned i = 0; i < 100 * channels; i++)
        out[i] = 0;
}

void encode(const unsigned *points, int count, volatile char *out)
{
    for (int i = 0; i < count; i++)
        if (points[i] < 0x80)
            *out = (char)points[i];
        else
            report((int)points[i]);
}
