/* One result for each element: arithmetic, divisions, strides and gathers. */
void axpy(int n, float *y, const float *a, float x)
{
    for (int i = 0; i < n; i++)
        y[i] += x * a[i];
}

void add_long(long n, long *out, const long *a, const long *b)
{
    for (long i = 0; i < n; i++)
        out[i] = a[i] + b[i];
}

void scale_range(double *begin, const double *end, double x)
{
    for (; begin != end; begin++)
        *begin *= x;
}

void cubic(unsigned long n, double *restrict out, const double *restrict a)
{
    for (unsigned long i = 0; i < n; i++)
        out[i] = ((0.3 * a[i] + 0.2) * a[i] - 1.5) * a[i] + 4;
}

void multiply_long(long n, long *restrict out, const long *restrict a, const long *restrict b)
{
    for (long i = 0; i < n; i++)
        out[i] = a[i] * b[i];
}

void to_float(long n, float *restrict out, const int *restrict a)
{
    for (long i = 0; i < n; i++)
        out[i] = (float)a[i] * 0.5F;
}

void narrow_double(long n, float *restrict out, const double *restrict a)
{
    for (long i = 0; i < n; i++)
        out[i] = (float)a[i];
}

void divide_float(long n, float *restrict out, const float *restrict a, const float *restrict b)
{
    for (long i = 0; i < n; i++)
        out[i] = a[i] / b[i];
}

void divide_by_scalar(long n, double *restrict out, const double *restrict a, double x)
{
    for (long i = 0; i < n; i++)
        out[i] = a[i] / x;
}

void divide_by_seven(long n, int *restrict out, const int *restrict a)
{
    for (long i = 0; i < n; i++)
        out[i] = a[i] / 7;
}

void remainder_int(long n, unsigned *restrict out, const unsigned *restrict a, unsigned divisor)
{
    for (long i = 0; i < n; i++)
        out[i] = a[i] % divisor;
}

void hypotenuse(long n, float *restrict out, const float *restrict a, const float *restrict b)
{
    for (long i = 0; i < n; i++)
        out[i] = __builtin_sqrtf(a[i] * a[i] + b[i] * b[i]);
}

void every_other(long n, float *restrict out, const float *restrict a)
{
    for (long i = 0; i < n; i++)
        out[i] = a[2 * i] + 1;
}

int every_third(long n, const int *a)
{
    int sum = 0;
    for (long i = 0; i < n; i++)
        sum += a[3 * i];
    return sum;
}

int sum_with_stride(long n, const short *a, long stride)
{
    int sum = 0;
    for (long i = 0; i < n; i++)
        sum += a[i * stride];
    return sum;
}

void reverse(long n, int *restrict out, const int *restrict a)
{
    for (long i = 0; i < n; i++)
        out[i] = a[n - 1 - i];
}

void interleave(long n, short *restrict out, const short *restrict a, const short *restrict b)
{
    for (long i = 0; i < n; i++) {
        out[2 * i] = a[i];
        out[2 * i + 1] = b[i];
    }
}

void stencil(long n, float *out, const float *a)
{
    for (long i = 1; i < n - 1; i++)
        out[i] = 0.25F * (a[i - 1] + a[i + 1]) + 0.5F * a[i];
}

void gather_double(long n, double *restrict out, const double *restrict a, const int *restrict at)
{
    for (long i = 0; i < n; i++)
        out[i] = a[at[i]];
}

int gather_sum(long n, const int *a, const int *at)
{
    int sum = 0;
    for (long i = 0; i < n; i++)
        sum += a[at[i]];
    return sum;
}

float sparse_dot(long n, const float *a, const float *b, const int *at)
{
    float sum = 0;
    for (long i = 0; i < n; i++)
        sum += a[i] * b[at[i]];
    return sum;
}

void scatter(long n, float *restrict out, const float *restrict a, const int *restrict at)
{
    for (long i = 0; i < n; i++)
        out[at[i]] = a[i] * 2;
}

void mix_bits(long n, unsigned *restrict out, const unsigned *restrict a)
{
    for (long i = 0; i < n; i++) {
        unsigned x = (a[i] ^ a[i] >> 16) * 0x7feb352dU;
        out[i] = (x ^ x >> 15) * 0x846ca68bU;
    }
}

void shift_each(long n, unsigned *restrict out, const unsigned *restrict a,
                const unsigned *restrict b)
{
    for (long i = 0; i < n; i++)
        out[i] = a[i] << (b[i] & 31);
}

void add_100(int *out, const int *a)
{
    for (int i = 0; i < 100; i++)
        out[i] += a[i];
}
