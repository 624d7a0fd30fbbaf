"""Turns the figures on standard input into a table, with each subject's geometric mean."""

import json
import sys
from statistics import geometric_mean

rows: dict[str, dict[str, float]] = {}
for line in sys.stdin:
    figure = json.loads(line)
    rows.setdefault(figure["workload"], {})[figure["subject"]] = figure["ns"]
workloads = {name: row for name, row in rows.items() if not name.startswith("+")}
subjects = list(next(iter(workloads.values())))
means = {it: geometric_mean(row[it] for row in workloads.values()) for it in subjects}

print("| ns |", " | ".join(subjects), "|")
print("|---|" + "--:|" * len(subjects))
for name, row in (workloads | {"Geometric mean": means} | rows).items():
    cells = (f"{row[it]:,.0f}" if it in row else "" for it in subjects)
    print("|", name.removeprefix("+ "), "|", " | ".join(cells), "|")
