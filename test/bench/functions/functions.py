#!/usr/bin/env python3
"""How close is the inclusive cost of real libraries' functions to their time on this machine?

Run the steps in order, with one directory. `build` compiles the libraries with clang and GCC,
`time` times the calls in cases/, and `score` compares with `blockcost report`, given each call's
true sizes. Run `time` several times, minutes apart: a call's label is the median of its timings.

The libraries are Debian's. Those for tuning are binutils-source gnulib libcglm-dev libjsmn-dev
libqoi-dev libstb-dev libxcrypt-source libxxhash-dev newlib-source. Those in cases/held-out are
librandom123-dev librust-blake3-dev librust-ring-dev libutf8.h-dev libvolk2-dev libwyhash-dev
sdcc-libraries.
"""

import argparse
import csv
import math
import re
import statistics
import subprocess
from dataclasses import dataclass
from pathlib import Path

import calls

CASES = sorted((Path(__file__).parent / "cases").rglob("*.c"))
COMPILERS = ["clang", "gcc"]
FLAGS = ["-O2", "-g", "-w", "-fPIC", "-fvisibility=hidden", "-D_GNU_SOURCE", "-c"]
NEAR = 0.35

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


@dataclass
class Result:
    function: str
    compiler: str
    timed: float
    predicted: float
    command: str

    def error(self) -> float:
        return self.predicted / self.timed - 1


def sizes_by_function(cases: Path) -> dict[str, list[str]]:
    found = re.findall(r'^CASE\(\s*(\w+),\s*"([^"]*)"', cases.read_text(), re.MULTILINE)
    return {function: sizes.split() for function, sizes in found}


def is_held_out(cases: Path) -> bool:
    return cases.parent.name == "held-out"


def library_of(options: argparse.Namespace, cases: Path, compiler: str) -> Path:
    """Its objects are in the directory of the same name."""
    return Path(options.directory, f"{cases.stem}-{compiler}.so")


def unpack(folder: Path, *parts: str) -> None:
    """Takes parts of the archive that the Debian package of that name has."""
    folder.mkdir(parents=True, exist_ok=True)
    archive = next(Path("/usr/src", folder.name).glob(f"{folder.name}-*.tar.xz"))
    command = ["tar", "xf", str(archive), "-C", str(folder), "--strip-components=1", "--wildcards"]
    subprocess.run([*command, *parts], check=True)


def binutils_sources(folder: Path, includes: list[str]) -> dict[str, list[str]]:
    """Puts in the place of `configure` what it would find."""
    unpack(folder, "*/include", "*/libiberty", "*/zlib")
    found = ["STDC_HEADERS", "HAVE_DECL_BASENAME", *(f"HAVE_{name}_H" for name in BINUTILS_HEADERS)]
    (folder / "include/config.h").write_text("".join(f"#define {name} 1\n" for name in found))
    flags = [*includes, "-U_GNU_SOURCE", "-std=gnu89", "-fno-builtin-strtod"]
    return {name: [str(folder / name), *flags] for name in BINUTILS_SOURCES}


def newlib_sources(folder: Path) -> dict[str, list[str]]:
    headers = ["libc/ctype", "libc/include", "libc/locale"]
    unpack(folder, *(f"*/newlib/{part}" for part in [*headers, *NEWLIB_SOURCES]))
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


