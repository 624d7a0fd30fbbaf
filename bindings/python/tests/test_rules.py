"""Compiled expressions on Python's own objects."""

import enum
import json
import os
import sys
import types
from collections import namedtuple
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from datetime import date, datetime, timedelta, timezone
from decimal import Decimal
from pathlib import Path
from zoneinfo import ZoneInfo

import pydantic
import pytest

import duetime

UTC = timezone.utc
VIP = """if $WorkflowContext/isVIPUser
then addDays([%CurrentDateTime%], 2) else addWeeks([%CurrentDateTime%], 2)"""


def value(expression, context=None, **options):
    return duetime.compile(expression, **options).evaluate(context)


def vectors():
    for name in ["documented", "jdk", "zone-rules", "locales"]:
        text = (Path(os.environ["DUETIME_VECTORS"]) / f"{name}.jsonl").read_text("utf-8")
        yield from (json.loads(line, parse_float=Decimal) for line in text.split("\n") if line)


def test_the_expression_vectors():
    types = {"Decimal": Decimal, "DateTime": lambda it: datetime.fromisoformat(it[:-1] + "+00:00")}
    cases = list(vectors())
    for case in cases:
        try:
            rule = duetime.compile(case["expr"], schema=case.get("schema"))
            got = rule.evaluate(case.get("context"), now=case.get("now"), zone=case.get("zone"))
        except duetime.Error as error:
            assert error.stage == case.get("error"), (case["id"], error)
            continue
        want = types.get(case["want"]["type"], lambda it: it)(case["want"].get("value"))
        assert (type(got), got) == (type(want), want), case["id"]
    assert len(cases) > 2000


def test_both_answers_of_the_vip_expression():
    rule, now = duetime.compile(VIP), datetime(2027, 3, 27, 11, tzinfo=UTC)
    for zone in ["Europe/Amsterdam", ZoneInfo("Europe/Amsterdam")]:
        due = [
            rule.evaluate({"WorkflowContext": {"isVIPUser": vip}}, now=now, zone=zone)
            for vip in (True, False)
        ]
        assert due == [datetime(2027, 3, 29, 10, tzinfo=UTC), datetime(2027, 4, 10, 10, tzinfo=UTC)]


def test_the_present_is_the_clocks_unless_given():
    assert abs(value("[%CurrentDateTime%]") - datetime.now(UTC)) < timedelta(minutes=1)
    year = datetime.now(UTC).year
    assert value(f"parseDateTime('{year % 100}', 'yy')").year == year


@dataclass
class Order:
    Total: Decimal
    Lines: list


def test_every_kind_of_object_is_a_context():
    members = {"Total": Decimal("0.10"), "Lines": [{}, {}]}
    kinds = [dict, Order, types.SimpleNamespace, namedtuple("Row", members)]
    orders = [kind(**members) for kind in kinds] + [types.MappingProxyType(members)]
    rule = duetime.compile("$Order/Total * 3 + length($Order/Lines)")
    assert [rule.evaluate({"Order": it}) for it in orders * 2] == [Decimal("2.30")] * 10
    assert [value("$Order", {"Order": it}) for it in orders] == [members] * 5
    assert value("$Total", orders[1]) == Decimal("0.1")
    assert value("$x + 1", '{"x": 0.10000000000000000000001}') == Decimal(
        "1.10000000000000000000001"
    )


def test_only_what_is_read_is_touched():
    class Lazy:
        Total = 5

        @property
        def Other(self):
            raise RuntimeError("touched")

    assert value("$Order != empty and $Order/Total = 5", {"Order": Lazy()})
    with pytest.raises(RuntimeError, match="touched"):
        value("$Order/Other", {"Order": Lazy()})


def test_values_keep_their_meaning():
    class Status(enum.Enum):
        Paid = 1

    assert value("$s = Sales.Status.Paid", {"s": Status.Paid}) is True
    assert value("$n + 1", {"n": 10**30}) == Decimal(10**30 + 1)
    assert value("$x + 0.2", {"x": 0.1}) == Decimal("0.3")
    assert value("$missing") is None
    rule = duetime.compile("addDays($d, 0)")
    for given in [date(2027, 1, 16), datetime(2027, 1, 16), "2027-01-16"]:
        assert rule.evaluate({"d": given}, zone="Asia/Tokyo") == datetime(
            2027, 1, 15, 15, tzinfo=UTC
        )
    for year in [1, 1969, 2027, 9999]:
        at = datetime(year, 12, 30, 1, 2, 3, 123_000, UTC)
        for extra in [0, 999]:
            assert rule.evaluate({"d": at + timedelta(microseconds=extra)}) == at


