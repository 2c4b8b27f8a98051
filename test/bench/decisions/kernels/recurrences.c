/* Each iteration needs the one before. */
void prefix_sum(long n, int *restrict out, const int *restrict a)
{
    int sum = 0;
    for (long i = 0; i < n; i++)
        out[i] = sum += a[i];
}

double horner(long n, const double *a, double x)
{
    double value = 0;
    for (long i = n - 1; i >= 0; i--)
        value = value * x + a[i];
    return value;
}

void smooth(long n, float *restrict out, const float *restrict a)
{
    float level = 0;
    for (long i = 0; i < n; i++)
        out[i] = level = 0.75F * level + 0.25F * a[i];
}

void biquad(int n, float *restrict out, const float *restrict a)
{
    float last = 0;
    float before = 0;
    for (int i = 0; i < n; i++) {
        float next = a[i] + 0.5F * last - 0.3F * before;
        before = last;
        out[i] = last = next;
    }
}

unsigned long hash_fnv(long n, const unsigned char *a)
{
    unsigned long hash = 14695981039346656037UL;
    for (long i = 0; i < n; i++)
        hash = (hash ^ a[i]) * 1099511628211UL;
    return hash;
}

unsigned hash_31(int n, const unsigned char *a)
{
    unsigned hash = 0;
    for (int i = 0; i < n; i++)
        hash = hash * 31 + a[i];
    return hash;
}

void xorshift(long n, unsigned long *out, unsigned long state)
{
    while (n--) {
        state ^= state << 13;
        state ^= state >> 7;
        *out++ = state ^= state << 17;
    }
}

unsigned crc_by_table(long n, const unsigned char *a, const unsigned *table)
{
    unsigned crc = ~0U;
    for (long i = 0; i < n; i++)
        crc = table[(crc ^ a[i]) & 255] ^ crc >> 8;
    return crc;
}

int chase(long n, const int *at)
{
    int place = 0;
    for (long i = 0; i < n; i++)
        place = at[place];
    return place;
}

float sum_compensated(long n, const float *a)
{
    float sum = 0;
    float lost = 0;
    for (long i = 0; i < n; i++) {
        float term = a[i] - lost;
        float next = sum + term;
        lost = (next - sum) - term;
        sum = next;
    }
    return sum;
}

void total_in_memory(long n, double *total, const double *a)
{
    for (long i = 0; i < n; i++)
        *total += a[i];
}

unsigned fletcher(long n, const unsigned short *a)
{
    unsigned low = 0;
    unsigned high = 0;
    for (long i = 0; i < n; i++)
        high += low += a[i];
    return high ^ low;
}
