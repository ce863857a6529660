import doctest
import inspect
from dataclasses import fields

import pytest
from numpydoc.docscrape import NumpyDocString
from numpydoc.validate import validate

import mindmerge_core
from mindmerge_core.model.teaching import teaching_cohort
from mindmerge_core.network.risk import Risk
from mindmerge_core.records.records import Records
from mindmerge_core.rules.answer import Answer
from mindmerge_core.rules.rules_evaluation import RulesEvaluation

PUBLIC = [getattr(mindmerge_core, name) for name in mindmerge_core.__all__]
RESULTS = [Answer, Records, Risk, RulesEvaluation]
METHODS = [
    getattr(owner, name)
    for owner in (mindmerge_core.MINDMerge, mindmerge_core.LabRules, RulesEvaluation)
    for name, member in vars(owner).items()
    if not name.startswith("_") and (inspect.isfunction(member) or isinstance(member, classmethod))
]
# A summary starts on the first line, and these sections are optional: extended summary, See Also, Examples.
NOT_REQUIRED = {"GL01", "ES01", "SA01", "EX01"}


def name_of(documented):
    return documented.__qualname__


@pytest.mark.parametrize("documented", PUBLIC + METHODS, ids=name_of)
def test_every_parameter_and_result_is_documented_in_numpydoc(documented):
    errors = validate(f"{documented.__module__}.{documented.__qualname__}")["errors"]
    assert [error for error in errors if error[0] not in NOT_REQUIRED] == []


@pytest.mark.parametrize("result", RESULTS, ids=name_of)
def test_every_attribute_of_a_result_is_documented(result):
    documented = [attribute.name for attribute in NumpyDocString(inspect.getdoc(result))["Attributes"]]
    assert documented == [field.name for field in fields(result)]


@pytest.mark.parametrize("documented", PUBLIC, ids=name_of)
def test_each_has_an_example_that_runs(documented, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    teaching_cohort(600).to_csv("cohort.csv", index=False)
    runner = doctest.DocTestRunner()
    for example in doctest.DocTestFinder().find(documented, globs={}):
        runner.run(example)
    assert runner.tries > 0
    assert runner.failures == 0
