import re
from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np
import pytest
from sklearn.exceptions import NotFittedError
from sklearn.inspection import permutation_importance
from sklearn.metrics import accuracy_score
from sklearn.utils import get_tags
from sklearn.utils.estimator_checks import estimator_checks_generator

from mindmerge_core import InputError, MINDMerge
from mindmerge_core.formats.model_file import save_model

TOO_FEW_ROWS = "it fits fewer than the 20 patients that learning needs"
OTHER_WORDS = "it is refused, but the check wants scikit-learn's own words"
# docs/reference.md lists these too.
CANNOT_APPLY = {
    "check_n_features_in_after_fitting": TOO_FEW_ROWS,
    "check_classifier_data_not_an_array": TOO_FEW_ROWS,
    "check_fit2d_1feature": TOO_FEW_ROWS,
    "check_fit2d_1sample": OTHER_WORDS,
    "check_classifiers_one_label": OTHER_WORDS,
    "check_classifiers_regression_target": OTHER_WORDS,
    "check_classifier_not_supporting_multiclass": OTHER_WORDS,
}


def quick(**settings):
    return MINDMerge(n_resamples=2, **settings)


@pytest.fixture(scope="module")
def X(patients):
    return patients[["age", "bun", "potassium"]]


@pytest.fixture(scope="module")
def y(patients):
    return (patients["aki"] == "yes").astype(int)


@pytest.fixture(scope="module")
def named(X, y):
    return quick().fit(X=X, y=y)


@pytest.mark.filterwarnings("ignore::UserWarning")
@pytest.mark.parametrize(
    ("estimator", "check"),
    list(estimator_checks_generator(quick())),
    ids=lambda value: value.func.__name__ if isinstance(value, partial) else "",
)
def test_scikit_learns_own_check_passes_unless_it_cannot_apply(estimator, check, monkeypatch):
    monkeypatch.setenv("SCIPY_ARRAY_API", "1")
    if check.func.__name__ not in CANNOT_APPLY:
        check(estimator)
        return
    with pytest.raises((AssertionError, InputError)) as failure:
        check(estimator)
    assert isinstance(failure.value.__cause__ or failure.value, InputError)


def test_the_reference_lists_the_checks_that_cannot_apply():
    reference = (Path(__file__).parents[2] / "docs" / "reference.md").read_text(encoding="utf-8")
    assert set(re.findall(r"`(check_\w+)`", reference)) == set(CANNOT_APPLY)


def test_it_knows_its_features_and_that_it_takes_blanks(named, patients):
    assert named.n_features_in_ == 3
    assert named.feature_names_in_.tolist() == ["age", "bun", "potassium"]
    assert get_tags(named).input_tags.allow_nan
    whole = quick(outcome="aki").fit(patients[["patient_id", "aki", "bun"]])
    assert whole.feature_names_in_.tolist() == ["patient_id", "bun"]


def test_fitting_again_leaves_nothing_of_the_first_fit(X, y):
    model = quick().fit(X, y).fit(X.to_numpy())
    assert not hasattr(model, "feature_names_in_")
    assert not hasattr(model, "classes_")


def test_an_unfitted_model_raises_what_scikit_learn_expects(X):
    with pytest.raises(NotFittedError):
        quick().predict(X)


@pytest.mark.parametrize("generator", [np.random.RandomState, np.random.default_rng])
def test_a_generator_gives_the_seed(X, y, generator):
    def seed_from(random_state):
        return quick(random_state=random_state).fit(X, y).model_.provenance.settings.seed

    assert seed_from(generator(1)) == seed_from(generator(1))
    assert seed_from(generator(1)) != seed_from(generator(2))


def test_all_cores_but_one_give_the_same_model(X, y, named):
    assert quick(n_jobs=-2).fit(X, y).arcs_.equals(named.arcs_)


@pytest.mark.parametrize("width", [2, 4])
def test_an_array_of_another_width_is_refused(X, y, width):
    for model in (quick().fit(X.to_numpy(), y), quick(outcome="aki").fit(X.assign(aki=y))):
        with pytest.raises(InputError, match=f"X has {width} features, but MINDMerge is expecting 3"):
            model.predict_proba(np.ones((5, width)))


def test_an_outcome_inside_an_array_keeps_its_position(X, y):
    array = np.column_stack([y, X])
    inside = quick(outcome="0").fit(array)
    assert inside.n_features_in_ == 4
    assert inside.predict_proba(array)[0, 1] == pytest.approx(
        inside.risk(dict(zip("123", array[0, 1:], strict=True))).value
    )


def test_a_masked_cell_is_unknown(X, y):
    model = quick().fit(X.to_numpy(), y)
    assert model.predict_proba(np.ma.masked_array(X.head(1), mask=True))[0, 1] == pytest.approx(
        model.risk().value
    )


def test_y_replaces_a_column_of_its_name_only_if_it_recodes_it(X, y, named):
    assert quick().fit(X.assign(aki=y.map({0: "no", 1: "yes"})), y).arcs_.equals(named.arcs_)
    with pytest.raises(InputError, match="would replace X's column 'age'"):
        quick().fit(X, y.rename("age"))


