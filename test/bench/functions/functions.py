#!/usr/bin/env python3
"""How close is the inclusive cost of real libraries' functions to their time on this machine?

Run the steps in order, with one directory. `build` compiles the libraries with clang and GCC,
`time` times the calls in cases/, and `score` compares with `blockcost report`, given each call's
true sizes. Run `time` several times, minutes apart: a call's label is the median of its timings.

The libraries are Debian's. Those for tuning are binutils-source gcc-12-source gnulib libcglm-dev
libdivide-dev libfp16-dev libhts-dev libjsmn-dev libqoi-dev librandom123-dev librust-blake3-dev
librust-ring-dev libstb-dev libutf8.h-dev libvolk2-dev libwyhash-dev libxcrypt-source libxxhash-dev
linux-source-6.1 (with bison and flex) newlib-source sdcc-libraries uclibc-source uthash-dev. Those in
cases/held-out need libogg-dev, and are brought by `apt-get source`, so apt must have deb-src lines.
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
import libraries

CASES = sorted((Path(__file__).parent / "cases").rglob("*.c"))
COMPILERS = ["clang", "gcc"]
FLAGS = ["-O2", "-g", "-w", "-fPIC", "-fvisibility=hidden", "-D_GNU_SOURCE", "-c"]
NEAR = 0.35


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


def build_all(options: argparse.Namespace) -> None:
    for cases in CASES:
        needed = libraries.prepare(cases.stem, options.directory)
        sources = {"cases": [str(cases), *needed.case_flags]}
        for name, words in needed.sources.items():
            sources[name.replace("/", "-").removesuffix(".c")] = words
        for compiler in COMPILERS:
            program = compiler.replace("clang", f"clang-{options.llvm}")
            library = library_of(options, cases, compiler)
            library.with_suffix("").mkdir(parents=True, exist_ok=True)
            objects = [library.with_suffix("") / f"{name}.o" for name in sources]
            for words, made in zip(sources.values(), objects):
                subprocess.run([program, *FLAGS, *words, "-o", made], check=True)
                if needed.partial:
                    subprocess.run(["objcopy", "--weaken", made], check=True)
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
            f"| {statistics.median(errors):.1%} | {near:.1%} |"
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
