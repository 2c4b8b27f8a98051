/* `blockcost predict`: costs a stream of hex blocks. */
#ifndef BLOCKCOST_PREDICT_H
#define BLOCKCOST_PREDICT_H

int predict_command(int argc, char **argv);

#endif
