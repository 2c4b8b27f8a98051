"""Checks that a CSV report on standard input has the loops, and nearly the cycles, of a file."""
import csv
import sys

with open(sys.argv[1]) as file:
    expected = {row[0]: row for row in csv.reader(file)}
rows = list(csv.DictReader(sys.stdin))
assert len(rows) == len(expected) - 1
for row in rows:
    _, cycles, loops, _ = expected[row["function"]]
    assert row["loops"] == loops, row
    assert abs(float(row["cycles"]) - float(cycles)) <= 0.02 * float(cycles) + 2, row
