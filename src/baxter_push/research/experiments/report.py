"""An experiment's findings, as files and as one self-contained HTML page."""

from __future__ import annotations

import base64
import html
import json
from pathlib import Path
from typing import Any, Mapping, NamedTuple, Sequence

from baxter_push.files import write_atomically

_SHOWN = (".png", ".gif")
_STYLE = (
    "body{font:15px/1.5 sans-serif;max-width:70em;margin:2em auto;padding:0 1em}img{max-width:100%}"
    "table{border-collapse:collapse}td,th{border:1px solid #ccc;padding:.2em .7em;text-align:left}"
    "figure{display:inline-block;margin:.5em}"
)


class Findings(NamedTuple):
    """What an experiment returns.

    Attributes:
        title: The page's heading.
        method: What was done, and what differs from the paper's set-up.
        rows: The table of results, one mapping for each row.
        files: Plots and their data, by name. The page shows those that are PNG or GIF.
    """

    title: str
    method: str
    rows: Sequence[Mapping[str, Any]]
    files: Mapping[str, bytes]


def percent(score: Mapping[str, Any]) -> str:
    """A score's success rate, with its interval and sample size."""
    low, high = score["interval"]
    return f"{score['success_rate']:.1%} ({100 * low:.1f} to {100 * high:.1f}, n={score['episodes']})"


def as_text(rows: Sequence[Mapping[str, Any]]) -> str:
    """A Markdown table."""
    lines = [list(rows[0]), ["---"] * len(rows[0]), *(row.values() for row in rows)]
    return "\n".join(f"| {' | '.join(map(str, line))} |" for line in lines)


def _table(rows: Sequence[Mapping[str, Any]]) -> str:
    def line(tag: str, cells: Any) -> str:
        return "<tr>" + "".join(f"<{tag}>{html.escape(str(cell))}</{tag}>" for cell in cells) + "</tr>"

    return f"<table>{line('th', rows[0])}{''.join(line('td', row.values()) for row in rows)}</table>"


def write_report(folder: Path, findings: Findings, runs: Mapping[str, Mapping[str, Any]], command: str) -> Path:
    """Write the findings' files, ``results.json`` and ``report.html``.

    Args:
        folder: Where to write them.
        findings: The experiment's.
        runs: The data of each run that they rest on, by its name.
        command: The command line that repeats them.

    Returns:
        The page's path.
    """
    figures = ""
    for name, content in findings.files.items():
        write_atomically(folder / name, content)
        if not name.endswith(_SHOWN):
            continue
        source = f"data:image/{name[-3:]};base64,{base64.b64encode(content).decode()}"
        figures += f'<figure><img src="{source}"><figcaption>{html.escape(name[:-4])}</figcaption></figure>'
    provenance = [
        {"run": name, "seed": run["seed"], "seconds": round(run["seconds"]), "hardware": run["hardware"]}
        for name, run in runs.items()
    ]
    title = html.escape(findings.title)
    page = (
        f'<!doctype html><html lang="en"><meta charset="utf-8"><title>{title}</title><style>{_STYLE}</style>'
        f"<h1>{title}</h1><p>{html.escape(findings.method)} Ranges in brackets are 95% intervals.</p>"
        f"<p><code>{html.escape(command)}</code></p>{_table(findings.rows)}{figures}<h2>Runs</h2>{_table(provenance)}</html>"
    )
    write_atomically(folder / "results.json", json.dumps({"rows": findings.rows, "runs": provenance}, indent=2))
    write_atomically(folder / "report.html", page)
    return folder / "report.html"
