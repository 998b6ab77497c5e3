"""Regent's lead in each measure as bars on a logarithmic scale, with the targets marked."""

import math
from html import escape

from versus.report import rounded

_WIDTH, _LABELS, _MARGIN, _TOP, _ROW = 860, 300, 110, 56, 22
_MET, _MISSED, _INK, _GRID = "#2b6cb0", "#c05621", "#1a202c", "#cbd5e0"


def _text(x, y, words, anchor="start", weight="normal"):
    style = f'text-anchor="{anchor}" font-weight="{weight}" fill="{_INK}"'
    return f'<text x="{x:.0f}" y="{y:.0f}" {style}>{escape(words)}</text>'


def _line(x, top, bottom, colour, width):
    return f'<path d="M{x:.0f} {top}V{bottom}" stroke="{colour}" stroke-width="{width}"/>'


def svg(rows):
    factors = [value for row in rows for value in (row.factor, row.target, 1)]
    least, most = math.log10(min(factors)) - 0.1, math.log10(max(factors))
    bottom = _TOP + _ROW * len(rows)

    def x_of(factor):
        share = (math.log10(factor) - least) / (most - least)
        return _LABELS + share * (_WIDTH - _LABELS - _MARGIN)

    title = "How many times better Regent is than Apache Kafka (black marks are the targets)"
    parts = ['<rect width="100%" height="100%" fill="white"/>', _text(12, 24, title, weight="bold")]
    for tick in (tick for tick in (1, 3, 10, 30, 100, 300) if math.log10(tick) <= most):
        parts.append(_line(x_of(tick), _TOP - 4, bottom, _GRID, 1))
        parts.append(_text(x_of(tick), _TOP - 10, f"{tick}×", "middle"))
    for n, row in enumerate(rows):
        y, met = _TOP + n * _ROW, row.factor >= row.target
        left, right = sorted((x_of(1), x_of(row.factor)))
        size = f'width="{right - left:.0f}" height="{_ROW - 8}"'
        note = f"{rounded(row.factor)}×" + ("" if met else ", missed")
        parts += [
            _text(_LABELS - 8, y + 15, row.label, "end"),
            f'<rect x="{left:.0f}" y="{y + 4}" {size} fill="{_MET if met else _MISSED}"/>',
            _line(x_of(row.target), y + 1, y + _ROW - 1, _INK, 2),
            _text(max(right, x_of(row.target)) + 6, y + 15, note),
        ]
    frame = f'viewBox="0 0 {_WIDTH} {bottom + 12}" font-family="sans-serif" font-size="12"'
    return "\n".join([f'<svg xmlns="http://www.w3.org/2000/svg" {frame}>', *parts, "</svg>\n"])
