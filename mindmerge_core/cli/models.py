"""The commands that ask a model."""

import json
import sys
from argparse import Namespace
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from mindmerge_core.cli.console import note
from mindmerge_core.cli.files import output_path, read_table
from mindmerge_core.errors import InputError
from mindmerge_core.formats.model_file import open_model
from mindmerge_core.formats.properties import CHANGED
from mindmerge_core.model.causes import intervention_caveats
from mindmerge_core.model.missing_arcs import why_no_arcs
from mindmerge_core.model.model import Model
from mindmerge_core.network.query import make_query
from mindmerge_core.runtime.storage import write_atomically
from mindmerge_core.views import wording
from mindmerge_core.views.scored_file import score_file
from mindmerge_core.views.tables import inert_csv


def _open(options: Namespace) -> Model:
    model = open_model(options.model)
    if model.illustrative:
        note(model.credit)
    if CHANGED in model.notes:
        note(CHANGED)
    if reason := why_no_arcs(model):
        note(reason)
    return model


def _findings(model: Model, texts: Sequence[str]) -> dict[str, Any]:
    """A name or a state may hold an = too. Giving a name again allows either of its values."""
    findings: dict[str, list[str]] = {}
    for text in texts:
        starting = [name for name in model.network.nodes if text.startswith(f"{name}=")]
        name, equals, value = text.partition("=")
        if starting:
            name = max(starting, key=len)
            value = text[len(name) + 1 :]
        if not equals or not value.strip():
            raise InputError(f"Write {text!r} as NAME=VALUE, such as age=68.")
        findings.setdefault(model.network.variable(name.strip()).name, []).append(value.strip())
    return {name: values[0] if len(values) == 1 else values for name, values in findings.items()}


def _target(model: Model, options: Namespace) -> dict[str, Any] | None:
    if options.target is None and model.network.outcome is None:
        raise InputError("This network has no outcome. Name one with --target NAME=STATE.")
    return None if options.target is None else _findings(model, [options.target])


def arcs(options: Namespace) -> None:
    sys.stdout.write(inert_csv(_open(options).arcs))


def risk(options: Namespace) -> None:
    model = _open(options)
    see = _findings(model, options.see)
    do = _findings(model, options.do)
    target = _target(model, options)
    answer = model.risk(see, do, target)
    about = model.describe_target(target)
    if do:
        note(*intervention_caveats(model, make_query(model.network, see, do, target)))
    if options.json:
        result = {
            "risk": answer.value,
            "low": answer.low,
            "high": answer.high,
            "outcome": about.name,
            "event": about.event,
            "window": about.window,
            "population": about.population,
            "illustrative": model.illustrative,
        }
        print(json.dumps(result))
    else:
        print(f"{wording.outcome_heading(about)}: {wording.with_interval(answer)}")
        print(f"{wording.outcome_population(about)}. {wording.validation_line(model, target)}".rstrip())


def score(options: Namespace) -> None:
    model = _open(options)
    patients = read_table(options.patients, options, as_written=True)
    target = _target(model, options)
    scores = score_file(model.network, patients, target)
    about = model.describe_target(target)
    note(*scores.notes)
    note(f"{wording.outcome_heading(about)}. {wording.outcome_population(about)}.")
    sys.stdout.write(inert_csv(scores.table))


def export(options: Namespace) -> None:
    # Only this command needs Graphviz.
    from mindmerge_core.views import exports

    content = exports.export(_open(options), Path(options.output).suffix)
    write_atomically(content, output_path(options.output, options.model))
