import os
from functools import cache
from pathlib import Path

import pytest
from hypothesis import settings

from mindmerge_core import MINDMerge, read_cohort
from mindmerge_core.cli import main
from mindmerge_core.cohort.frames import cohort_from_frame
from mindmerge_core.discovery.settings import Settings
from mindmerge_core.formats.model_file import open_model
from mindmerge_core.model.knowledge import Knowledge
from mindmerge_core.model.recipe import Recipe
from mindmerge_core.model.teaching import teaching_cohort
from mindmerge_core.preparation.choices import Choices
from mindmerge_core.records.sources import read_records
from mindmerge_core.runtime.runner import Runner
from mindmerge_core.study.study_store import StudyStore

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=60, database=None)
settings.load_profile("seeded")


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    """Every test that needs a browser is slow."""
    for item in items:
        if "browser" in item.fixturenames:
            item.add_marker(pytest.mark.slow)


def pytest_sessionfinish(session):
    """With MINDMERGE_NO_SKIPS set, as in CI, a skipped test fails the run."""
    reporter = session.config.pluginmanager.get_plugin("terminalreporter")
    if os.environ.get("MINDMERGE_NO_SKIPS") and reporter.stats.get("skipped"):
        session.exitstatus = pytest.ExitCode.TESTS_FAILED


@pytest.fixture(scope="session")
def data():
    if not os.environ.get("MINDMERGE_DATA"):
        pytest.skip("MINDMERGE_DATA does not name the folder of open data")
    return Path(os.environ["MINDMERGE_DATA"]).resolve()


@pytest.fixture(scope="session")
def standard(data):
    return cache(lambda name: open_model(data / "networks" / f"{name}.bif").network)


@pytest.fixture(scope="session")
def icu(data):
    return read_cohort(data / "cohorts" / "icu2012.csv")


@pytest.fixture(scope="session")
def patients():
    return teaching_cohort(2000)


@pytest.fixture(scope="session")
def fitted(patients):
    return MINDMerge("aki", window="within 48 hours", n_resamples=20).fit(patients)


@pytest.fixture
def command(capsys):
    """Runs `mindmerge`, and gives its exit status, standard output and standard error."""

    def run(*arguments):
        status = main([str(argument) for argument in arguments])
        return status, *capsys.readouterr()

    return run


@pytest.fixture(scope="session")
def source(data):
    return cache(lambda name: read_records(data / name))


@pytest.fixture
def long_file(tmp_path):
    """Reads rows, or the text of a long file."""

    def read(rows, header="stay,minute,variable,value", **options):
        lines = rows if isinstance(rows, str) else "\n".join(",".join(map(str, row)) for row in rows)
        (path := tmp_path / "events.csv").write_text(f"{header}\n{lines}\n", encoding="utf-8")
        return read_records(path, **options)

    return read


@pytest.fixture(scope="session")
def recipe(patients):
    """With awkward names and states, and something of every kind that a user can say."""
    odd = (
        patients.head(400)
        .rename(columns={"bun": "Créatinine µmol/L (x)"})
        .assign(size=["(18.5, 25]", "<65"] * 200)
    )
    choices = Choices("aki", exclude=("ct",), limits={"bmi": (20.0, 30.0)})
    return Recipe(
        cohort_from_frame(odd, "Pilot"),
        choices,
        Settings(resamples=4),
        Knowledge(required=(("age", "stroke"),)),
    )


@pytest.fixture(scope="session")
def model(recipe):
    return recipe.learn(Runner())


@pytest.fixture
def store(tmp_path):
    return StudyStore(tmp_path / "studies")
