/* `blockcost-train eval`: scores a table against labels. */
#ifndef TRAIN_EVAL_H
#define TRAIN_EVAL_H

int eval_command(int argc, char **argv);

#endif
