"""How to compile the parts of libraries that `apt-get source` brings."""

import shutil
import subprocess
from dataclasses import dataclass
from pathlib import Path


@dataclass
class Recipe:
    files: dict[str, str]  # for each folder, the names of its C files
    includes: str = ""
    flags: str = ""  # in which {root} is the package's folder
    configure: str = ""  # a shell command


RECIPES = {
    "cjson": Recipe({}),
    "flac": Recipe(
        {"src/libFLAC": "bitmath crc fixed format lpc window"},
        "include src/libFLAC/include",
        "-DHAVE_CONFIG_H -DNDEBUG",
        "./configure --disable-asm-optimizations --disable-ogg",
    ),
    "gmp": Recipe({"mini-gmp": "mini-gmp"}, "mini-gmp", "-DNDEBUG"),
    "gsl": Recipe(
        {
            "cblas": """dasum daxpy dcopy ddot dgemm dgemv dger dnrm2 drot dscal dsymv idamax sdot
            xerbla zdotu_sub""",
            "complex": "inline math",
            "fft": "fft",
            "poly": "dd deriv eval solve_cubic solve_quadratic",
            "specfunc": "bessel_J0 dawson debye erfc exp gegenbauer hermite legendre_poly log trig",
            "statistics": "absdev covariance kurtosis lag1 mean minmax variance",
            "sys": "hypot pow_int",
        },
        configure="./configure && make -C gsl",
    ),
    "libbsd": Recipe(
        {"src": "fmtcheck inet_net_pton strlcat strlcpy strmode strnstr wcslcpy"},
        flags="-isystem {root}/include/bsd -I{root}/include -DLIBBSD_OVERLAY",
    ),
    "libcsv": Recipe({".": "libcsv"}),
    "libgsm": Recipe(
        {
            "src": """add code decode gsm_decode gsm_encode gsm_explode long_term lpc preprocess rpe
            short_term table"""
        },
        "inc",
        "-DSASR -DNeedFunctionPrototypes=1",
    ),
    "libmd": Recipe({"src": "md2 md4 md5 rmd160 sha1 sha2"}, "include", configure="./configure"),
    "libtheora": Recipe({"lib": "encfrag fdct fragment idct mathops"}, "include"),
    "libwebp": Recipe({"src/dsp": "lossless lossless_enc"}, flags="-DNDEBUG"),
    "lzo2": Recipe({"src": "lzo_crc lzo_util"}, "include"),
    "mbedtls": Recipe(
        {
            "library": """aria asn1parse base64 blowfish camellia chacha20 constant_time md4
            platform_util poly1305 ripemd160 sha512 xtea"""
        },
        "include",
        "-DMBEDTLS_ARIA_C= -DMBEDTLS_MD4_C=",
    ),
    "uriparser": Recipe(
        {"src": "UriCommon UriEscape UriFile UriIp4 UriIp4Base"},
        "include",
        configure="touch src/UriConfig.h",
    ),
}


def fetch(package: str, folder: Path) -> None:
    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir(parents=True)
    subprocess.run(["apt-get", "source", package], cwd=folder, check=True, stdout=subprocess.DEVNULL)


def prepare(package: str, folder: Path) -> tuple[list[str], dict[str, list[str]]]:
    """The flags for the cases, and each source with its own."""
    recipe = RECIPES[package]
    fetch(package, folder)
    root = next(path for path in folder.iterdir() if path.is_dir())
    subprocess.run(recipe.configure, shell=True, cwd=root, check=True, stdout=subprocess.DEVNULL)
    flags = [f"-I{root / part}" for part in [".", *recipe.includes.split()]]
    flags += recipe.flags.format(root=root).split()
    paths = [f"{part}/{name}.c" for part, names in recipe.files.items() for name in names.split()]
    return flags, {path: [str(root / path), *flags] for path in paths}
