"""`report.json` for programs, and `report.html` for people."""

import json
from collections import Counter
from html import escape
from pathlib import Path
from string import Template
from typing import Any

from ..saving import write_text
from .job import FAILED, Result


def summary(results: list[Result]) -> str:
    """The counts in a line."""
    counts = Counter(each.status for each in results)
    parts = [f"{count} {status}" for status, count in sorted(counts.items())]
    if found := sum(bool(each.findings) for each in results):
        parts.append(f"{found} with findings")
    return f"{len(results)} file{'s' * (len(results) != 1)}: {', '.join(parts)}"


def write_reports(results: list[Result], folder: Path) -> Path:
    """Write both, failures first and findings next, and give the page's path."""
    results = sorted(
        results, key=lambda each: (each.status != FAILED, not each.findings, each.source)
    )
    files = [
        vars(each) | {"objects": list(map(_without_pictures, each.objects))} for each in results
    ]
    write_text(
        folder / "report.json",
        json.dumps({"version": 1, "files": files}, indent=1, ensure_ascii=False) + "\n",
    )
    page = Template(Path(__file__).with_name("report.html").read_text(encoding="utf-8"))
    write_text(
        folder / "report.html",
        page.substitute(summary=escape(summary(results)), files="\n".join(map(_section, results))),
    )
    return folder / "report.html"


def _without_pictures(obj: dict[str, Any]) -> dict[str, Any]:
    return obj | {
        "uv_maps": [
            {key: value for key, value in each.items() if key != "picture"}
            for each in obj["uv_maps"]
        ]
    }


def _section(result: Result) -> str:
    mood = "bad" if result.status == FAILED else "warn" if result.findings else "good"
    error = f"<pre>{escape(result.error)}</pre>" if result.error else ""
    findings = "".join(f"<li>{escape(each)}</li>" for each in result.findings)
    objects = sorted(result.objects, key=lambda obj: not obj["findings"])
    cards = "".join(_card(obj, each) for obj in objects for each in obj["uv_maps"])
    return (
        f'<section class="{mood}"><h2><span>{escape(result.status)}</span> {escape(result.source)}'
        f"<small>{result.seconds:.1f} "
        f"s</small></h2>{error}<ul>{findings}</ul><div>{cards}</div></section>"
    )


def _card(obj: dict[str, Any], uv_map: dict[str, Any]) -> str:
    facts = {
        "Density": f"{uv_map['density']:,.1f} px/m",
        "Coverage": f"{uv_map['coverage']:.0%}",
        "Stretch": f"{uv_map['stretch']:.3f}",
        "Islands": f"{uv_map['islands']:,}",
        "Triangles": f"{obj['triangles']:,}",
    }
    rows = "".join(f"<dt>{name}</dt><dd>{value}</dd>" for name, value in facts.items())
    name, size = escape(obj["name"]), "{} &times; {}".format(*uv_map["texture_size"])
    return (
        f'<figure><img alt="The UV layout of {name}" '
        f'src="data:image/png;base64,{escape(uv_map["picture"])}">'
        f"<figcaption><b>{name}</b><small>{escape(uv_map['name'])}, "
        f"{size}</small><dl>{rows}</dl></figcaption></figure>"
    )
