/* Shapes that are hard for vectorisers: short rows, triangles, columns, dependences at a distance,
 * and several induction variables. */
enum { SIDE = 39, PITCH = 48, COUNT = 1000 };

void back_substitute(float *restrict x, const float *restrict a)
{
    for (int i = 1; i < SIDE; i++)
        for (int j = 0; j < i; j++)
            x[i] -= a[i * PITCH + j] * x[j] * 0.01F;
}

void fold_history(float *x, const float *a)
{
    for (int i = 1; i < SIDE; i++)
        for (int j = 0; j < i; j++)
            x[i] += a[j * PITCH + i] * x[i - j - 1];
}

void row_totals_in_place(float *x, const float *a)
{
    for (int i = 0; i < SIDE; i++)
        for (int j = 0; j <= i; j++)
            x[i] += a[i * PITCH + j];
}

void lower_copy(float *restrict out, const float *restrict a)
{
    for (int i = 0; i < SIDE; i++)
        for (int j = 0; j < i; j++)
            out[i * PITCH + j] = a[i * PITCH + j] + out[j * PITCH + i];
}

void upper_scale(float *restrict out, const float *restrict a)
{
    for (int i = 0; i < SIDE; i++)
        for (int j = i; j < SIDE; j++)
            out[i * PITCH + j] = a[i * PITCH + j] * a[j];
}

void diagonal_sweep(float *restrict grid, const float *restrict a)
{
    for (int i = 1; i <= SIDE; i++)
        for (int j = 1; j <= SIDE; j++)
            grid[i * 40 + j] = grid[(i - 1) * 40 + j - 1] + a[i * 40 + j];
}

void slanted_sweep(float *restrict grid, const float *restrict a)
{
    for (int i = 1; i < SIDE; i++)
        for (int j = 0; j < SIDE; j++)
            grid[i * PITCH + j] = grid[(i - 1) * PITCH + j + 1] * 0.5F + a[j];
}

void downward_sweep(float *restrict grid, const float *restrict a)
{
    for (int i = 1; i < SIDE; i++)
        for (int j = 0; j < SIDE; j++)
            grid[i * PITCH + j] = grid[(i - 1) * PITCH + j] * a[i * PITCH + j];
}

void column_sweep(float *restrict grid, const float *restrict a)
{
    for (int j = 0; j < SIDE; j++)
        for (int i = 1; i < SIDE; i++)
            grid[i * PITCH + j] = grid[(i - 1) * PITCH + j] + a[i * PITCH + j];
}

void wavefront(float *grid)
{
    for (int i = 1; i < SIDE; i++)
        for (int j = 1; j < SIDE; j++)
            grid[i * PITCH + j] = (grid[i * PITCH + j - 1] + grid[(i - 1) * PITCH + j]) * 0.5F;
}

void shift_row_often(float *restrict row, const float *restrict a)
{
    for (int pass = 0; pass < 40; pass++)
        for (int j = 0; j < SIDE; j++)
            row[j] = row[j + 1] + a[pass];
}

void smear_row(float *restrict row, float *restrict other, const float *restrict a)
{
    for (int pass = 0; pass < 40; pass++) {
        for (int j = 0; j < SIDE; j++)
            other[j + 1] = row[j] * a[pass];
        for (int j = 0; j < SIDE; j++)
            row[j] = other[j] + a[j];
    }
}

void sliding_accumulate(float *restrict out, const float *restrict a, const float *restrict b)
{
    for (int i = 0; i < 64; i++)
        for (int j = 0; j < SIDE; j++)
            out[i + j] += a[j] * b[i];
}

void column_scale(float *restrict out, const float *restrict a)
{
    for (int j = 0; j < SIDE; j++)
        for (int i = 0; i < SIDE; i++)
            out[i * PITCH + j] = a[i * PITCH + j] * a[j];
}

float grid_total(const float *a)
{
    float sum = 0;
    for (int i = 0; i < SIDE; i++)
        for (int j = 0; j < SIDE; j++)
            sum += a[i * PITCH + j];
    return sum;
}

void pack_grid(float *restrict out, const float *restrict a)
{
    int at = 0;
    for (int i = 0; i < SIDE; i++)
        for (int j = i; j < SIDE; j++)
            out[at++] = a[i * PITCH + j] * 2;
}

void add_diagonal(float *restrict grid, const float *restrict a)
{
    for (int pass = 0; pass < 8; pass++)
        for (int i = 0; i < SIDE; i++)
            grid[i * PITCH + i] += a[i * PITCH + pass] * a[i];
}

void lag_four(float *x, const float *restrict a)
{
    for (int i = 4; i < COUNT; i++)
        x[i] = x[i - 4] * 0.5F + a[i];
}

void lag_six(float *x, const float *restrict a)
{
    for (int i = 6; i < COUNT; i++)
        x[i] = (x[i - 6] + a[i]) * 0.5F;
}

void lag_twenty(float *x, const float *restrict a)
{
    for (int i = 20; i < COUNT; i++)
        x[i] = a[i] - x[i - 20] * 0.25F;
}

void lead_one_backwards(float *x, const float *restrict a)
{
    for (int i = COUNT - 1; i >= 0; i--)
        x[i + 1] = x[i] * a[i];
}

void odd_from_even(float *x, const float *restrict a)
{
    for (int i = 0; i < COUNT; i += 2)
        x[i + 1] = x[i] - a[i];
}

