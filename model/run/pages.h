/* Which pages of a process the kernel has mapped, and so which accesses fault. */
#ifndef BLOCKCOST_RUN_PAGES_H
#define BLOCKCOST_RUN_PAGES_H

#include "pipeline/caches.h"

typedef enum bc_page_state {
    BC_PAGE_ABSENT,
    BC_PAGE_IN_FILE, /* absent too, but one fault brings its neighbours as well */
    BC_PAGE_PRESENT,
} bc_page_state;

/* Start with zeros: every page is absent. */
typedef struct bc_pages {
    bc_page_set present, in_file;
} bc_pages;

/* `start` and `size` are in bytes. */
void bc_pages_map(bc_pages *pages, uint64_t start, uint64_t size, bc_page_state state);
void bc_pages_bring(bc_pages *pages, uint64_t page);

/* Returns whether an access faults. Its page is present afterwards. */
BC_HOT bool bc_pages_fault(bc_pages *pages, uint64_t address)
{
    if (!BC_RARELY(!bc_page_set_has(&pages->present, address >> BC_PAGE_BITS)))
        return false;
    bc_pages_bring(pages, address >> BC_PAGE_BITS);
    return true;
}

#endif
