"""How to compile the parts of Debian's packages that the cases call."""

import re
import subprocess
from dataclasses import dataclass, field
from pathlib import Path

import source_packages

BINUTILS_SOURCES = ["zlib/adler32.c", "zlib/crc32.c"] + [
    f"libiberty/{name}.c"
    for name in """crc32 filename_cmp hashtab lbasename lrealpath md5 memchr safe-ctype sha1 sort
    strncasecmp strrchr strtod strtoul strverscmp xexit xmalloc""".split()
]
BINUTILS_HEADERS = ["LIMITS", "STDINT", "STDLIB", "STRING", "SYS_TYPES"]
NEWLIB_SOURCES = {
    "libc/string": """memccpy memcmp memmove mempcpy memrchr memset rawmemchr stpcpy stpncpy strchr
    strcmp strcpy strcspn strlcpy strlen strncmp strncpy strnlen strpbrk strstr swab timingsafe_bcmp
    timingsafe_memcmp wcschr wcscmp wcslen wcsncmp wcsncpy wcsnlen wcsrchr wmemchr wmemcmp
    wmemset""",
    "libm/math": """e_acos e_asin e_atan2 e_cosh e_exp e_hypot e_j0 e_log e_log10 e_pow e_sqrt
    ef_exp ef_log ef_pow ef_sqrt k_cos k_sin k_tan kf_tan s_atan s_erf s_fabs s_tanh sf_atan
    sf_fabs""",
    "libm/common": "math_err math_errf s_cbrt s_expm1 s_fpclassify s_log1p",
}
GNULIB = Path("/usr/share/gnulib/lib")
GNULIB_SOURCES = """arcfour arctwo base32 base64 basename-lgpl c-strcasecmp c-strncasecmp crc des
hash-pjw hash-pjw-bare md2 memcasecmp memchr2 memxor rijndael-alg-fst sm3""".split()
GNULIB_CONFIG = """#include <stdalign.h>
#include <stdbool.h>
#define _GL_CMP(a, b) (((a) > (b)) - ((a) < (b)))
#define _GL_INLINE static inline
#define _GL_INLINE_HEADER_BEGIN
#define _GL_INLINE_HEADER_END
#define _GL_ATTRIBUTE_ALLOC_SIZE(arguments)
""" + "".join(
    f"#define _GL_ATTRIBUTE_{name}\n" for name in "COLD CONST DEALLOC_FREE MALLOC PURE".split()
)
CRATES = Path("/usr/share/cargo/registry")
SDCC = Path("/usr/share/sdcc")
SDCC_SOURCES = """__itoa __ltoa _atof _divulong _divulonglong _fsadd _fsdiv _fsmul _strncat _strspn
asincosf atan2f atanf atoi errno expf fabsf floorf frexpf isblank isdigit islower isspace ldexpf
log10f logf mbstowcs mbtowc powf sincosf sincoshf sqrtf strtoul tancotf tanhf toupper wcstombs
wctomb""".split()
LINUX_SOURCES = """base64 bitmap bitrev crc-ccitt crc-itu-t crc16 crc4 crc7 crc8 ctype find_bit glob
hexdump hweight kstrtox net_utils packing polynomial siphash ucs2_string uuid crypto/aes crypto/arc4
crypto/blake2s-generic crypto/chacha crypto/des crypto/memneq crypto/poly1305-donna64 crypto/sha1
crypto/sha256 crypto/utils lz4/lz4_compress lz4/lz4_decompress math/cordic math/gcd math/int_pow
math/int_sqrt math/lcm math/rational math/reciprocal_div""".split()
SOFT_FLOAT_SOURCES = """adddf3 addtf3 divdf3 divtf3 extenddftf2 fixtfdi floatditf letf2 muldf3 mulsf3
multf3 subtf3 truncdfsf2 trunctfdf2""".split()
UCLIBC_SOURCES = {
    "libc/string/generic": "memchr memmem memset strchrnul strcpy strncpy strnlen strrchr strspn",
    "libc/stdlib": "a64l l64a rand_r",
    "libm": """e_acosh e_atanh e_exp e_fmod e_lgamma_r e_log e_log2 e_remainder e_sinh e_sqrt k_cos k_sin
    s_asinh s_ceil s_expm1 s_fabs s_frexp s_log1p s_lround s_modf s_nextafter s_rint s_scalbn""",
}
UCLIBC_MACROS = ["libc_hidden_def", "libc_hidden_weak", "libm_hidden_def", "weak_alias", "strong_alias"]
UCLIBC_MACROS += ["strong_alias_untyped"]


