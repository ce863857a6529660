import numpy as np
import pandas as pd
import pytest

from mindmerge_core import MINDMerge
from mindmerge_core.formats.model_file import model_bytes, open_model, parse_model
from mindmerge_core.model.missing_arcs import why_no_arcs
from mindmerge_core.model.teaching import teaching_model
from mindmerge_core.views.exports import export


def cohort(n_blocks, events=(0, 1)):
    """Every combination is as common as every other, so no column tells anything of another."""
    block = pd.MultiIndex.from_product([[0, 1], [0, 1], events], names=["a", "b", "died"]).to_frame(
        index=False
    )
    return pd.concat([block] * n_blocks, ignore_index=True)


def linked(frame, source, target):
    is_flipped = np.random.default_rng(0).random(len(frame)) < 0.2
    return frame.assign(**{target: frame[source] ^ is_flipped})


CASES = {
    "few": (cohort(7), {}, "has no arcs, so no finding moves the risk. 56 patients are too few"),
    "few, no outcome": (
        cohort(7),
        {"outcome": None},
        "has no arcs, so no finding moves the risk. 56 patients",
    ),
    "many": (cohort(250), {}, "Among 2,000 patients, this method found no link"),
    "other arcs": (
        linked(cohort(250), "a", "b"),
        {},
        "No arc leads to Death, so no finding moves its risk. Among",
    ),
    "rare": (cohort(3, [0] * 99 + [1]), {}, "Of the 1,200 patients, only 12 had the outcome"),
    "common": (cohort(3, [1] * 99 + [0]), {}, "only 12 did not have the outcome"),
    "forbidden": (
        linked(cohort(7), "a", "died"),
        {"forbidden": [("a", "died"), ("b", "died")]},
        "forbidden arcs rule out",
    ),
    "threshold": (
        linked(cohort(250), "a", "died"),
        {"method": "paper", "threshold": 1000, "select": False},
        "The threshold of 1000 cut arcs",
    ),
}


@pytest.mark.parametrize("case", CASES)
def test_a_model_whose_risk_cannot_move_says_why(case):
    frame, options, expected = CASES[case]
    fitted = MINDMerge(**{"outcome": "died", "n_resamples": 4, **options}).fit(frame)
    model = fitted.model_
    target = {"died": 1}
    assert fitted.risk({"a": 1, "b": 1}, target=target).value == pytest.approx(
        fitted.risk(target=target).value
    )
    assert expected in fitted.notes_[-1]
    assert why_no_arcs(parse_model(model_bytes(model), "m.mindmerge")) == fitted.notes_[-1]
    assert why_no_arcs(parse_model(export(model, ".xmlbif"), "m.xmlbif")) == fitted.notes_[-1]


def test_nothing_is_said_where_a_finding_moves_the_risk(fitted):
    assert why_no_arcs(fitted.model_) == ""
    assert why_no_arcs(teaching_model()) == ""


@pytest.mark.slow
def test_the_eicu_demo_is_said_to_have_too_few_patients(data, command, tmp_path):
    command("extract", data / "eicu-demo", "-o", tmp_path / "eicu.csv")
    _, _, notes = command("learn", tmp_path / "eicu.csv", "--outcome", "aki", "-o", tmp_path / "m.mindmerge")
    assert "59 patients are too few" in notes
    assert "59 patients are too few" in why_no_arcs(open_model(tmp_path / "m.mindmerge"))
