/* Finds the files that come with the running tool, in a build tree or wherever it is installed. */
#ifndef COMMON_INSTALLED_H
#define COMMON_INSTALLED_H

/* Each returns an absolute path to free, or NULL if there is no such file. */

/* PREFIX/lib/NAME. */
char *installed_library(const char *name);
/* PREFIX/lib/blockcost/llvm-MAJOR/NAME. A `major` of 0 means the newest that is there. */
char *installed_llvm_module(const char *name, unsigned major);

#endif
