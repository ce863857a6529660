"""Every feature through every interface, on a small input and on one ten times as large."""

import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from statistics import median
from typing import Any

from playwright.sync_api import Page

from benchmarks.clicks import STOPWATCH, settle, waits
from benchmarks.harness import Rows, seconds
from benchmarks.preparation import write_events
from benchmarks.serving import chromium, serve
from mindmerge_core import LabRules, MINDMerge, read_cohort, read_records
from mindmerge_core.cohort.reading import load_cohort
from mindmerge_core.evaluation.internal import validate
from mindmerge_core.model.recipe import Recipe
from mindmerge_core.model.teaching import teaching_cohort
from mindmerge_core.preparation.choices import Choices
from mindmerge_core.records.design import Design
from mindmerge_core.records.extraction import extract
from mindmerge_core.runtime.runner import Runner

SIZES = ((3000, 100_000), (30_000, 1_000_000))  # patients, events
COMMANDS = {
    "Learn": "learn cohort.csv -o m.mindmerge --outcome aki",
    "One risk": "risk m.mindmerge --see age=68",
    "Score a file": "score m.mindmerge cohort.csv",
    "Validate": "validate cohort.csv --outcome aki --compare none",
    "Extract": "extract events.csv -o extracted.csv",
    "Lab rules": "rules events.csv --outcome aki --finding bun:high=1",
}
# A process of its own starts each command, since a child inherits its parent's peak memory.
_MEASURE = """import resource, subprocess, sys
subprocess.run(sys.argv[1:], check=True, capture_output=True)
print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)"""


def _by_command(folder: Path, arguments: str) -> tuple[float, float]:
    start = time.perf_counter()
    command = [sys.executable, "-m", "mindmerge_core.cli", *arguments.split()]
    peak = subprocess.check_output([sys.executable, "-c", _MEASURE, *command], cwd=folder)
    return time.perf_counter() - start, int(peak) / 1024


def _by_api(folder: Path) -> dict[str, float]:
    cohort = partial(read_cohort, folder / "cohort.csv")
    model = MINDMerge.load(folder / "m.mindmerge")
    tasks: dict[str, Callable[[], Any]] = {
        "Learn": lambda: MINDMerge("aki").fit(cohort()),
        "One risk": lambda: model.risk({"age": 68}),
        "Score a file": lambda: model.predict_proba(cohort()),
        "Validate": lambda: validate(
            Recipe(load_cohort(folder / "cohort.csv"), Choices("aki")), "cv", [], Runner()
        ),
        "Extract": lambda: extract(read_records(folder / "events.csv"), Design()),
        "Lab rules": lambda: (
            LabRules("aki").fit(read_records(folder / "events.csv")).explain({"bun high": 1})
        ),
    }
    return {name: seconds(task, 1) for name, task in tasks.items()}


def _go(page: Page, section: str, title: str) -> None:
    settle(page)
    page.get_by_test_id("stTopNavSection").filter(has_text=section).first.click()
    page.get_by_test_id("stTopNavPopover").get_by_text(title, exact=True).click()
    page.locator("h1", has_text=title).wait_for(state="attached")


def _by_dashboard(page: Page, folder: Path) -> dict[str, float]:
    def press(name: str, role: Any = "button") -> None:
        page.get_by_role(role, name=name).click()

    def timed(act: Callable[[], Any], text: str) -> float:
        settle(page)
        start = time.perf_counter()
        act()
        page.get_by_text(text).first.wait_for(timeout=300_000)
        return time.perf_counter() - start

    def upload(name: str) -> None:
        page.locator("input[type=file]").set_input_files(folder / name)

    _go(page, "Build", "Cohort")
    times = {"Learn": timed(partial(upload, "cohort.csv"), "Confirm and go")}
    _go(page, "Build", "Ensemble")
    times["Learn"] += timed(partial(press, "Run the ensemble"), "The fused graph has")
    _go(page, "Explore", "What if")
    times["One risk"] = median(waits(page, 4)) / 1000
    press("Score a file", "tab")
    times["Score a file"] = timed(partial(upload, "cohort.csv"), "play no part here")
    _go(page, "Check", "Validation")
    press("Clear all")
    page.keyboard.press("Escape")
    times["Validate"] = timed(partial(press, "Validate"), "Result of")
    _go(page, "Build", "Cohort")
    press("Time-stamped records", "tab")
    settle(page)
    upload("events.csv")
    times["Extract"] = timed(partial(press, "Read the records"), "Make the cohort") + timed(
        partial(press, "Make the cohort"), "Patient flow"
    )
    times["Lab rules"] = timed(partial(_go, page, "Explore", "Lab rules"), "patients like this one")
    return times


def features() -> Rows:
    """Seconds for 3,000 patients or 100,000 events / ten times as many; commands start cold"""
    columns = []
    with (
        tempfile.TemporaryDirectory() as scratch,
        chromium() as browser,
        serve(Path(scratch)) as address,
    ):
        folder = Path(scratch)
        for n_patients, n_events in SIZES:
            teaching_cohort(n_patients, seed=7000).to_csv(folder / "cohort.csv", index=False)
            write_events(folder / "events.csv", n_events)
            commands = {name: _by_command(folder, arguments) for name, arguments in COMMANDS.items()}
            page = browser.new_page()
            page.goto(address)
            columns.append((_by_api(folder), commands, _by_dashboard(page, folder)))
            page.close()
    for name in COMMANDS:
        cells = [
            (f"{api[name]:.2g}", f"{cli[name][0]:.1f}", f"{page[name]:.2g}", f"{cli[name][1]:.0f}")
            for api, cli, page in columns
        ]
        api, command, dashboard, peak = map(" / ".join, zip(*cells, strict=True))
        yield {
            "Feature": name,
            "API": api,
            "Command": command,
            "Dashboard": dashboard,
            "Command's peak MiB": peak,
        }


def classroom() -> Rows:
    """Twenty browsers on one demonstration, each entering a finding at about the same time, in ms"""
    with (
        tempfile.TemporaryDirectory() as scratch,
        chromium() as browser,
        serve(Path(scratch), options=["--demo"]) as address,
    ):
        teacher, *students = (browser.new_page() for _ in range(21))
        for page in (teacher, *students):
            page.goto(address)
            settle(page)
        _go(teacher, "Build", "Ensemble")
        teacher.get_by_role("button", name="Use the synthetic").click()
        teacher.get_by_text("Expert settings").click()
        teacher.get_by_label("Resamples").fill("2000")
        teacher.keyboard.press("Enter")
        for server, bun in (("Idle", "60"), ("Running an ensemble", "10")):
            for page in students:
                page.get_by_label("BUN (mg/dL)", exact=True).fill(bun)
                page.evaluate(STOPWATCH)
            if server != "Idle":
                teacher.get_by_role("button", name="Run the ensemble").click()
                teacher.get_by_text("of 2000)").wait_for()
            for page in students:
                page.keyboard.press("Enter")
            times = [page.evaluate("window.waited") for page in students]
            yield {"Server": server, "Median": median(times), "Slowest": max(times)}


BENCHMARKS = (features, classroom)
