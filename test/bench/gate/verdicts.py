"""Runs `blockcost diff` with its default limits, for the benchmarks of the gate."""

import argparse
import json
import subprocess
from dataclasses import dataclass
from pathlib import Path
from typing import Any

REGRESSION = 1


@dataclass
class Comparison:
    failed: bool
    error: str
    slower: dict[str, Any]  # the JSON of each function that fails, by name
    changed: list[Any]  # of each that has a verdict


def add_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--build", type=Path, default=Path("build"), help="blockcost's build tree")
    parser.add_argument("--cpu", default="native", help="the CPU that timings are made on")
    parser.add_argument("--details", action="store_true", help="list the cases, too")


def compare(options: argparse.Namespace, base: Path, head: Path) -> Comparison:
    command = [options.build / "bin/blockcost", "diff", "--cpu", options.cpu, "--format", "json"]
    done = subprocess.run([*command, base, head], capture_output=True, text=True)
    if done.returncode not in (0, REGRESSION):
        return Comparison(False, done.stderr.strip() or f"status {done.returncode}", {}, [])
    functions = json.loads(done.stdout)["functions"]
    slower = {function["function"]: function for function in functions if function["fails"]}
    return Comparison(done.returncode == REGRESSION, "", slower, functions)
