from playwright.sync_api import expect

from mindmerge_core import MINDMerge
from mindmerge_core.model.teaching import teaching_cohort
from mindmerge_core.views.wording import percent
from tests.browser.user import LONG


def test_a_newcomer_goes_from_a_real_cohort_to_a_what_if_answer(user, data, icu):
    user.go("Cohort")
    user.upload(data / "cohorts" / "icu2012.csv")
    user.sees("949 of 6,692 patients (14.2%) have aki = 1")
    user.sees("troponin_t was set aside")
    user.click("Confirm")
    expect(user.page.locator(".js-plotly-plot").first).to_be_visible()
    user.sees("normal (7–20)")
    user.click("Accept the bands")
    user.click("Run the ensemble")
    user.sees("The fused graph has", LONG)
    model = MINDMerge("aki").fit(icu)
    assert user.arcs() == set(model.network_.edges)
    user.click("Ask what if", "link")
    expect(user.risk).to_have_text(percent(model.risk().value))
    user.type("Age (years)", "68")
    user.type("BUN (mg/dL)", "34")
    after = model.risk({"age": 68, "bun": 34})
    assert after.low > model.risk().high
    expect(user.risk).to_have_text(percent(after.value))
    user.sees(f"Average {percent(model.risk().value)} → now {percent(after.value)}")
    edges = model.model_.network.variable("bun").bands.edges()
    low = max(edge for edge in edges if edge <= 34)
    high = min(edge for edge in edges if edge > 34)
    alike = icu[icu["age"].between(66, 80) & icu["bun"].between(low, high, inclusive="left")]
    user.sees(f"{len(alike):,} matching patient(s) in the cohort; {alike['aki'].sum():.0f} had the outcome")


def test_a_bad_file_is_explained_and_the_work_in_hand_stays(user, tmp_path):
    user.go("Cohort")
    user.click("Use the synthetic teaching cohort")
    (path := tmp_path / "ragged.csv").write_text("age,bun,aki\n60,10,0\n70,20,1,9\n80,30,0\n")
    user.upload(path)
    user.sees("Line 3 has 4 cell(s)")
    user.sees("Synthetic teaching cohort: 5,000 rows")


def test_a_run_shows_its_progress_and_can_be_cancelled(user):
    user.go("Ensemble")
    user.click("Use the synthetic teaching cohort")
    user.unfold("Expert settings")
    user.type("Resamples", "2000")
    user.page.get_by_role("button", name="Run the ensemble").click()
    user.sees("of 2000)", LONG)
    user.click("Cancel")
    user.sees("Cancelled. Nothing was changed.")


def test_bands_and_prior_knowledge_reach_the_model_and_a_change_marks_it_stale(user):
    user.go("Bands")
    user.click("Use the synthetic teaching cohort")
    user.unfold("Change a measurement's limits or unit")
    user.pick("Measurement", "BUN")
    user.type("Limits, with semicolons between them", "20; forty")
    user.sees("'forty' is not a number")
    user.type("Limits, with semicolons between them", "7; 20; 40")
    user.sees("high (>40)")
    user.go("Ensemble")
    user.unfold("Prior knowledge")
    user.pick("Arc from", "Asthma")
    user.pick("Arc to", "Stroke")
    user.click("Require")
    user.click("Run the ensemble")
    user.sees("The fused graph has", LONG)
    assert ("asthma", "stroke") in user.arcs()
    user.click("Required: Asthma → Stroke")
    user.go("What if")
    user.sees("Out of date")
    user.sees("Illustrative")
    user.type("BUN (mg/dL)", "41")
    expect(user.page.get_by_role("combobox", name="BUN band")).to_have_attribute("placeholder", "high (>40)")


def test_column_names_are_shown_as_typed_on_every_page(user, tmp_path):
    names = ("![x](http://127.0.0.1:9/a)", "<b>x</b>", "=1+1 :smile: $a$ *b*")
    cohort = teaching_cohort(1500)[["bun", "xray", "diabetes", "aki"]].set_axis([*names, "aki"], axis=1)
    cohort[names[1]] = cohort[names[1]].replace({"yes": "<img src=x>", "no": "[a](b)"})
    cohort.to_csv(path := tmp_path / "_odd_ [name].csv", index=False)

    def shows(*texts):
        main = user.page.get_by_test_id("stMain")
        assert all(text in main.inner_text().replace("\u2060", "") for text in texts), main.inner_text()
        assert main.locator("img, .katex, em, a[href*=':9'], b:text-is('x')").count() == 0

    user.go("Cohort")
    user.upload(path)
    user.sees("1,500 rows")
    shows("_odd_ [name].csv: 1,500 rows")
    user.go("Bands")
    shows(names[0])
    user.learn()
    user.go("What if")
    user.pick(names[1].replace("<", "\\<"), "<img src=x>")
    shows(*names, "<b>x</b>: <img src=x>")
    user.click("Observe or intervene", "tab")
    shows(*names)
    assert b"<img" not in user.download("Printable summary")
    user.go("Network")
    user.pick("Find", names[1])
    shows(names[1], "<img src=x>")
