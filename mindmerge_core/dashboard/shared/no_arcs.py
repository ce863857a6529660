"""Saying why no finding moves a model's risk."""

from mindmerge_core.dashboard.state.tab import work
from mindmerge_core.dashboard.widgets import warning
from mindmerge_core.model.missing_arcs import why_no_arcs
from mindmerge_core.model.model import Model


def explain_no_arcs(model: Model) -> None:
    if reason := work().cache.get("no arcs", model, lambda: why_no_arcs(model)):
        warning(reason)
