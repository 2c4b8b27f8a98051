#!/usr/bin/env python3
"""Shows how far the hardware's own ratios between builds depend on where their code lies.

Each build is linked again with all its code moved by whole cache lines, which leaves its instructions
and their alignment as they were. Those timings are then scored as if they were predictions of the
original's. FOLDER is the one that label.py has prepared; call this on one core of a quiet machine."""

import argparse
import pathlib
import random
import subprocess

import builds
import label
import score

LINE, MOST_LINES = 64, 63


def link_moved(folder: pathlib.Path, seed: int) -> None:
    """Each program has its own distance. With seed 0, none moves."""
    folder.mkdir(exist_ok=True)
    draws = random.Random(seed)
    padding = folder / "padding.s"
    for build in builds.BUILDS:
        for name in builds.SOURCES:
            size = LINE * draws.randint(1, MOST_LINES) if seed else 0
            # The linker puts this section before the rest of the code.
            padding.write_text(f'.section .text.unlikely, "ax"\n.fill {size}\n.section .note.GNU-stack\n')
            builds.write_program(folder, build, name, padding)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("stopwatch", type=pathlib.Path)
    parser.add_argument("folder", type=pathlib.Path)
    parser.add_argument("--layouts", type=int, default=2)
    parser.add_argument("--rounds", type=int, default=8)
    options = parser.parse_args()
    inputs = options.folder.resolve() / "inputs"
    places = {"original": inputs}
    for seed in range(options.layouts + 1):
        title = f"moved ({seed})" if seed else "not moved"
        places[title] = inputs.with_name(f"layout-{seed}")
        link_moved(places[title], seed)
    best = {title: dict.fromkeys(builds.WORKLOADS, float("inf")) for title in places}
    for _ in range(options.rounds):
        for name, (program, *arguments) in builds.WORKLOADS.items():
            for title, place in places.items():
                cycles = subprocess.check_output([options.stopwatch.resolve(), "cycles", place / program, *arguments],
                                                 cwd=inputs, env=label.ENVIRONMENT)
                best[title][name] = min(best[title][name], float(cycles))
    original = best.pop("original")
    for title, timings in best.items():
        print(f"{title}: ", end="")
        score.print_ratio_errors(timings, original)


if __name__ == "__main__":
    main()