@dataclass
class Library:
    case_flags: list[str] = field(default_factory=list)
    sources: dict[str, list[str]] = field(default_factory=dict)  # each file, with its flags
    partial: bool = False  # code that is never called needs symbols that are not there


def unpack(stem: str, folder: Path, *parts: str) -> None:
    """Takes parts, or all, of the archive under /usr/src whose path starts with `stem`."""
    folder.mkdir(parents=True, exist_ok=True)
    archive = next(Path("/usr/src").glob(f"{stem}*.tar.xz"))
    command = ["tar", "xf", str(archive), "-C", str(folder), "--strip-components=1", "--wildcards"]
    subprocess.run([*command, *parts], check=True)


def binutils_sources(folder: Path, includes: list[str]) -> dict[str, list[str]]:
    """Puts in the place of `configure` what it would find."""
    unpack("binutils/binutils", folder, "*/include", "*/libiberty", "*/zlib")
    found = ["STDC_HEADERS", "HAVE_DECL_BASENAME", *(f"HAVE_{name}_H" for name in BINUTILS_HEADERS)]
    (folder / "include/config.h").write_text("".join(f"#define {name} 1\n" for name in found))
    flags = [*includes, "-U_GNU_SOURCE", "-std=gnu89", "-fno-builtin-strtod"]
    return {name: [str(folder / name), *flags] for name in BINUTILS_SOURCES}


def newlib_sources(folder: Path) -> dict[str, list[str]]:
    headers = ["libc/ctype", "libc/include", "libc/locale"]
    unpack("newlib/newlib", folder, *(f"*/newlib/{part}" for part in [*headers, *NEWLIB_SOURCES]))
    root = folder / "newlib"
    flags = [f"-I{root}/libc/include", f"-I{root}/libm/common", "-fno-builtin", "-std=gnu99"]
    flags += ["-ffreestanding", "-D__GLIBC_USE(feature)=0", "-D__errno=__errno_location"]
    paths = [f"{part}/{name}.c" for part, names in NEWLIB_SOURCES.items() for name in names.split()]
    return {path: [str(root / path), *flags] for path in paths}


def gnulib_sources(folder: Path, includes: list[str]) -> dict[str, list[str]]:
    """Puts in the place of gnulib-tool and `configure` what they would write."""
    folder.mkdir(parents=True, exist_ok=True)
    (folder / "config.h").write_text(GNULIB_CONFIG)
    (folder / "stdckdint.h").write_text((GNULIB / "stdckdint.in.h").read_text())
    return {name: [str(GNULIB / f"{name}.c"), *includes] for name in GNULIB_SOURCES}


def sdcc_sources(folder: Path) -> dict[str, list[str]]:
    """Its code takes a long to have 32 bits, so each becomes an int."""
    folder.mkdir(parents=True, exist_ok=True)
    headers = [SDCC / f"include/{name}.h" for name in ("float", "math", "stdlib")]
    for source in [*headers, *(SDCC / f"lib/src/{name}.c" for name in SDCC_SOURCES)]:
        text = re.sub(r"(?<!long )\blong\b(?! long)( int)?", "int", source.read_text("latin-1"))
        (folder / source.name).write_text(text)
    flags = ["-nostdinc", f"-I{folder}", f"-I{SDCC}/include", "-fno-builtin", "-Datof=sdcc_atof"]
    flags += ["-D__SDCC_STACK_AUTO", "-D__reentrant=", "-D__code=", "-D__data=", "-D__xdata="]
    return {name: [str(folder / f"{name}.c"), *flags] for name in SDCC_SOURCES}


