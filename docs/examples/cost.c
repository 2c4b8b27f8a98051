#include <blockcost.h>

#include <stdio.h>

int main(void)
{
    static const uint8_t code[] = {0x48, 0x0f, 0xaf, 0xc0}; /* imul %rax, %rax */
    bc_table *table;
    bc_error error;
    if (bc_table_open("znver3", &table, &error) != BC_OK) {
        fprintf(stderr, "%s\n", error.message);
        return 1;
    }
    bc_cost cost;
    bc_status status = bc_predict(table, code, sizeof code, NULL, &cost);
    if (status == BC_OK)
        printf("%.1f cycles, %s: %s\n", cost.cycles, bc_bound_name(cost.bottleneck), cost.cause);
    bc_table_close(table);
    return status != BC_OK;
}
