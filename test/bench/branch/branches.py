#!/usr/bin/env python3
"""Benchmarks of branch profiles: how well they rank branch against cmov, and what they cost."""

import argparse
import csv
import json
import os
import statistics
import subprocess
import time
from dataclasses import dataclass
from pathlib import Path

PROGRAMS = Path(__file__).resolve().parent / "programs"
KERNELS = {
    "tuning": "search sum_above mix_hash modular_sum compact upper_case walk_tree best_gain",
    "held-out": "longest_run clamp interleave track_median checksum_bits power sort_pairs "
    "split_sums",
}
PATTERNS = ["sorted", "periodic", "random"]
VALUES = 1 << 16
CALLS = 25
KERNEL_FLAGS = ["-O2", "-fPIC", "-fno-vectorize", "-fno-slp-vectorize", "-falign-loops=64"]
BUILDS = {
    "cmov": ["-mllvm", "-x86-cmov-converter=false"],
    "converted": ["-mllvm", "-x86-cmov-converter-force-all"],
    "source": ["-DSOURCE_BRANCHES"],
}
JOBS = {"png": 10, "jpeg": 50, "deflate": 30, "print": 100}


def run(*command: object, profile: Path | None = None) -> str:
    environment = os.environ | {"BLOCKCOST_PROFILE": str(profile or os.devnull)}
    words = [str(word) for word in command]
    return subprocess.run(
        words, env=environment, check=True, text=True, stdout=subprocess.PIPE
    ).stdout


@dataclass
class Bench:
    build: Path
    clang: str
    cpu: str
    work: Path

    def with_plugin(self, option: str) -> list[str]:
        plugin = self.build / "lib" / "BlockCost.so"
        return [f"-fplugin={plugin}", f"-fpass-plugin={plugin}", "-mllvm", option]

    def instrumenting(self) -> list[str]:
        runtime = self.build / "lib" / "libblockcost_profile.a"
        return [*self.with_plugin("-blockcost-instrument"), str(runtime)]

    def compile_kernels(self, build: str, output: Path, *flags: str) -> None:
        # As one file, so that each side has one remark file. The search stays a call.
        sources = ["-include", PROGRAMS / "cmov-to-branch.c", PROGRAMS / "kernels.c"]
        options = [*KERNEL_FLAGS, "-fno-inline", "-fno-semantic-interposition", *BUILDS[build]]
        run(self.clang, *options, *sources, *flags, "-o", output)

    def call_kernel(
        self, library: Path, kernel: str, pattern: str, profile: Path | None = None
    ) -> float:
        timer = self.build / "test" / "bin" / "time_branchy_kernel"
        return float(run(timer, library, kernel, pattern, CALLS, profile=profile))

    def predict(self, build: str, pattern: str, profile: Path) -> dict[str, float]:
        remarks = self.work / f"{build}-{pattern}.yaml"
        self.compile_kernels(
            build,
            self.work / "costed.o",
            "-c",
            *self.with_plugin(f"-blockcost-profile={profile}"),
            f"-foptimization-record-file={remarks}",
            "-foptimization-record-passes=blockcost",
        )
        tool = self.build / "bin" / "blockcost"
        report = run(tool, "report", "--cpu", self.cpu, "--format", "csv", remarks)
        cycles = {
            row["function"]: float(row["cycles"]) for row in csv.DictReader(report.splitlines())
        }
        cycles["search"] += VALUES * cycles["floor_entry"]
        return cycles


def every_kernel() -> list[str]:
    return " ".join(KERNELS.values()).split()


def measure(bench: Bench) -> None:
    """Times each build of each kernel on each pattern."""
    timings = {}
    for build in BUILDS:
        library = bench.work / f"{build}.so"
        bench.compile_kernels(build, library, "-shared")
        for kernel in every_kernel():
            for pattern in PATTERNS:
                timings[f"{kernel} {pattern} {build}"] = bench.call_kernel(library, kernel, pattern)
    (bench.work / "timings.json").write_text(json.dumps(timings, indent=0))