def test_an_expression_cannot_reach_the_interpreter():
    assert value("$Order/__class__ = empty", {"Order": Order(Decimal(1), [])})


@pytest.mark.parametrize(
    ("given", "cause"),
    [
        ({"a": {"b": float("nan")}}, "not a finite number"),
        ({"a": {"b": Decimal("Infinity")}}, "not a finite number"),
        ({"a": {"b": print}}, "is no value"),
        ({"a": {"b": "\ud800"}}, "not valid Unicode"),
        ({"a": 5}, "of a `int`"),
        ({"a": [1]}, "of a `list`"),
    ],
)
def test_what_is_no_value_is_named(given, cause):
    with pytest.raises(duetime.Error, match=rf"`\$a/b` in the context .*{cause}"):
        value("$a/b", given)


def test_an_object_that_holds_itself_is_refused():
    circle = {}
    circle["self"] = circle
    with pytest.raises(duetime.Error, match="holds itself"):
        value("$a", {"a": circle})


def test_an_error_carries_its_diagnostics_in_code_points():
    text = "'😀' + addDay($Due, 2)"
    with pytest.raises(duetime.Error) as raised:
        duetime.compile(text)
    [found] = raised.value.diagnostics
    assert (text[found.start : found.end], found.fix.text) == ("addDay", "addDays")
    assert duetime.check(text).diagnostics == (found,)
    assert duetime.check("1 + 1").type == "Integer"
    with pytest.raises(duetime.Error, match="unknown option `shema`"):
        duetime.compile("1", shema={})


def test_functions_take_their_types_from_annotations_the_schema_or_the_caller():
    def half(amount: Decimal | None) -> Decimal:
        return (amount or Decimal(0)) / 2

    schema = {"functions": {"half": {"params": ["Decimal"], "returns": "Decimal"}}}
    given = duetime.Function(["Decimal"], "Decimal", lambda it: it / 2)
    assert value("half(3) + half(empty)", functions={"half": half}) == Decimal("1.5")
    assert value("half(3)", functions={"half": given}) == Decimal("1.5")
    assert value("half(3)", functions={"half": given.call}, schema=schema) == Decimal("1.5")
    with pytest.raises(duetime.Error, match="types of `half` are unknown"):
        value("half(3)", functions={"half": given.call})


def test_what_a_function_raises_is_the_cause():
    def fail(how: str) -> bool:
        raise {"value": ValueError, "interrupt": KeyboardInterrupt}[how]("no")

    with pytest.raises(duetime.Error, match="ValueError: no") as raised:
        value("fail('value')", functions={"fail": fail})
    assert isinstance(raised.value.__cause__, ValueError)
    with pytest.raises(KeyboardInterrupt):
        value("fail('interrupt')", functions={"fail": fail})


def test_threads_share_a_rule_whose_function_evaluates_another():
    inner = duetime.compile("$n * 2")
    twice = duetime.Function(["Integer"], "Integer", lambda n: inner.evaluate({"n": n}))
    rule = duetime.compile("(" * 90 + "twice($n) + $n" + ")" * 90, functions={"twice": twice})
    sys.setswitchinterval(1e-5)
    with ThreadPoolExecutor(4) as pool:
        got = list(pool.map(lambda n: rule.evaluate({"n": n}), range(2000)))
    assert got == list(range(0, 6000, 3))


def test_explain_gives_the_value_of_each_part():
    parts = duetime.explain("$a * 2 + 1", {"a": Decimal("1.5")})["parts"]
    assert [part["text"] for part in parts] == ["4", "3", "1.5"]


def test_pydantic_gives_the_schema():
    class Placed(pydantic.BaseModel):
        placed_at: datetime
        total: Decimal

    class Context(pydantic.BaseModel):
        Order: Placed

    schema = Context.model_json_schema()
    context = Context(Order={"placed_at": "2027-01-16T10:00Z", "total": "99.50"})
    assert value("$Order/total * 2", context, schema=schema) == 199
    with pytest.raises(duetime.Error, match="placed_at"):
        duetime.compile("$Order/placedAt", schema=schema)
