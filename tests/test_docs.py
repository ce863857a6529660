import re
import shlex
from pathlib import Path

import pytest

from benchmarks.preparation import write_events
from mindmerge_core import read_records
from mindmerge_core.model.teaching import teaching_cohort, teaching_model

ROOT = Path(__file__).parents[1]
PAGES = {
    path.name: path
    for path in (ROOT / "README.md", ROOT / "CHANGELOG.md", *sorted((ROOT / "docs").glob("*.md")))
}


def blocks(name, language):
    found = re.findall(
        r"^```(\w*)\n(.*?)^```", PAGES[name].read_text(encoding="utf-8"), re.DOTALL | re.MULTILINE
    )
    return [text for marked, text in found if marked == language]


@pytest.mark.parametrize("name", [name for name in PAGES if blocks(name, "bash") or blocks(name, "python")])
@pytest.mark.slow
def test_the_examples_run(name, command, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for seed, file in enumerate(("cohort.csv", "other.csv")):
        teaching_cohort(600, seed).to_csv(file, index=False)
    write_events(tmp_path / "events.csv", 5000)
    for line in "".join(blocks(name, "bash")).splitlines():
        status, _, err = command(*shlex.split(line.partition(" > ")[0])[1:])
        assert status == 0, err
    for code in blocks(name, "python"):
        exec(code, {})


@pytest.mark.parametrize("name", PAGES)
def test_every_link_leads_somewhere(name):
    for file, anchor in re.findall(
        r"\]\((?!https?:)([^)#]+)#?([^)]*)\)", PAGES[name].read_text(encoding="utf-8")
    ):
        assert (target := PAGES[name].parent / file).is_file()
        assert not anchor or f"# {anchor.replace('-', ' ')}\n" in target.read_text(encoding="utf-8").lower()


def test_the_long_file_of_the_formats_page_reads_as_it_says(tmp_path):
    (path := tmp_path / "events.csv").write_text(blocks("formats.md", "")[0], encoding="utf-8")
    records = read_records(path)
    assert records.stays.iloc[0][["age", "end"]].tolist() == [68, 78 * 60]
    assert records.tracks["ct"].is_marker
    assert records.tracks["creatinine"].value == pytest.approx([97 / 88.4])


def test_the_lessons_answers_are_true():
    def chance(target=None, **findings):
        return teaching_model().risk(target=target, **findings).value

    assert chance(see={"potassium": "high"}) > chance(do={"potassium": "high"}) == pytest.approx(chance())
    high = {"hco3": "high"}
    ill = {"pulmonary_disease": "yes"}
    assert chance(high) < chance(high, see=ill) > chance(high, see={**ill, "asthma": "yes"})