def collect_profiles(bench: Bench) -> None:
    """Runs a profiling build of each kernel on each pattern."""
    for build in BUILDS:
        library = bench.work / f"{build}-profiling.so"
        bench.compile_kernels(build, library, "-shared", *bench.instrumenting())
        for pattern in PATTERNS:
            profile = bench.work / f"{build}-{pattern}.profile"
            profile.unlink(missing_ok=True)
            for kernel in every_kernel():
                bench.call_kernel(library, kernel, pattern, profile)


def score_part(part: str, timed: dict[str, float], predicted: dict[str, float]) -> None:
    print(f"\n{part + ', cycles a value':32}" + "".join(f"{build:>16}" for build in BUILDS))
    errors, verdicts = [], []
    for kernel in KERNELS[part].split():
        for pattern in PATTERNS:
            cmov, *others = keys = [f"{kernel} {pattern} {build}" for build in BUILDS]
            errors += [abs(predicted[key] / timed[key] - 1) for key in keys]
            right = [
                (timed[key] - timed[cmov]) * (predicted[key] - predicted[cmov]) > 0
                for key in others
                if max(timed[key], timed[cmov]) >= 1.1 * min(timed[key], timed[cmov])
            ]
            verdicts += right
            cells = [f"{timed[key] / VALUES:9.2f}{predicted[key] / VALUES:7.2f}" for key in keys]
            print(f"{kernel:20}{pattern:12}{''.join(cells)}{'' if all(right) else '  wrong'}")
    print(
        f"{part}: {sum(verdicts)} of {len(verdicts)} pairs ranked rightly; "
        f"median error {statistics.median(errors):.1%} over {len(errors)} timings"
    )


def score(bench: Bench, parts: list[str]) -> None:
    """Sets the costs from the profiles beside the timings: timed first, then predicted."""
    predicted = {}
    for build in BUILDS:
        for pattern in PATTERNS:
            profile = bench.work / f"{build}-{pattern}.profile"
            for kernel, cycles in bench.predict(build, pattern, profile).items():
                predicted[f"{kernel} {pattern} {build}"] = cycles
    timed = json.loads((bench.work / "timings.json").read_text())
    for part in parts:
        score_part(part, timed, predicted)


def seconds_and_output(*command: object) -> tuple[float, str]:
    start = time.perf_counter()
    output = run(*command)
    return time.perf_counter() - start, output


def slowdown(bench: Bench) -> None:
    """Times a real program with and without instrumentation."""
    plain, profiling = bench.work / "stb", bench.work / "stb-profiling"
    command = [bench.clang, "-O2", PROGRAMS / "stb_jobs.c", "-lm"]
    run(*command, "-o", plain)
    run(*command, *bench.instrumenting(), "-o", profiling)
    for job, rounds in JOBS.items():
        (before, expected), (after, output) = (
            min(
                seconds_and_output(program, job, rounds, "/usr/include/stb/stb_image.h")
                for _ in range(3)
            )
            for program in (plain, profiling)
        )
        if output != expected:
            raise SystemExit(f"the profiling build of {job} printed another result")
        print(f"{job:8} {before:.2f} s, profiling {after:.2f} s: {after / before:.1f}x")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("steps", nargs="+", choices=["measure", "profile", "score", "slowdown"])
    parser.add_argument("--build", type=Path, default=Path("build"))
    parser.add_argument("--clang", default="clang-22")
    parser.add_argument("--cpu", default="native")
    parser.add_argument("--part", choices=KERNELS, help="score only these kernels")
    arguments = parser.parse_args()
    build = arguments.build.resolve()
    bench = Bench(build, arguments.clang, arguments.cpu, build / "branch-bench")
    bench.work.mkdir(exist_ok=True)
    if "measure" in arguments.steps:
        measure(bench)
    if "profile" in arguments.steps:
        collect_profiles(bench)
    if "score" in arguments.steps:
        score(bench, [arguments.part] if arguments.part else list(KERNELS))
    if "slowdown" in arguments.steps:
        slowdown(bench)


if __name__ == "__main__":
    main()
