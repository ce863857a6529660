"""The commands that start from a cohort."""

import sys
from argparse import Namespace
from dataclasses import replace

from mindmerge_core.cli.console import note, reporting
from mindmerge_core.cli.files import output_path, read_table
from mindmerge_core.cohort.cohort import Cohort
from mindmerge_core.cohort.reading import read_file
from mindmerge_core.discovery.settings import Settings
from mindmerge_core.formats.bands_file import with_saved_bands
from mindmerge_core.formats.model_file import check_holds_patients, save_model
from mindmerge_core.model.knowledge import Knowledge
from mindmerge_core.model.recipe import Recipe
from mindmerge_core.preparation.choices import Choices
from mindmerge_core.runtime.compile_cache import is_cached
from mindmerge_core.runtime.runner import Runner
from mindmerge_core.variables.bands import parse_limits
from mindmerge_core.views.prepared import prepared_csv


def _planned(options: Namespace, cohort: Cohort, settings: Settings, knowledge: Knowledge) -> Recipe:
    """The recipe, with its plan's notes on standard error."""
    choices = Choices(
        outcome=options.outcome,
        event=options.event,
        include=options.include,
        exclude=options.exclude,
        units=dict(options.unit),
        limits={name: parse_limits(text) for name, text in options.limits},
        window=options.window,
        population=options.population,
        read_as=dict(options.read_as),
        pinned=getattr(options, "pin", ()),
    )
    if options.bands:
        choices, remarks = with_saved_bands(cohort, choices, read_file(options.bands))
        note(*remarks)
    recipe = Recipe(cohort, choices, settings, knowledge)
    note(*recipe.plan.all_notes())
    if outcome := recipe.plan.outcome:
        note(f"The event is {outcome.name} = {outcome.event}.")
    return recipe


def learning_recipe(options: Namespace) -> Recipe:
    settings = Settings(
        method=options.method,
        resamples=options.resamples,
        threshold=options.threshold,
        cycle_breaker=options.cycle_breaker,
        seed=options.seed,
        select=options.select,
    )
    knowledge = Knowledge(
        tiers=[[name.strip() for name in tier.split(",")] for tier in options.tier],
        forbidden=options.forbid,
        required=options.require,
        max_parents=options.max_parents,
    )
    cohort = read_table(options.cohort, options)
    cohort = replace(cohort, name=options.title or cohort.name, credit=options.credit)
    recipe = _planned(options, cohort, settings, knowledge)
    recipe.check_knowledge()
    if not is_cached():
        note("Compiling the learners. This happens once and takes about half a minute.")
    return recipe


def learn(options: Namespace) -> None:
    output = output_path(options.output, options.cohort)
    if options.with_patients:
        check_holds_patients(output)
    recipe = learning_recipe(options)
    with reporting(options) as runner:
        model = recipe.learn(runner)
    save_model(model, output, recipe if options.with_patients else None)
    # The plan's notes were given before the work began.
    note(*model.notes[len(recipe.plan.all_notes()) :])
    note(
        f"Wrote {output}: {len(model.network.nodes)} variables and {len(model.arcs)} arcs, "
        f"from {recipe.plan.rows.sum():,} rows."
    )


def prepare(options: Namespace) -> None:
    settings = Settings(options.method, seed=options.seed)
    recipe = _planned(options, read_table(options.cohort, options), settings, Knowledge())
    sys.stdout.write(prepared_csv(recipe, Runner(options.jobs)))
