"""The `rules` command."""

import json
from argparse import Namespace
from typing import Any

from mindmerge_core.cli.console import note, reporting
from mindmerge_core.cli.sources import read_source
from mindmerge_core.errors import InputError
from mindmerge_core.measures.estimate import finite_or_none
from mindmerge_core.records.records import Records
from mindmerge_core.rules.answer import Answer, explain, explain_stay
from mindmerge_core.rules.fitted_rules import FittedRules, fit_rules
from mindmerge_core.rules.rule_settings import RuleSettings
from mindmerge_core.rules.rules_evaluation import evaluate, evaluate_held_out
from mindmerge_core.views import rules as views
from mindmerge_core.views import wording


def rules(options: Namespace) -> None:
    if (options.stay is None) != (options.hour is None) or (options.stay and options.finding):
        raise InputError("Ask about one patient with both --stay and --hour, or else with --finding.")
    settings = RuleSettings(
        outcome=options.outcome,
        horizon=options.horizon,
        look_back=options.look_back,
        tests=[name.strip() for name in options.tests.split(",") if name.strip()],
        n_top=options.n_top,
        criteria=options.criteria,
    )
    findings = {name: int(times) if times.isdecimal() else times for name, times in options.finding}
    if len(findings) < len(options.finding):
        raise InputError("A finding is given twice. Give it once, with the number of times that it occurred.")
    records = read_source(options.source, options)
    other = read_source(options.test, options) if options.test else None
    if records.synthetic:
        note(records.credit)
    if options.stay or findings:
        with reporting(options) as runner:
            fitted = fit_rules(records, settings, runner)
        if findings:
            answer = explain(fitted, findings)
        else:
            answer = explain_stay(fitted, other or records, options.stay, options.hour)
        print(json.dumps(_as_json(fitted, answer)) if options.json else _as_text(fitted, answer))
    else:
        _evaluate(options, records, other, settings)


def _evaluate(options: Namespace, records: Records, other: Records | None, settings: RuleSettings) -> None:
    with reporting(options) as runner:
        if other:
            result = evaluate(fit_rules(records, settings, runner), other, runner)
        else:
            result = evaluate_held_out(records, settings, runner)
    if options.json:
        print(json.dumps(result.as_json(), allow_nan=False))
    else:
        print(
            *views.evaluation_summary(result),
            "",
            views.methods_table(result).to_string(index=False),
            sep="\n",
        )


def _as_json(fitted: FittedRules, answer: Answer) -> dict[str, Any]:
    return {
        "risk": answer.risk.value,
        "low": answer.risk.low,
        "high": answer.risk.high,
        "outcome": fitted.heading,
        "base_rate": answer.base_rate,
        "basis": views.basis(fitted, answer),
        "findings": answer.findings,
        # An infinite ratio becomes null.
        "rules": json.loads(answer.rules.to_json(orient="records")),
        "dropped": answer.drop_counts,
        "uncalibrated": {method: finite_or_none(risk) for method, risk in answer.uncalibrated.items()},
    }


def _as_text(fitted: FittedRules, answer: Answer) -> str:
    lines = [
        f"{fitted.heading}: {wording.with_interval(answer.risk)}",
        f"Among {views.population(fitted)}, the base rate is {wording.percent(answer.base_rate)}.",
        views.basis(fitted, answer),
    ]
    if not answer.rules.empty:
        lines += [views.rules_table(answer.rules).to_string(index=False), views.RATIO_NOTE]
    lines.append(views.dropped_summary(answer))
    lines += [f"{figure.heading}: {figure.value}" for figure in views.other_answers(fitted, answer)]
    return "\n".join(lines)
