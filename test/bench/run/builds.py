"""The same programs built in six ways, to compare predicted ratios with timed ones.

A workload's name is its job and its build."""

import pathlib
import subprocess

BENCH = pathlib.Path(__file__).resolve().parent.parent
BUILDS = {
    "O1": "clang-22 -O1",
    "Os": "clang-22 -Os",
    "O2": "clang-22 -O2",
    "native": "clang-22 -O3 -march=x86-64-v3 -mtune=native",  # a run cannot execute AVX-512
    "noinline": "clang-22 -O2 -fno-inline",
    "gcc": "gcc -O2",
}
SOURCES = {
    "stb": BENCH / "branch/programs/stb_jobs.c",
    "library": BENCH / "run/programs/library_jobs.c",
    "structure": BENCH / "run/programs/structure_jobs.c",
    "textbook": BENCH / "run/programs/textbook_jobs.c",
    "enough": pathlib.Path("/usr/share/doc/zlib1g-dev/examples/enough.c"),
}
FIRST_BATCH = {
    "png": "stb png 1 small.txt",
    "jpeg": "stb jpeg 5 small.txt",
    "deflate": "stb deflate 2 small.txt",
    "print": "stb print 10 small.txt",
    "lexer": "library lexer 12 source.txt",
    "map": "library map 10 small.txt",
    "chains": "library chains 15 small.txt",
    "texture": "library texture 12 small.txt",
    "resize": "library resize 15 small.txt",
    "noise": "library noise 15 small.txt",
    "rectangles": "library rectangles 8 small.txt",
    "glyphs": "library glyphs 60 /usr/share/fonts/truetype/dejavu/DejaVuSerif.ttf",
    "vorbis": "library vorbis 3 short.ogg",
    "xxhash": "library xxhash 15 small.txt",
    "enough": "enough 130 8 14",
}
SECOND_BATCH = {
    "balance": "structure balance 170 small.txt",
    "splay": "structure splay 150 small.txt",
    "merge": "structure merge 120 small.txt",
    "tokens": "structure tokens 700 records.json",
    "picture": "structure picture 100 small.txt",
    "regions": "structure regions 7 small.txt",
    "synthesis": "structure synthesis 900 small.txt",
    "lettering": "structure lettering 6000 small.txt",
    "geometry": "structure geometry 1000 small.txt",
    "distance": "textbook distance 170 small.txt",
    "queens": "textbook queens 15000 small.txt",
    "heapsort": "textbook heapsort 700 small.txt",
    "fourier": "textbook fourier 14000 small.txt",
    "paths": "textbook paths 550 small.txt",
    "product": "textbook product 90000 small.txt",
    "life": "textbook life 2200 small.txt",
    "machine": "textbook machine 30000 small.txt",
    "wildcard": "textbook wildcard 11000 small.txt",
    "radix": "textbook radix 1500 small.txt",
    "cipher": "textbook cipher 100000 small.txt",
    "heat": "textbook heat 25000 small.txt",
    "golomb": "textbook golomb 22000 small.txt",
    "totient": "textbook totient 4500 small.txt",
    "knapsack": "textbook knapsack 1000 small.txt",
}
BATCHES = [{f"{job} {build}": f"./{build}-{command}".split() for job, command in jobs.items() for build in BUILDS}
           for jobs in (FIRST_BATCH, SECOND_BATCH)]
WORKLOADS = {name: command for batch in BATCHES for name, command in batch.items()}


def write_program(folder: pathlib.Path, build: str, name: str, *first: pathlib.Path) -> None:
    program = folder / f"{build}-{name}"
    subprocess.run([*BUILDS[build].split(), "-w", *first, SOURCES[name], "-o", program, "-lm"], check=True)


def write_programs(folder: pathlib.Path) -> None:
    for build in BUILDS:
        for name in SOURCES:
            write_program(folder, build, name)
