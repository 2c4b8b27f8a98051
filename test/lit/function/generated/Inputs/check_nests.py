#!/usr/bin/env python3
"""Compares the instructions that generated loop nests execute with blockcost's count of them."""

import argparse
import itertools
import json
import random
import re
import subprocess
import sys
from pathlib import Path

import nests

LEVELS = ["-O1", "-O2", "-O3"]
FLAGS = ["-std=c11", "-fno-builtin", "-fno-stack-protector"]
# Rounding in the JSON alone.
EXACT = 0.001
# Where trips follow an outer counter, remainders and guards are taken at their means.
TRIANGULAR = 0.15
TRIANGULAR_INSTRUCTIONS = 100
# Saying that nothing is exact must not pass.
LEAST_EXACT_SHARE = 0.9


def run(*command: object) -> str:
    return subprocess.check_output([str(word) for word in command], text=True)


def build(compiler: str, level: str, source: Path, counter: Path) -> Path:
    """Makes a program that counts, and beside it the object of the same code, without padding."""
    program = source.with_name(Path(compiler).name + level)
    assembly = run(compiler, level, *FLAGS, "-S", source, "-o", "-")
    plain, counting = Path(f"{program}.s"), Path(f"{program}-counting.s")
    plain.write_text(re.sub(r"\n\t\.p2align.*", "", assembly))
    counting.write_text(re.sub(r"\n\t(?=[a-z])", "\n\tpaddq %mm1, %mm0; ", assembly))
    run(compiler, "-c", plain, "-o", f"{program}.o")
    run(compiler, counting, counter, "-o", program)
    return program


def predicted_counts(program: Path, n: int, m: int) -> dict[str, tuple[float, bool]]:
    """Each function's instructions, and whether the report calls its counts exact."""
    values = ["--trips", f"arg1={n}", "--trips", f"arg2={m}"]
    report = run("blockcost", "report", "--format", "json", *values, f"{program}.o")
    return {
        function["function"]: (
            sum(block["frequency"] * block["instructions"] for block in function["blocks"]),
            function["exact"],
        )
        for function in json.loads(report)["functions"]
    }


def agrees(nest: nests.Nest, predicted: float, counted: int) -> bool:
    if nest.is_triangular:
        return abs(predicted - counted) <= TRIANGULAR * counted + TRIANGULAR_INSTRUCTIONS
    return abs(predicted - counted) <= EXACT * counted


def arguments(seed: int) -> list[tuple[int, int]]:
    """Too small for most loops to run, about a vector's width, and large."""
    chance = random.Random(seed)
    ranges = [((1, 3), (1, 3)), ((4, 33), (4, 17)), ((34, nests.LARGEST_N), (5, nests.LARGEST_M))]
    return [(chance.randint(*n), chance.randint(*m)) for n, m in ranges]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("directory", type=Path, help="for the sources and builds")
    parser.add_argument("--seeds", type=int, nargs=2, default=[0, 40], help="first and end")
    parser.add_argument("--clang", default="clang")
    parser.add_argument("--gcc", default="gcc")
    options = parser.parse_args()
    options.directory.mkdir(parents=True, exist_ok=True)

    generated = [nests.generate(seed) for seed in range(*options.seeds)]
    table = f"void *const nests[] = {{{''.join(f'{nest.name}, ' for nest in generated)}0}};\n"
    source = options.directory.resolve() / "nests.c"
    source.write_text("\n".join([nests.PREAMBLE, *(nest.source for nest in generated), table]))
    counter = source.with_name("count.o")
    run(options.gcc, "-c", Path(__file__).with_name("count.c"), "-o", counter)

    calls = claimed = wrong = inexact = 0
    for compiler, level in itertools.product([options.clang, options.gcc], LEVELS):
        program = build(compiler, level, source, counter)
        for n, m in arguments(options.seeds[0]):
            predicted = predicted_counts(program, n, m)
            for nest, counted in zip(generated, map(int, run(program, n, m).split()), strict=True):
                count, exact = predicted[nest.name]
                calls += 1
                claimed += exact
                if not agrees(nest, count, counted):
                    wrong += exact
                    inexact += not exact
                    shape = " (triangular)" if nest.is_triangular else ""
                    print(f"{nest.name}{shape} {program.name} n={n} m={m}:", end=" ")
                    print(f"executed {counted}, {'exactly' if exact else 'about'} {count:.1f}")
    print(f"{wrong} of {claimed} calls differ whose counts are said to be exact")
    print(f"{inexact} of the other {calls - claimed} calls differ")
    sys.exit(wrong > 0 or claimed < LEAST_EXACT_SHARE * calls)


if __name__ == "__main__":
    main()
