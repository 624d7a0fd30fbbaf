"""Evaluates Mendix expressions, says exactly when a workflow timer fires, and fires it."""

from __future__ import annotations

import dataclasses
from collections.abc import Iterable, Mapping
from datetime import datetime
from typing import TYPE_CHECKING, Any, Literal

from . import _native
from ._convert import Diagnostic, Error, Fix, diagnostics, dumps, moment
from ._native import Rule
from ._query import Function, Options, Time, Zone, ask, query
from ._timers import Calendar, Runtime, Store

if TYPE_CHECKING:
    from typing_extensions import Unpack

__all__ = [
    "Calendar",
    "Checked",
    "Diagnostic",
    "Error",
    "Fix",
    "Function",
    "Options",
    "Rule",
    "Runtime",
    "Simulation",
    "Store",
    "check",
    "compile",
    "explain",
    "next",
    "simulate",
]


@dataclasses.dataclass(frozen=True)
class Checked:
    """An expression's type, and every error and warning."""

    type: str | None
    diagnostics: tuple[Diagnostic, ...]


@dataclasses.dataclass(frozen=True)
class Simulation:
    """What a scenario gave: its events, the same in words, and a drawing."""

    events: list[dict[str, Any]]
    story: list[dict[str, Any]]
    svg: str


def compile(expression: str, **options: Unpack[Options]) -> Rule:
    """Compiles an expression once, to evaluate it often. Raises `Error` with every error."""
    return _native.compile(*query(expression, options))


def check(
    text: str,
    *,
    type: str | None = None,
    language: Literal["expression", "timers", "bpmn", "schema"] = "expression",
    **options: Unpack[Options],
) -> Checked:
    """Finds every error and warning. `type` is the one that an expression must give."""
    answer = ask("check", text, options, type=type, language=language)
    return Checked(answer.get("type"), diagnostics(answer["diagnostics"]))


def explain(
    expression: str,
    context: object = None,
    *,
    now: Time | None = None,
    zone: Zone | None = None,
    **options: Unpack[Options],
) -> dict[str, Any]:
    """Evaluates once. `parts` has the value of each part that was reached, and `tree` draws them."""
    variables = context if isinstance(context, str | None) else dumps(context)
    return dict(ask("explain", expression, options, context=variables, now=now, zone=zone))


def next(
    timer: str,
    *,
    now: Time | None = None,
    zone: Zone | None = None,
    count: int | None = None,
    **options: Unpack[Options],
) -> list[datetime]:
    """When a duration, date, cycle or cron line fires if it is armed `now`. By default 5 times."""
    return [
        moment(at) for at in ask("next", timer, options, now=now, zone=zone, count=count)["times"]
    ]


def simulate(
    file: str,
    scenario: str | Iterable[Mapping[str, Any]] | None = None,
    *,
    now: Time | None = None,
    zone: Zone | None = None,
    **options: Unpack[Options],
) -> Simulation:
    """Plays commands, or JSON Lines of them, against the text of a timer file or BPMN."""
    if not isinstance(scenario, str | None):
        scenario = "\n".join(map(dumps, scenario))
    answer = ask("simulate", file, options, scenario=scenario, now=now, zone=zone)
    return Simulation(answer["events"], answer["story"], answer["svg"])
