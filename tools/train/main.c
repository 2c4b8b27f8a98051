/* blockcost-train: makes and checks weight tables. */
#include "common/command.h"

int main(int argc, char **argv)
{
    static const command commands[] = {
        {0},
    };
    return command_main("blockcost-train", "Makes and checks blockcost's weight tables.", commands,
                        argc, argv);
}
