"""Every setting with its description, as Markdown. ``docs/settings.md`` is this page for the defaults."""

from __future__ import annotations

import inspect
import json
import typing
from typing import Any, Iterator

from pydantic.fields import FieldInfo

from baxter_push.settings import Settings

_INTRODUCTION = """# Settings

`baxter-push config --describe` prints this page, and takes `--recipe`, `--config` and `--set` too.
[Configuration](configuration.md) says how to change a setting. Lengths are in metres, and a pair is `[low, high]`
unless it says otherwise.
"""
_TABLE_HEAD = ["| Key | Value | Meaning |", "|---|---|---|"]


def settings_page(config: Settings) -> str:
    """A table for each section of ``config``, and first one for the keys that are in none."""
    loose = []
    sections = []
    for name, value in config:
        field = type(config).model_fields[name]
        if isinstance(value, Settings):
            summary = (inspect.getdoc(value) or "").partition("\n")[0]
            sections += ["", f"## `{name}`", "", summary, "", *_TABLE_HEAD, *_rows(value, f"{name}.")]
        else:
            loose.append(_row(name, value, field))
    return "\n".join([_INTRODUCTION, *_TABLE_HEAD, *loose, *sections]) + "\n"


def _rows(section: Settings, prefix: str) -> Iterator[str]:
    values = section.model_dump(mode="json")
    for name, value in section:
        field = type(section).model_fields[name]
        if isinstance(value, Settings):
            if field.description:
                yield f"| `{prefix}{name}` | | {field.description} |"
            yield from _rows(value, f"{prefix}{name}.")
        else:
            yield _row(prefix + name, values[name], field)


def _row(key: str, value: Any, field: FieldInfo) -> str:
    meaning = field.description or ""
    if typing.get_origin(field.annotation) is typing.Literal:
        choices = ", ".join(f"`{choice}`" for choice in typing.get_args(field.annotation))
        meaning = f"{meaning}. One of {choices}"
    return f"| `{key}` | `{json.dumps(value)}` | {meaning} |"
