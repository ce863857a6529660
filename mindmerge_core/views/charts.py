"""A line chart, described once and drawn by plotly on a page or as SVG in a report."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from html import escape

import numpy as np
import plotly.graph_objects as go

from mindmerge_core.views.figures import BLUE, GREY, ORANGE, styled
from mindmerge_core.views.html import tag

# Okabe–Ito colours, each with its own dashes, so that colour is never the only signal.
_COLOURS = (ORANGE, BLUE, "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#8c6d31")
_DASHES = ("", "7 3", "2 3", "9 3 2 3", "13 4")
_WIDTH = 420
_HEIGHT = 300
_LEFT = 52
_BOTTOM = 40
_EDGE = 12


@dataclass(frozen=True)
class Line:
    name: str
    x: Sequence[float]
    y: Sequence[float]
    style: int | None  # its place in the palette; None for a grey reference line
    low: Sequence[float] = ()  # with intervals, its points are marked
    high: Sequence[float] = ()

    @property
    def look(self) -> tuple[str, str, float]:
        if self.style is None:
            return GREY, "3 4", 1.2
        return (
            _COLOURS[self.style % len(_COLOURS)],
            _DASHES[self.style % len(_DASHES)],
            1.6 if self.style else 3,
        )


@dataclass(frozen=True)
class Chart:
    title: str
    axes: tuple[str, str]
    lines: Sequence[Line]
    x_range: tuple[float, float] = (0, 1)
    y_range: tuple[float, float] = (0, 1)

    def figure(self) -> go.Figure:
        figure = styled(go.Figure([_trace(line) for line in self.lines]), 400, has_legend=True)
        figure.update_layout(title=self.title, margin_t=40, legend={"y": -0.2, "yanchor": "top"})
        return figure.update_xaxes(title=self.axes[0], range=self.x_range).update_yaxes(
            title=self.axes[1], range=self.y_range
        )

    def svg(self) -> str:
        width = _WIDTH - _LEFT - _EDGE
        height = _HEIGHT - _BOTTOM - _EDGE
        across = _scale(self.x_range, 0, width)
        up = _scale(self.y_range, height, 0)
        grid = "".join(f"M{across(x):.1f} 0V{height}" for x in _ticks(self.x_range)) + "".join(
            f"M0 {up(y):.1f}H{width}" for y in _ticks(self.y_range)
        )
        labels = [
            f'<text x="{across(x):.1f}" y="{height + 15}" text-anchor="middle">{x:g}</text>'
            for x in _ticks(self.x_range)
        ]
        labels += [
            f'<text x="-5" y="{up(y) + 4:.1f}" text-anchor="end">{y:g}</text>' for y in _ticks(self.y_range)
        ]
        labels += [
            f'<text x="{width / 2}" y="{height + 33}" text-anchor="middle">{escape(self.axes[0])}</text>',
            f'<text transform="translate(-40 {height / 2}) rotate(-90)" text-anchor="middle">'
            f"{escape(self.axes[1])}</text>",
        ]
        paths = []
        for line in reversed(self.lines):
            paths.append(
                _path(
                    "M"
                    + "L".join(f"{across(x):.1f} {up(y):.1f}" for x, y in zip(line.x, line.y, strict=True)),
                    *line.look,
                )
            )
            bars = (
                f"M{across(x):.1f} {up(a):.1f}V{up(b):.1f}"
                for x, a, b in zip(line.x, line.low, line.high, strict=False)
                if a <= b
            )
            paths.append(_path("".join(bars), line.look[0], "", 1))
        key = "".join(
            f'<span><svg width="28" height="6">{_path("M0 3h28", *line.look)}</svg>{escape(line.name)}</span>'
            for line in self.lines
        )
        return (
            f'<figure>{tag("figcaption", "", self.title)}<svg viewBox="{-_LEFT} {-_EDGE} {_WIDTH} {_HEIGHT}" '
            f'font-size="12" role="img" aria-label="{escape(self.title)}">'
            f'{_path(grid, "#dde0e4", "", 1)}{"".join(labels)}<svg width="{width}" height="{height}">'
            f'{"".join(paths)}</svg></svg><div class="mm-legend">{key}</div></figure>'
        )


def _trace(line: Line) -> go.Scatter:
    colour, dashes, width = line.look
    trace = go.Scatter(
        x=line.x, y=line.y, name=escape(line.name), mode="lines+markers" if len(line.low) else "lines"
    )
    if len(line.low):
        trace.error_y = {
            "array": np.subtract(line.high, line.y),
            "arrayminus": np.subtract(line.y, line.low),
            "thickness": 1,
            "width": 0,
        }
    return trace.update(
        line={"color": colour, "width": width, "dash": ",".join(f"{n}px" for n in dashes.split()) or "solid"}
    )


def _path(steps: str, colour: str, dashes: str, width: float) -> str:
    stroke = f'stroke="{colour}" stroke-width="{width}" stroke-dasharray="{dashes or "none"}"'
    return f'<path d="{steps}" fill="none" {stroke}/>'


def _scale(span: tuple[float, float], start: float, end: float) -> Callable[[float], float]:
    return lambda value: start + (end - start) * (value - span[0]) / (span[1] - span[0])


def _ticks(span: tuple[float, float]) -> list[float]:
    unit = 10 ** np.floor(np.log10((span[1] - span[0]) / 6))
    step = next(unit * n for n in (1, 2, 5, 10) if (span[1] - span[0]) / (unit * n) <= 6)
    return [round(step * n, 9) for n in range(int(np.ceil(span[0] / step)), int(span[1] / step + 1e-9) + 1)]


def calibration_chart(curves: Mapping[str, Sequence[Sequence[float]]]) -> Chart:
    """Each curve is its deciles' mean risk, their observed share, and its interval, drawn for the first."""
    lines = [
        Line(name, x, y, n, *((low, high) if n == 0 else ()))
        for n, (name, (x, y, low, high)) in enumerate(curves.items())
    ]
    top = min(
        1.0,
        1.15
        * float(np.nanmax([*lines[0].x, *lines[0].y, *lines[0].high, 1e-3]))
        * (1.3 if len(lines) > 1 else 1),
    )
    return Chart(
        "Calibration",
        ("Predicted risk, by tenths", "Observed share"),
        [*lines, Line("Perfect", (0, 1), (0, 1), None)],
        (0, top),
        (0, top),
    )