def test_an_array_is_read_by_position_with_a_warning_if_the_model_has_names(named, X):
    with pytest.warns(UserWarning, match="no column names"):
        by_position = named.predict_proba(X.to_numpy())
    assert by_position == pytest.approx(named.predict_proba(X))


@pytest.mark.parametrize("method", ["predict_proba", "predict", "score_patients"])
@pytest.mark.parametrize("name", ["b", "bun_id"])
def test_a_renamed_column_is_refused(named, X, method, name):
    with pytest.raises(InputError, match=f"X has '{name}' where the model has 'bun'"):
        getattr(named, method)(X.rename(columns={"bun": name}))


def without_signature(model, path):
    """As release 0.1.0, the commands and the dashboard save it."""
    save_model(replace(model.model_, signature=None), path)
    return MINDMerge.load(path)


def test_a_model_saved_without_its_columns_finds_an_arrays_by_their_numbers(X, y, tmp_path):
    array = np.column_stack([np.ones(len(X)), X, np.ones(len(X))])
    model = quick().fit(array, y)
    loaded = without_signature(model, tmp_path / "m.mindmerge")
    assert loaded.predict_proba(array) == pytest.approx(model.predict_proba(array))
    with pytest.raises(InputError, match="at least 4"):
        loaded.predict_proba(array[:, :3])


def test_a_model_saved_without_its_columns_does_not_guess_their_order(named, X, tmp_path):
    with pytest.raises(InputError, match="does not record the order"):
        without_signature(named, tmp_path / "m.mindmerge").predict_proba(X.to_numpy())


def test_patients_can_come_in_any_container(named, X):
    rows = X.head(5)
    dicts = rows.to_dict("records")
    for patients in (dicts, tuple(dicts), iter(dicts), rows.to_dict("list"), rows.to_records(index=False)):
        assert named.predict_proba(patients) == pytest.approx(named.predict_proba(rows))
    assert named.predict_proba(dicts[0]) == pytest.approx(named.predict_proba(rows.head(1)))
    assert named.predict_proba(rows.head(0)).shape == (0, 2)


def test_classes_that_json_cannot_hold_are_predicted_and_saved_as_text(X, y, tmp_path):
    labels = y.map({0: b"no", 1: b"yes"})
    model = quick().fit(X, labels)
    model.save(tmp_path / "m.mindmerge")
    assert model.classes_.tolist() == [b"no", b"yes"]
    assert MINDMerge.load(tmp_path / "m.mindmerge").classes_.tolist() == ["no", "yes"]


def test_the_score_is_weighted_as_scikit_learns_is(named, X, y):
    weights = np.arange(len(y)) % 3
    assert named.score(X, y, weights) == pytest.approx(
        accuracy_score(y, named.predict(X), sample_weight=weights)
    )
    for useless in (np.zeros(len(y)), ["heavy"] * len(y)):
        with pytest.raises(InputError, match="sample_weight"):
            named.score(X, y, useless)


def test_a_column_that_may_have_been_renamed_is_named_in_a_warning(named, X):
    with pytest.warns(UserWarning, match="unknown for everyone: bun, potassium. .* not used: b."):
        chances = named.predict_proba(X[["bun", "age"]].rename(columns={"bun": "b"}))
    assert chances == pytest.approx(named.predict_proba(X[["age"]]))


@pytest.mark.filterwarnings("error")
def test_absent_extra_reordered_and_respelled_columns_need_no_warning(named, X):
    expected = named.predict_proba(X)
    assert named.predict_proba(X.iloc[:, ::-1].assign(ward="east")) == pytest.approx(expected)
    assert named.predict_proba(X.rename(columns={"bun": "Urea nitrogen"})) == pytest.approx(expected)
    blank = named.predict_proba(X.assign(bun=np.nan))
    assert named.predict_proba(X.drop(columns="bun").assign(patient_id=7)) == pytest.approx(blank)


@pytest.mark.parametrize(
    "classes", [(0, 1), (0.0, 1.0), (False, True), ("0", "1"), ("True", "False"), ("no", "yes")]
)
def test_a_loaded_model_predicts_what_the_fitted_one_did(X, y, classes, tmp_path):
    labels = y.map(dict(enumerate(classes)))
    model = quick().fit(X.assign(constant=1), labels)
    model.save(tmp_path / "m.mindmerge")
    loaded = MINDMerge.load(tmp_path / "m.mindmerge")
    assert loaded.classes_.tolist() == sorted(classes)
    assert loaded.classes_.dtype == model.classes_.dtype
    assert (loaded.predict(X) == model.predict(X)).all()
    assert loaded.score(X, labels) == (model.predict(X) == labels).mean()
    assert loaded.feature_names_in_.tolist() == ["age", "bun", "potassium", "constant"]


def test_the_score_leaves_out_blank_outcomes_and_refuses_other_labels(named, X, y):
    assert named.score(X, y.mask(y.index < 500)) == named.score(X[500:], y[500:])
    with pytest.raises(InputError, match="states of aki: 0, 1"):
        named.score(X, y + 1)


def test_scikit_learns_tools_find_the_variable_that_matters(named, X, y):
    importances = permutation_importance(named, X, y, scoring="roc_auc", random_state=0).importances_mean
    assert X.columns[importances.argmax()] == "bun"
