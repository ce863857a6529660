"""Plotly figures. Plotly reads tags in its labels, so users' text is escaped."""

from html import escape

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from mindmerge_core.preparation.plan import Plan
from mindmerge_core.preparation.roles import MOST_MISSING
from mindmerge_core.variables.bands import Bands
from mindmerge_core.variables.variable import Variable

BLUE = "#0072b2"
ORANGE = "#d55e00"
GREY = "#8a8f98"
_MOST_BARS = 60
_LEVELS = {"low": (BLUE, "\\"), "normal": (GREY, ""), "high": (ORANGE, "/"), "": (GREY, "")}


def styled(figure: go.Figure, height: int, has_legend: bool = False) -> go.Figure:
    margin = {"l": 8, "r": 8, "t": 24, "b": 8}
    legend = {"orientation": "h", "y": 1, "yanchor": "bottom"}
    return figure.update_layout(
        height=height, margin=margin, showlegend=has_legend, legend=legend, dragmode=False
    )


def band_histogram(variable: Variable, values: np.ndarray) -> go.Figure:
    """The plausible values with the bands' limits drawn on, less the outer half per cent at each end."""
    bands = variable.bands
    assert bands
    limits = _marked_limits(bands)
    counts, centres = _bins(values[bands.is_plausible(values)], [limit for limit, _ in limits])
    colours, patterns = zip(*(_LEVELS[bands.levels[band]] for band in bands.index(centres)), strict=True)
    marker = {"color": colours, "pattern": {"shape": patterns, "fillmode": "overlay", "solidity": 0.15}}
    hover = "about %{x:.4g}: %{y} patients<extra></extra>"
    figure = go.Figure(go.Bar(x=centres, y=counts, marker=marker, hovertemplate=hover))
    line = {
        "type": "line",
        "y0": 0,
        "y1": 1,
        "yref": "paper",
        "line": {"dash": "dot", "width": 1.5, "color": GREY},
    }
    caption = {"y": 1, "yref": "paper", "yanchor": "bottom", "showarrow": False, "font": {"size": 11}}
    figure.update_layout(
        bargap=0.05,
        xaxis_title=escape(bands.unit),
        yaxis={"visible": False},
        shapes=[{**line, "x0": limit, "x1": limit} for limit, _ in limits],
        annotations=[{**caption, "x": limit, "text": f"{sex}{limit:g}"} for limit, sex in limits],
    )
    return styled(figure, 170)


def _marked_limits(bands: Bands) -> list[tuple[float, str]]:
    """Each limit, with F or M if it holds for one sex."""
    limits = []
    for cut in bands.cuts:
        if cut.male_value is None:
            limits.append((cut.value, ""))
        else:
            limits += [(cut.value, "F"), (cut.male_value, "M")]
    return limits


def _bins(values: np.ndarray, limits: list[float]) -> tuple[np.ndarray, np.ndarray]:
    """Their counts and centres. They reach every limit."""
    low, high = np.quantile(values, [0.005, 0.995], method="nearest")
    low = min(low, *limits)
    high = max(high, *limits)
    # Bins that are whole steps of the recorded precision avoid a comb of false gaps.
    step = max(float(np.median(np.diff(np.unique(values)))), (high - low) / 1e4) if np.ptp(values) else 1.0
    width = step * max(1, round((high - low) / 40 / step))
    counts, edges = np.histogram(values, np.arange(low - step / 2, high + width, width))
    return counts, edges[:-1] + width / 2


def missingness(cohort: pd.DataFrame, plan: Plan) -> go.Figure:
    """Each column's share of blanks and of implausible values, the emptiest first."""
    blank = cohort.isna().mean()
    implausible = pd.Series(plan.implausible, blank.index, float).fillna(0) / len(cohort)
    order = (blank + implausible).sort_values(ascending=False, kind="stable").index[:_MOST_BARS]
    bars = [
        go.Bar(
            x=list(map(escape, order)),
            y=shares[order],
            name=name,
            marker={"color": colour, "pattern_shape": pattern},
        )
        for shares, name, colour, pattern in (
            (blank, "Blank", BLUE, ""),
            (implausible, "Implausible", ORANGE, "/"),
        )
    ]
    figure = styled(go.Figure(bars), 280, has_legend=True).update_layout(barmode="stack")
    figure.add_hline(
        MOST_MISSING, line={"dash": "dot", "color": GREY}, annotation_text="set aside above this"
    )
    return figure.update_xaxes(type="category", dtick=1).update_yaxes(tickformat=".0%", range=[0, 1])


def similarity_map(similarity: pd.DataFrame) -> go.Figure:
    cells = go.Heatmap(
        z=similarity,
        x=similarity.columns,
        y=similarity.index,
        zmin=0,
        zmax=1,
        colorscale="Blues",
        texttemplate="%{z:.2f}",
    )
    return styled(go.Figure(cells).update_yaxes(autorange="reversed"), 380)


def sensitivity_lines(results: pd.DataFrame, name: str) -> go.Figure:
    """`results` has the setting's values as its index, and a column each for recall and F1."""
    lines = [
        go.Scatter(
            x=[f"{value:g}" for value in results.index],
            y=results[column],
            name=label,
            line={"color": colour, "dash": dash},
        )
        for column, label, colour, dash in (("f1", "F1", BLUE, "solid"), ("recall", "Recall", ORANGE, "dash"))
    ]
    figure = styled(go.Figure(lines), 300, has_legend=True)
    return figure.update_xaxes(type="category", title=name).update_yaxes(range=[0, 1.02])
