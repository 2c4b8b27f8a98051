#!/usr/bin/env python3
"""Runs the classic experiment on this machine: prints the table in docs/classic-experiment.md and
draws its plot. Timings are kept in the working folder, so a second run resumes or reuses them."""

import argparse
import csv
import math
import subprocess
from dataclasses import dataclass
from pathlib import Path

LONGEST = 16
# Okabe and Ito's colours, which people with colour blindness can tell apart.
COLOURS = ["#000000", "#e69f00", "#56b4e9", "#009e73", "#cc79a7", "#d55e00"]
DASHES = ["", "", "5 4", "", "5 4", ""]
WIDTH, HEIGHT, TOP, MARGIN = 340, 250, 40, 60

# Model, then length (0 for all), then column.
Scores = dict[str, dict[int, dict[str, float]]]


@dataclass
class Panel:
    title: str
    column: str
    left: int
    step: float
    label_format: str


def run_experiment(build: Path, folder: Path, count: int) -> Scores:
    trainer = build / "bin" / "blockcost-train"
    blocks, labels, table = (folder / f"classic.{kind}" for kind in ("hex", "csv", "table"))
    folder.mkdir(parents=True, exist_ok=True)
    shape = ["--kind=random", "--registers-only", f"--max-length={LONGEST}", f"--count={count}"]
    subprocess.run([trainer, "generate", *shape, "-o", blocks], check=True)
    subprocess.run([trainer, "measure", "-o", labels, blocks], check=True)
    cpu = labels.read_text().split(",", 4)[3]
    subprocess.run([trainer, "fit", "--cpu", cpu, "-o", table, labels], check=True)
    rows = subprocess.check_output([build / "test" / "bin" / "classic", table, labels], text=True)
    scores: Scores = {}
    for row in csv.DictReader(rows.splitlines()):
        lengths = scores.setdefault(row.pop("model"), {})
        lengths[int(row["length"])] = {column: float(value) for column, value in row.items()}
    return scores


def print_table(scores: Scores) -> None:
    print("| model | mean absolute error, cycles | off by over 30% | mean relative error |")
    print("| --- | --- | --- | --- |")
    for model, lengths in scores.items():
        row = lengths[0]
        print(f"| {model} | {row['mae']:.2f} | {row['over_30']:.1%} | {row['mape']:.1%} |")


def text(x: float, y: float, words: str, anchor: str = "middle") -> str:
    return f'<text x="{x:.0f}" y="{y:.0f}" text-anchor="{anchor}">{words}</text>'


def line(points: list[tuple[float, float]], model: int) -> str:
    path = " ".join(f"{x:.1f},{y:.1f}" for x, y in points)
    style = f'stroke="{COLOURS[model]}" stroke-dasharray="{DASHES[model] or "none"}"'
    return f'<polyline points="{path}" fill="none" stroke-width="2" {style}/>'


def draw_panel(scores: Scores, panel: Panel) -> list[str]:
    series = [
        [(length, row[panel.column]) for length, row in lengths.items() if length]
        for lengths in scores.values()
    ]
    steps = math.ceil(max(value for points in series for _, value in points) / panel.step)

    def place(length: int, value: float) -> tuple[float, float]:
        x = panel.left + WIDTH * (length - 1) / (LONGEST - 1)
        return x, TOP + HEIGHT * (1 - value / (steps * panel.step))

    middle = panel.left + WIDTH / 2
    parts = [text(middle, TOP - 16, panel.title), text(middle, TOP + HEIGHT + 38, "instructions")]
    for step in range(steps + 1):
        x, y = place(1, step * panel.step)
        parts.append(f'<path d="M{x:.0f} {y:.0f}h{WIDTH}" stroke="#ddd"/>')
        parts.append(text(x - 8, y + 4, format(step * panel.step, panel.label_format), "end"))
    parts += [text(place(n, 0)[0], TOP + HEIGHT + 18, str(n)) for n in (1, 4, 8, 12, LONGEST)]
    parts += [line([place(*point) for point in points], i) for i, points in enumerate(series)]
    return parts


def draw(scores: Scores) -> str:
    parts = draw_panel(scores, Panel("Mean absolute error, cycles", "mae", MARGIN, 5, ".0f"))
    parts += draw_panel(scores, Panel("Off by over 30%", "over_30", 2 * MARGIN + WIDTH, 0.2, ".0%"))
    for i, model in enumerate(scores):
        x, y = MARGIN + i // 2 * 230, TOP + HEIGHT + 66 + i % 2 * 22
        parts += [line([(x, y), (x + 28, y)], i), text(x + 36, y + 4, model, "start")]
    size = f"{2 * WIDTH + 3 * MARGIN - 30} {TOP + HEIGHT + 108}"
    return "\n".join(
        [
            f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {size}"'
            ' font-family="sans-serif" font-size="13">',
            '<rect width="100%" height="100%" fill="white"/>',
            *parts,
            "</svg>\n",
        ]
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--build", type=Path, default=Path("build"))
    parser.add_argument("--count", type=int, default=160_000, help="sequences")
    parser.add_argument("folder", type=Path, help="for the blocks, timings, table and classic.svg")
    options = parser.parse_args()
    scores = run_experiment(options.build, options.folder, options.count)
    print_table(scores)
    (options.folder / "classic.svg").write_text(draw(scores))


if __name__ == "__main__":
    main()
