/* Finds the files that come with the running tool. */
#include "common/installed.h"

#include <libgen.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>

enum { OLDEST_LLVM = 19, NEWEST_LLVM = 60 };

char *installed_library(const char *name)
{
    char tool[PATH_MAX], path[PATH_MAX];
    if (!realpath("/proc/self/exe", tool) ||
        snprintf(path, sizeof path, "%s/../lib/%s", dirname(tool), name) >= (int)sizeof path)
        return NULL;
    return realpath(path, NULL);
}

char *installed_llvm_module(const char *name, unsigned major)
{
    char *found = NULL;
    for (unsigned each = NEWEST_LLVM; each >= OLDEST_LLVM && !found; each--) {
        char relative[NAME_MAX];
        snprintf(relative, sizeof relative, "blockcost/llvm-%u/%s", each, name);
        if (!major || each == major)
            found = installed_library(relative);
    }
    return found;
}
