"""Draw the first table of the performance page: chart.py PAGE PICTURE"""

import sys
from pathlib import Path

from matplotlib.figure import Figure

_SECONDS = {"s": 1, "ms": 1e-3}
_AHEAD, _BEHIND = "#2b7bba", "#d9772b"


def seconds(cell: str) -> float:
    """Of a time such as "1,200 ms"."""
    number, unit = cell.split()
    return float(number.replace(",", "")) * _SECONDS[unit]


def speeds(page: str) -> dict[str, float]:
    """For each job, the peer's time over ours."""
    table = next(block for block in page.split("\n\n") if block.startswith("|"))
    rows = ([cell.strip() for cell in line.split("|")[1:-1]] for line in table.splitlines()[2:])
    return {
        f"{job}\n{peer}".replace("`", ""): seconds(theirs) / seconds(ours)
        for job, ours, peer, theirs in rows
    }


def draw(found: dict[str, float], picture: str) -> None:
    """Bars that grow from equal speed, the longest at the top."""
    labels = sorted(found, key=found.__getitem__)
    ratios = [found[label] for label in labels]
    figure = Figure(figsize=(8.5, 0.42 * len(labels) + 0.8), layout="constrained")
    axes = figure.subplots()
    colors = [_AHEAD if ratio >= 1 else _BEHIND for ratio in ratios]
    bars = axes.barh(labels, [ratio - 1 for ratio in ratios], left=1, color=colors)
    axes.bar_label(bars, [f"{ratio:.2g}x" for ratio in ratios], padding=3)
    axes.set_xscale("log")
    axes.set_xticks([0.3, 1, 3, 10, 30], ["0.3x", "same", "3x", "10x", "30x"])
    axes.set_xlim(min(ratios) / 1.6, max(ratios) * 1.6)
    axes.set_xlabel("Texel Stack's speed, against the peer named under each job")
    axes.axvline(1, color="black", linewidth=0.8)
    axes.tick_params(axis="y", labelsize=8.5, length=0)
    axes.margins(y=0.01)
    axes.spines[["top", "right", "left"]].set_visible(False)
    figure.savefig(picture, dpi=100)


if __name__ == "__main__":
    draw(speeds(Path(sys.argv[1]).read_text(encoding="utf-8")), sys.argv[2])
