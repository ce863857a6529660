"""A line chart, described once and drawn by plotly on a page or as SVG in a report."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from html import escape
from typing import NamedTuple

import numpy as np
import plotly.graph_objects as go

from mindmerge_core.views.figures import BLUE, GREY, ORANGE, styled
from mindmerge_core.views.html import Html, element, tag

# Okabe–Ito colours, each with its own dashes, so that colour is never the only signal.
_COLOURS = (ORANGE, BLUE, "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#8c6d31")
_DASHES = ("", "7 3", "2 3", "9 3 2 3", "13 4")
_WIDTH = 420
_HEIGHT = 300
_LEFT = 52
_BOTTOM = 40
_EDGE = 12
_PLOT_WIDTH = _WIDTH - _LEFT - _EDGE
_PLOT_HEIGHT = _HEIGHT - _BOTTOM - _EDGE


class Stroke(NamedTuple):
    colour: str
    dashes: str
    width: float


@dataclass(frozen=True)
class Line:
    name: str
    x: Sequence[float]
    y: Sequence[float]
    style: int | None  # its place in the palette; None for a grey reference line
    low: Sequence[float] = ()  # with intervals, its points are marked
    high: Sequence[float] = ()

    @property
    def stroke(self) -> Stroke:
        if self.style is None:
            return Stroke(GREY, "3 4", 1.2)
        width = 3 if self.style == 0 else 1.6
        return Stroke(_COLOURS[self.style % len(_COLOURS)], _DASHES[self.style % len(_DASHES)], width)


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
        figure.update_xaxes(title=self.axes[0], range=self.x_range)
        figure.update_yaxes(title=self.axes[1], range=self.y_range)
        return figure

    def svg(self) -> Html:
        # The inner svg clips the lines to the plot.
        plot = element("svg", *map(self._draw, reversed(self.lines)), width=_PLOT_WIDTH, height=_PLOT_HEIGHT)
        drawing = element(
            "svg",
            self._grid(),
            *self._labels(),
            plot,
            viewBox=f"{-_LEFT} {-_EDGE} {_WIDTH} {_HEIGHT}",
            font_size=12,
            role="img",
            aria_label=self.title,
        )
        keys = [
            element("span", element("svg", _path("M0 3h28", line.stroke), width=28, height=6), line.name)
            for line in self.lines
        ]
        return element(
            "figure", tag("figcaption", "", self.title), drawing, element("div", *keys, css="mm-legend")
        )

    def _across(self, x: float) -> float:
        left, right = self.x_range
        return _PLOT_WIDTH * (x - left) / (right - left)

    def _down(self, y: float) -> float:
        bottom, top = self.y_range
        return _PLOT_HEIGHT - _PLOT_HEIGHT * (y - bottom) / (top - bottom)

    def _grid(self) -> Html:
        steps = [f"M{self._across(x):.1f} 0V{_PLOT_HEIGHT}" for x in _ticks(self.x_range)]
        steps += [f"M0 {self._down(y):.1f}H{_PLOT_WIDTH}" for y in _ticks(self.y_range)]
        return _path("".join(steps), Stroke("#dde0e4", "", 1))

    def _labels(self) -> Iterator[Html]:
        for x in _ticks(self.x_range):
            yield element(
                "text", f"{x:g}", x=f"{self._across(x):.1f}", y=_PLOT_HEIGHT + 15, text_anchor="middle"
            )
        for y in _ticks(self.y_range):
            yield element("text", f"{y:g}", x=-5, y=f"{self._down(y) + 4:.1f}", text_anchor="end")
        yield element("text", self.axes[0], x=_PLOT_WIDTH / 2, y=_PLOT_HEIGHT + 33, text_anchor="middle")
        upright = f"translate(-40 {_PLOT_HEIGHT / 2}) rotate(-90)"
        yield element("text", self.axes[1], transform=upright, text_anchor="middle")

    def _draw(self, line: Line) -> Html:
        points = [f"{self._across(x):.1f} {self._down(y):.1f}" for x, y in zip(line.x, line.y, strict=True)]
        intervals = [
            f"M{self._across(x):.1f} {self._down(low):.1f}V{self._down(high):.1f}"
            for x, low, high in zip(line.x, line.low, line.high, strict=False)
            if low <= high
        ]
        curve = _path("M" + "L".join(points), line.stroke)
        return curve + _path("".join(intervals), Stroke(line.stroke.colour, "", 1))


def _trace(line: Line) -> go.Scatter:
    colour, dashes, width = line.stroke
    dash = ",".join(f"{length}px" for length in dashes.split()) or "solid"
    trace = go.Scatter(
        x=line.x,
        y=line.y,
        name=escape(line.name),
        mode="lines",
        line={"color": colour, "width": width, "dash": dash},
    )
    if len(line.low):
        trace.mode = "lines+markers"
        trace.error_y = {
            "array": np.subtract(line.high, line.y),
            "arrayminus": np.subtract(line.y, line.low),
            "thickness": 1,
            "width": 0,
        }
    return trace


def _path(steps: str, stroke: Stroke) -> Html:
    dashes = stroke.dashes or "none"
    return element(
        "path", d=steps, fill="none", stroke=stroke.colour, stroke_width=stroke.width, stroke_dasharray=dashes
    )


def _ticks(span: tuple[float, float]) -> list[float]:
    unit = 10 ** np.floor(np.log10((span[1] - span[0]) / 6))
    step = next(unit * n for n in (1, 2, 5, 10) if (span[1] - span[0]) / (unit * n) <= 6)
    return [round(step * n, 9) for n in range(int(np.ceil(span[0] / step)), int(span[1] / step + 1e-9) + 1)]


def calibration_chart(curves: Mapping[str, Sequence[Sequence[float]]]) -> Chart:
    """Each curve is its groups' mean risk, their observed share, and its interval, drawn for the first."""
    lines = []
    for style, (name, (x, y, low, high)) in enumerate(curves.items()):
        lines.append(Line(name, x, y, style, low=low, high=high) if style == 0 else Line(name, x, y, style))
    first = lines[0]
    top = 1.15 * float(np.nanmax([*first.x, *first.y, *first.high, 1e-3]))
    if len(lines) > 1:
        top *= 1.3
    span = (0, min(1.0, top))
    across = "Predicted risk, by tenths" if len(first.x) == 10 else "Predicted risk, in groups"
    lines.append(Line("Perfect", (0, 1), (0, 1), None))
    return Chart("Calibration", (across, "Observed share"), lines, x_range=span, y_range=span)
