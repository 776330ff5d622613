"""Draws a benchmark's results as SVG: bars that run left or right of 1, on a logarithmic scale."""

import math
from html import escape

from bench.results import Results, ratio, rows_of

WIDTH = 820
LEFT, RIGHT = 230, 760  # the ends of the scale
BAR = 11
COLOURS = {"gantry": "#1f6fb2", "stock": "#b9b9b9"}

Panel = dict[str, dict[str, float]]  # ratios by row, then by column


def panels_of(results: Results) -> dict[str, Panel]:
    """A row is held against CUDA if it has a twin, and otherwise against stock."""
    figures = results.figures
    to_native: Panel = {}
    to_stock: Panel = {}
    for row in rows_of(figures):
        if ratio(figures, row, "gantry", "native"):
            ratios = {column: ratio(figures, row, column, "native") for column in COLOURS}
            to_native[row] = {column: value for column, value in ratios.items() if value}
        elif value := ratio(figures, row, "gantry", "stock"):
            to_stock[row] = {"gantry": value}
    panels = {"Time as a multiple of CUDA's": to_native, "Time as a multiple of stock's": to_stock}
    return {title: panel for title, panel in panels.items() if panel}


def text(x: float, y: float, words: str, anchor: str = "start", style: str = "") -> str:
    return f'<text x="{x:.0f}" y="{y:.0f}" text-anchor="{anchor}"{style}>{escape(words)}</text>'


def box(x: float, y: float, width: float, height: float, colour: str) -> str:
    return f'<rect x="{x:.1f}" y="{y}" width="{width:.1f}" height="{height}" fill="{colour}"/>'


def draw_panel(title: str, panel: Panel, top: int) -> tuple[list[str], int]:
    """Returns the shapes, and the height at which they end."""
    powers = [math.log10(value) for ratios in panel.values() for value in ratios.values()]
    least, most = math.floor(min(*powers, -1)), math.ceil(max(*powers, 1))

    def x_of(value: float) -> float:
        return LEFT + (RIGHT - LEFT) * (math.log10(value) - least) / (most - least)

    bars = []
    y = first = top + 44
    for row, ratios in panel.items():
        bars.append(text(LEFT - 56, y + len(ratios) * BAR / 2 + 4, row, "end"))
        for column, value in ratios.items():
            left, right = sorted((x_of(1), x_of(value)))
            bars.append(box(left, y, max(right - left, 1), BAR - 1, COLOURS[column]))
            x, anchor = (left - 4, "end") if value < 1 else (right + 4, "start")
            label = f"{value:.0f}" if value >= 100 else f"{value:.3g}"
            bars.append(text(x, y + BAR - 2, label, anchor, ' font-size="10"'))
            y += BAR
        y += 7

    scale = [text(16, top + 16, f"{title} (left is faster)", style=' font-weight="bold"')]
    for tick in (10.0**power for power in range(least, most + 1)):
        colour = "#333" if tick == 1 else "#eee"
        scale.append(box(x_of(tick) - 0.5, first - 4, 1, y - first, colour))
        scale.append(text(x_of(tick), first - 9, f"{tick:g}", "middle"))
    return scale + bars, y + 8


def draw(results: Results) -> str:
    shapes = [text(16, 22, results.hardware)]
    for x, (column, colour) in zip((WIDTH - 150, WIDTH - 75), COLOURS.items()):
        shapes += [box(x, 42, BAR, BAR, colour), text(x + BAR + 5, 52, column)]
    bottom = 36
    for title, panel in panels_of(results).items():
        drawn, bottom = draw_panel(title, panel, bottom)
        shapes += drawn
    opening = (
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{WIDTH}" height="{bottom}"'
        ' font-family="sans-serif" font-size="12" fill="#222">'
    )
    return "\n".join([opening, box(0, 0, WIDTH, bottom, "white"), *shapes, "</svg>\n"])
