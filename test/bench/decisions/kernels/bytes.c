/* Text and pixels, and loops of several blocks. */
void to_upper(long n, char *restrict out, const char *restrict a)
{
    for (long i = 0; i < n; i++)
        out[i] = (char)(a[i] >= 'a' && a[i] <= 'z' ? a[i] - 32 : a[i]);
}

long count_newlines(const char *begin, const char *end)
{
    long count = 0;
    for (; begin != end; begin++)
        count += *begin == '\n';
    return count;
}

int absolute_differences(int n, const unsigned char *a, const unsigned char *b)
{
    int sum = 0;
    for (int i = 0; i < n; i++)
        sum += a[i] > b[i] ? a[i] - b[i] : b[i] - a[i];
    return sum;
}

void add_saturating(long n, unsigned char *out, const unsigned char *a, const unsigned char *b)
{
    for (long i = 0; i < n; i++)
        out[i] = (unsigned char)(a[i] + b[i] > 255 ? 255 : a[i] + b[i]);
}

void to_grey(long n, unsigned char *restrict out, const unsigned char *restrict a)
{
    for (long i = 0; i < n; i++)
        out[i] = (unsigned char)((77 * a[3 * i] + 150 * a[3 * i + 1] + 29 * a[3 * i + 2]) >> 8);
}

void blend(long n, unsigned char *restrict out, const unsigned char *restrict a,
           const unsigned char *restrict b)
{
    for (long i = 0; i < n; i++)
        out[i] = (unsigned char)((out[i] * (255 - b[i]) + a[i] * b[i]) / 255);
}

void translate(long n, unsigned char *restrict out, const unsigned char *restrict a,
               const unsigned char *restrict table)
{
    for (long i = 0; i < n; i++)
        out[i] = table[a[i]];
}

void histogram(long n, unsigned *restrict counts, const unsigned char *restrict a)
{
    for (long i = 0; i < n; i++)
        counts[a[i]]++;
}

void swap_bytes(long n, unsigned *restrict out, const unsigned *restrict a)
{
    for (long i = 0; i < n; i++)
        out[i] = __builtin_bswap32(a[i]);
}

void to_hex(long n, char *restrict out, const unsigned char *restrict a)
{
    for (long i = 0; i < n; i++) {
        out[2 * i] = "0123456789abcdef"[a[i] >> 4];
        out[2 * i + 1] = "0123456789abcdef"[a[i] & 15];
    }
}

unsigned hash_text(const char *text)
{
    unsigned hash = 5381;
    while (*text)
        hash = hash * 33 ^ (unsigned char)*text++;
    return hash;
}

long find_negative(long n, const int *a)
{
    for (long i = 0; i < n; i++)
        if (a[i] < 0)
            return i;
    return -1;
}

void clamp(long n, float *restrict out, const float *restrict a)
{
    for (long i = 0; i < n; i++)
        out[i] = a[i] < 0.75F ? 0.75F : a[i] > 1.25F ? 1.25F : a[i];
}

long keep_odd(long n, int *restrict out, const int *restrict a)
{
    long count = 0;
    for (long i = 0; i < n; i++)
        if (a[i] & 1)
            out[count++] = a[i];
    return count;
}

void store_if_larger(long n, float *restrict out, const float *restrict a)
{
    for (long i = 0; i < n; i++)
        if (a[i] > 1)
            out[i] = a[i] * a[i];
}

int sum_by_sign(long n, const int *a, const int *b)
{
    int sum = 0;
    for (long i = 0; i < n; i++) {
        if (a[i] & 4)
            sum += b[i] * 3;
        else
            sum -= a[i] >> 2;
    }
    return sum;
}

long count_runs(long n, const unsigned char *a)
{
    long runs = 1;
    for (long i = 1; i < n; i++)
        runs += a[i] != a[i - 1];
    return runs;
}
