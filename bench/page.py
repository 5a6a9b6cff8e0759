"""Rewrites the figures of the speed page, between its markers, and draws their plot."""

import math
import os
import platform
import re
from collections.abc import Iterable, Mapping
from html import escape
from pathlib import Path

from rows import Race, Row, line

START, END = "<!-- make bench writes from here -->", "<!-- to here -->"
PLOT = "images/speed.svg"
WIDTH, LABELS, MARGIN, STEP = 860, 390, 44, 14
MET, MISSED, GRID = "#1f6fb2", "#c8401f", ("#ddd", "#222")

Sections = Mapping[str, list[Row]]


def machine() -> str:
    models = re.findall(r"model name\s*: (.*)", Path("/proc/cpuinfo").read_text())
    system = platform.freedesktop_os_release().get("PRETTY_NAME", "Linux")
    return (
        f"{len(os.sched_getaffinity(0))} cores of {(models or [platform.machine()])[0]}, {system}"
    )


def by_work(rows: Iterable[Row]) -> list[list[Race]]:
    groups: dict[str, list[Race]] = {}
    for row in rows:
        if isinstance(row, Race):
            groups.setdefault(row.what, []).append(row)
    return list(groups.values())


def table(header: list[str], lines: list[list[str]]) -> list[str]:
    return [line(header), "|---" * len(header) + "|", *map(line, lines), ""] if lines else []


def tables(title: str, rows: list[Row]) -> list[str]:
    """Races, then work that has no peer, then the other targets and any failure."""
    raced, alone = [], []
    for group in by_work(rows):
        what, *columns = zip(*(row.cells() for row in group), strict=True)
        cells = [what[0], *map("<br>".join, columns)]
        if any(row.peers for row in group):
            raced.append(cells)
        else:
            alone.append(cells[:3])
    rest = [row.cells() for row in rows if not isinstance(row, Race)]
    return [
        f"## {title}\n",
        *table(["Work", "Input", "lightmill", "Fastest peer", "Ratio"], raced),
        *table(["Work with no peer", "Input", "lightmill"], alone),
        *table(["Measure", "lightmill", "Against", "Ratio", "Target"], rest),
    ]


def plot(sections: Sections) -> str:
    """A line for each work, and a dot for each of its inputs: filled for the largest."""
    groups = {
        title: by_work(row for row in rows if isinstance(row, Race) and row.peers)
        for title, rows in sections.items()
    }
    powers = [math.log2(row.ratio) for some in groups.values() for group in some for row in group]
    low, high = math.floor(min([0, *powers])), math.ceil(max([2, *powers]))

    def place(power: float) -> float:
        return round(LABELS + (WIDTH - LABELS - 24) * (power - low) / (high - low), 1)

    marks, y = [], MARGIN
    for title, some in groups.items():
        if some:
            y += STEP + 6
            marks.append(f'<text x="8" y="{y + 4}" font-weight="bold">{escape(title)}</text>')
        for group in some:
            y += STEP
            name, xs = group[0].what.replace("`", ""), [place(math.log2(r.ratio)) for r in group]
            marks.append(
                f'<text x="{LABELS - 12}" y="{y + 4}" text-anchor="end">{escape(name)}</text>'
                f'<path d="M{LABELS - 8} {y}H{max(xs)}" stroke="#e4e4e4"/>'
            )
            for row, x in zip(group, xs, strict=True):
                colour = MET if row.ratio >= row.least else MISSED
                fill = colour if row is group[-1] else "white"
                marks.append(f'<circle cx="{x}" cy="{y}" r="4" fill="{fill}" stroke="{colour}"/>')
    grid = [
        f'<path d="M{place(power)} {MARGIN + 6}V{y + 10}" stroke="{GRID[power == 1]}"/>'
        + "".join(
            f'<text x="{place(power)}" y="{at}" text-anchor="middle">{2**power:g}x</text>'
            for at in (MARGIN, y + 24)
        )
        for power in range(low, high + 1)
    ]
    return "\n".join(
        [
            f'<svg xmlns="http://www.w3.org/2000/svg" width="{WIDTH}" height="{y + 34}" '
            'font-family="sans-serif" font-size="11" fill="#222">',
            '<rect width="100%" height="100%" fill="white"/>',
            '<text x="8" y="18" font-size="13">Times as fast as the fastest peer. '
            "A filled dot is the largest input, and red misses its target.</text>",
            *grid,
            *marks,
            "</svg>\n",
        ]
    )


def rewrite(source: Path, page: Path, sections: Sections) -> None:
    """Writes `page` with the prose of `source`, which may be the same file."""
    before, _, rest = source.read_text().partition(START)
    _, found, after = rest.partition(END)
    if not found:
        raise ValueError(f"{source} needs the lines {START} and {END}, in that order")
    lines = [f"Measured on {machine()}.\n", f"![Every ratio, on a log axis]({PLOT})\n"]
    lines += [text for title, rows in sections.items() for text in tables(title, rows)]
    (page.parent / PLOT).parent.mkdir(exist_ok=True)
    (page.parent / PLOT).write_text(plot(sections))
    page.write_text("\n".join([before + START, "", *lines, END + after]))
