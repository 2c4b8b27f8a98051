#!/usr/bin/env python3
"""Times the workloads with the stopwatch, and adds the timings to FOLDER/timings.json. The first
call also writes the inputs and builds the programs there.

A label is the best of a workload's timings, times the mean share that it spends in user mode. Call
this on one core of a quiet machine, several times and minutes apart."""

import argparse
import json
import pathlib
import statistics
import subprocess

import builds
import workloads

SUITES = {"workloads": workloads.WORKLOADS, "builds": builds.WORKLOADS}
ENVIRONMENT = {"PATH": "/usr/bin:/bin", "PYTHONHASHSEED": "0", "PERL_HASH_SEED": "0"}
ROUNDS_PER_SHARE = 4
ANSWERS = (0, 1, 20)  # the exit statuses of grep, diff and minisat

Timings = dict[str, dict[str, list[float]]]


def read_timings(folder: pathlib.Path) -> Timings:
    path = folder / "timings.json"
    timings: Timings = json.loads(path.read_text()) if path.exists() else {}
    return timings


def read_labels(folder: pathlib.Path) -> dict[str, float]:
    """User-mode cycles by workload."""
    return {name: min(t["cycles"]) * statistics.mean(t["share"]) for name, t in read_timings(folder).items()}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, epilog="Packages: " + " ".join(workloads.PACKAGES))
    parser.add_argument("stopwatch", type=pathlib.Path)
    parser.add_argument("folder", type=pathlib.Path)
    parser.add_argument("programs", nargs="*", help="only these programs or jobs")
    parser.add_argument("--suite", choices=SUITES, default="workloads")
    parser.add_argument("--rounds", type=int, default=3)
    options = parser.parse_intermixed_args()
    inputs = options.folder / "inputs"
    if not inputs.exists():
        inputs.mkdir(parents=True)
        workloads.write_inputs(inputs)
        builds.write_programs(inputs)
    timings = read_timings(options.folder)
    for _ in range(options.rounds):
        for name, command in SUITES[options.suite].items():
            if options.programs and name.split()[0] not in options.programs:
                continue
            taken = timings.setdefault(name, {"cycles": [], "share": []})
            share_is_due = len(taken["cycles"]) >= ROUNDS_PER_SHARE * len(taken["share"])
            for figure in ("share", "cycles") if share_is_due else ("cycles",):
                result = subprocess.run([options.stopwatch.resolve(), figure, *command], cwd=inputs,
                                        env=ENVIRONMENT, capture_output=True, text=True, check=False)
                if result.returncode not in ANSWERS:
                    parser.exit(2, f"{name} failed. {result.stderr}\n")
                taken[figure].append(float(result.stdout))
    (options.folder / "timings.json").write_text(json.dumps(timings))


if __name__ == "__main__":
    main()
