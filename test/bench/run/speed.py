#!/usr/bin/env python3
"""Times `blockcost run` beside Callgrind with its cache model, on workloads in the FOLDER that
label.py has prepared, and prints Markdown rows. Both cores should be free."""

import argparse
import os
import pathlib
import subprocess
import tempfile
import time

import label
import workloads

EXTRA = {
    "true": ["true"],
    "ls": ["ls", "-l"],
    "gzip short": ["gzip", "-c", "rect_pack.i"],
    "gzip medium": ["gzip", "-c", "small.txt"],
    "gzip long": ["gzip", "-c", "large.txt"],
    "python start": ["/usr/bin/python3", "-S", "-c", "pass"],
}
DEFAULT = ["true", "ls", "gzip medium", "python start", "gzip pack", "lua float"]
CALLGRIND = ["valgrind", "--tool=callgrind", "--cache-sim=yes", "--trace-children=yes"]


def measure(command: list[str], folder: pathlib.Path) -> tuple[float, float, float]:
    """Wall seconds, processor seconds, and the megabytes of the largest process."""
    start = time.monotonic()
    with subprocess.Popen(command, cwd=folder / "inputs", env=label.ENVIRONMENT, stdout=subprocess.DEVNULL,
                          stderr=subprocess.DEVNULL) as child:
        _, status, usage = os.wait4(child.pid, 0)
    if os.waitstatus_to_exitcode(status) not in label.ANSWERS:
        raise SystemExit(f"{' '.join(command)} failed")
    return time.monotonic() - start, usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024


def main() -> None:
    commands = workloads.WORKLOADS | EXTRA
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("blockcost", type=pathlib.Path)
    parser.add_argument("folder", type=pathlib.Path)
    parser.add_argument("names", nargs="*", default=DEFAULT, help=f"workloads, or: {', '.join(EXTRA)}")
    parser.add_argument("--rounds", type=int, default=3)
    options = parser.parse_intermixed_args()
    print("| command | run | Callgrind | ratio | ratio of processor time | memory | file |")
    print("| --- | --- | --- | --- | --- | --- | --- |")
    with tempfile.TemporaryDirectory() as scratch:
        output = pathlib.Path(scratch) / "speed.run"
        tools = ([str(options.blockcost.resolve()), "run", "--cpu", "native", "-o", str(output), "--"],
                 [*CALLGRIND, f"--callgrind-out-file={scratch}/callgrind"])
        for name in options.names:
            rounds = [[measure(tool + commands[name], options.folder) for tool in tools] for _ in range(options.rounds)]
            ours, theirs = (min(taken) for taken in zip(*rounds))
            print(f"| {name} | {ours[0]:.2f} s | {theirs[0]:.2f} s | {ours[0] / theirs[0]:.2f} | "
                  f"{ours[1] / theirs[1]:.2f} | {ours[2]:.0f} MB | {output.stat().st_size / 1e6:.1f} MB |", flush=True)


if __name__ == "__main__":
    main()
