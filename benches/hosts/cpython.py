"""The wheel beside zen-engine and CPython's `eval`, on Python's own objects. `run` starts it."""

import json
import math
import subprocess
import sys
import timeit
from collections.abc import Callable
from datetime import datetime, timedelta
from decimal import Decimal
from pathlib import Path
from typing import Any

import zen

import duetime

Context = dict[str, Any]

suite = json.loads(Path(sys.argv[1]).read_text("utf-8"))
now = datetime.fromisoformat(suite["now"])
constants = {"now": now, "twoDays": timedelta(2), "twoWeeks": timedelta(14)}
# zen-engine takes only what JSON can hold.
plain = [{**it, "now": suite["now"], "due": it["Order"]["Due"]} for it in suite["contexts"]]
contexts = [
    {**it, "Order": {**it["Order"], "Due": datetime.fromisoformat(it["Order"]["Due"])}}
    for it in suite["contexts"]
]


def report(workload: str, subject: str, ns: float) -> None:
    print(json.dumps({"workload": workload, "subject": subject, "ns": ns}), flush=True)


def time(statement: str, pool: list[Context], turns: int = 200, **names: object) -> float:
    """The best of many batches, each over all the contexts in turn."""
    timer = timeit.Timer(f"for it in pool: {statement}", globals={"pool": pool * turns, **names})
    return min(timer.repeat(30, 1)) * 1e9 / (len(pool) * turns)


def agree(name: str, ours: Callable[[Context], Any], theirs: list[Any]) -> None:
    for context, want in zip(contexts, theirs, strict=True):
        got = ours(context)
        if isinstance(got, datetime) and isinstance(want, str):
            want = datetime.fromisoformat(want)
        if not (math.isclose(got, want) if isinstance(got, Decimal) else got == want):
            raise ValueError(f"{name}: {got} is not {want}")


def measure(name: str, zone: str, mendix: str, python: str, **sources: str) -> None:
    code = compile(python, name, "eval")
    peer = zen.compile_expression(sources["zen"].replace("now", "d(now)").replace("due", "d(due)"))
    for subject, schema in [("duetime", suite["schema"]), ("duetime, no schema", None)]:
        rule = duetime.compile(mendix, schema=schema)
        for theirs in [eval(code, constants, it) for it in contexts], [*map(peer.evaluate, plain)]:
            agree(name, lambda it, rule=rule: rule.evaluate(it, now=now, zone=zone), theirs)
        # Only an expression that reads the present is given it.
        moment = ", now=now, zone=zone" if "[%" in mendix else ""
        report(
            name,
            subject,
            time(f"rule.evaluate(it{moment})", contexts, rule=rule, now=now, zone=zone),
        )
    report(name, "zen-engine", time("peer.evaluate(it)", plain, 40, peer=peer))
    report(
        name, "eval", time("eval(code, constants, it)", contexts, code=code, constants=constants)
    )


for workload in suite["workloads"]:
    measure(**workload)

first, ours = suite["workloads"][0], "duetime, no schema"
names = {"duetime": duetime, "zen": zen, "first": first}
report("+ compiling", ours, time("duetime.compile(first['mendix'])", plain, 10, **names))
report(
    "+ compiling", "zen-engine", time("zen.compile_expression(first['zen'])", plain, 10, **names)
)
large = [{**plain[0], "Unread": {f"Key{n}": {"n": n} for n in range(10_000)}}]
for subject, rule in [
    (ours, duetime.compile(first["mendix"])),
    ("zen-engine", zen.compile_expression(first["zen"])),
]:
    report("+ 10,000 unread members", subject, time("rule.evaluate(it)", large, 5, rule=rule))
start = "import time; t = time.perf_counter_ns(); import duetime; duetime.compile('1').evaluate()"
command = [sys.executable, "-c", f"{start}; print(time.perf_counter_ns() - t)"]
report("+ start-up", ours, min(int(subprocess.check_output(command)) for _ in range(5)))
