/* `blockcost explain`: why one block costs what it does. */
#ifndef BLOCKCOST_EXPLAIN_H
#define BLOCKCOST_EXPLAIN_H

int explain_command(int argc, char **argv);

#endif
