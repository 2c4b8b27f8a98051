"""Checks the direction of includes: each folder uses only those before it, only model/x86 of the
library uses Zydis, and no files include each other in a circle. A source file counts as one with its
header. All C++ is in plugin/glue. Run it at the top of the tree."""

import graphlib
import re
import subprocess
import sys
from pathlib import Path

LIBRARY = ["x86", "table", "branch", "block", "pipeline", "predict", "run", "function", "program"]
TOOLS = ["common", "input", "run"]
# Folders of one rank may not use each other.
RANKS = [
    *([f"model/{name}"] for name in LIBRARY),
    ["plugin", f"tools/{TOOLS[0]}", "tools/tracer"],
    *([f"tools/{name}"] for name in TOOLS[1:]),
    ["tools/blockcost", "tools/train"],
]
# Interfaces between two programs, which both sides include.
SHARED = {"plugin/records.h", "tools/tracer/protocol.h"}
SEARCHED = ["model", "model/include", "tools", "plugin", "plugin/include"]
INCLUDE = re.compile(r'^#include [<"](.+)[>"]', re.MULTILINE)


def layer_of(path: Path) -> tuple[int, str] | None:
    for rank, folders in enumerate(RANKS):
        for folder in folders:
            if path.is_relative_to(folder):
                return rank, folder
    return None


def resolve(source: Path, name: str) -> Path | None:
    candidates = (Path(folder, name) for folder in [str(source.parent), *SEARCHED])
    return next((path for path in candidates if path.is_file()), None)


def unit_of(path: Path) -> Path:
    return path.with_suffix("")


def points_upward(source: Path, header: Path) -> bool:
    user, used = layer_of(source), layer_of(header)
    if not used or str(header) in SHARED:
        return False
    return not user or (used != user and used[0] >= user[0])


def main() -> int:
    listed = subprocess.check_output(["git", "ls-files", "model", "plugin", "tools"], text=True)
    faults: list[str] = []
    graph: dict[Path, set[Path]] = {}
    for source in map(Path, listed.splitlines()):
        if source.suffix not in (".c", ".h", ".cpp"):
            continue
        if source.suffix == ".cpp" and not source.is_relative_to("plugin/glue"):
            faults.append(f"{source} is C++ outside plugin/glue")
        unit = unit_of(source)
        for name in INCLUDE.findall(source.read_text(encoding="utf-8")):
            header = resolve(source, name)
            if name.startswith("Zydis") and source.parts[0] == "model" and source.parts[1] != "x86":
                faults.append(f"{source} uses Zydis")
            if header and points_upward(source, header):
                faults.append(f"{source} may not include {header}")
            if header and unit_of(header) != unit:
                graph.setdefault(unit, set()).add(unit_of(header))
    try:
        graphlib.TopologicalSorter(graph).prepare()
    except graphlib.CycleError as error:
        faults.append("a circle: " + " <- ".join(map(str, error.args[1])))
    print("\n".join(faults) or "includes point the right way")
    return 1 if faults else 0


if __name__ == "__main__":
    sys.exit(main())
