/* blockcost-train extract */
#ifndef TRAIN_EXTRACT_EXTRACT_COMMAND_H
#define TRAIN_EXTRACT_EXTRACT_COMMAND_H

int extract_command(int argc, char **argv);

#endif
