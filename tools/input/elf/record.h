/* Makes the record of a function whose blocks are marked. */
#ifndef INPUT_ELF_RECORD_H
#define INPUT_ELF_RECORD_H

#include "input/elf/lifter.h"

/* Fills `record`, but for its name, file and linkage. The extent names the parameters. */
void write_record(function_lifter *lifter, const elf_extent *extent);

enum { UNNAMED_SIZE = sizeof UNNAMED_PREFIX + 16 };
/* What a function without a symbol is called. */
void name_by_address(char name[UNNAMED_SIZE], uint64_t address);

#endif
