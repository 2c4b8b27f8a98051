"""Runs the ```console blocks of Markdown pages, and checks the output that they show.

Each page runs in one shell, in a scratch copy of docs/examples. A command must succeed unless
`echo $?` follows it. In the output shown, "..." stands for anything, and any number stands for any
other (but for an exit status), so that retraining a table does not break the docs.
"""

import argparse
import os
import re
import shutil
import subprocess
import sys
from dataclasses import dataclass, field
from pathlib import Path

MARK = "\x1e"
NUMBER = r"[-+]?\d+(?:[.,]\d+)*"


@dataclass
class Command:
    line: int
    text: str
    shown: list[str] = field(default_factory=list)


def read_commands(page: Path) -> list[Command]:
    commands: list[Command] = []
    inside = False
    for number, line in enumerate(page.read_text(encoding="utf-8").splitlines(), 1):
        if line.startswith("```"):
            inside = line == "```console"
        elif not inside:
            continue
        elif line.startswith("$ "):
            commands.append(Command(number, line[2:]))
        elif not commands[-1].shown and (line + " ").startswith("> "):
            commands[-1].text += "\n" + line[2:]
        elif commands[-1].text.endswith(("\\", "|")):
            commands[-1].text += "\n" + line
        else:
            commands[-1].shown.append(line)
    return commands


def matches(shown: list[str], output: str, exact: bool) -> bool:
    def squeeze(text: str) -> str:
        return "".join((text if exact else re.sub(NUMBER, "0", text)).split())

    pattern = ".*?".join(re.escape(squeeze(part)) for part in "\n".join(shown).split("..."))
    return re.fullmatch(pattern, squeeze(output)) is not None


def run_page(page: Path, options: argparse.Namespace) -> bool:
    commands = read_commands(page)
    scratch = options.scratch / page.stem
    shutil.rmtree(scratch, ignore_errors=True)
    shutil.copytree(options.root / "docs" / "examples", scratch)
    (scratch / "docs").symlink_to(options.root / "docs")
    for folder in ("bin", "lib"):
        (scratch / "build").mkdir(exist_ok=True)
        (scratch / "build" / folder).symlink_to(options.build / folder)
    script = "set -o pipefail\n" + "".join(
        f'{command.text}\nstatus=$?; echo "{MARK}$status{MARK}"; (exit $status)\n'
        for command in commands
    )
    # The docs name LLVM 22's tools; each build checks them with its own.
    script = re.sub(r"\b(clang|clang\+\+|llc|opt|ld\.lld|llvm-[a-z]+)-22\b", r"\1", script)
    parts = subprocess.run(
        ["bash", "-c", script],
        cwd=scratch,
        env={**os.environ, "PKG_CONFIG_PATH": str(options.build)},
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        encoding="utf-8",
        errors="replace",
        check=False,
    ).stdout.split(MARK)
    if len(parts) <= 2 * len(commands):
        print(f"{page}: the shell stopped early:\n{parts[-1]}")
        return False
    good = True
    for index, command in enumerate(commands):
        output, status = parts[2 * index : 2 * index + 2]
        may_fail = any(after.text == "echo $?" for after in commands[index + 1 : index + 2])
        exact = options.exact or command.text == "echo $?"
        # 141 is a closed pipe, as after `| head`.
        if (status not in ("0", "141") and not may_fail) or (
            command.shown and not matches(command.shown, output, exact)
        ):
            print(f"{page}:{command.line}: $ {command.text}\nexit status {status}:{output}")
            good = False
    print(f"{page.name}: {len(commands)} commands")
    return good


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--exact", action="store_true", help="numbers must match too")
    for name in ("root", "build", "scratch"):
        parser.add_argument(name, type=lambda text: Path(text).resolve())
    parser.add_argument("pages", type=Path, nargs="+")
    options = parser.parse_args()
    return 0 if all([run_page(page, options) for page in options.pages]) else 1


if __name__ == "__main__":
    sys.exit(main())
