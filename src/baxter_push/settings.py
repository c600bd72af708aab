"""The base of every typed setting, and how YAML and mappings become one."""

from __future__ import annotations

import difflib
import io
from pathlib import Path
from typing import Any, Iterator, Mapping, Tuple, TypeVar

import pydantic
from ruamel.yaml import YAML, YAMLError
from typing_extensions import Annotated

from baxter_push.errors import InputError
from baxter_push.files import read_text

S = TypeVar("S", bound="Settings")


def _in_metres(value: float) -> float:
    if abs(value) > 3:
        raise ValueError(f"{value:g} is too large for a length in metres; is it in cm or mm?")
    return value


def _ordered(span: tuple[float, float]) -> tuple[float, float]:
    if span[0] > span[1]:
        raise ValueError(f"expected [low, high], got {list(span)}")
    return span


Metres = Annotated[float, pydantic.AfterValidator(_in_metres)]
Length = Annotated[Metres, pydantic.Field(gt=0)]
Margin = Annotated[Metres, pydantic.Field(ge=0)]
Span = Annotated[Tuple[Metres, Metres], pydantic.AfterValidator(_ordered)]
CountSpan = Annotated[Tuple[pydantic.NonNegativeInt, pydantic.NonNegativeInt], pydantic.AfterValidator(_ordered)]
Point = Tuple[Metres, Metres, Metres]
Share = Annotated[float, pydantic.Field(ge=0, le=1)]
Colour = Tuple[Share, Share, Share]


class Settings(pydantic.BaseModel):
    """Immutable, finite, and strict about its keys."""

    model_config = pydantic.ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False, defer_build=True)

    @pydantic.model_validator(mode="before")
    @classmethod
    def _known_keys(cls, given: Any) -> Any:
        for key in given if isinstance(given, Mapping) else ():
            if key not in cls.model_fields:
                raise ValueError(f"unknown key '{key}'; {cls._suggest(str(key))}")
        return given

    @classmethod
    def _suggest(cls, key: str) -> str:
        paths = sorted(cls._paths(), key=lambda path: -path.count("."))
        by_name = {path.rpartition(".")[2]: path for path in paths}
        close = difflib.get_close_matches(key, list(cls.model_fields), n=1, cutoff=0.75) or [
            by_name[name] for name in difflib.get_close_matches(key, list(by_name), n=1)
        ]
        return f"did you mean '{close[0]}'?" if close else f"the keys are {', '.join(cls.model_fields)}"

    @classmethod
    def _paths(cls) -> Iterator[str]:
        for name, field in cls.model_fields.items():
            yield name
            if isinstance(field.default, Settings):
                yield from (f"{name}.{path}" for path in field.default._paths())

    @classmethod
    def parse(cls: type[S], values: Any, source: str) -> S:
        """Validate ``values``; an error names ``source``, the key and what was wrong."""
        try:
            return cls.model_validate(values)
        except pydantic.ValidationError as error:
            first = error.errors()[0]
            message = first["msg"].replace("Value error, ", "")
            if first["type"] not in ("value_error", "missing"):
                message += f", got {first['input']!r:.60}"
            key = ".".join(map(str, first["loc"]))
            raise InputError(": ".join(filter(None, [source, key, message]))) from None

    def overlaid(self: S, values: Mapping[str, Any], source: str = "settings") -> S:
        """A copy with a partial, nested mapping laid over it."""
        return self.parse(merged(self.model_dump(), values), source)

    def to_yaml(self) -> str:
        yaml, text = YAML(typ="safe", pure=True), io.StringIO()
        yaml.sort_base_mapping_type_on_output = False  # type: ignore[assignment]
        yaml.dump(self.model_dump(mode="json"), text)
        return text.getvalue()

    def differences(self: S, other: S) -> list[str]:
        """``key: ours, not theirs`` for each leaf that differs."""
        found = []
        for name, ours in self:
            theirs = getattr(other, name)
            if isinstance(ours, Settings) and isinstance(theirs, Settings):
                found += [f"{name}.{line}" for line in ours.differences(theirs)]
            elif ours != theirs:
                found.append(f"{name} is {ours}, not {theirs}")
        return found


def merged(base: Mapping[str, Any], over: Mapping[str, Any]) -> dict[str, Any]:
    result = dict(base)
    for key, value in over.items():
        if isinstance(base.get(key), Mapping) and (value is None or isinstance(value, Mapping)):
            result[key] = merged(base[key], value or {})
        else:
            result[key] = value
    return result


def parse_yaml(text: str, source: str) -> Any:
    try:
        return YAML(typ="safe", pure=True).load(text)
    except (YAMLError, RecursionError) as error:
        raise InputError(f"{source}: not valid YAML: {' '.join(str(error).split()):.300}") from None


def read_mapping(path: Path) -> dict[str, Any]:
    values = parse_yaml(read_text(path, limit_mb=1), str(path))
    if not isinstance(values, (dict, type(None))):
        raise InputError(f"{path}: expected 'key: value' lines, got a {type(values).__name__}")
    return values or {}