void feed_forward(float *restrict x, float *restrict y, const float *restrict a)
{
    for (int i = 1; i < COUNT; i++) {
        y[i] = a[i] * a[i + 1];
        x[i] = y[i - 1] + a[i];
    }
}

void feed_back(float *restrict x, float *restrict y, const float *restrict a)
{
    for (int i = 1; i < COUNT; i++) {
        x[i] = y[i - 1] * a[i];
        y[i] = y[i + 1] * 0.5F + a[i];
    }
}

void mirror_add(float *x, const float *restrict a)
{
    for (int i = 0; i < COUNT; i++)
        x[i] = x[COUNT - 1 - i] * 0.5F + a[i];
}

void from_middle(float *x, const float *restrict a)
{
    for (int i = 0; i < COUNT; i++)
        x[i] = x[COUNT / 2] * 0.5F + a[i];
}

void carry_two(float *restrict out, const float *restrict a)
{
    float last = 0, before = 0;
    for (int i = 0; i < COUNT; i++) {
        out[i] = (a[i] + last + before) * 0.3F;
        before = last;
        last = a[i];
    }
}

void wrap_index(float *restrict out, const float *restrict a)
{
    for (int i = 0, last = COUNT - 1; i < COUNT; last = i++)
        out[i] = a[i] - a[last];
}

void two_per_step(float *restrict out, const float *restrict a, const float *restrict b)
{
    for (int i = 0, at = 0; i < COUNT / 2; i++) {
        out[at++] = a[i] * b[i];
        out[at++] = a[i] + b[i];
    }
}

void half_speed(float *restrict out, const float *restrict a)
{
    for (int i = 0; i < COUNT; i++)
        out[i] = a[i / 2] * a[i];
}

void unrolled_five(float *restrict x, const float *restrict a)
{
    for (int i = 0; i < COUNT; i += 5) {
        x[i] += a[i] * 0.1F;
        x[i + 1] += a[i + 1] * 0.1F;
        x[i + 2] += a[i + 2] * 0.1F;
        x[i + 3] += a[i + 3] * 0.1F;
        x[i + 4] += a[i + 4] * 0.1F;
    }
}

void if_positive(float *restrict x, const float *restrict a, const float *restrict b)
{
    for (int i = 0; i < COUNT; i++)
        if (a[i] > 0)
            x[i] = a[i] * b[i] + b[i + 1];
}

void if_negative(float *restrict x, const float *restrict a, const float *restrict b)
{
    for (int i = 0; i < COUNT; i++)
        if (a[i] < 0)
            x[i] = a[i] / b[i];
}

void either_array(float *restrict x, float *restrict y, const float *restrict a)
{
    for (int i = 0; i < COUNT; i++) {
        if (a[i] > 0)
            x[i] = a[i] * a[i] + y[i];
        else
            y[i] = x[i] - a[i];
    }
}

void three_ways(float *restrict x, const float *restrict a, const float *restrict b)
{
    for (int i = 0; i < COUNT; i++) {
        if (a[i] < 0)
            x[i] += b[i] * b[i];
        else if (a[i] == 0)
            x[i] -= b[i];
        else
            x[i] += a[i] * b[i];
    }
}

void by_half(float *restrict x, const float *restrict a, const float *restrict b)
{
    for (int i = 0; i < COUNT; i++)
        x[i] += i < COUNT / 2 ? a[i] * a[i] : b[i] * a[i];
}

void guarded_columns(float *restrict grid, const float *restrict a)
{
    for (int j = 0; j < SIDE; j++)
        if (a[j] > 0)
            for (int i = 1; i < SIDE; i++)
                grid[i * PITCH + j] = grid[(i - 1) * PITCH + j] * 0.5F + a[i];
}

float total_of_positive(const float *a)
{
    float sum = 0;
    for (int i = 0; i < COUNT; i++)
        if (a[i] > 0)
            sum += a[i];
    return sum;
}

int last_negative(const float *a)
{
    int found = -1;
    for (int i = 0; i < COUNT; i++)
        if (a[i] < 0)
            found = i;
    return found;
}

float grid_peak(const float *a, int *where)
{
    float peak = a[0];
    for (int i = 0; i < SIDE; i++)
        for (int j = 0; j < SIDE; j++)
            if (a[i * PITCH + j] > peak) {
                peak = a[i * PITCH + j];
                *where = i * SIDE + j;
            }
    return peak;
}

void until_negative(float *restrict x, const float *restrict a)
{
    for (int i = 0; i < COUNT && a[i] >= 0; i++)
        x[i] += a[i] * a[i];
}

float store_and_total(float *restrict x, const float *restrict a, const float *restrict b)
{
    float sum = 0;
    for (int i = 0; i < COUNT; i++) {
        x[i] = a[i] * b[i];
        sum += x[i] + b[i];
    }
    return sum;
}

void rotate_three(float *restrict x, float *restrict y, float *restrict z)
{
    for (int i = 0; i < COUNT; i++) {
        float kept = x[i];
        x[i] = y[i];
        y[i] = z[i];
        z[i] = kept;
    }
}

void three_passes(float *x, float *y, const float *a)
{
    for (int pass = 0; pass < 3; pass++) {
        for (int i = 0; i < COUNT; i++)
            x[i] = y[i] * 0.5F + a[i];
        for (int i = 0; i < COUNT; i++)
            y[i] = x[i] - a[i];
    }
}

void halving_passes(float *x)
{
    for (int half = 512; half > 0; half /= 2)
        for (int i = 0; i < half; i++)
            x[i] = (x[i] + x[i + half]) * 0.5F;
}