def linux_sources(folder: Path) -> dict[str, list[str]]:
    unpack("linux-source", folder)
    for step in ("make tinyconfig", "scripts/config -e 64BIT", "make olddefconfig prepare"):
        subprocess.run(step.split(), cwd=folder, check=True, stdout=subprocess.DEVNULL)
    flags = ["-nostdinc", "-U_GNU_SOURCE", "-D__KERNEL__", "-D__DISABLE_EXPORTS", "-fno-strict-aliasing"]
    flags += ['-DKBUILD_MODNAME="lib"', '-DKBUILD_MODFILE="lib"', "-D__KBUILD_MODNAME=lib"]
    for root in ("arch/x86/include", "include"):
        flags += [f"-I{folder}/{root}/{part}" for part in ("", "generated", "uapi", "generated/uapi")]
    for header in ("kconfig", "compiler_types"):
        flags += ["-include", f"{folder}/include/linux/{header}.h"]
    return {name: [str(folder / f"lib/{name}.c"), *flags] for name in LINUX_SOURCES}


def soft_float_sources(folder: Path) -> dict[str, list[str]]:
    """RISC-V's settings need no assembly, which clang would not take."""
    unpack("gcc-12/gcc", folder, "*/libgcc", "*/include")
    flags = [f"-I{folder}/{part}" for part in ("include", "libgcc", "libgcc/config/riscv")]
    flags += ["-D__riscv_xlen=64", "-D__libgcc_cmp_return__=__word__", "-DNO_ASM", "-std=gnu89"]
    return {name: [f"{folder}/libgcc/soft-fp/{name}.c", *flags] for name in SOFT_FLOAT_SOURCES}


def decimal_library(folder: Path) -> Library:
    unpack("gcc-12/gcc", folder, "*/libdecnumber")
    root = folder / "libdecnumber"
    (root / "gstdint.h").write_text("#include <stdint.h>\n")
    (root / "config.h").touch()
    return Library([f"-I{root}"], {name: [str(root / f"{name}.c")] for name in ("decContext", "decNumber")})


def uclibc_sources(folder: Path) -> dict[str, list[str]]:
    """They are compiled against the system's headers."""
    unpack("uClibc", folder)
    flags = ["-fno-builtin", "-fno-strict-aliasing", "-std=gnu99", "-Dattribute_hidden="]
    flags += [f"-D{name}(...)=" for name in UCLIBC_MACROS]
    paths = [f"{part}/{name}.c" for part, names in UCLIBC_SOURCES.items() for name in names.split()]
    return {path: [str(folder / path), *flags] for path in paths}


def prepare(name: str, directory: Path) -> Library:
    """What the cases of that name need. Any source is unpacked under the directory."""
    folder = directory / name
    if name in source_packages.RECIPES:
        return Library(*source_packages.prepare(name, folder), partial=True)
    match name:
        case "binutils":
            flags = ["-DHAVE_CONFIG_H", f"-I{folder}/include", f"-I{folder}/zlib"]
            return Library(flags, binutils_sources(folder, flags))
        case "gnulib":
            flags = [f"-I{folder}", f"-I{GNULIB.parent}", f"-idirafter{GNULIB}"]
            return Library(flags, gnulib_sources(folder, flags))
        case "newlib":
            return Library([], newlib_sources(folder))
        case "digests" | "xcrypt":
            return Library(["-I/usr/src/libxcrypt/lib"])
        case "hashes":
            return Library([f"-I{next(CRATES.glob('blake3-*'))}/c"])
        case "ring":
            ring = next(CRATES.glob("ring-*"))
            return Library([f"-I{ring}", f"-I{ring}/include"])
        case "sdcc":
            return Library(["-fno-builtin"], sdcc_sources(folder))
        case "linux":
            return Library([], linux_sources(folder), partial=True)
        case "libgcc":
            return Library([], soft_float_sources(folder))
        case "decimal":
            return decimal_library(folder)
        case "uclibc":
            return Library(["-fno-builtin"], uclibc_sources(folder))
    return Library()
