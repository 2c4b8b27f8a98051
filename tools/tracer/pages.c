/* Turns the core's events, and one system call that has none, into records. */
#include "pages.h"

#include "channel.h"

#include <pub_tool_aspacemgr.h>
#include <pub_tool_machine.h>
#include <pub_tool_tooliface.h>
#include <pub_tool_vki.h>
#include <pub_tool_vkiscnums.h>

static void send_pages(Addr start, SizeT size, trace_content content)
{
    *(trace_pages *)channel_record(TRACE_PAGES, sizeof(trace_pages)) =
        (trace_pages){start, size, content};
}

static void take_back(Addr start, SizeT size)
{
    send_pages(start, size, TRACE_EMPTY);
}

static void map(Addr start, SizeT size, Bool readable, Bool writable, Bool executable, ULong debug)
{
    (void)executable, (void)debug;
    const NSegment *segment = VG_(am_find_nsegment)(start);
    if (readable && segment)
        send_pages(start, size,
                   segment->kind == SkFileC && !writable ? TRACE_OF_FILE : TRACE_EMPTY);
}

/* Such as the buffer of a read. What is smaller than a page is seldom the first use of it. */
static void fill(CorePart part, ThreadId thread, Addr start, SizeT size)
{
    (void)thread;
    if (part == Vg_CoreSysCall && size >= VKI_PAGE_SIZE)
        send_pages(start, size, TRACE_FILLED);
}

static void move(Addr from, Addr to, SizeT size)
{
    (void)from;
    send_pages(to, size, TRACE_FILLED);
}

void pages_track(void)
{
    VG_(track_new_mem_startup)(map);
    VG_(track_new_mem_mmap)(map);
    VG_(track_copy_mem_remap)(move);
    VG_(track_die_mem_brk)(take_back);
    VG_(track_post_mem_write)(fill);
}

/* The arguments and the environment. */
void pages_start(ThreadId thread)
{
    Addr start = VG_(get_SP)(thread);
    send_pages(start, VG_(thread_get_stack_max)(thread) - start, TRACE_FILLED);
}

void pages_after_system_call(UInt number, const UWord *arguments)
{
    enum { ADVISE_NOT_NEEDED = 4 };
    if (number == __NR_madvise && arguments[2] == ADVISE_NOT_NEEDED)
        take_back(arguments[0], arguments[1]);
}
