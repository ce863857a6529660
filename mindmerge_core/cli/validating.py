"""The `validate` command."""

import json
from argparse import Namespace

from mindmerge_core.cli.cohorts import learning_recipe
from mindmerge_core.cli.console import note, reporting
from mindmerge_core.cli.files import output_path, read_table
from mindmerge_core.errors import InputError
from mindmerge_core.evaluation import internal
from mindmerge_core.evaluation.comparison import planned_outcome
from mindmerge_core.evaluation.external import validate_external
from mindmerge_core.evaluation.schemes import comparator_names
from mindmerge_core.evaluation.validation import Validation
from mindmerge_core.formats.model_file import save_model
from mindmerge_core.runtime.storage import write_atomically
from mindmerge_core.views import performance


def validate(options: Namespace) -> None:
    compare = comparator_names(options.compare.split(","))
    for path in filter(None, (options.report, options.output, options.recalibrated)):
        output_path(path, options.cohort, options.external)
    if options.recalibrated and not options.external:
        raise InputError("--recalibrated needs the cohort to recalibrate to, as --external FILE.")
    other = read_table(options.external, options, keeps_written=True) if options.external else None
    recipe = learning_recipe(options)
    # A cohort without an outcome is refused before any work is done.
    planned_outcome(recipe)
    recalibrated = None
    with reporting(options) as runner:
        model = recipe.learn(runner) if other or options.report or options.output else None
        if other and model:
            result, recalibrated = validate_external(recipe, model, other, compare, runner)
        else:
            result = internal.validate(recipe, options.scheme, compare, runner)
    _show(result, options.json)
    if model and options.output:
        save_model(model.with_validation(result.headline), options.output)
    if model and options.report:
        from mindmerge_core.views.report import report

        write_atomically(report(recipe, model, [result]).encode(), options.report)
    if options.recalibrated:
        if recalibrated is None:
            raise InputError(
                f"{options.recalibrated} was not written: the model can't be recalibrated there."
            )
        save_model(recalibrated, options.recalibrated)


def _show(result: Validation, as_json: bool) -> None:
    if transfer := result.transfer:
        note(*transfer.notes)
        note(*(f"{row['Variable']}: {row['Finding']}." for row in transfer.shifts if row["Finding"]))
        note(performance.recurrence_summary(transfer))
    if as_json:
        note(*performance.not_run(result))
        print(json.dumps(result.as_json(), allow_nan=False))
    else:
        print(
            *performance.verdict(result),
            "",
            performance.measures_table(result).to_string(index=False),
            sep="\n",
        )
