/* Loops that turn on their data, whose values run from 0 to 255. Each can be built with conditional
 * moves or with branches. `scratch` has room for `count` values. */

/* With -DSOURCE_BRANCHES this keeps the optimiser from turning its arm into a select. */
#ifdef SOURCE_BRANCHES
#define ARM __asm__ volatile("")
#else
#define ARM (void)0
#endif

#define KERNEL(name)                                                                               \
    long name(const int *restrict data, long count, __attribute__((unused)) int *restrict scratch)

enum { MIDDLE = 128, TABLE_SIZE = 1024 };

const long *floor_entry(const long *first, unsigned long count, long key);

KERNEL(search)
{
    static long table[TABLE_SIZE];
    for (long i = 0; i < TABLE_SIZE; i++)
        table[i] = i;
    long sum = 0;
    for (long i = 0; i < count; i++)
        sum += *floor_entry(table, TABLE_SIZE, 4L * data[i]);
    return sum;
}

KERNEL(sum_above)
{
    long sum = 0;
    for (long i = 0; i < count; i++)
        if (data[i] >= MIDDLE) {
            ARM;
            sum += data[i];
        }
    return sum;
}

KERNEL(longest_run)
{
    long run = 0, best = 0;
    for (long i = 0; i < count; i++) {
        run++;
        if (data[i] < MIDDLE) {
            ARM;
            run = 0;
        }
        best = run > best ? run : best;
    }
    return best;
}

KERNEL(mix_hash)
{
    unsigned long hash = 1;
    for (long i = 0; i < count; i++) {
        unsigned long next = hash ^ data[i];
        if (data[i] >= MIDDLE) {
            ARM;
            next = hash * 0x9e3779b97f4a7c15;
        }
        hash = next;
    }
    return (long)hash;
}

KERNEL(clamp)
{
    for (long i = 0; i < count; i++) {
        int value = data[i];
        if (value < 64) {
            ARM;
            value = 64;
        }
        if (value > 192) {
            ARM;
            value = 192;
        }
        scratch[i] = value;
    }
    return scratch[0];
}

KERNEL(modular_sum)
{
    long sum = 0;
    for (long i = 0; i < count; i++) {
        sum += data[i];
        if (sum >= 257) {
            ARM;
            sum -= 257;
        }
    }
    return sum;
}

KERNEL(compact)
{
    int *out = scratch;
    for (long i = 0; i < count; i++) {
        *out = data[i];
        if (data[i] < MIDDLE) {
            ARM;
            out++;
        }
    }
    return out - scratch;
}

KERNEL(interleave)
{
    const int *left = data, *right = data + (count / 2);
    for (long i = 0; i < count / 2; i++) {
        if ((*left ^ *right) & MIDDLE) {
            ARM;
            scratch[i] = *left++;
        } else {
            scratch[i] = *right++;
        }
    }
    return left - data;
}

KERNEL(upper_case)
{
    char *out = (char *)scratch;
    for (long i = 0; i < count; i++) {
        int letter = 64 + (data[i] >> 2);
        if (letter >= 'a' && letter <= 'z') {
            ARM;
            letter -= 'a' - 'A';
        }
        out[i] = (char)letter;
    }
    return out[0];
}

KERNEL(track_median)
{
    long estimate = MIDDLE << 8;
    for (long i = 0; i < count; i++) {
        long next = estimate - 3;
        if ((long)data[i] << 8 > estimate) {
            ARM;
            next = estimate + 3;
        }
        estimate = next;
    }
    return estimate;
}

KERNEL(checksum_bits)
{
    unsigned crc = ~0U;
    for (long i = 0; i < count; i++) {
        crc = (crc >> 1) | (crc << 31);
        if (data[i] & MIDDLE) {
            ARM;
            crc ^= 0xedb88320;
        }
    }
    return crc;
}

KERNEL(power)
{
    unsigned long result = 1, base = 3;
    for (long i = 0; i < count; i++) {
        if (data[i] >= 192) {
            ARM;
            result = (result * base * result) + 1;
        }
        base += 2;
    }
    return (long)result;
}

KERNEL(sort_pairs)
{
    for (long i = 0; i + 1 < count; i += 2) {
        int low = data[i], high = data[i + 1];
        if (low > high) {
            ARM;
            low = data[i + 1];
            high = data[i];
        }
        scratch[i] = low;
        scratch[i + 1] = high;
    }
    return scratch[0];
}

KERNEL(walk_tree)
{
    long sum = 0;
    for (long i = 0; i < count; i++) {
        int low = 0;
#pragma clang loop unroll(disable)
        for (int step = MIDDLE; step >= 8; step >>= 1)
            if (data[i] >= low + step) {
                ARM;
                low += step;
            }
        sum += low;
    }
    return sum;
}

KERNEL(best_gain)
{
    long current = 0, best = 0;
    for (long i = 0; i < count; i++) {
        current += data[i] - 160;
        if (current < 0) {
            ARM;
            current = 0;
        }
        if (current > best) {
            ARM;
            best = current;
        }
    }
    return best;
}

KERNEL(split_sums)
{
    long low = 0, high = 0;
    for (long i = 0; i < count; i++) {
        long value = data[i];
        if (value < 32) {
            ARM;
            low += value * value;
        } else {
            high ^= value;
        }
    }
    return low - high;
}
