#!/usr/bin/env python3
"""Times `blockcost report` and `blockcost diff` on large inputs, and prints Markdown rows."""

import argparse
import os
import random
import subprocess
import sys
import tempfile
import time
from pathlib import Path

FUNCTIONS = 100_000
OPERATIONS = [
    "addq (%rdi,%rcx,8), %rax",
    "imulq %rdx, %rax",
    "xorq %r8, %r9",
    "movq %rax, 8(%rdx,%rcx,8)",
    "leaq 3(%r9,%r9,4), %r10",
    "shrq $3, %r10",
    "mulsd (%rdi,%rcx,8), %xmm0",
    "cmovbq %r10, %r11",
]


def measure(command: list[str | Path], rounds: int = 2) -> tuple[float, int]:
    """The best time in seconds, and the peak memory in MB."""
    results = []
    for _ in range(rounds):
        start = time.perf_counter()
        child = subprocess.Popen(command, stdout=subprocess.DEVNULL)
        _, status, usage = os.wait4(child.pid, 0)
        child.returncode = os.waitstatus_to_exitcode(status)
        if child.returncode not in (0, 1):
            sys.exit(f"{command} failed")
        results.append((time.perf_counter() - start, usage.ru_maxrss // 1024))
    return min(results)


def row(interface: str, result: tuple[float, int], peer: str = "", ratio: str = "") -> None:
    print(f"| {interface} | {result[0]:.2f} s, {result[1]} MB | {peer} | {ratio} |", flush=True)


def time_report(tool: Path, library: Path) -> None:
    command: list[str | Path] = [tool, "report", "--format", "csv", library]
    name = f"`blockcost report`, {library.name} ({library.stat().st_size / 1e6:.0f} MB)"
    cores = os.sched_getaffinity(0)
    os.sched_setaffinity(0, {max(cores)})
    ours = measure(command)
    peer, _ = measure(["objdump", "-d", library], rounds=1)
    os.sched_setaffinity(0, cores)
    row(name, ours, f"`objdump -d`: {peer:.1f} s", f"{peer / ours[0]:.1f}x")
    if len(cores) > 1:
        spread = measure(command)
        row(f"the same, {len(cores)} cores", spread, "one core", f"{ours[0] / spread[0]:.1f}x")


def write_object(path: Path, changed_every: int) -> None:
    """Each function has a guard, a loop and a call. One in `changed_every` has a longer loop."""
    generator = random.Random(1)
    lines = []
    for i in range(FUNCTIONS):
        body = generator.choices(OPERATIONS, k=generator.randint(2, 12))
        if changed_every and i % changed_every == 0:
            body.append("imulq %rax, %rax")
        lines += [f".globl f{i}; .type f{i}, @function; f{i}:", "pushq %rbx; xorl %ecx, %ecx"]
        lines += ["testq %rsi, %rsi; jle 2f; 1:", *body, "incq %rcx; cmpq %rcx, %rsi; jne 1b"]
        lines += [f"2: call f{generator.randrange(FUNCTIONS)}; popq %rbx; ret"]
        lines += [f".size f{i}, .-f{i}\n"]
    subprocess.run(["as", "-o", path], input="\n".join(lines), text=True, check=True)


def time_diff(tool: Path, scratch: Path) -> None:
    for name, changed_every in [("base", 0), ("some", 100), ("all", 1)]:
        write_object(scratch / f"{name}.o", changed_every)
    base, some, every = scratch / "base.o", scratch / "some.o", scratch / "all.o"
    saved = scratch / "baseline"
    subprocess.run([tool, "report", "--format", "baseline", "-o", saved, base], check=True)
    os.sched_setaffinity(0, {max(os.sched_getaffinity(0))})
    name = f"`blockcost diff`, {FUNCTIONS:,} functions a side"
    row(f"{name}, objects, 1% changed", measure([tool, "diff", base, some]))
    row(f"{name}, baseline and object, 1% changed", measure([tool, "diff", saved, some]))
    row(f"{name}, all changed", measure([tool, "diff", saved, every]))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("build", type=Path, help="the build directory")
    parser.add_argument("library", type=Path, nargs="?", help="a large ELF file, for `report`")
    arguments = parser.parse_args()
    tool = arguments.build / "bin" / "blockcost"
    if arguments.library:
        time_report(tool, arguments.library.resolve())
    with tempfile.TemporaryDirectory() as scratch:
        time_diff(tool, Path(scratch))


if __name__ == "__main__":
    main()
