/* blockcost-train: makes and checks weight tables. */
#include "common/command.h"
#include "train/eval/eval.h"
#include "train/fit/fit.h"
#include "train/priors/priors.h"

int main(int argc, char **argv)
{
    static const command commands[] = {
        {"fit", fit_command, "Fit a table to labels"},
        {"eval", eval_command, "Score a table against labels"},
        {"priors", priors_command, "Build a table from per-instruction measurements"},
        {0},
    };
    return command_main("blockcost-train", "Makes and checks blockcost's weight tables.", commands,
                        argc, argv);
}
