/* Runs the back end in a child process, which pipes each function's record back.
 *
 * The back end rewrites the IR, and aborts on IR that it cannot compile. Forking gives it an exact
 * copy at no cost, and the host outlives its failures. */
#include "child.h"

#include "allocate.h"
#include "glue/glue.h"
#include "ir.h"
#include "remarks.h"

#include <errno.h>
#include <fcntl.h>
#include <llvm-c/Core.h>
#include <llvm-c/TargetMachine.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

/* Each failure costs a new child, so a module in which nothing compiles must not try them all. */
enum { MAX_FAILURES = 100 };

/* Followed by the record's text, then the origins. Their pointers are to metadata that is older
 * than the fork, and so hold in both processes. */
struct header {
    size_t text_size; /* 0 after a failure */
    unsigned assembly;
    char failure[200];
};

/* In the child. */
static FILE *to_parent;

static void send_failure(const char *message)
{
    struct header header = {0};
    snprintf(header.failure, sizeof header.failure, "%.*s", (int)strcspn(message, "\n"), message);
    fwrite(&header, sizeof header, 1, to_parent);
    fflush(to_parent);
    _exit(EXIT_FAILURE);
}

struct progress {
    size_t sent, total;
};

static void send_function(void *data, struct collected *function)
{
    struct progress *progress = data;
    if (function->index == ADDED_BY_BACK_END)
        return;
    /* The parent matches records to its functions by their order. */
    if ((size_t)function->index != progress->sent)
        send_failure("the back end removed or replaced it");
    struct header header = {.assembly = function->assembly};
    const char *text;
    bc_status status = bc_record_write(&function->record, &text, &header.text_size);
    if (status != BC_OK)
        send_failure(bc_status_text(status));
    fwrite(&header, sizeof header, 1, to_parent);
    fwrite(text, 1, header.text_size, to_parent);
    fwrite(function->origins, sizeof *function->origins, function->record.block_count, to_parent);
    /* After the last function there is only data and debug information to emit. */
    if (fflush(to_parent) != 0 || ++progress->sent == progress->total)
        _exit(EXIT_SUCCESS);
}

static void leave(void)
{
    _exit(EXIT_FAILURE);
}

static void run_child(LLVMModuleRef module, LLVMValueRef first, const struct settings *settings)
{
    /* The host's handlers would delete or flush the parent's output files. */
    for (int number = 1; number < NSIG; number++)
        signal(number, SIG_DFL);
    atexit(leave);

    for (LLVMValueRef done = NULL; (done = next_defined_function(module, done)) != first;)
        LLVMSetLinkage(done, LLVMAvailableExternallyLinkage);
    struct progress progress = {0, count_defined_functions(module)};
    struct collector sender = {settings, send_function, &progress};
    collect_divert(&sender);
    glue_run_back_end(module, settings->level, send_failure);
    leave();
}

static bool receive_function(FILE *from_child, struct header *header, struct collected *function)
{
    if (fread(header, sizeof *header, 1, from_child) != 1 || header->text_size == 0)
        return false;
    char *text = allocate(header->text_size, 1);
    bool good = fread(text, header->text_size, 1, from_child) == 1 &&
                bc_record_parse(&function->record, text, header->text_size, NULL) == BC_OK;
    free(text);
    if (!good)
        return false;
    size_t count = function->record.block_count;
    free(function->origins);
    function->origins = allocate(count, sizeof *function->origins);
    function->assembly = header->assembly;
    return fread(function->origins, sizeof *function->origins, count, from_child) == count;
}

/* Returns the function that failed, having said why, or NULL if none did. */
static LLVMValueRef receive_all(FILE *from_child, LLVMModuleRef module, LLVMValueRef first,
                                const struct collector *collector)
{
    struct collected received = {.function = first};
    struct header header = {0};
    while (received.function && receive_function(from_child, &header, &received)) {
        collector->take(collector->data, &received);
        received.function = next_defined_function(module, received.function);
    }
    if (received.function)
        remark_not_costed(received.function,
                          *header.failure ? header.failure : "LLVM's back end crashed on it");
    bc_record_free(&received.record);
    free(received.origins);
    return received.function;
}

/* Compiles from `first` on. Returns the function that failed, or NULL. */
static LLVMValueRef compile_from(LLVMModuleRef module, LLVMValueRef first,
                                 const struct collector *collector)
{
    int ends[2];
    if (pipe2(ends, O_CLOEXEC) != 0) {
        remark_not_costed(first, strerror(errno));
        return first;
    }
    pid_t child = fork();
    if (child == 0) {
        close(ends[0]);
        to_parent = fdopen(ends[1], "w");
        if (to_parent)
            run_child(module, first, collector->settings);
        leave();
    }
    if (child < 0)
        remark_not_costed(first, strerror(errno));
    close(ends[1]);
    FILE *from_child = allocated(fdopen(ends[0], "r"));
    LLVMValueRef failed = child < 0 ? first : receive_all(from_child, module, first, collector);
    fclose(from_child);
    if (child > 0)
        TEMP_FAILURE_RETRY(waitpid(child, NULL, 0));
    return failed;
}

/* A module with no triple is for LLVM's default target, as in llc. */
static bool targets_x86_64(LLVMModuleRef module)
{
    char *fallback = LLVMGetDefaultTargetTriple();
    const char *triple = *LLVMGetTarget(module) ? LLVMGetTarget(module) : fallback;
    LLVMTargetRef target;
    bool found = !LLVMGetTargetFromTriple(triple, &target, NULL) &&
                 strcmp(LLVMGetTargetName(target), "x86-64") == 0;
    if (!found)
        notice_foreign_target(triple);
    LLVMDisposeMessage(fallback);
    return found;
}

void collect_in_child(LLVMModuleRef module, const struct collector *collector)
{
    notice_costs_sought();
    if (!targets_x86_64(module))
        return;
    LLVMValueRef function = next_defined_function(module, NULL);
    for (int failures = 0; function; failures++) {
        if (failures < MAX_FAILURES)
            function = compile_from(module, function, collector);
        else
            remark_not_costed(function, "too many functions before it failed");
        if (function)
            function = next_defined_function(module, function);
    }
}
