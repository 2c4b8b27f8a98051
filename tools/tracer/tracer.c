/* blockcost-tracer: a Valgrind tool that tells `blockcost run` which instructions a program runs
 * and which addresses they touch. It holds no model and has no libc. It is linked with Valgrind's
 * core, so the program as a whole is under the GNU GPL. */
#include "channel.h"
#include "instrument.h"
#include "pages.h"
#include "stack.h"

#include <pub_tool_libcbase.h>
#include <pub_tool_libcprint.h>
#include <pub_tool_mallocfree.h>
#include <pub_tool_options.h>
#include <pub_tool_threadstate.h>
#include <pub_tool_vkiscnums.h>

static Long socket_given = -1;
static ThreadId running;
/* Until its first system call, a loader mostly compares each variable of the environment with its
 * own. Those passes are dropped, so that a short run repeats in any environment. */
static Bool loader_is_starting;
static ULong *thread_numbers; /* by Valgrind's own, which it uses again */

static Bool take_option(const HChar *argument)
{
    return VG_INT_CLO(argument, TRACE_SOCKET_OPTION, socket_given);
}

static void print_usage(void)
{
    VG_(printf)("    " TRACE_SOCKET_OPTION "=<descriptor>  given by blockcost run\n");
}

static void start(void)
{
    if (socket_given < 0)
        VG_(fmsg_bad_option)(TRACE_SOCKET_OPTION, "Use blockcost run to start the tracer.\n");
    /* A superblock must be straight code, each instruction once. */
    VG_(clo_vex_control).guest_chase = False;
    VG_(clo_vex_control).iropt_unroll_thresh = 0;
    VG_(clo_vex_control).guest_max_insns = TRACE_MOST_INSTRUCTIONS;
    thread_numbers = VG_(calloc)("threads", VG_N_THREADS, sizeof *thread_numbers);
    channel_open((Int)socket_given);
}

static void finish(Int status)
{
    (void)status;
    channel_notify(TRACE_EXIT, 0);
}

static void create_thread(ThreadId parent, ThreadId child)
{
    static ULong count;
    if (parent != VG_INVALID_THREADID)
        thread_numbers[child] = ++count;
}

static void start_thread(ThreadId thread)
{
    static Bool started;
    if (!started) {
        loader_is_starting = stack_rebuild(thread);
        pages_start(thread);
    }
    started = True;
}

static void end_thread(ThreadId thread)
{
    *(uint64_t *)channel_record(TRACE_THREAD_EXIT, sizeof(uint64_t)) = thread_numbers[thread];
    running = VG_INVALID_THREADID;
}

static void switch_to(ThreadId thread)
{
    if (thread != running)
        *(uint64_t *)channel_record(TRACE_THREAD, sizeof(uint64_t)) = thread_numbers[thread];
    running = thread;
}

static void enter_code(ThreadId thread, ULong blocks)
{
    (void)blocks;
    switch_to(thread);
    instrument_lend_cursor(thread);
}

static void leave_code(ThreadId thread, ULong blocks)
{
    (void)blocks;
    if (!loader_is_starting)
        instrument_take_cursor(thread);
}

static Bool is_exec(UInt number)
{
    return number == __NR_execve || number == __NR_execveat;
}

/* NOLINTNEXTLINE(readability-non-const-parameter): Valgrind's signature. */
static void before_system_call(ThreadId thread, UInt number, UWord *arguments, UInt count)
{
    (void)arguments, (void)count;
    switch_to(thread);
    loader_is_starting = False;
    channel_record(TRACE_SYSTEM_CALL, 0);
    if (is_exec(number))
        channel_notify(TRACE_EXEC, 1);
}

/* NOLINTNEXTLINE(readability-non-const-parameter): Valgrind's signature. */
static void after_system_call(ThreadId thread, UInt number, UWord *arguments, UInt count,
                              SysRes result)
{
    (void)thread, (void)count;
    if (!sr_isError(result))
        pages_after_system_call(number, arguments);
    if (is_exec(number))
        channel_notify(TRACE_EXEC, 0);
}

static void describe_tool(void)
{
    VG_(details_name)("blockcost-tracer");
    VG_(details_version)(BC_VERSION);
    VG_(details_description)("the tracer of blockcost run");
    VG_(details_copyright_author)("Linked with Valgrind's core, under the GNU GPL.");
    VG_(details_bug_reports_to)("the blockcost project");
    VG_(basic_tool_funcs)(start, instrument, finish);
    VG_(needs_command_line_options)(take_option, print_usage, print_usage);
    VG_(needs_syscall_wrapper)(before_system_call, after_system_call);
    pages_track();
    VG_(track_pre_thread_ll_create)(create_thread);
    VG_(track_pre_thread_first_insn)(start_thread);
    VG_(track_pre_thread_ll_exit)(end_thread);
    VG_(track_start_client_code)(enter_code);
    VG_(track_stop_client_code)(leave_code);
}

VG_DETERMINE_INTERFACE_VERSION(describe_tool)
