/* Function records and their costs. Include blockcost.h, not this file. */
