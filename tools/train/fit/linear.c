/* Stochastic gradient descent for a sum of weights, over any sparse features. */
#include "linear.h"

#include "train/random.h"

#include <math.h>
#include <stdlib.h>

enum { EPOCHS = 20, TRIMMED_PERCENT = 30 };
static const float FIRST_RATE = 0.05f;

static int compare_examples(const void *left, const void *right)
{
    const linear_example *a = left;
    const linear_example *b = right;
    if (a->length != b->length)
        return a->length < b->length ? -1 : 1;
    if (a->cycles != b->cycles)
        return a->cycles < b->cycles ? -1 : 1;
    return (a->features > b->features) - (a->features < b->features);
}

/* Moves the examples to keep to the front, and returns how many they are. */
static size_t trim(linear_example *examples, size_t count)
{
    qsort(examples, count, sizeof *examples, compare_examples);
    size_t kept = 0;
    for (size_t start = 0, end = 0; start < count; start = end) {
        while (end < count && examples[end].length == examples[start].length)
            end++;
        float median = examples[(start + end) / 2].cycles;
        size_t low = start;
        size_t high = end;
        for (size_t dropped = 0; dropped < (end - start) * TRIMMED_PERCENT / 100; dropped++) {
            if (median - examples[low].cycles > examples[high - 1].cycles - median)
                low++;
            else
                high--;
        }
        for (; low < high; low++, kept++) {
            linear_example displaced = examples[kept];
            examples[kept] = examples[low];
            examples[low] = displaced;
        }
    }
    return kept;
}

/* theta_j = max(0, theta_j + alpha (y - h(x)) x_j). Dividing alpha by the square of the number of
 * features keeps a long run of one opcode from overshooting. */
static void update(const linear_example *example, float rate, bool floor, float *weights)
{
    float predicted = 0;
    for (size_t i = 0; i < example->count; i++)
        predicted += weights[example->features[i]];
    float count = (float)example->count;
    float step = (example->cycles - predicted) * fminf(rate / count, 1 / (count * count));
    for (size_t i = 0; i < example->count; i++) {
        float *weight = &weights[example->features[i]];
        *weight = floor ? fmaxf(0, *weight + step) : *weight + step;
    }
}

void linear_fit(linear_example *examples, size_t count, linear_options options, float *weights)
{
    if (options.trim)
        count = trim(examples, count);
    size_t steps = count * EPOCHS;
    for (size_t step = 0; step < steps; step++) {
        float left = (float)(steps - step) / (float)steps;
        const linear_example *example = &examples[random_below(&options.seed, count)];
        if (example->count)
            update(example, FIRST_RATE * left * left, options.floor, weights);
    }
}
