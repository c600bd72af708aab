"""The base of every typed setting, and how YAML and mappings become one."""

from __future__ import annotations

import difflib
import io
from pathlib import Path
from typing import Any, Iterator, Literal, Mapping, Tuple, TypeVar, get_args

import pydantic
from ruamel.yaml import YAML, YAMLError
from typing_extensions import Annotated

from baxter_push.errors import InputError
from baxter_push.files import read_text

S = TypeVar("S", bound="Settings")

_LONGEST_LENGTH = 3  # Metres. Nothing on a table or a robot is longer.
_MISSPELLING = 0.75  # How alike, from 0 to 1, an unknown key and one of the same section must be.
_SHOWN_VALUE = 60  # Characters of a refused value.
_SHOWN_YAML_ERROR = 300  # Characters.


def _in_metres(value: float) -> float:
    if abs(value) > _LONGEST_LENGTH:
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
        if isinstance(given, Mapping):
            for key in given:
                if key not in cls.model_fields:
                    raise ValueError(f"unknown key '{key}'; {cls._suggest(str(key))}")
        return given

    @classmethod
    def _suggest(cls, key: str) -> str:
        """A hint for an unknown key: a like one in this section, or else in a section below it, or else a list."""
        close = difflib.get_close_matches(key, list(cls.model_fields), n=1, cutoff=_MISSPELLING)
        if close:
            return f"did you mean '{close[0]}'?"
        deepest_first = sorted(cls._paths(), key=lambda path: -path.count("."))
        shallowest_path = {path.split(".")[-1]: path for path in deepest_first}
        close = difflib.get_close_matches(key, list(shallowest_path), n=1)
        if close:
            return f"did you mean '{shallowest_path[close[0]]}'?"
        return f"the keys are {', '.join(cls.model_fields)}"

    @classmethod
    def _paths(cls) -> Iterator[str]:
        """Every key in this section and below it, with dots between the levels."""
        for name, field in cls.model_fields.items():
            yield name
            if isinstance(field.default, Settings):
                yield from (f"{name}.{path}" for path in field.default._paths())

    @classmethod
    def parse(cls: type[S], values: Any, source: str) -> S:
        """Validate settings that a user gave.

        Args:
            values: A mapping of keys to values, with a mapping for each section.
            source: Where they came from, such as a file's name.

        Raises:
            InputError: For the first fault. It names the source, the key and what was wrong.
        """
        try:
            return cls.model_validate(values)
        except pydantic.ValidationError as error:
            first = error.errors()[0]
            message = first["msg"].replace("Value error, ", "")
            if first["type"] not in ("value_error", "missing"):
                message += f", got {first['input']!r:.{_SHOWN_VALUE}}"
            key = ".".join(str(level) for level in first["loc"])
            raise InputError(": ".join(part for part in (source, key, message) if part)) from None

    def overlaid(self: S, values: Mapping[str, Any], source: str = "settings") -> S:
        """Make a copy with some values changed.

        Args:
            values: A nested mapping of only the keys to change.
            source: Where they came from, for messages.

        Raises:
            InputError: If a key is unknown, or the result is not valid.
        """
        return self.parse(merged(self.model_dump(), values), source)

    def to_yaml(self) -> str:
        """Every value as YAML, in the order in which the fields are declared."""
        yaml = YAML(typ="safe", pure=True)
        yaml.sort_base_mapping_type_on_output = False  # type: ignore[assignment]
        text = io.StringIO()
        yaml.dump(self.model_dump(mode="json"), text)
        return text.getvalue()

    def differences(self: S, other: S) -> list[str]:
        """List the values that differ, each as "key is ours, not theirs".

        Args:
            other: Settings of the same class.
        """
        found = []
        for name, ours in self:
            theirs = getattr(other, name)
            if isinstance(ours, Settings) and isinstance(theirs, Settings):
                found += [f"{name}.{line}" for line in ours.differences(theirs)]
            elif ours != theirs:
                found.append(f"{name} is {ours}, not {theirs}")
        return found


class Stored(Settings):
    """The content of a file that we write, and that later releases may write differently."""

    format_version: Literal[1] = pydantic.Field(description="The version of the file's format")

    @pydantic.model_validator(mode="before")
    @classmethod
    def _not_from_a_later_release(cls, given: Any) -> Any:
        """This comes before the check of the keys, since a later version may have others."""
        version = given.get("format_version") if isinstance(given, Mapping) else None
        newest = max(get_args(cls.model_fields["format_version"].annotation))
        if isinstance(version, int) and version > newest:
            raise ValueError(f"its format version is {version}, but this release reads {newest}; upgrade baxter_push")
        return given


def merged(base: Mapping[str, Any], over: Mapping[str, Any]) -> dict[str, Any]:
    """Lay one nested mapping over another, and leave both as they are.

    Args:
        base: The values to start from.
        over: Those that replace them. A section that is None, as an empty one in YAML is, changes nothing.
    """
    result = dict(base)
    for key, value in over.items():
        if isinstance(base.get(key), Mapping) and (value is None or isinstance(value, Mapping)):
            result[key] = merged(base[key], value or {})
        else:
            result[key] = value
    return result


def parse_yaml(text: str, source: str) -> Any:
    """Parse YAML into plain values.

    Args:
        text: The YAML.
        source: Where it came from, for messages.

    Raises:
        InputError: If it is not valid.
    """
    try:
        return YAML(typ="safe", pure=True).load(text)
    except (YAMLError, RecursionError) as error:
        one_line = " ".join(str(error).split())
        raise InputError(f"{source}: not valid YAML: {one_line[:_SHOWN_YAML_ERROR]}") from None


def read_mapping(path: Path) -> dict[str, Any]:
    """Read a YAML file of keys and values. One with only comments is an empty mapping.

    Args:
        path: The file.

    Raises:
        InputError: If it cannot be read, or holds anything but a mapping.
    """
    values = parse_yaml(read_text(path, limit_mb=1), str(path))
    if values is None:
        return {}
    if not isinstance(values, dict):
        raise InputError(f"{path}: expected 'key: value' lines, got a {type(values).__name__}")
    return values
