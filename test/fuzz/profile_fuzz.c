/* Branch profiles: whatever parses must be found again, and must survive being written. */
#include "branch/profile.h"

#include <stdlib.h>
#include <string.h>

static char *text_of(const bc_profile *profile)
{
    size_t space = sizeof BC_PROFILE_HEADER BC_PROFILE_FOOTER;
    for (size_t i = 0; i < profile->function_count; i++)
        space += bc_profile_function_space(&profile->functions[i]);
    char *text = malloc(space);
    if (!text)
        abort();
    char *end = stpcpy(text, BC_PROFILE_HEADER);
    for (size_t i = 0; i < profile->function_count; i++)
        end = bc_profile_write_function(end, &profile->functions[i]);
    stpcpy(end, BC_PROFILE_FOOTER);
    return text;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    bc_profile *profile, *again;
    if (bc_profile_parse((const char *)data, size, &profile, NULL) != BC_OK)
        return 0;
    const bc_function_profile *each, *found;
    for (size_t i = 0; (each = bc_profile_function(profile, i)); i++)
        if (bc_profile_find(profile, each->name, each->file, each->hash, &found) !=
                BC_PROFILE_APPLIED ||
            found != each)
            abort();
    char *text = text_of(profile);
    if (bc_profile_parse(text, strlen(text), &again, NULL) != BC_OK)
        abort();
    char *text_again = text_of(again);
    if (strcmp(text, text_again) != 0)
        abort();
    free(text);
    free(text_again);
    bc_profile_close(profile);
    bc_profile_close(again);
    return 0;
}
