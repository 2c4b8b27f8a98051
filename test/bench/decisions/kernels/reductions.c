/* Many values in, one out. */
float dot_float(long n, const float *a, const float *b)
{
    float sum = 0;
    for (long i = 0; i < n; i++)
        sum += a[i] * b[i];
    return sum;
}

double sum_double(long n, const double *a)
{
    double sum = 0;
    for (long i = 0; i < n; i++)
        sum += a[i];
    return sum;
}

int sum_range(const int *begin, const int *end)
{
    int sum = 0;
    while (begin != end)
        sum += *begin++;
    return sum;
}

long sum_widened(int n, const int *a)
{
    long sum = 0;
    for (int i = 0; i < n; i++)
        sum += a[i];
    return sum;
}

int largest_int(unsigned n, const int *a)
{
    int best = 0;
    for (unsigned i = 0; i < n; i++)
        best = a[i] > best ? a[i] : best;
    return best;
}

float smallest_float(long n, const float *a)
{
    float best = 1e9F;
    for (long i = 0; i < n; i++)
        best = a[i] < best ? a[i] : best;
    return best;
}

unsigned long product_long(long n, const unsigned long *a)
{
    unsigned long product = 1;
    for (long i = 0; i < n; i++)
        product *= a[i] | 1;
    return product;
}

double squared_distance(long n, const double *a, const double *b)
{
    double sum = 0;
    for (long i = 0; i < n; i++)
        sum += (a[i] - b[i]) * (a[i] - b[i]);
    return sum;
}

int dot_short(int n, const short *a, const short *b)
{
    int sum = 0;
    for (int i = 0; i < n; i++)
        sum += a[i] * b[i];
    return sum;
}

long count_bits(long n, const unsigned long *a)
{
    long count = 0;
    for (long i = 0; i < n; i++) {
        unsigned long x = a[i] - (a[i] >> 1 & 0x5555555555555555);
        x = (x & 0x3333333333333333) + (x >> 2 & 0x3333333333333333);
        count += (long)(((x + (x >> 4)) & 0x0f0f0f0f0f0f0f0f) * 0x0101010101010101 >> 56);
    }
    return count;
}

unsigned long parity_range(const unsigned long *begin, const unsigned long *end)
{
    unsigned long parity = 0;
    for (; begin < end; begin++)
        parity ^= *begin;
    return parity;
}

float sum_of_256(const float *a)
{
    float sum = 0;
    for (int i = 0; i < 256; i++)
        sum += a[i];
    return sum;
}

float variance(long n, const float *a)
{
    float mean = 0;
    for (long i = 0; i < n; i++)
        mean += a[i];
    mean /= (float)n;
    float sum = 0;
    for (long i = 0; i < n; i++)
        sum += (a[i] - mean) * (a[i] - mean);
    return sum;
}

long place_of_largest(long n, const int *a)
{
    long place = 0;
    int best = a[0];
    for (long i = 1; i < n; i++) {
        place = a[i] > best ? i : place;
        best = a[i] > best ? a[i] : best;
    }
    return place;
}
