"""Schedules, calendars, the runtime and the store."""

import os
import re
import time
from datetime import datetime, timedelta, timezone
from decimal import Decimal
from pathlib import Path

import pytest

import duetime

FILE = 'workflow = "W"\ntimers.remind = { attached_to = "review", after = "2 hours" }'
START = {"do": "start", "instance": "a"}
ENTER = {"do": "enter", "instance": "a", "activity": "review"}


def march(day, hour):
    return datetime(2027, 3, day, hour, tzinfo=timezone.utc)


def kinds(events):
    return [event["event"] for event in events]


def test_next_and_simulate():
    times = duetime.next("0 9 * * MON", now="2027-03-20", zone="Europe/Amsterdam", count=2)
    assert times == [march(22, 8), march(29, 7)]
    commands = [{"at": march(1, 9), **it} for it in (START, ENTER)]
    played = duetime.simulate(FILE, [*commands, {"at": march(2, 9), "do": "advance"}])
    assert kinds(played.events) == ["scheduled", "fired"]
    with pytest.raises(duetime.Error) as raised:
        duetime.simulate(FILE, "\n{}")
    assert raised.value.line == 2


def test_a_calendar_adds_measures_and_tells():
    office = duetime.Calendar('hours = { mon-fri = "09:00-17:00" }\nholidays = ["2027-03-08"]')
    assert office.add(march(5, 16), timedelta(hours=2)) == march(9, 10)
    assert office.subtract(march(9, 10), "PT2H") == march(5, 16)
    assert office.between(march(5, 16), march(9, 10)) == timedelta(hours=2)
    assert [office.is_open(march(day, 10)) for day in (8, 9)] == [False, True]


def test_the_runtime_fires_when_it_is_advanced():
    runtime = duetime.Runtime()
    runtime.deploy(FILE, now=march(1, 9))
    assert kinds(runtime.apply(START, ENTER, now=march(1, 9))) == ["scheduled"]
    assert runtime.next_deadline() == march(1, 11)
    assert runtime.instance("a")["timers"][0]["timer"] == "remind"
    assert kinds(runtime.advance(march(1, 11))) == ["fired"]
    assert runtime.apply({**ENTER, "instance": "b"}, now=march(1, 11))[0]["code"] == "no-instance"
    assert (runtime.next_deadline(), runtime.instance("b")) == (None, None)


def test_a_store_fires_by_itself_after_it_is_opened_again(tmp_path):
    with duetime.Store(tmp_path / "timers.db") as store:
        store.schedule("mail", timedelta(milliseconds=300), context={"Total": Decimal("0.10")})
        store.schedule("other", "PT1H")
        store.cancel("other")
    with duetime.Store(tmp_path / "timers.db") as store:
        [event] = store.claim(wait=timedelta(seconds=30))
        assert (event["instance"], event["context"]) == ("mail", {"Total": Decimal("0.10")})
        assert (store.ack(event["id"]), list(store.timers())) == (1, [])
        began = time.monotonic()
        assert store.claim(wait=timedelta(seconds=0.4)) == []
        assert time.monotonic() - began >= 0.39
    with pytest.raises(duetime.Error, match="clos"):
        store.claim()


def test_a_store_on_a_still_clock_calls_the_hosts_functions():
    def due(day: int) -> datetime:
        return march(day, 12)

    file = 'workflow = "W"\ntimers.t = { kind = "event-subprocess", at = "due($Day)" }'
    with duetime.Store(":memory:", now=march(1, 9), functions={"due": due}) as store:
        with pytest.raises(duetime.Error) as raised:
            store.deploy(file.replace("due(", "dew("))
        assert raised.value.diagnostics[0].code == "unknown-function"
        store.deploy(file)
        store.apply(*({**START, "instance": f"i{n}", "context": {"Day": 2}} for n in range(250)))
        assert (len(list(store.timers())), len(list(store.instances()))) == (250, 250)
        store.apply({"do": "advance", "at": march(3, 0)})
        [event] = store.claim(max=1)
        assert store.extend(event["id"], lease="PT5M") == 1
        assert store.release(event["id"], error="no", dead=True) == 1
        assert [it["id"] for it in store.events(dead=True)] == [event["id"]]
        assert (store.instance("nobody"), len(store.workflows())) == (None, 1)


def test_the_manual_runs(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    page = Path(os.environ["DUETIME_MANUAL"]).read_text("utf-8")
    blocks = re.findall(r"```python\n(.*?)```", page, re.DOTALL)
    assert blocks
    exec("\n".join(blocks), {"__name__": "__main__"})  # noqa: S102
