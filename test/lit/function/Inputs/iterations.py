"""Reads `blockcost report --format json`, and prints how many source iterations each function's
innermost loops run in one call, to two figures, and the basis of the busiest one's trips."""

import json
import sys

for function in sorted(json.load(sys.stdin)["functions"], key=lambda f: str(f["symbol"])):
    parents = {loop["parent"] for loop in function["loops"]}
    work = [
        (loop["entries"] * loop["trips"] * loop["width"], loop["basis"])
        for index, loop in enumerate(function["loops"])
        if index not in parents
    ]
    total = sum(iterations for iterations, _ in work)
    print(function["symbol"], f"{float(f'{total:.2g}'):.0f}", max(work)[1])
