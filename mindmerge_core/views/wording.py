"""Numbers and findings in words."""

from collections.abc import Mapping, Sequence
from math import isfinite
from numbers import Real
from typing import Any

from mindmerge_core.discovery.method_names import method_name
from mindmerge_core.model.model import Model
from mindmerge_core.model.validation_summary import ValidationSummary
from mindmerge_core.network.network import Network
from mindmerge_core.network.risk import Risk
from mindmerge_core.variables.outcome import Outcome
from mindmerge_core.variables.variable import Variable

UNDEFINED = "undefined"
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


def choices(variable: Variable) -> dict[str, str]:
    """What a user can pick, and how each is shown."""
    return {choice: state(variable, choice) for choice in variable.choices()}


def value(variable: Variable, found: Any) -> str:
    if variable.bands and isinstance(found, Real):
        return f"{float(found):.10g} {variable.bands.unit}".rstrip()
    return state(variable, str(found))


def finding(variable: Variable, found: Any) -> str:
    if isinstance(found, str):
        return f"{variable.label}: {value(variable, found)}"
    return f"{variable.label} {value(variable, found)}"


def capitalised(text: str) -> str:
    """Unlike `str.capitalize`, it leaves the other letters alone."""
    return text[:1].upper() + text[1:]


def with_interval(risk: Risk) -> str:
    if ends := interval(risk):
        return f"{percent(risk.value)} (95% interval {ends})"
    return percent(risk.value)


def findings(network: Network, see: dict[str, Any], do: dict[str, Any]) -> str:
    seen = [finding(network.variable(name), found) for name, found in see.items()]
    done = [f"set {finding(network.variable(name), found)}" for name, found in do.items()]
    return "; ".join(seen + done) or "No findings"


def origin(model: Model) -> str:
    if model.provenance is None:
        return "" if model.illustrative else "Opened from a file that has no patient counts."
    settings = model.provenance.settings
    method = method_name(settings.method)
    if settings.is_resampled:
        method += f", {settings.resamples} resamples"
    return f"Learned from {model.provenance.n_patients:,} rows. Method: {method}, seed {settings.seed}."


def estimate(measured: Sequence[float | None], digits: int) -> str:
    """A value with its interval, such as 0.712 (0.695 to 0.729)."""
    value, low, high = (_number(each, digits) for each in measured)
    return value if UNDEFINED in (value, low) else f"{value} ({low} to {high})"


def _number(number: float | None, digits: int) -> str:
    if number is None or not isfinite(number):
        return UNDEFINED
    return f"{number:z.{digits}f}".replace("-", "−")


def p_value(p: float) -> str:
    return "<0.001" if p < 0.001 else f"{p:.2g}"


def validation_line(model: Model, target: Mapping[str, Any] | None = None) -> str:
    if not model.validated:
        if model.illustrative:
            return ""
        return "This model has not been validated." if model.provenance else "Its file records no validation."
    if model.describe_target(target) != model.network.outcome:
        return "The model has been validated for its outcome, but not for this target."
    return " ".join(map(_validated, model.validated))


def _validated(summary: ValidationSummary) -> str:
    auc = estimate((summary.auc, summary.auc_low, summary.auc_high), 2)
    slope = _number(summary.calibration_slope, 2)
    intercept = _number(summary.calibration_intercept, 2)
    return f"By {summary.description}: AUC {auc}, calibration slope {slope} and intercept {intercept}."