def build_all(options: argparse.Namespace) -> None:
    binutils = options.directory / "binutils"
    gnulib = options.directory / "gnulib"
    ring = next(CRATES.glob("ring-*"))
    includes = {
        "binutils": ["-DHAVE_CONFIG_H", f"-I{binutils}/include", f"-I{binutils}/zlib"],
        "gnulib": [f"-I{gnulib}", f"-I{GNULIB.parent}", f"-idirafter{GNULIB}"],
        "hashes": [f"-I{next(CRATES.glob('blake3-*'))}/c"],
        "ring": [f"-I{ring}", f"-I{ring}/include"],
        "sdcc": ["-fno-builtin"],
    }
    libraries = {
        "binutils": binutils_sources(binutils, includes["binutils"]),
        "gnulib": gnulib_sources(gnulib, includes["gnulib"]),
        "newlib": newlib_sources(options.directory / "newlib"),
        "sdcc": sdcc_sources(options.directory / "sdcc"),
    }
    for cases in CASES:
        sources = {"cases": [str(cases), *includes.get(cases.stem, ["-I/usr/src/libxcrypt/lib"])]}
        for name, words in libraries.get(cases.stem, {}).items():
            sources[name.replace("/", "-").removesuffix(".c")] = words
        for compiler in COMPILERS:
            program = compiler.replace("clang", f"clang-{options.llvm}")
            library = library_of(options, cases, compiler)
            library.with_suffix("").mkdir(exist_ok=True)
            objects = [library.with_suffix("") / f"{name}.o" for name in sources]
            for words, made in zip(sources.values(), objects):
                subprocess.run([program, *FLAGS, *words, "-o", made], check=True)
            calls.link(objects, library)


def time_all(options: argparse.Namespace) -> None:
    for cases in CASES:
        workloads = {f"call_{function}": [function] for function in sizes_by_function(cases)}
        for compiler in COMPILERS:
            calls.time_calls(options.build, library_of(options, cases, compiler), workloads)


def predict(
    options: argparse.Namespace, code: Path, function: str, sizes: list[str]
) -> tuple[float, str]:
    """The inclusive cycles, and a command that shows them."""
    command = [str(options.build / "bin/blockcost"), "report", "--cpu", options.cpu, str(code)]
    command += ["--filter", function, *(f"--trips={size}" for size in sizes)]
    table = subprocess.check_output([*command, "--format=csv"], text=True)
    rows = [row for row in csv.DictReader(table.splitlines()) if row["function"] == function]
    return float(rows[0]["inclusive"]), " ".join(command)


def results_of(options: argparse.Namespace, held_out: bool) -> list[Result]:
    results = []
    for cases in CASES:
        for function, sizes in sizes_by_function(cases).items():
            for compiler in COMPILERS if is_held_out(cases) == held_out else []:
                library = library_of(options, cases, compiler)
                timing = calls.load(library)[function]
                if timing.calls != 1 or not math.isfinite(timing.cycles[0]):
                    raise SystemExit(f"{function} in {library} has no timing of one call")
                code = library.with_suffix("") if options.objects else library
                predicted = predict(options, code, function, sizes)
                results.append(Result(function, compiler, timing.cycles[0], *predicted))
    return results


def score(options: argparse.Namespace) -> None:
    sets = {"tuning": results_of(options, held_out=False)}
    if options.details:
        for result in sorted(sets["tuning"], key=lambda r: -abs(math.log(r.predicted / r.timed))):
            print(
                f"{result.function:32}{result.compiler:6}{result.timed:9.0f}"
                f"{result.predicted:10.0f}{result.error():+8.0%}  {result.command}"
            )
    else:
        sets["held out"] = results_of(options, held_out=True)
    print(f"| functions | builds | median error | within {NEAR:.0%} |")
    print("| --- | --- | --- | --- |")
    for name, results in sets.items():
        errors = [abs(result.error()) for result in results]
        near = statistics.mean(error <= NEAR for error in errors)
        print(
            f"| {len(results) // len(COMPILERS)} {name} | {len(results)} "
            f"| {statistics.median(errors):.1%} | {near:.0%} |"
        )


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    steps = {"build": build_all, "time": time_all, "score": score}
    parser.add_argument("step", choices=steps)
    parser.add_argument("directory", type=Path, help="for the objects and timings")
    parser.add_argument("--build", type=Path, default=Path("build"), help="blockcost's build tree")
    parser.add_argument("--llvm", default="22", help="the version of clang to use")
    parser.add_argument("--cpu", default="native", help="the CPU that was timed")
    parser.add_argument("--details", action="store_true", help="list the tuning functions alone")
    parser.add_argument(
        "--objects", action="store_true", help="score the objects, whose addresses are not known"
    )
    options = parser.parse_args()
    options.directory = options.directory.resolve()
    steps[options.step](options)


if __name__ == "__main__":
    main()
