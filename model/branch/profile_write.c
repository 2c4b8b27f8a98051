/* Writes a profile's text. */
#include "branch/profile.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

enum { NUMBER_SPACE = 21, ESCAPE_SPACE = 3 };

size_t bc_profile_function_space(const bc_function_profile *function)
{
    size_t space = sizeof "function   \n" + (2 * NUMBER_SPACE) +
                   (ESCAPE_SPACE * (strlen(function->name) + strlen(function->file)));
    for (size_t i = 0; i < function->site_count; i++)
        space += sizeof "switch\n" + (NUMBER_SPACE * ((size_t)function->sites[i].ways + 1));
    return space;
}

static char *write_word(char *text, const char *word)
{
    *text++ = ' ';
    for (const uint8_t *byte = (const uint8_t *)word; *byte; byte++)
        if (*byte <= ' ' || *byte > '~' || *byte == '%')
            text += sprintf(text, "%%%02x", *byte);
        else
            *text++ = (char)*byte;
    return text;
}

static char *write_site(char *text, const bc_site_counts *site)
{
    if (site->ways == 2)
        return text + sprintf(text, "branch %" PRIu64 " %" PRIu64 " %" PRIu64 "\n",
                              site->counts[0] + site->counts[1], site->counts[1],
                              site->mispredicted);
    text += sprintf(text, "switch %" PRIu64, site->mispredicted);
    for (uint32_t way = 0; way < site->ways; way++)
        text += sprintf(text, " %" PRIu64, site->counts[way]);
    return stpcpy(text, "\n");
}

char *bc_profile_write_function(char *text, const bc_function_profile *function)
{
    text = write_word(stpcpy(text, "function"), function->name);
    text += sprintf(text, " %016" PRIx64 " %" PRIu64, function->hash, function->calls);
    if (*function->file)
        text = write_word(text, function->file);
    text = stpcpy(text, "\n");
    for (size_t i = 0; i < function->site_count; i++)
        text = write_site(text, &function->sites[i]);
    return text;
}
