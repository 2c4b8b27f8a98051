/* blockcost branch: runs branch predictors over a trace. */
#ifndef BRANCH_BRANCH_H
#define BRANCH_BRANCH_H

int branch_command(int argc, char **argv);

#endif
