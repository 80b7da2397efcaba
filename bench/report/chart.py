"""The main table as an SVG bar chart."""

import math

from .results import Row

WIDTH, LEFT, RIGHT, TOP, BAR, GAP = 760, 90, 50, 70, 11, 12
SERIES = [("library", "over the best library", "#1b6ca8"), ("halide", "over Halide", "#e08a1e")]


def text(x: float, y: float, words: str, anchor: str = "start", size: int = 12) -> str:
    return f'<text x="{x:.0f}" y="{y:.0f}" text-anchor="{anchor}" font-size="{size}">{words}</text>'


def box(x: float, y: float, width: float, height: float, colour: str) -> str:
    return f'<rect x="{x:.1f}" y="{y:.0f}" width="{width:.1f}" height="{height}" fill="{colour}"/>'


def draw(rows: list[Row]) -> str:
    """Bars start at 1x on a logarithmic axis, so that a loss points left as far as a win right."""
    speedups = [[row.speedup(row.fastest(role)) or 1 for role, _, _ in SERIES] for row in rows]
    every = [value for values in speedups for value in values]
    low = math.floor(math.log2(min(0.7, min(every) / 1.2)))
    high = math.ceil(math.log2(max(2, *every)))
    pitch = len(SERIES) * BAR + GAP
    bottom = TOP + len(rows) * pitch

    def place(speedup: float) -> float:
        return LEFT + (math.log2(speedup) - low) / (high - low) * (WIDTH - LEFT - RIGHT)

    parts = [box(0, 0, WIDTH, bottom + 30, "white"),
             text(LEFT, 24, "How many times as fast jitcv is, on one thread", size=15)]
    for index, (_, label, colour) in enumerate(SERIES):
        parts += [box(LEFT + 180 * index, 38, BAR, BAR, colour),
                  text(LEFT + 180 * index + 16, 48, label)]
    for power in range(low, high + 1):
        parts += [box(place(2**power), TOP - 6, 1, bottom - TOP, "#ddd" if power else "#333"),
                  text(place(2**power), bottom + 12, f"{2**power:g}x", "middle")]
    for index, (row, values) in enumerate(zip(rows, speedups)):
        top = TOP + index * pitch
        parts.append(text(LEFT - 10, top + BAR + 4, row.name, "end"))
        for offset, (value, (_, _, colour)) in enumerate(zip(values, SERIES)):
            start, end = sorted((place(1), place(value)))
            parts += [box(start, top + offset * BAR, end - start, BAR - 1, colour),
                      text(end + 4, top + offset * BAR + 9, f"{value:.2f}", size=10)]
    return "\n".join([f'<svg xmlns="http://www.w3.org/2000/svg" width="{WIDTH}" '
                      f'height="{bottom + 30}" font-family="sans-serif">', *parts, "</svg>\n"])
