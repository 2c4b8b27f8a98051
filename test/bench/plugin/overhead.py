#!/usr/bin/env python3
"""Measures what the plugin adds to clang, llc and opt, and prints Markdown rows:
| interface | result | beside | ratio |

Counts executed instructions with valgrind, so a busy machine does not matter. The inputs are from
Debian's libstb-dev."""

import argparse
import pathlib
import resource
import subprocess
import tempfile

# A header, and the macro that turns on its code.
INPUTS = {
    "small": ("stb_rect_pack.h", "STB_RECT_PACK_IMPLEMENTATION"),
    "large": ("stb_image.h", "STB_IMAGE_IMPLEMENTATION"),
}
CLANG_REMARKS = {
    "printed": ["-Rpass-analysis=blockcost"],
    "saved": ["-fsave-optimization-record", "-foptimization-record-passes=blockcost"],
}
LLC_REMARKS = ["-pass-remarks-analysis=blockcost", "-pass-remarks-output=remarks.yaml"]


def children_seconds() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


class Bench:
    """Runs one LLVM's tools in a scratch folder."""

    def __init__(self, tools: pathlib.Path, plugin: pathlib.Path, folder: str) -> None:
        self.clang, self.llc, self.opt = (str(tools / name) for name in ("clang", "llc", "opt"))
        self.plugin = str(plugin)
        self.folder = pathlib.Path(folder)

    def run(self, command: list[str]) -> None:
        subprocess.run(command, cwd=self.folder, check=True, capture_output=True)

    def instructions(self, command: list[str]) -> int:
        valgrind = ["valgrind", "--tool=cachegrind", "--cache-sim=no", "--cachegrind-out-file=count"]
        self.run(valgrind + command)
        return int((self.folder / "count").read_text().rpartition("summary:")[2])

    def seconds(self, *commands: list[str], rounds: int = 5) -> list[float]:
        """Processor time, with children's: the least of several interleaved runs of each."""
        best = [float("inf")] * len(commands)
        for _ in range(rounds):
            for index, command in enumerate(commands):
                start = children_seconds()
                self.run(command)
                best[index] = min(best[index], children_seconds() - start)
        return best

    def compare(self, name: str, plain: list[str], load: list[str]) -> None:
        without, watched = self.instructions(plain), self.instructions(plain + load)
        print(
            f"| {name} | {watched / 1e6:,.0f}M instructions | no plugin: {without / 1e6:,.0f}M "
            f"| {100 * (watched / without - 1):+.1f}% |",
            flush=True,
        )


def measure_file(bench: Bench, size: str) -> None:
    header, macro = INPUTS[size]
    (bench.folder / "input.c").write_text(f"#define {macro}\n#include <stb/{header}>\n")
    clang = [bench.clang, "-O2", "-c", "input.c"]
    for kind, flags in CLANG_REMARKS.items():
        name = f"clang -O2, remarks {kind}, {header} ({size})"
        bench.compare(name, clang + flags, [f"-fpass-plugin={bench.plugin}"])

    bench.run([*clang, "-emit-llvm"])
    llc = [bench.llc, "input.bc"]
    bench.compare(f"llc, remarks on, {header}", llc + LLC_REMARKS, ["-load", bench.plugin])

    opt = [bench.opt, f"-load-pass-plugin={bench.plugin}", "-passes=blockcost", "input.bc"]
    ours, theirs = bench.seconds([*opt, "-o", "output.bc"], llc)
    print(
        f"| opt -passes=blockcost, {header} | {ours:.3f} s | llc: {theirs:.3f} s "
        f"| {ours / theirs:.2f}x |",
        flush=True,
    )


def many_blocks(count: int) -> str:
    """IR for one function: a run of small loops with a branch inside, four blocks to each."""
    lines = ["define void @many(ptr %p, i64 %n) {", "br label %start0"]
    for k in range(count // 4):
        lines.append(
            f"start{k}:\n store volatile i64 {k}, ptr %p\n br label %head{k}\n"
            f"head{k}:\n %i{k} = phi i64 [0, %start{k}], [%next{k}, %tail{k}]\n"
            f" %v{k} = load volatile i64, ptr %p\n %odd{k} = icmp slt i64 %v{k}, 0\n"
            f" br i1 %odd{k}, label %side{k}, label %tail{k}\n"
            f"side{k}:\n store volatile i64 %i{k}, ptr %p\n br label %tail{k}\n"
            f"tail{k}:\n %next{k} = add i64 %i{k}, 1\n %done{k} = icmp eq i64 %next{k}, %n\n"
            f" br i1 %done{k}, label %start{k + 1}, label %head{k}"
        )
    return "\n".join([*lines, f"start{count // 4}:\n ret void\n}}\n"])


def measure_growth(bench: Bench) -> None:
    """At -O0, because LLVM's own optimising passes are quadratic on such a function."""
    for count in (10_000, 100_000):
        (bench.folder / "many.ll").write_text(many_blocks(count))
        llc = [bench.llc, "-O0", "many.ll", "-filetype=obj", "-pass-remarks-output=remarks.yaml"]
        ours, theirs = bench.seconds([*llc, "-load", bench.plugin], llc, rounds=3)
        print(
            f"| llc -O0, one function of {count:,} blocks | {ours:.2f} s "
            f"| no plugin: {theirs:.2f} s | {(ours - theirs) / count * 1e6:+.1f} µs a block |",
            flush=True,
        )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("plugin", type=pathlib.Path, help="BlockCost.so")
    parser.add_argument("tools", type=pathlib.Path, help="the folder of its LLVM's clang and llc")
    parser.add_argument("--only", choices=[*INPUTS, "growth"], help="measure one part")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        bench = Bench(arguments.tools.resolve(), arguments.plugin.resolve(), folder)
        for size in INPUTS:
            if arguments.only in (None, size):
                measure_file(bench, size)
        if arguments.only in (None, "growth"):
            measure_growth(bench)


if __name__ == "__main__":
    main()
