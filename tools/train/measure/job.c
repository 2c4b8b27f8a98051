/* Rows are appended as they are measured, so the output is its own checkpoint. */
#include "train/measure/job.h"

#include "common/hex.h"
#include "common/memory.h"
#include "train/measure/prepare.h"
#include "train/progress.h"

#include <errno.h>
#include <error.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

/* The row's text up to its label, and from its CPU on. */
typedef struct row_frame {
    char *start, *end;
} row_frame;

static row_frame expected_row(const block *expected, bool close_loop)
{
    program prepared;
    bool runs = !program_prepare(&prepared, expected->code, expected->size, close_loop);
    size_t size = runs ? prepared.size : expected->size;
    row_frame frame = {.start = allocate(2 * size + 2, 1)};
    *hex_format(frame.start, runs ? prepared.code : expected->code, size) = ',';
    frame.end = meter_row_ending(prepared.is_loop);
    return frame;
}

/* A kill may have cut the last row short. */
static bool row_matches(const char *row, bool whole, const block *expected, bool close_loop)
{
    row_frame frame = expected_row(expected, close_loop);
    size_t length = strlen(row), start = strlen(frame.start), end = strlen(frame.end);
    bool matches =
        !strchr(row, '\r') && strncmp(row, frame.start, length < start ? length : start) == 0;
    if (whole)
        matches &= length > end && strcmp(row + length - end, frame.end) == 0;
    free(frame.start);
    free(frame.end);
    return matches;
}

static bool keep_finished_rows(FILE *file, const char *path, const block_list *blocks,
                               bool close_loop, size_t *finished)
{
    char *row = NULL;
    size_t capacity = 0;
    off_t kept = 0;
    bool matches = true;
    for (ssize_t length; (length = getline(&row, &capacity, file)) > 0; kept += length) {
        bool whole = row[length - 1] == '\n';
        char *text = row + (strncmp(row, "\xef\xbb\xbf", 3) ? 0 : 3);
        char *end = row + length - whole;
        *(end > text && end[-1] == '\r' ? end - 1 : end) = '\0';
        matches = !*text || (*finished < blocks->count &&
                             row_matches(text, whole, &blocks->blocks[*finished], close_loop));
        if (!matches || !whole)
            break;
        *finished += *text != '\0';
    }
    free(row);
    if (!matches) {
        error_at_line(0, 0, path, *finished + 1,
                      "cannot resume: this row is from other blocks, another mode or another "
                      "CPU; remove the file or choose another");
        return false;
    }
    if (ferror(file) || ftruncate(fileno(file), kept) || fseek(file, 0, SEEK_END)) {
        error(0, errno, "%s", path);
        return false;
    }
    return true;
}

static FILE *resume(const char *path, const block_list *blocks, bool close_loop, size_t *finished)
{
    struct stat status;
    if (stat(path, &status) == 0 && !S_ISREG(status.st_mode)) {
        error(0, 0, "%s: not a regular file, so a run could not resume from it", path);
        return NULL;
    }
    FILE *file = fopen(path, "a+");
    if (!file) {
        error(0, errno, "%s", path);
        return NULL;
    }
    if (flock(fileno(file), LOCK_EX | LOCK_NB) && errno == EWOULDBLOCK)
        error(0, 0, "%s: another run is writing this file", path);
    else if (keep_finished_rows(file, path, blocks, close_loop, finished))
        return file;
    fclose(file);
    return NULL;
}

bool measure_blocks(meter *bench, const block_list *blocks, bool close_loop, const char *path)
{
    size_t finished = 0;
    FILE *out = path ? resume(path, blocks, close_loop, &finished) : stdout;
    if (!out)
        return false;
    if (finished)
        error(0, 0, "%s: resuming after %zu of %zu blocks", path, finished, blocks->count);

    progress bar = progress_start("measuring", finished, blocks->count, !isatty(fileno(out)));
    for (size_t i = finished; i < blocks->count; i++) {
        meter_row(bench, out, blocks->blocks[i].code, blocks->blocks[i].size, close_loop);
        progress_update(&bar, i + 1);
    }
    progress_end(&bar);
    return !path || fclose(out) == 0;
}
