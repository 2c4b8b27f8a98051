/* blockcost-train generate */
#ifndef TRAIN_GENERATE_GENERATE_COMMAND_H
#define TRAIN_GENERATE_GENERATE_COMMAND_H

int generate_command(int argc, char **argv);

#endif
