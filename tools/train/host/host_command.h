/* blockcost-train host */
#ifndef TRAIN_HOST_HOST_COMMAND_H
#define TRAIN_HOST_HOST_COMMAND_H

int host_command(int argc, char **argv);

#endif
