/* blockcost: costs machine code. */
#include "blockcost/predict/predict.h"
#include "common/command.h"

int main(int argc, char **argv)
{
    static const command commands[] = {
        {"predict", predict_command, "Cost basic blocks given as hex"},
        {0},
    };
    return command_main("blockcost", "Tells what x86-64 code costs in cycles, without running it.",
                        commands, argc, argv);
}
