"""Calendars, and timers in memory or in a database."""

from __future__ import annotations

import os
import time
import weakref
from collections.abc import Iterable, Iterator, Mapping
from datetime import datetime, timedelta
from typing import TYPE_CHECKING, Any

from ._convert import MILLISECOND, dumps, moment
from ._query import Handle, Options, Time, Zone

if TYPE_CHECKING:
    from typing_extensions import Self, Unpack

Event = dict[str, Any]
Duration = timedelta | str

# Ctrl+C is noticed between two waits.
_LONGEST_WAIT = timedelta(seconds=0.25)


class Calendar:
    """Working hours: the keys of a `[calendars.NAME]` table, or a timer file and a `name`."""

    def __init__(
        self,
        text: str,
        name: str | None = None,
        *,
        zone: Zone | None = None,
        **options: Unpack[Options],
    ) -> None:
        self._handle = Handle("calendar", text, options, calendar=name, zone=zone)

    def add(self, start: Time, duration: Duration) -> datetime:
        """Hours and a `timedelta` count open time, and days such as `"P3D"` working days."""
        return moment(self._handle.ask("add", duration, now=start))

    def subtract(self, end: Time, duration: Duration) -> datetime:
        """The same, backwards."""
        return moment(self._handle.ask("subtract", duration, now=end))

    def between(self, start: Time, end: Time) -> timedelta:
        """The open time between two moments. It is negative if `end` comes first."""
        return MILLISECOND * int(self._handle.ask("between", end, now=start))

    def is_open(self, at: Time | None = None) -> bool:
        """Whether it is open then, or at present."""
        return bool(self._handle.ask("is_open", now=at))


class Runtime:
    """Workflow instances and their timers, in memory. Threads take turns with it.

    It has no clock of its own: after each call, ask for `next_deadline`, and `advance` when that
    comes. Each `now` is the present by default.
    """

    def __init__(self, *, zone: Zone | None = None, **options: Unpack[Options]) -> None:
        self._handle = Handle("runtime", "", options, zone=zone)

    def deploy(self, file: str, *, now: Time | None = None) -> list[Event]:
        """Deploys the next version of the workflows in the text of a timer file or BPMN."""
        return list(self._handle.ask("deploy", file, now=now))

    def apply(self, *commands: Mapping[str, Any], now: Time | None = None) -> list[Event]:
        """Fires what is due, and handles commands. A rejection is an event."""
        return list(self._handle.ask("apply", dumps(commands), now=now))

    def advance(self, now: Time | None = None) -> list[Event]:
        """Fires what is due."""
        return list(self._handle.ask("advance", now=now))

    def next_deadline(self) -> datetime | None:
        """When the next timer is due."""
        due = self._handle.ask("next_deadline")
        return moment(due) if due else None

    def instance(self, id: str) -> dict[str, Any] | None:
        """A live instance with its activities and timers."""
        found: dict[str, Any] | None = self._handle.ask("instance", id)
        return found


class Store:
    """Timers that outlive the process. They fire on a thread of their own until it is closed.

    `place` is a SQLite file, a PostgreSQL URL or `:memory:`. With `now` the clock stands still,
    and the command `advance` moves it. The calls are those of the HTTP API.
    """

    def __init__(
        self, place: str | os.PathLike[str], *, now: Time | None = None, **options: Unpack[Options]
    ) -> None:
        self._handle = Handle("store", os.fspath(place), options, now=now)
        self._close = weakref.finalize(self, self._handle.ask, "close")

    def close(self) -> None:
        """Stops firing, and lets go of the database."""
        self._close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def apply(self, *commands: Mapping[str, Any]) -> list[Event]:
        """Handles commands in one transaction, and gives their events once that is durable."""
        return list(self._handle.ask("commands", dumps(commands))["events"])

    def deploy(
        self, source: str, *, files: Mapping[str, str] | None = None, dry_run: bool = False
    ) -> dict[str, Any]:
        """Deploys the text of a timer file or BPMN, and gives the whole answer."""
        command = {"do": "deploy", "source": source, "files": files, "dry_run": dry_run}
        return dict(self._handle.ask("commands", dumps([command])))

    def schedule(
        self,
        id: str,
        when: Duration | datetime,
        *,
        zone: Zone | None = None,
        context: object = None,
    ) -> list[Event]:
        """Sets a timer that needs no file, in place of any with this id."""
        keys = {"instance": id, "when": when, "zone": zone, "context": context}
        return self.apply({"do": "schedule", **keys})

    def cancel(self, id: str) -> list[Event]:
        """Drops a schedule, or any other instance."""
        return self.apply({"do": "abort", "instance": id})

    def claim(
        self,
        *,
        max: int | None = None,
        wait: timedelta = timedelta(),
        lease: Duration | None = None,
        workflows: Iterable[str] | None = None,
        context: bool = False,
    ) -> list[Event]:
        """Leases the oldest events. They come again after the lease unless acknowledged."""
        names = None if workflows is None else list(workflows)
        began = time.monotonic()
        while True:
            left = wait - timedelta(seconds=time.monotonic() - began)
            turn = sorted([timedelta(), left, _LONGEST_WAIT])[1]
            found = self._ask(
                "claim", max=max, wait=turn, lease=lease, workflows=names, context=context
            )
            if found["events"] or left <= _LONGEST_WAIT:
                return list(found["events"])

    def ack(self, *ids: int) -> int:
        """Forgets events that have been dealt with, and says how many were still there."""
        return int(self._ask("ack", ids=ids)["acknowledged"])

    def release(
        self, *ids: int, after: Duration | None = None, error: str | None = None, dead: bool = False
    ) -> int:
        """Gives events back, to be tried again later or to be set aside as dead."""
        return int(self._ask("release", ids=ids, after=after, error=error, dead=dead)["released"])

    def extend(self, *ids: int, lease: Duration | None = None) -> int:
        """Keeps claimed events for longer."""
        return int(self._ask("extend", ids=ids, lease=lease)["extended"])

    def instance(self, id: str) -> dict[str, Any] | None:
        """A live instance with its timers and its history."""
        found: dict[str, Any] | None = self._ask("instance", id=id)
        return found

    def instances(
        self, *, workflow: str | None = None, state: str | None = None
    ) -> Iterator[dict[str, Any]]:
        """The live instances, in order of id."""
        return self._pages("instances", workflow=workflow, state=state)

    def timers(
        self, *, workflow: str | None = None, due_before: Time | None = None
    ) -> Iterator[dict[str, Any]]:
        """The pending timers."""
        return self._pages("timers", workflow=workflow, due_before=due_before)

    def events(self, *, workflow: str | None = None, dead: bool = False) -> Iterator[Event]:
        """The events that have not been acknowledged. This claims none."""
        return self._pages("events", workflow=workflow, dead=dead)

    def workflows(self) -> list[dict[str, Any]]:
        """The workflows that are deployed."""
        return list(self._ask("workflows")["workflows"])

    def _ask(self, name: str, **keys: object) -> Any:
        return self._handle.ask(name, dumps(keys))

    def _pages(self, name: str, **keys: object) -> Iterator[dict[str, Any]]:
        page = self._ask(name, **keys)
        yield from page[name]
        while "next" in page:
            page = self._ask(name, after=page["next"], **keys)
            yield from page[name]
