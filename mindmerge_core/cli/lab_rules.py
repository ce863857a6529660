"""The `rules` command."""

import json
from argparse import Namespace
from dataclasses import asdict
from typing import Any

from mindmerge_core.cli.console import note, reporting
from mindmerge_core.cli.sources import read_source
from mindmerge_core.errors import InputError
from mindmerge_core.rules.answer import Answer
from mindmerge_core.rules.evaluation import evaluate, evaluate_held_out
from mindmerge_core.rules.lab_rules import LabRules
from mindmerge_core.views import rules as views
from mindmerge_core.views import wording


def rules(options: Namespace) -> None:
    if (options.stay is None) != (options.hour is None) or (options.stay and options.finding):
        raise InputError("Ask about one patient with both --stay and --hour, or else with --finding.")
    chosen = {name: getattr(options, name) for name in ("horizon", "look_back", "n_top", "criteria")}
    learner = LabRules(
        options.outcome, tests=[name.strip() for name in options.tests.split(",") if name.strip()], **chosen
    )
    findings = {name: int(times) if times.isdecimal() else -1 for name, times in options.finding}
    if len(findings) < len(options.finding):
        raise InputError("A finding is given twice. Give it once, with the number of times that it occurred.")
    records = read_source(options.source, options)
    other = options.test and read_source(options.test, options)
    note(*filter(None, [records.credit * records.synthetic]))
    with reporting(options) as runner:
        if options.stay or findings:
            learner.fit(records, runner)
            answer = (
                learner.explain(findings)
                if findings
                else learner.explain_stay(options.stay, options.hour, other)
            )
            print(json.dumps(_as_json(learner, answer)) if options.json else _as_text(learner, answer))
            return
        result = (
            evaluate(learner.fit(records, runner), other, runner)
            if other
            else evaluate_held_out(learner, records, runner)
        )
    text = [*views.evaluation_summary(result), "", views.methods_table(result).to_string(index=False)]
    print(json.dumps(result.as_json(), allow_nan=False) if options.json else "\n".join(text))


def _as_json(learner: LabRules, answer: Answer) -> dict[str, Any]:
    risk = asdict(answer.risk)
    return {
        "risk": risk.pop("value"),
        **risk,
        "outcome": learner.heading,
        "base_rate": answer.base_rate,
        "basis": views.basis(learner, answer),
        "findings": answer.findings,
        # An infinite ratio becomes null.
        "rules": json.loads(answer.rules.to_json(orient="records")),
        "dropped": answer.drop_counts,
        "uncalibrated": {name: own if own >= 0 else None for name, own in answer.uncalibrated.items()},
    }


def _as_text(learner: LabRules, answer: Answer) -> str:
    interval = wording.interval(answer.risk)
    lines = [
        f"{learner.heading}: {wording.percent(answer.risk.value)}"
        + f" (95% interval {interval})" * bool(interval),
        f"Among {views.population(learner)}, the base rate is {wording.percent(answer.base_rate)}.",
        views.basis(learner, answer),
        *[views.rules_table(answer.rules).to_string(index=False), views.RATIO_NOTE]
        * (not answer.rules.empty),
        views.dropped_summary(answer),
        *(f"{name}: {figure}" for name, figure, _ in views.other_answers(learner, answer)),
    ]
    return "\n".join(lines)
