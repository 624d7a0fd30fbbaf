"""Options as a query."""

import dataclasses
import inspect
import typing
from collections.abc import Callable, Mapping, Sequence
from datetime import datetime, tzinfo
from decimal import Decimal
from typing import Any, Literal, TypedDict

from . import _native
from ._convert import dumps, loads

Time = datetime | str
Zone = tzinfo | str

_TYPES: dict[object, str] = {
    bool: "Boolean",
    int: "Integer",
    Decimal: "Decimal",
    str: "String",
    datetime: "DateTime",
}


@dataclasses.dataclass(frozen=True)
class Function:
    """A function with its types as a schema spells them, in place of annotations."""

    params: Sequence[str]
    returns: str
    call: Callable[..., object]


class Options(TypedDict, total=False):
    """What bears on a text. `schema` is a schema or a JSON Schema, as a mapping or as text."""

    schema: Mapping[str, Any] | str | None
    functions: Mapping[str, Callable[..., object] | Function] | None
    files: Mapping[str, str] | None
    weekdays: Literal["quartz", "spring"] | None
    rounding: Literal["half-up", "half-even"] | None
    first_day_of_week: str | None
    lenient_dates: bool | None
    locale: str | None
    limits: Mapping[str, int] | None


def query(text: object, options: Options, **more: object) -> tuple[str, dict[str, Any]]:
    """The query, and the functions that it names."""
    schema, functions = options.get("schema"), options.get("functions") or {}
    keys = {
        **options,
        **more,
        "text": text,
        "schema": dumps(schema) if isinstance(schema, Mapping) else schema,
        "functions": {name: _signature(function) for name, function in functions.items()},
    }
    calls = {name: it.call if isinstance(it, Function) else it for name, it in functions.items()}
    return dumps({key: value for key, value in keys.items() if value is not None}), calls


def ask(name: str, text: str, options: Options, **more: object) -> Any:
    return loads(_native.answer(name, *query(text, options, **more)))


class Handle:
    def __init__(self, kind: str, text: str, options: Options, **more: object) -> None:
        self._options, self._more = options, more
        self._native = _native.Handle(kind, *query(text, options, **more))

    def ask(self, name: str, text: object = "", **more: object) -> Any:
        return loads(self._native.answer(name, *query(text, self._options, **(self._more | more))))


def _signature(function: Callable[..., object] | Function) -> dict[str, object] | None:
    """`None` where annotations do not tell, which leaves it to the schema."""
    if isinstance(function, Function):
        return {"params": function.params, "returns": function.returns}
    try:
        signature = inspect.signature(function, eval_str=True)
    except (NameError, TypeError, ValueError):
        return None
    needed = [it for it in signature.parameters.values() if it.default is it.empty]
    params = [_type(parameter.annotation) for parameter in needed]
    returns = "Decimal" if signature.return_annotation is float else None
    returns = returns or _type(signature.return_annotation)
    return {"params": params, "returns": returns} if returns and all(params) else None


def _type(annotation: object) -> str | None:
    match [it for it in typing.get_args(annotation) if it is not type(None)]:
        case [optional] if type(None) in typing.get_args(annotation):
            return _TYPES.get(optional)
        case _:
            return _TYPES.get(annotation)
