/* Branch predictors and branch profiles. Include blockcost.h, not this file. */
