/* Nested loops, and straight-line code that may be packed into vectors. */
void matrix_vector(float *restrict out, const float *restrict a, const float *restrict b)
{
    for (int i = 0; i < 48; i++) {
        float sum = 0;
        for (int j = 0; j < 48; j++)
            sum += a[i * 48 + j] * b[j];
        out[i] = sum;
    }
}

void matrix_product(double *restrict out, const double *restrict a, const double *restrict b)
{
    for (int i = 0; i < 24; i++)
        for (int k = 0; k < 24; k++)
            for (int j = 0; j < 24; j++)
                out[i * 24 + j] += a[i * 24 + k] * b[k * 24 + j];
}

void filter_8_taps(long n, float *restrict out, const float *restrict a, const float *restrict b)
{
    for (long i = 0; i < n; i++) {
        float sum = 0;
        for (int tap = 0; tap < 8; tap++)
            sum += a[i + tap] * b[tap];
        out[i] = sum;
    }
}

void filter_40_taps(long n, int *restrict out, const short *restrict a, const short *restrict b)
{
    for (long i = 0; i < n; i++) {
        int sum = 0;
        for (int tap = 0; tap < 40; tap++)
            sum += a[i + tap] * b[tap];
        out[i] = sum;
    }
}

void transpose(int *restrict out, const int *restrict a)
{
    for (int i = 0; i < 40; i++)
        for (int j = 0; j < 40; j++)
            out[j * 40 + i] = a[i * 40 + j];
}

long count_inversions(long n, const int *a)
{
    long count = 0;
    for (long i = 0; i < n; i++)
        for (long j = i + 1; j < n; j++)
            count += a[i] > a[j];
    return count;
}

void correlate(long n, float *out, const float *a)
{
    for (long lag = 0; lag < 16; lag++) {
        float sum = 0;
        for (long i = 0; i < n; i++)
            sum += a[i] * a[i + lag];
        out[lag] = sum;
    }
}

unsigned crc_by_bits(long n, const unsigned char *a)
{
    unsigned crc = ~0U;
    for (long i = 0; i < n; i++) {
        crc ^= a[i];
        for (int bit = 0; bit < 8; bit++)
            crc = crc >> 1 ^ (0xedb88320U & -(crc & 1));
    }
    return crc;
}

void blur(unsigned char *restrict out, const unsigned char *restrict a)
{
    for (int y = 1; y < 47; y++)
        for (int x = 1; x < 79; x++)
            out[y * 80 + x] = (unsigned char)((a[y * 80 + x - 80] + a[y * 80 + x - 1] +
                                               a[y * 80 + x + 1] + a[y * 80 + x + 80]) >>
                                              2);
}

void column_sums(long n, int *restrict out, const unsigned char *restrict a)
{
    for (long row = 0; row < 12; row++)
        for (long i = 0; i < n; i++)
            out[i] += a[row * n + i];
}

void complex_product(long n, float *restrict out, const float *restrict a, const float *restrict b)
{
    for (long i = 0; i < n; i++) {
        out[2 * i] = a[2 * i] * b[2 * i] - a[2 * i + 1] * b[2 * i + 1];
        out[2 * i + 1] = a[2 * i] * b[2 * i + 1] + a[2 * i + 1] * b[2 * i];
    }
}

void move_points(long n, float *restrict points, const float *restrict by)
{
    for (long i = 0; i < n; i++) {
        points[3 * i] += by[0];
        points[3 * i + 1] += by[1];
        points[3 * i + 2] += by[2];
    }
}

void product_4x4(float *restrict out, const float *restrict a, const float *restrict b)
{
    for (int i = 0; i < 4; i++)
        for (int j = 0; j < 4; j++)
            out[4 * i + j] = a[4 * i] * b[j] + a[4 * i + 1] * b[4 + j] + a[4 * i + 2] * b[8 + j] +
                             a[4 * i + 3] * b[12 + j];
}

void quaternion_product(double *restrict out, const double *restrict a, const double *restrict b)
{
    out[0] = a[0] * b[0] - a[1] * b[1] - a[2] * b[2] - a[3] * b[3];
    out[1] = a[0] * b[1] + a[1] * b[0] + a[2] * b[3] - a[3] * b[2];
    out[2] = a[0] * b[2] - a[1] * b[3] + a[2] * b[0] + a[3] * b[1];
    out[3] = a[0] * b[3] + a[1] * b[2] - a[2] * b[1] + a[3] * b[0];
}

void butterflies(int *restrict out, const int *restrict a)
{
    for (int i = 0; i < 32; i += 4) {
        out[i] = a[i] + a[i + 1] + a[i + 2] + a[i + 3];
        out[i + 1] = a[i] - a[i + 1] + a[i + 2] - a[i + 3];
        out[i + 2] = a[i] + a[i + 1] - a[i + 2] - a[i + 3];
        out[i + 3] = a[i] - a[i + 1] - a[i + 2] + a[i + 3];
    }
}

void divide_four(double *restrict out, const double *restrict a, const double *restrict b)
{
    out[0] = a[0] / b[0];
    out[1] = a[1] / b[1];
    out[2] = a[2] / b[2];
    out[3] = a[3] / b[3];
}
