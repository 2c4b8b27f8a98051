/* blockcost-train priors: builds a table with no timings. */
#ifndef TRAIN_PRIORS_PRIORS_H
#define TRAIN_PRIORS_PRIORS_H

int priors_command(int argc, char **argv);

#endif
