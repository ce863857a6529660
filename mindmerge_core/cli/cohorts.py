"""The commands that start from a cohort."""

import sys
from argparse import Namespace
from pathlib import Path

from mindmerge_core.cli.console import note, reporting
from mindmerge_core.cli.files import output_path, read_table
from mindmerge_core.cohort.cohort import Cohort
from mindmerge_core.cohort.reading import read_file
from mindmerge_core.discovery.settings import Settings
from mindmerge_core.formats.bands_file import with_saved_bands
from mindmerge_core.formats.model_file import save_model
from mindmerge_core.model.knowledge import Knowledge
from mindmerge_core.model.recipe import Recipe
from mindmerge_core.preparation.choices import Choices
from mindmerge_core.preparation.pipeline import prepared_table
from mindmerge_core.preparation.roles import id_column
from mindmerge_core.runtime.runner import Runner
from mindmerge_core.variables.bands import parse_limits
from mindmerge_core.views.tables import inert_csv, with_ids


def _planned(options: Namespace, settings: Settings, knowledge: Knowledge) -> Recipe:
    title = getattr(options, "title", None) or Path(options.cohort).name
    credit = getattr(options, "credit", "")
    cohort = Cohort(title, read_table(options.cohort, options), credit)
    choices = Choices(
        **{
            name: getattr(options, name)
            for name in ("outcome", "event", "include", "exclude", "window", "population")
        },
        units=dict(options.unit),
        limits={name: parse_limits(text) for name, text in options.limits},
        read_as=dict(options.read_as),
        pinned=getattr(options, "pin", ()),
    )
    if options.bands:
        choices, remarks = with_saved_bands(cohort.table, choices, read_file(options.bands))
        note(*remarks)
    recipe = Recipe(cohort, choices, settings, knowledge)
    note(*recipe.plan.all_notes())
    if outcome := recipe.plan.outcome:
        note(f"The event is {outcome.name} = {outcome.event}.")
    return recipe


def learning_recipe(options: Namespace) -> Recipe:
    from mindmerge_core.runtime.compile_cache import is_cached

    chosen = {
        name: getattr(options, name)
        for name in ("method", "resamples", "threshold", "cycle_breaker", "seed", "select")
    }
    tiers = [[name.strip() for name in tier.split(",")] for tier in options.tier]
    knowledge = Knowledge(tiers, options.forbid, options.require, options.max_parents)
    recipe = _planned(options, Settings(**chosen), knowledge)
    knowledge.check_names([variable.name for variable in recipe.plan.variables])
    if not is_cached():
        note("Compiling the learners. This happens once and takes about half a minute.")
    return recipe


def learn(options: Namespace) -> None:
    output = output_path(options.output, options.cohort)
    recipe = learning_recipe(options)
    with reporting(options) as runner:
        save_model(model := recipe.learn(runner), output, recipe if options.with_patients else None)
    note(*model.notes[len(recipe.plan.all_notes()) :])
    note(
        f"Wrote {output}: {len(model.network.nodes)} variables and {len(model.arcs)} arcs, "
        f"from {recipe.plan.rows.sum():,} rows."
    )


def prepare(options: Namespace) -> None:
    recipe = _planned(options, Settings(options.method, seed=options.seed), Knowledge())
    cohort = recipe.cohort.table
    prepared = prepared_table(
        cohort, recipe.plan, options.method == "mindmerge", options.seed, Runner(options.jobs)
    )
    sys.stdout.write(inert_csv(with_ids(cohort, prepared, id_column(cohort))))
