"""Numbers and findings in words."""

from collections.abc import Mapping, Sequence
from math import isfinite
from numbers import Real
from typing import Any

from mindmerge_core.discovery.method_names import method_name
from mindmerge_core.model.model import Model
from mindmerge_core.network.network import Network
from mindmerge_core.network.risk import Risk
from mindmerge_core.variables.outcome import Outcome
from mindmerge_core.variables.variable import Variable

DISCLAIMER = "For research and teaching. Not a medical device."
INTERVAL_LIMITS = (
    "The interval reflects the number of patients behind each table. It leaves out doubt about the graph, "
    "the bands, why values are missing, and whether your patients are like these."
)


def percent(share: float) -> str:
    """Never rounds to 0% or 100% what is only close."""
    if 0 < share < 0.0005 or 0.9995 <= share < 1:
        return "<0.1%" if share < 0.5 else ">99.9%"
    return f"{round(100 * share, 1):g}%"


def points(change: float) -> str:
    return f"{100 * change:+.1f}".replace("-", "−") if abs(change) >= 0.0005 else "0.0"


def interval(risk: Risk) -> str:
    return "" if risk.low is None or risk.high is None else f"{percent(risk.low)} to {percent(risk.high)}"


def frequency(share: float) -> str:
    if 0 < share < 0.005 or 0.995 <= share < 1:
        return "Fewer than 1 in 100" if share < 0.5 else "More than 99 in 100"
    return f"About {round(100 * share)} in 100"


def outcome_heading(outcome: Outcome) -> str:
    return (
        f"{outcome.label} {outcome.window}" if outcome.window else f"{outcome.label} (time window not stated)"
    )


def outcome_population(outcome: Outcome) -> str:
    return f"Among {outcome.population}" if outcome.population else "Population not stated"


def state(variable: Variable, name: str) -> str:
    """A condition coded 0 and 1 reads as no and yes. Other codes could mean anything."""
    is_condition = variable.kind in ("outcome", "comorbidity", "procedure") and variable.states == ("0", "1")
    return {"0": "no (0)", "1": "yes (1)"}.get(name, name) if is_condition else name


def value(variable: Variable, found: Any) -> str:
    if variable.bands and isinstance(found, Real):
        return f"{float(found):.10g} {variable.bands.unit}".rstrip()
    return state(variable, str(found))


def finding(variable: Variable, found: Any) -> str:
    return f"{variable.label}{':' * isinstance(found, str)} {value(variable, found)}"


def findings(network: Network, see: dict[str, Any], do: dict[str, Any]) -> str:
    seen = [finding(network.variable(name), found) for name, found in see.items()]
    done = [f"set {finding(network.variable(name), found)}" for name, found in do.items()]
    return "; ".join(seen + done) or "No findings"


def origin(model: Model) -> str:
    if model.provenance is None:
        return "" if model.illustrative else f"Opened from {model.title}, which has no patient counts."
    settings = model.provenance.settings
    resamples = f", {settings.resamples} resamples" * settings.is_resampled
    return (
        f"Learned from {model.provenance.n_patients:,} rows. Method: "
        f"{method_name(settings.method)}{resamples}, seed {settings.seed}."
    )


def estimate(measured: Sequence[float | None], digits: int) -> str:
    """A value with its interval, such as 0.712 (0.695 to 0.729)."""
    value, low, high = (
        f"{x:z.{digits}f}".replace("-", "−") if x is not None and isfinite(x) else "" for x in measured
    )
    return f"{value} ({low} to {high})" if value and low else value or "undefined"


def p_value(p: float) -> str:
    return "<0.001" if p < 0.001 else f"{p:.2g}"


def validation_line(model: Model, target: Mapping[str, Any] | None = None) -> str:
    if not model.validated:
        return "" if model.illustrative else "This model has not been validated."
    if model.describe_target(target) != model.network.outcome:
        return "The model has been validated for its outcome, but not for this target."
    return " ".join(
        f"By {each.description}: AUC {estimate((each.auc, each.auc_low, each.auc_high), 2)}, "
        "calibration slope "
        f"{estimate((each.calibration_slope, None, None), 2)} and intercept "
        f"{estimate((each.calibration_intercept, None, None), 2)}."
        for each in model.validated
    )
