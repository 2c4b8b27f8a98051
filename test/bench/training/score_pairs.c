/* Reads "measured predicted" lines, and prints their mean error and Kendall's tau. */
#include "common/memory.h"
#include "common/metrics.h"

#include <stdio.h>
#include <stdlib.h>

int main(void)
{
    outcome *outcomes = NULL;
    size_t count = 0;
    size_t capacity = 0;
    for (char line[100], *rest; fgets(line, sizeof line, stdin); count++) {
        outcomes = reserve(outcomes, &capacity, count + 1, sizeof *outcomes);
        outcomes[count].measured = strtod(line, &rest);
        outcomes[count].predicted = strtod(rest, NULL);
    }
    metrics result = metrics_of(outcomes, count);
    printf("%.2f%%, %.3f", 100 * result.mean_relative_error, result.kendall_tau);
    free(outcomes);
    return 0;
}
