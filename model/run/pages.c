/* Maps pages as Linux does by default. */
#include "run/pages.h"

enum { PAGE = 1 << BC_PAGE_BITS, FAULT_AROUND = 16 };

void bc_pages_map(bc_pages *pages, uint64_t start, uint64_t size, bc_page_state state)
{
    /* A page that is only partly given up stays. */
    uint64_t first = (start + (state == BC_PAGE_PRESENT ? 0 : PAGE - 1)) / PAGE;
    uint64_t end = (start + size + PAGE - 1) / PAGE;
    for (uint64_t page = first; page < end && page - first < BC_PAGE_SET_BITS; page++) {
        bc_page_set_put(&pages->present, page, state == BC_PAGE_PRESENT);
        bc_page_set_put(&pages->in_file, page, state == BC_PAGE_IN_FILE);
    }
}

void bc_pages_bring(bc_pages *pages, uint64_t page)
{
    bc_page_set_put(&pages->present, page, true);
    if (!bc_page_set_has(&pages->in_file, page))
        return;
    uint64_t first = page - (page % FAULT_AROUND);
    for (uint64_t near = first; near < first + FAULT_AROUND; near++)
        if (bc_page_set_has(&pages->in_file, near))
            bc_page_set_put(&pages->present, near, true);
}
