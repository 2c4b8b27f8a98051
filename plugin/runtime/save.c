/* Adds a run's counts to the profile file. Any number of processes may do so at once, and the
 * file is always whole. */
#include "branch/profile.h"
#include "state.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/uio.h>
#include <unistd.h>

enum { SUFFIX_SPACE = 32 };

static char path[2 * PATH_MAX];

/* Before the program can change its directory or its environment. */
__attribute__((constructor(101))) static void choose_path(void)
{
    if (*path)
        return;
    int saved_errno = errno;
    const char *name = secure_getenv("BLOCKCOST_PROFILE");
    if (!name || !*name)
        name = "blockcost.profile";
    size_t length = 0;
    if (*name != '/' && getcwd(path, PATH_MAX)) {
        length = strlen(path);
        path[length++] = '/';
    }
    snprintf(path + length, sizeof path - length, "%s", name);
    errno = saved_errno;
}

void bc_runtime_complain(const char *cause)
{
    char *parts[] = {"blockcost: cannot add to the profile ", path, ": ", (char *)cause, "\n"};
    struct iovec pieces[sizeof parts / sizeof *parts];
    for (size_t i = 0; i < sizeof parts / sizeof *parts; i++)
        pieces[i] = (struct iovec){parts[i], strlen(parts[i])};
    (void)!writev(STDERR_FILENO, pieces, sizeof parts / sizeof *parts);
}

static bool write_all(int file, const char *text, size_t size)
{
    while (size) {
        ssize_t done = write(file, text, size);
        if (done < 0)
            return false;
        text += done;
        size -= (size_t)done;
    }
    return true;
}

/* Puts the text in place of `target`. */
static bool replace(const char *target, mode_t mode, const char *text, size_t size)
{
    static char temporary[PATH_MAX + SUFFIX_SPACE];
    snprintf(temporary, sizeof temporary, "%s.XXXXXX", target);
    int file = mkostemp(temporary, O_CLOEXEC);
    if (file < 0)
        return false;
    bool good = write_all(file, text, size) && fchmod(file, mode) == 0;
    good = close(file) == 0 && good && rename(temporary, target) == 0;
    int cause = errno;
    if (!good)
        unlink(temporary);
    errno = cause;
    return good;
}

/* These return NULL, or what went wrong. */

static const char *save_profile(const bc_profile *profile, mode_t mode)
{
    static char target[PATH_MAX];
    size_t space = sizeof BC_PROFILE_HEADER BC_PROFILE_FOOTER;
    for (size_t i = 0; i < profile->function_count; i++)
        space += bc_profile_function_space(&profile->functions[i]);
    char *text = bc_runtime_map(space);
    if (!text)
        return strerrordesc_np(errno);
    char *end = stpcpy(text, BC_PROFILE_HEADER);
    for (size_t i = 0; i < profile->function_count; i++)
        end = bc_profile_write_function(end, &profile->functions[i]);
    end = stpcpy(end, BC_PROFILE_FOOTER);
    bool good = realpath(path, target) && replace(target, mode, text, (size_t)(end - text));
    const char *problem = good ? NULL : strerrordesc_np(errno);
    munmap(text, space);
    return problem;
}

static const char *save_sum(const char *texts, size_t size, mode_t mode)
{
    static bc_error error;
    static char damage[sizeof error.message + SUFFIX_SPACE];
    size_t space = bc_profile_space(texts, size);
    bc_profile *profile = bc_runtime_map(space);
    if (!profile)
        return strerrordesc_np(errno);
    const char *problem = damage;
    if (bc_profile_read(texts, size, profile, &error) == BC_OK)
        problem = save_profile(profile, mode);
    else
        snprintf(damage, sizeof damage, "line %zu: %s", error.line, error.message);
    munmap(profile, space);
    return problem;
}

static const char *add_to_file(int file, const struct stat *about, const char *text, size_t size)
{
    /* A device or a pipe cannot be replaced, and profiles may be concatenated. */
    if (!S_ISREG(about->st_mode))
        return write_all(file, text, size) ? NULL : strerrordesc_np(errno);
    if (about->st_size > BC_PROFILE_LIMIT)
        return "it is larger than the limit of 1 GiB";
    size_t old_size = (size_t)about->st_size;
    size_t total = old_size + 1 + size;
    char *texts = bc_runtime_map(total);
    if (!texts)
        return strerrordesc_np(errno);
    const char *problem = "it cannot be read";
    if (read(file, texts, old_size) == about->st_size) {
        texts[old_size] = '\n';
        memcpy(texts + old_size + 1, text, size);
        problem = save_sum(texts, total, about->st_mode & ACCESSPERMS);
    }
    munmap(texts, total);
    return problem;
}

/* While we waited for the lock, its holder may have put a new file in place; then start again. */
static int open_locked(struct stat *about)
{
    for (;;) {
        int file = open(path, O_RDWR | O_CREAT | O_CLOEXEC, DEFFILEMODE);
        if (file < 0)
            return -1;
        struct stat named;
        bool good = flock(file, LOCK_EX) == 0 && fstat(file, about) == 0;
        if (good && stat(path, &named) == 0 && named.st_ino == about->st_ino)
            return file;
        int cause = errno;
        flock(file, LOCK_UN);
        close(file);
        errno = cause;
        if (!good)
            return -1;
    }
}

void bc_runtime_save(const char *text, size_t size)
{
    choose_path();
    struct stat about;
    int file = open_locked(&about);
    const char *problem = file < 0 ? strerrordesc_np(errno) : add_to_file(file, &about, text, size);
    if (problem)
        bc_runtime_complain(problem);
    if (file >= 0) {
        /* Closing is not enough if another thread has forked meanwhile. */
        flock(file, LOCK_UN);
        close(file);
    }
}
