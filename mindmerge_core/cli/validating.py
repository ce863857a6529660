"""The `validate` command."""

import json
from argparse import Namespace
from pathlib import Path

from mindmerge_core.cli.cohorts import learning_recipe
from mindmerge_core.cli.console import note, reporting
from mindmerge_core.cli.files import output_path, read_table
from mindmerge_core.cohort.cohort import Cohort
from mindmerge_core.errors import InputError
from mindmerge_core.evaluation import internal as validation
from mindmerge_core.evaluation.external import validate_external
from mindmerge_core.evaluation.schemes import comparator_names
from mindmerge_core.formats.model_file import save_model
from mindmerge_core.runtime.storage import write_atomically
from mindmerge_core.views import performance


def validate(options: Namespace) -> None:
    compare = comparator_names(options.compare.split(","))
    for path in filter(None, (options.report, options.output, options.recalibrated)):
        output_path(path, options.cohort, options.external)
    if options.recalibrated and not options.external:
        raise InputError("--recalibrated needs the cohort to recalibrate to, as --external FILE.")
    other = options.external and Cohort(Path(options.external).name, read_table(options.external, options))
    recipe = learning_recipe(options)
    updated = None
    validation.planned_outcome(recipe)
    with reporting(options) as runner:
        model = recipe.learn(runner) if other or options.report or options.output else None
        if other and model:
            result, updated = validate_external(recipe, model, other, compare, runner)
        else:
            result = validation.validate(recipe, options.scheme, compare, runner)
    if result.transfer:
        note(
            *result.transfer.notes,
            *(f"{row['Variable']}: {row['Finding']}." for row in result.transfer.shifts if row["Finding"]),
        )
        note(performance.recurrence_summary(result.transfer))
    if options.json:
        print(json.dumps(result.as_json(), allow_nan=False))
    else:
        print(
            *performance.verdict(result),
            "",
            performance.measures_table(result).to_string(index=False),
            sep="\n",
        )
    if model and options.output:
        save_model(model.with_validation(result.headline), options.output)
    if model and options.report:
        from mindmerge_core.views.report import report

        write_atomically(report(recipe, model, [result]).encode(), options.report)
    if options.recalibrated:
        if updated is None:
            raise InputError(
                f"{options.recalibrated} was not written: the model can't be recalibrated there."
            )
        save_model(updated, options.recalibrated)
