#!/usr/bin/env python3
"""When `blockcost diff` calls one compiler's build of a function slower, is it?

`build` compiles a library with each compiler, and links it with a workload: a C file that defines
`void workload(void)`, as ../functions/time_calls.c describes. `time` times every function on the
calls that the workload makes; run it several times, minutes apart. `score` compares the builds in
every order, and checks each "slower" verdict whose function was called equally often in both. It
also counts the verdicts of the calls that timed far slower, since a gate that says nothing is never
wrong.

    compilers.py build /tmp/stb --workload workloads/stb.c workloads/stb_library.c
    compilers.py time /tmp/stb
    compilers.py score /tmp/stb
"""

import argparse
import itertools
import math
import random
import shlex
import subprocess
from dataclasses import dataclass
from pathlib import Path

import calls
import verdicts

COMPILERS = ["clang-19", "clang-22", "gcc"]
FLAGS = ["-O2", "-g", "-w", "-fPIC", "-fvisibility=hidden"]
# Two timings of the same code mostly agree more closely than this, if it takes 100 cycles or more.
NOISE = 0.02
# A call is far slower if it takes so many times as long, and so many cycles more.
LARGE_RATIO, LARGE_CYCLES = 1.5, 10


@dataclass
class Verdict:
    case: str
    verdict: str
    timed: tuple[float, float] | None  # the mean cycles of a call, in BASE and in HEAD


def build(options: argparse.Namespace) -> None:
    flags = [*FLAGS, *shlex.split(options.flags)]
    options.directory.mkdir(parents=True, exist_ok=True)
    workload = options.directory / "workload.o"
    subprocess.run(["gcc", *flags, "-c", options.workload, "-o", workload], check=True)
    for compiler in COMPILERS:
        folder = options.directory / compiler
        folder.mkdir(exist_ok=True)
        sources = [source.resolve() for source in options.sources]
        subprocess.run([compiler, *flags, "-c", *sources], cwd=folder, check=True)
        calls.link([workload, *sorted(folder.glob("*.o"))], folder.with_suffix(".so"))


def functions_in(library: Path) -> list[str]:
    """Those that have a name and an address to themselves, and are no compiler's clone or part."""
    listing = subprocess.check_output(["nm", library], text=True)
    rows = [line.split() for line in listing.splitlines()]
    symbols = [(row[0], row[2]) for row in rows if len(row) == 3 and row[1] in "tT"]
    addresses, names = zip(*symbols)
    return [
        name
        for address, name in symbols
        if "." not in name and names.count(name) == 1 and addresses.count(address) == 1
    ]


def time_all(options: argparse.Namespace) -> None:
    for directory, compiler in itertools.product(options.libraries, COMPILERS):
        library = directory / f"{compiler}.so"
        functions = [name for name in functions_in(library) if name != "workload"]
        calls.time_calls(options.build, library, {"workload": functions})


def mean_cycles(base: calls.Timing | None, head: calls.Timing | None) -> tuple[float, float] | None:
    """Unequal counts mean that one compiler inlined some calls, and the timed ones may differ."""
    if not base or not head or base.calls != head.calls:
        return None
    pairs = [pair for pair in zip(base.cycles, head.cycles) if math.isfinite(sum(pair))]
    if not pairs:
        return None
    return sum(pair[0] for pair in pairs) / len(pairs), sum(pair[1] for pair in pairs) / len(pairs)


def list_verdicts(options: argparse.Namespace, directory: Path) -> list[Verdict]:
    """Of the functions whose own code changed."""
    timings = {compiler: calls.load(directory / f"{compiler}.so") for compiler in COMPILERS}
    found = []
    for base, head in itertools.permutations(COMPILERS, 2):
        comparison = verdicts.compare(options, directory / base, directory / head)
        if comparison.error:
            raise SystemExit(comparison.error)
        for function in comparison.changed:
            name = function["function"]
            case = f"{directory.name} {base} {head} {name} (said {function['percent']}%)"
            timed = mean_cycles(timings[base].get(name), timings[head].get(name))
            found.append(Verdict(case, function["verdict"], timed))
    return found


def is_far_slower(base: float, head: float) -> bool:
    return head > max(LARGE_RATIO * base, base + LARGE_CYCLES)


def score(options: argparse.Namespace) -> None:
    every = [v for directory in options.libraries for v in list_verdicts(options, directory)]
    found = [v for v in every if v.verdict == "slower"]
    timed = [(verdict.case, *verdict.timed) for verdict in found if verdict.timed]
    if options.sample:
        timed = random.Random(options.seed).sample(timed, min(options.sample, len(timed)))
    if options.details:
        for case, base, head in sorted(timed, key=lambda row: row[2] / max(row[1], 1)):
            print(f"{base:10.1f} -> {head:10.1f} {head / max(base, 1) - 1:+6.0%}  {case}")
    slower = sum(head > (1 + NOISE) * base for _, base, head in timed)
    large = [v.verdict for v in every if v.timed and is_far_slower(*v.timed)]
    print(f"| slower verdicts | timed | slower by more than {NOISE:.0%} |", end=" ")
    print(f"calls {LARGE_RATIO} times slower | said slower | said depends |")
    print("| --- " * 6 + "|")
    print(f"| {len(found)} | {len(timed)} | {slower} ({slower / max(len(timed), 1):.1%}) |", end=" ")
    print(f"{len(large)} | {large.count('slower')} | {large.count('depends')} |")


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    steps = parser.add_subparsers(required=True)
    builder, timer, scorer = (steps.add_parser(name) for name in ("build", "time", "score"))
    builder.set_defaults(step=build)
    builder.add_argument("directory", type=Path, help="for the objects and timings")
    builder.add_argument("sources", type=Path, nargs="+", help="the library's C files")
    builder.add_argument("--workload", type=Path, required=True)
    builder.add_argument("--flags", default="", help="more flags for every compiler")
    for reader, step in ((timer, time_all), (scorer, score)):
        reader.set_defaults(step=step)
        reader.add_argument("libraries", type=Path, nargs="+", help="directories that build filled")
        verdicts.add_options(reader)
    scorer.add_argument("--sample", type=int, help="check only so many verdicts, chosen at random")
    scorer.add_argument("--seed", type=int, default=1)
    options = parser.parse_args()
    options.step(options)


if __name__ == "__main__":
    main()
