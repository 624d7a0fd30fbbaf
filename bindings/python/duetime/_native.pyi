from collections.abc import Callable
from datetime import datetime, tzinfo
from typing import Any, TypeAlias, final

from ._convert import Diagnostic

_Functions: TypeAlias = dict[str, Callable[..., object]]

@final
class Rule:
    @property
    def warnings(self) -> tuple[Diagnostic, ...]: ...
    def evaluate(
        self,
        context: object = None,
        *,
        now: datetime | str | None = None,
        zone: tzinfo | str | None = None,
    ) -> Any: ...

@final
class Handle:
    def __new__(cls, kind: str, query: str, functions: _Functions) -> Handle: ...
    def answer(self, name: str, query: str, functions: _Functions) -> str: ...

def answer(name: str, query: str, functions: _Functions) -> str: ...
def compile(query: str, functions: _Functions) -> Rule: ...
