"""Runs time_calls, and keeps every run's timing of each call."""

import json
import math
import statistics
import subprocess
from dataclasses import asdict, dataclass
from pathlib import Path


@dataclass
class Timing:
    calls: int
    readings: list[list[float]]  # for each of a few of the calls, those taken on a quiet core

    @property
    def cycles(self) -> list[float]:
        """Infinite for a call not yet timed. The least reading would be a rare low one."""
        return [statistics.median(values or [math.inf]) for values in self.readings]


def link(objects: list[Path], library: Path) -> None:
    """Drops the timings of the library that it replaces."""
    # Otherwise weak references would get the oldest versions of libm's routines.
    options = ["-shared", "-Wl,-Bsymbolic,--no-as-needed"]
    subprocess.run(["gcc", *options, *objects, "-lm", "-o", library], check=True)
    library.with_suffix(".json").unlink(missing_ok=True)


def load(library: Path) -> dict[str, Timing]:
    path = library.with_suffix(".json")
    saved = json.loads(path.read_text()) if path.exists() else {}
    return {name: Timing(**fields) for name, fields in saved.items()}


def time_calls(build: Path, library: Path, workloads: dict[str, list[str]]) -> None:
    """`workloads` gives the functions to time in each. The timings are saved beside the library."""
    lines = "".join(" ".join([name, *functions]) + "\n" for name, functions in workloads.items())
    command = [build / "test/bin/time_calls", library.resolve()]
    timings = load(library)
    for line in subprocess.check_output(command, input=lines, text=True).splitlines():
        name, calls, *cycles = line.split()
        if name not in timings or timings[name].calls != int(calls):
            timings[name] = Timing(int(calls), [[] for _ in cycles])
        for readings, reading in zip(timings[name].readings, map(float, cycles)):
            if math.isfinite(reading):
                readings.append(reading)
    saved = {name: asdict(timing) for name, timing in timings.items()}
    library.with_suffix(".json").write_text(json.dumps(saved))
