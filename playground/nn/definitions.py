"""Where a part is defined: to show its lines, and to point at the line of a user's mistake."""

import inspect
import re
import traceback
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property, wraps
from pathlib import Path
from textwrap import dedent
from typing import Any, TypeVar, cast

from playground.errors import PlaygroundError
from playground.tensor import Tensor

Formula = TypeVar("Formula", bound=Callable[..., Any])
USE_TENSORS = (
    " A formula works on tensors, not on numbers or arrays: use T.exp(x), T.sum(x, axis) and so "
    "on, after `from playground import tensor as T`."
)


class FaultyPart(PlaygroundError):
    """A mistake in a user's own part."""


@dataclass(eq=False)
class Definition:
    noun: str
    name: str
    own: bool  # the user's, rather than built in
    file: str
    line: int
    formula: Callable[..., Any] | None = None

    @cached_property
    def source(self) -> str:
        """Its formula, and then the public functions of the same file that this names."""
        assert self.formula
        formula = inspect.unwrap(self.formula)
        try:
            text = _lines_of(formula)
            names = dict.fromkeys([*formula.__code__.co_names, *re.findall(r"`(\w+)`", text)])
            named = (formula.__globals__.get(name) for name in names if name[0] != "_")
            helpers = [
                _lines_of(each)
                for each in named
                if inspect.isfunction(each) and each.__module__ == formula.__module__
            ]
        except (OSError, TypeError):  # it was typed at a prompt, or is no plain function
            return ""
        return "\n\n".join(dict.fromkeys([text, *helpers]))

    def watched(self, formula: Formula, check: Callable[..., str | None]) -> Formula:
        """The formula, which if it is the user's explains its mistakes.

        `check` is handed the result and the arguments, and says what is wrong with the result.
        """
        self.formula = formula
        if not self.own:
            return formula
        _ = self.source  # now, before the file is edited again

        @wraps(formula)
        def watched_formula(*arguments: Any, **options: Any) -> Any:
            try:
                result = formula(*arguments, **options)
            except PlaygroundError:
                raise
            except Exception as error:
                raise self.fault(described(error), line_in(self.file, error)) from error
            if result is None:
                raise self.fault("It returns nothing. End it with `return`.")
            for each in result if isinstance(result, tuple) else [result]:
                if not isinstance(each, Tensor):
                    raise self.fault(f"It returns {type(each).__name__}, not a tensor.")
            if fault := check(result, *arguments):
                raise self.fault(fault)
            return result

        return cast(Formula, watched_formula)

    def try_out(self, trial: Callable[[], object], any_size: bool = True) -> None:
        """Find a user's mistakes at once. A part need not suit the sizes made up for the trial,
        unless it is meant for `any_size`."""
        try:
            if self.own:
                trial()
        except FaultyPart as fault:
            if any_size or not isinstance(
                fault.__cause__, ValueError | IndexError | AssertionError
            ):
                raise

    def fault(self, what: str, line: int | None = None) -> FaultyPart:
        place = f"{Path(self.file).name}, line {line or self.line}"
        return FaultyPart(f"The {self.noun} “{self.name}” ({place}): {what}")


def described(error: BaseException) -> str:
    text = error.msg if isinstance(error, SyntaxError) else str(error)
    misused = isinstance(error, TypeError | AttributeError) and "Tensor" in text
    return f"{type(error).__name__}: {text.rstrip('.')}.{USE_TENSORS * misused}"


def line_in(file: str, error: BaseException) -> int | None:
    """The last line of a file that ran before the error."""
    if isinstance(error, SyntaxError) and error.filename == file:
        return error.lineno
    frames = reversed(traceback.extract_tb(error.__traceback__))
    return next((frame.lineno for frame in frames if frame.filename == file), None)


def same_shape(result: Any, given: Tensor) -> str | None:
    """A check for `watched`."""
    if (shape := getattr(result, "shape", "several values")) == given.shape:
        return None
    return f"It must keep the shape that it is given, but turns {given.shape} into {shape}."


def _lines_of(function: Callable[..., Any]) -> str:
    """Without its decorators."""
    return re.sub(r"(?ms)\A@.*?^(?=def )", "", dedent(inspect.getsource(function))).rstrip()
