import subprocess
import sys

import pytest

from mindmerge_core.dashboard.state.cache import Cache
from mindmerge_core.evaluation.internal import validate
from mindmerge_core.model.model import Model
from mindmerge_core.resources import SITE
from mindmerge_core.runtime.runner import Runner
from mindmerge_core.study.examples import example_model
from mindmerge_core.study.scenario import Scenario
from mindmerge_core.study.study import Study
from mindmerge_core.views.wording import percent
from tests.oracles import SPRINKLER

PAGES = sorted(page.stem for page in (SITE / "pages").glob("*.py"))
ICU = example_model("example:icu")


@pytest.fixture(scope="module")
def validated(recipe):
    return validate(recipe, "split", ["naive-bayes"], Runner())


def shows_risk(screen, model, **findings):
    return f'"mm-risk">{percent(model.risk(findings).value)}<' in screen.text


@pytest.mark.parametrize("page", PAGES)
@pytest.mark.parametrize("has_model", [False, True])
def test_every_page_shows_with_and_without_a_model(page, has_model, open_screen, recipe, model, validated):
    study = Study()
    if has_model:
        study.revise(recipe)
        study.record(study.adopt(model, recipe), validated)
    app = open_screen(page, study).app
    assert [error.value for error in app.error] == []
    assert len(app.title) == 1


@pytest.mark.parametrize(
    ("typed", "finding"), [("3.4", 3.4), ("1,2", 1.2), (" > 4 ", "> 4"), ("high", "high")]
)
def test_a_typed_finding_reaches_the_study_and_the_risk(open_screen, typed, finding):
    screen = open_screen("what_if").type("Lactate", typed)
    assert screen.work.entry.questions.scenario.findings == {"lactate": finding}
    assert shows_risk(screen, ICU, lactate=finding)


def test_a_comma_that_could_mean_either_gives_no_risk(open_screen):
    screen = open_screen("what_if").type("Lactate", "1,200")
    assert "mm-risk" not in screen.text
    assert "could mark decimals or thousands. Write 1.200 or 1200." in screen.text


def test_a_press_acts_on_what_was_typed_in_the_same_event(open_screen):
    screen = open_screen("what_if").type("BUN", "10")
    screen.widget("text_input", "BUN").set_value("60")
    screen.press("Pin as baseline")
    assert screen.work.entry.questions.baseline.findings == {"bun": 60}
    assert shows_risk(screen, ICU, bun=60)


def test_only_the_field_that_was_used_holds_a_finding(open_screen):
    screen = open_screen("what_if").pick("BUN band", "abnormal").type("BUN (", "10")
    assert screen.widget("selectbox", "BUN band").value is None
    assert screen.widget("selectbox", "BUN band").placeholder.startswith("normal")
    screen.pick("BUN band", "abnormal")
    assert screen.widget("text_input", "BUN").value == ""
    assert shows_risk(screen, ICU, bun="abnormal")


def test_the_baseline_is_shown_can_be_unpinned_without_a_risk_and_leaves_with_its_patient(open_screen):
    screen = open_screen("what_if").type("BUN", "10").press("Pin as baseline").type("BUN", "7350")
    assert "Pinned baseline: </b>BUN 10 mg/dL" in screen.text
    assert "Pinned" not in screen.press("Clear findings").text
    assert "Pinned baseline" in screen.press("Undo").text
    assert "Pinned" not in screen.press("Unpin baseline").text


def test_the_walkthrough_sets_the_users_own_findings_aside(open_screen):
    screen = open_screen("what_if").pick("Model", "example:paper").type("Age", "41")
    screen.press("Walk through").press("Next step").press("Next step")
    assert [each.scenario.findings for each in screen.work.entry.questions.set_aside] == [{"age": 41}]


def test_a_finding_that_the_model_lacks_is_flagged_and_kept(open_screen, recipe, model):
    study = Study(recipe)
    study.adopt(model, recipe).questions.scenario = Scenario({"ct": "yes", "age": 68.0})
    screen = open_screen("what_if", study)
    assert "Kept, but not used: ct yes" in screen.text
    assert shows_risk(screen, model, age=68)
    assert "not used" not in screen.press("Remove").text


def test_a_foreign_network_gives_no_risk_until_its_target_is_chosen(open_screen):
    study = Study()
    study.current = study.add(Model(SPRINKLER, "sprinkler.bif"), "Opened", None, None).key
    screen = open_screen("network", study)
    assert "choose the variable to ask about" in screen.text
    assert "mm-risk" not in screen.go("what_if").text
    expected = Model(SPRINKLER).risk(target={"rain": "yes"}).value
    assert f'"mm-risk">{percent(expected)}<' in screen.pick("Risk of", "rain").text


def test_scores_stay_after_leaving_their_tab_and_page(open_screen):
    screen = open_screen("what_if").tab("details", "Score a file")
    screen.app.file_uploader[0].set_value(("ward.csv", b"age,bun\n68,34\n30,8\n", "text/csv"))
    screen.tab("details", "Score a file").go("network").go("what_if").tab("details", "Score a file")
    expected = [ICU.risk({"age": age, "bun": bun}).value for age, bun in ((68, 34), (30, 8))]
    assert screen.app.dataframe[0].value["risk"].tolist() == pytest.approx(expected)


def test_a_scored_file_keeps_its_rows_labels_and_bounds(open_screen):
    screen = open_screen("what_if").tab("details", "Score a file")
    content = b"bed,bun,bnu\n07,<60,1.5\n\n9,high,2.5\n"
    screen.app.file_uploader[0].set_value(("ward.csv", content, "text/csv"))
    shown = screen.tab("details", "Score a file").app.dataframe[0].value
    assert shown[["row", "bed"]].to_numpy().tolist() == [[1, "07"], [2, ""], [3, "9"]]
    expected = [ICU.risk({"bun": bun}).value for bun in ("<60", None, "high")]
    assert shown["risk"].tolist() == pytest.approx(expected)
    assert "not used for the risk: bed, bnu." in screen.text


def test_lab_rules_stay_on_one_patient_when_the_settings_change(open_screen):
    screen = open_screen("lab_rules").finish_jobs()
    stay = screen.widget("selectbox", "Stay").value
    hour = screen.widget("slider", "Hour").value
    screen.type("Within hours", "24").finish_jobs().go("what_if").go("lab_rules")
    assert "Death within 24 hours" in screen.text
    assert screen.widget("selectbox", "Stay").value == stay
    assert screen.widget("slider", "Hour").value == hour


def test_emptying_the_cache_changes_nothing_on_a_page(open_screen):
    screen = open_screen("network").pick("Find", "bun")
    before = screen.text
    screen.work.cache = Cache()
    assert "Markov blanket" in before
    assert screen.run().text == before


@pytest.mark.slow
def test_the_first_screen_does_not_wait_for_numba():
    script = f"""
import sys, app
from streamlit.testing.v1 import AppTest
from mindmerge_core.dashboard.state.tab import Tab
from mindmerge_core.dashboard.state.work import Work
page = AppTest.from_file({str(SITE / "pages" / "what_if.py")!r}, default_timeout=120)
page.session_state["tab"] = Tab("local", "browser", Work(None))
print(len(page.run().text_input) > 0, "numba" in sys.modules)
"""
    assert subprocess.check_output([sys.executable, "-c", script], cwd=SITE, text=True).split() == [
        "True",
        "False",
    ]
