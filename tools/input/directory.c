/* Chooses what to read in a build directory. It holds the same code several times over, as
 * remarks, objects and libraries, so only one kind is taken. */
#include "common/memory.h"
#include "input/source.h"

#include <errno.h>
#include <error.h>
#include <fcntl.h>
#include <fnmatch.h>
#include <fts.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static bool matches(const char *pattern, const char *name)
{
    return !fnmatch(pattern, name, FNM_EXTMATCH);
}

static input_kind kind_of_file(const FTSENT *entry)
{
    const char *name = entry->fts_name;
    /* Any text would pass for assembly. */
    if (matches("*.s", name))
        return KIND_ASSEMBLY;
    if (!matches("*.@(yaml|yaml.*|yml|o|obj|ll|bc|a|rlib|so|so.*)", name) &&
        !(entry->fts_statp->st_mode & S_IXUSR))
        return KIND_FOREIGN;
    char start[4096];
    int file = open(entry->fts_path, O_RDONLY | O_CLOEXEC);
    ssize_t size = file < 0 ? -1 : read(file, start, sizeof start);
    if (file >= 0)
        close(file);
    /* Reading it will say why it is unreadable. */
    if (size < 0)
        return matches("*.y?(a)ml*", name) ? KIND_REMARKS : KIND_OBJECT;
    input_kind kind = kind_of(start, (size_t)size);
    /* With link-time optimisation, a build's objects are bitcode. */
    if (kind == KIND_IR && matches("*.o", name))
        return KIND_OBJECT;
    return kind == KIND_ASSEMBLY || kind == KIND_BASELINE || kind == KIND_EMPTY ? KIND_FOREIGN
                                                                                : kind;
}

static void offer(directory_listing *listing, const FTSENT *entry)
{
    input_kind kind = kind_of_file(entry);
    if (kind == KIND_FOREIGN || kind > listing->kind)
        return;
    while (kind < listing->kind && listing->count)
        free(listing->files[--listing->count]);
    listing->kind = kind;
    listing->files = (char **)reserve((void *)listing->files, &listing->capacity,
                                      listing->count + 1, sizeof(char *));
    listing->files[listing->count++] = allocated(strdup(entry->fts_path));
}

static int compare_names(const FTSENT **left, const FTSENT **right)
{
    return strcmp((*left)->fts_name, (*right)->fts_name);
}

bool list_directory(const char *path, directory_listing *listing)
{
    *listing = (directory_listing){.kind = KIND_FOREIGN};
    char *roots[] = {(char *)path, NULL};
    FTS *tree =
        allocated(fts_open(roots, FTS_PHYSICAL | FTS_COMFOLLOW | FTS_NOCHDIR, compare_names));
    bool sound = true;
    for (FTSENT *entry; (entry = fts_read(tree));) {
        if (entry->fts_info == FTS_F) {
            offer(listing, entry);
        } else if (entry->fts_info == FTS_D && entry->fts_level &&
                   matches("@(.git|CompilerId*)", entry->fts_name)) {
            fts_set(tree, entry, FTS_SKIP);
        } else if (entry->fts_errno) {
            error(0, entry->fts_errno, "%s", entry->fts_path);
            sound = false;
        }
    }
    fts_close(tree);
    if (sound && !listing->count)
        error(0, 0, "%s: the directory holds no remarks, objects, IR, assembly or programs", path);
    return sound && listing->count;
}
