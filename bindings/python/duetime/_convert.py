"""Python's values as the native module takes them, and its answers as Python's."""

import dataclasses
import json
from collections.abc import Collection, Mapping
from datetime import date, datetime, timedelta, timezone, tzinfo
from decimal import Decimal
from enum import Enum
from numbers import Integral, Real
from typing import Any, Literal
from uuid import UUID

EPOCH = datetime(1970, 1, 1, tzinfo=timezone.utc)
MILLISECOND = timedelta(milliseconds=1)

_SCALARS = (str, Real, Decimal, date, timedelta, tzinfo, Enum, UUID)


@dataclasses.dataclass(frozen=True)
class Fix:
    """An edit that is safe to apply: `text` replaces `source[start:end]`."""

    start: int
    end: int
    text: str


@dataclasses.dataclass(frozen=True)
class Diagnostic:
    """An error or a warning about `source[start:end]`. Lines and columns count from 1."""

    severity: Literal["error", "warning"]
    code: str
    message: str
    help: str
    start: int
    end: int
    line: int
    column: int
    fix: Fix | None = None


class Error(Exception):
    """Why there is no result. If one of your functions raised, that is its `__cause__`."""

    def __init__(
        self,
        message: str,
        stage: str = "request",
        diagnostics: tuple[Diagnostic, ...] = (),
        line: int | None = None,
    ) -> None:
        super().__init__(message)
        self.stage = stage
        self.diagnostics = diagnostics
        self.line = line


def diagnostics(found: list[dict[str, Any]]) -> tuple[Diagnostic, ...]:
    return tuple(Diagnostic(**{**it, "fix": it.get("fix") and Fix(**it["fix"])}) for it in found)


def warnings(text: str) -> tuple[Diagnostic, ...]:
    return diagnostics(json.loads(text))


def error(text: str) -> Error:
    it = json.loads(text)
    return Error(it["message"], it["error"], diagnostics(it["diagnostics"]), it.get("line"))


def loads(text: str) -> Any:
    return json.loads(text, parse_float=Decimal)


def moment(text: str) -> datetime:
    return datetime.fromisoformat(text.replace("Z", "+00:00"))


def kind_of(value: object) -> str:
    if value is None or isinstance(value, _SCALARS):
        return "scalar"
    if isinstance(value, Mapping):
        return "mapping"
    if callable(value) or isinstance(value, bytes | bytearray):
        return "none"
    return "list" if isinstance(value, Collection) and not hasattr(value, "_fields") else "object"


def simplify(value: object, is_whole: bool) -> object:
    """A plainer value, or else a tuple: JSON, a list's length, and why there is no JSON."""
    match kind_of(value):
        case "scalar":
            return _plain(value)
        case "none":
            return None, None, f"a `{type(value).__name__}` is no value"
        case kind:
            count = len(value) if kind == "list" and isinstance(value, Collection) else None
            try:
                return dumps(value) if is_whole else "", count, ""
            except Error as cause:
                return None, None, str(cause)


def _plain(value: object) -> object:
    match value:
        case Enum():
            return str(value.value) if isinstance(value.value, str) else value.name
        case None | bool():
            return value
        case str():
            return str.__str__(value)
        case Integral():
            return int(value) if -(2**63) <= int(value) < 2**63 else Decimal(int(value))
        case Real():
            return float(value)
        case Decimal():
            return Decimal(value)
        case date():
            return value.isoformat()
        case timedelta():
            return f"PT{Decimal(value // MILLISECOND) / 1000}S"
        case _:
            return str(value)


def dumps(value: object) -> str:
    """JSON that keeps every digit of a Decimal, with an object's public attributes as members."""
    try:
        return _dumps(value)
    except RecursionError:
        raise Error("it nests too deeply, or holds itself") from None


def _dumps(value: Any) -> str:
    match kind_of(value):
        case "scalar":
            plain = _plain(value)
            if isinstance(plain, float | Decimal) and not Decimal(plain).is_finite():
                raise Error(f"{plain} is not a finite number")
            return str(plain) if isinstance(plain, Decimal) else json.dumps(plain)
        case "list":
            return f"[{','.join(map(_dumps, value))}]"
        case "mapping":
            members = value.items()
        case "object":
            members = ((name, getattr(value, name)) for name in _attributes(value))
        case _:
            raise Error(f"a `{type(value).__name__}` is no value")
    return "{" + ",".join(f"{json.dumps(str(_plain(k)))}:{_dumps(v)}" for k, v in members) + "}"


def _attributes(value: object) -> list[str]:
    if dataclasses.is_dataclass(value):
        names = [field.name for field in dataclasses.fields(value)]
    else:
        names = next(filter(None, (getattr(value, it, ()) for it in _LISTS_OF_NAMES)), [])
    return [name for name in names if not name.startswith("_")]


_LISTS_OF_NAMES = ("_fields", "__dict__", "__slots__")
