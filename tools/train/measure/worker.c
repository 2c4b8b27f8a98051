/* The second line of confinement: a process with no files, no shared memory, a memory cap and a
 * system-call filter that leaves it only its socket and single anonymous pages. */
#include "train/measure/worker.h"

#include "train/measure/arena.h"
#include "train/measure/harness.h"

#include <errno.h>
#include <seccomp.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <unistd.h>

enum { SOCKET = 3, MEMORY_ALLOWANCE = 32 << 20 };

static bool cap_memory(void)
{
    char pages[32];
    FILE *sizes = fopen("/proc/self/statm", "r");
    if (!sizes)
        return false;
    bool found = fgets(pages, sizeof pages, sizes);
    fclose(sizes);
    struct rlimit limit;
    if (!found || getrlimit(RLIMIT_AS, &limit))
        return false;
    rlim_t cap = strtoull(pages, NULL, 10) * PAGE_SIZE_BYTES + MEMORY_ALLOWANCE;
    return cap > limit.rlim_cur || !setrlimit(RLIMIT_AS, &(struct rlimit){cap, cap});
}

static bool filter_system_calls(void)
{
    scmp_filter_ctx filter = seccomp_init(SCMP_ACT_KILL_PROCESS);
    if (!filter)
        return false;
    struct scmp_arg_cmp the_socket = SCMP_A0(SCMP_CMP_EQ, SOCKET, 0);
    struct scmp_arg_cmp one_page = SCMP_A1(SCMP_CMP_EQ, PAGE_SIZE_BYTES, 0);
    /* Before Linux 5.16 a filter also stops loads from passing stores, which changes timings. */
    seccomp_attr_set(filter, SCMP_FLTATR_CTL_SSB, 1);
    bool failed =
        seccomp_rule_add(filter, SCMP_ACT_ALLOW, SYS_read, 1, the_socket) ||
        seccomp_rule_add(filter, SCMP_ACT_ALLOW, SYS_write, 1, the_socket) ||
        seccomp_rule_add(filter, SCMP_ACT_ALLOW, SYS_mmap, 3, one_page,
                         SCMP_A2(SCMP_CMP_EQ, PROT_READ | PROT_WRITE, 0),
                         SCMP_A3(SCMP_CMP_MASKED_EQ, MAP_ANONYMOUS | MAP_FIXED, MAP_ANONYMOUS)) ||
        seccomp_rule_add(filter, SCMP_ACT_ALLOW, SYS_munmap, 1, one_page) ||
        seccomp_rule_add(filter, SCMP_ACT_ALLOW, SYS_rt_sigreturn, 0) ||
        seccomp_rule_add(filter, SCMP_ACT_ALLOW, SYS_exit_group, 0);
    /* The filter is never released: free may make system calls. */
    return !failed && seccomp_load(filter) == 0;
}

static bool confine(pid_t trainer)
{
    for (int descriptor = 0; descriptor < SOCKET; descriptor++)
        close(descriptor);
    closefrom(SOCKET + 1);
    return !prctl(PR_SET_PDEATHSIG, SIGKILL) && getppid() == trainer && harness_start() &&
           cap_memory() && !prctl(PR_SET_DUMPABLE, 0) && filter_system_calls();
}

void worker_main(int socket, pid_t trainer)
{
    static worker_request request;
    errno = EPERM;
    int failure = dup2(socket, SOCKET) == SOCKET && confine(trainer) ? 0 : errno;
    bool connected = write(SOCKET, &failure, sizeof failure) > 0 && !failure;
    while (connected && read(SOCKET, &request, sizeof request) > 0) {
        worker_reply reply = {.serial = request.serial};
        if (request.timed)
            reply.result = time_program(&request.clock, &request.prepared);
        else
            reply.result.why = try_program(&request.prepared);
        connected = write(SOCKET, &reply, sizeof reply) > 0;
    }
    _exit(0);
}
