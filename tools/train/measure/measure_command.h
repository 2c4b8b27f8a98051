/* blockcost-train measure */
#ifndef TRAIN_MEASURE_MEASURE_COMMAND_H
#define TRAIN_MEASURE_MEASURE_COMMAND_H

int measure_command(int argc, char **argv);

#endif
