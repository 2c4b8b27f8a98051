/* Functions of Valgrind's core that the linker's --wrap replaces. CMakeLists.txt lists them. */
#include "channel.h"
#include "core.h"

#include <cpuid.h>
#include <pub_tool_libcbase.h>
#include <pub_tool_libcfile.h>
#include <pub_tool_vki.h>

/* NOLINTBEGIN(bugprone-reserved-identifier, misc-use-internal-linkage): the linker's names. */

HChar *__real_vgPlain_getenv(const HChar *name);
void __real_vgPlain_kill_self(Int number);
void __real_h_generic_calc_MAddF32(float *result, float *a, float *b, float *c);
void __real_h_generic_calc_MAddF64(double *result, double *a, double *b, double *c);

/* The tracer is its own launcher, so it needs no installed Valgrind and cannot meet another
 * version. */
HChar *__wrap_vgPlain_getenv(const HChar *name)
{
    static HChar path[VKI_PATH_MAX];
    if (VG_(strcmp)(name, "VALGRIND_LAUNCHER"))
        return __real_vgPlain_getenv(name);
    return VG_(readlink)("/proc/self/exe", path, sizeof path - 1) > 0 ? path : NULL;
}

/* The core reads no symbols or debug information. That is most of its start-up time, and 3.19 dies
 * on clang's DWARF 5. */
ULong __wrap_vgPlain_di_notify_mmap(void)
{
    return 0;
}

/* The core's check of its own intermediate code, several times over for each translation. */
void __wrap_sanityCheckIRSB(void) {}

/* The core's second round of optimisation, which has nothing to gain from the few stores added. */
void *__wrap_cprop_BB(void *superblock)
{
    return superblock;
}

void __wrap_do_deadcode_BB(void) {}

static Bool host_has_fma(void)
{
    static unsigned version, brand, features, older_features;
    if (!version)
        __cpuid(1, version, brand, features, older_features);
    return (features & bit_FMA) != 0;
}

/* Valgrind 3.19 works out each fused multiply-add in software. */
void __wrap_h_generic_calc_MAddF32(float *result, float *a, float *b, float *c)
{
    if (host_has_fma())
        __asm__("vfmadd231ss %3, %2, %0" : "=x"(*result) : "0"(*c), "x"(*a), "x"(*b));
    else
        __real_h_generic_calc_MAddF32(result, a, b, c);
}

void __wrap_h_generic_calc_MAddF64(double *result, double *a, double *b, double *c)
{
    if (host_has_fma())
        __asm__("vfmadd231sd %3, %2, %0" : "=x"(*result) : "0"(*c), "x"(*a), "x"(*b));
    else
        __real_h_generic_calc_MAddF64(result, a, b, c);
}

void __wrap_vgPlain_kill_self(Int number)
{
    channel_notify(TRACE_FATAL_SIGNAL, number);
    __real_vgPlain_kill_self(number);
}

/* NOLINTEND(bugprone-reserved-identifier, misc-use-internal-linkage) */
