/* The trainer's side of the sandbox: starts the worker, caps its time and distrusts its replies. */
#include "train/measure/sandbox.h"

#include "common/command.h"
#include "train/measure/worker.h"

#include <errno.h>
#include <error.h>
#include <poll.h>
#include <signal.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

/* The cap is on processor time, so that a loaded machine times nothing out. The count of polls
 * only ends a worker that sleeps. */
enum { POLL_MILLISECONDS = 50, MOST_POLLS = 600 };
static const double MOST_SECONDS = 0.5;

static void start_worker(sandbox *box)
{
    int ends[2];
    pid_t trainer = getpid();
    if (socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, ends))
        error(EXIT_TROUBLE, errno, "cannot start the sandbox");
    box->worker = fork();
    if (box->worker < 0)
        error(EXIT_TROUBLE, errno, "cannot start the sandbox");
    if (box->worker == 0)
        worker_main(ends[1], trainer);
    close(ends[1]);
    box->socket = ends[0];
    int failure = ECHILD;
    if (read(box->socket, &failure, sizeof failure) < 0 || failure)
        error(EXIT_TROUBLE, failure, "cannot confine the process that runs blocks");
}

/* Returns what ended it, had it ended already. */
static reason stop_worker(sandbox *box)
{
    int status = 0;
    kill(box->worker, SIGKILL);
    waitpid(box->worker, &status, 0);
    close(box->socket);
    box->worker = 0;
    return WIFSIGNALED(status) && WTERMSIG(status) == SIGSYS ? REASON_SYSTEM_CALL : REASON_CRASH;
}

static double processor_seconds(pid_t process)
{
    clockid_t clock;
    struct timespec used = {0};
    if (clock_getcpuclockid(process, &clock) == 0)
        clock_gettime(clock, &used);
    return (double)used.tv_sec + (double)used.tv_nsec / 1e9;
}

static bool answers_in_time(const sandbox *box)
{
    double start = 0;
    for (int polls = 0; polls < MOST_POLLS; polls++) {
        if (poll(&(struct pollfd){.fd = box->socket, .events = POLLIN}, 1, POLL_MILLISECONDS) > 0)
            return true;
        double used = processor_seconds(box->worker);
        if (polls == 0)
            start = used;
        if (used - start > MOST_SECONDS)
            break;
    }
    return false;
}

static timing ask(sandbox *box, worker_request *request)
{
    if (!box->worker)
        start_worker(box);
    request->serial = ++box->serial;
    size_t size = offsetof(worker_request, prepared.patches) +
                  request->prepared.patch_count * sizeof *request->prepared.patches;
    send(box->socket, request, size, MSG_NOSIGNAL);
    if (!answers_in_time(box)) {
        stop_worker(box);
        return (timing){REASON_TIMEOUT, 0};
    }
    worker_reply reply;
    if (recv(box->socket, &reply, sizeof reply, MSG_TRUNC) != sizeof reply ||
        reply.serial != request->serial || (unsigned)reply.result.why >= REASON_COUNT)
        return (timing){stop_worker(box), 0};
    return reply.result;
}

timing sandbox_time(sandbox *box, const core_clock *clock, const program *prepared)
{
    return ask(box, &(worker_request){.timed = true, .clock = *clock, .prepared = *prepared});
}

reason sandbox_try(sandbox *box, const program *prepared)
{
    return ask(box, &(worker_request){.prepared = *prepared}).why;
}

void sandbox_close(sandbox *box)
{
    if (box->worker)
        stop_worker(box);
}
