import io
import json
import os
import subprocess
import sys
from xml.etree import ElementTree

import networkx as nx
import pandas as pd
import pytest


@pytest.fixture(scope="module")
def saved(fitted, tmp_path_factory):
    fitted.save(path := tmp_path_factory.mktemp("model") / "model.mindmerge")
    return path


def test_learn_arcs_and_risk_give_what_the_api_gives(command, patients, fitted, tmp_path):
    patients.to_csv(cohort := tmp_path / "cohort.csv", index=False)
    model = tmp_path / "model.mindmerge"
    status, out, err = command("learn", cohort, "-o", model, "--outcome", "AKI", "--resamples", 20)
    assert (status, out) == (0, "")
    assert "patient_id was set aside" in err
    arcs = pd.read_csv(io.StringIO(command("arcs", model)[1]))
    assert arcs.iloc[:, :3].to_dict() == fitted.arcs_[["source", "target", "credibility"]].to_dict()
    answer = json.loads(command("risk", model, "--see", "age=68", "--do", "bun=34", "--json")[1])
    expected = fitted.risk({"age": 68}, {"bun": 34})
    assert [answer[key] for key in ("risk", "low", "high")] == pytest.approx(
        [expected.value, expected.low, expected.high]
    )


def test_the_teaching_example_says_that_it_is_illustrative(command):
    findings = ["age=68", "hypertension=no", "diabetes=no", "bun=high"]
    _, out, err = command("risk", "example:paper", *(f"--see={finding}" for finding in findings), "--json")
    assert round(json.loads(out)["risk"], 2) == 0.51
    assert json.loads(out)["low"] is None
    assert "Illustrative" in err


def test_a_risk_names_its_outcome_window_and_population(command):
    out = command("risk", "example:icu")[1]
    assert "Acute kidney injury in hours 24–48" in out
    assert "95% interval" in out
    assert "adults in intensive care" in out


def test_score_keeps_every_row_in_order_with_two_of_the_columns(command, saved, fitted, tmp_path):
    (path := tmp_path / "new.csv").write_text("id;AGE;Urea nitrogen\n007;68;34\n008;;\n=1+1;40;9000\n")
    scores = pd.read_csv(io.StringIO(command("score", saved, path)[1]), dtype={"id": str})
    assert scores["id"].tolist() == ["007", "008", "'=1+1"]
    assert scores["risk"].tolist() == pytest.approx(
        [fitted.risk(see).value for see in ({"age": 68, "bun": 34}, {}, {"age": 40})]
    )
    assert "bun 9000 is outside what this model covers" in scores["note"][2]


def test_every_export_holds_the_graph(command, saved, fitted, tmp_path):
    for suffix in ("xmlbif", "bif", "dot", "graphml", "svg", "html"):
        assert command("export", saved, "-o", tmp_path / f"n.{suffix}")[0] == 0
    n_arcs = len(fitted.arcs_)
    assert set(nx.read_graphml(tmp_path / "n.graphml").edges) == set(fitted.network_.edges)
    assert set(nx.nx_agraph.read_dot(tmp_path / "n.dot").edges()) == set(fitted.network_.edges)
    assert len(ElementTree.parse(tmp_path / "n.svg").findall(".//*[@class='edge']")) == n_arcs
    assert (tmp_path / "n.html").read_text().count('"path": [[') == n_arcs
    for suffix in ("xmlbif", "bif"):
        answer = json.loads(command("risk", tmp_path / f"n.{suffix}", "--target", "aki=yes", "--json")[1])
        assert answer["risk"] == pytest.approx(fitted.risk().value)


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("risk example:icu --see bunn=34", "Did you mean 'bun'"),
        ("risk example:icu --see ph=735", "outside what this model covers"),
        ("risk example:icu --see sex=x", "Give one of: F; M"),
        ("risk example:icu --see age", "NAME=VALUE"),
        ("risk example:icu --do age=50", "Nobody can intervene"),
        ("risk example:icu --see aki=1", "is the target"),
        ("risk example:none", "The examples are"),
        ("arcs nowhere.mindmerge", "Can't read"),
        ("export example:paper -o n.xdsl", "Can't export"),
        ("learn c.csv -o m.mindmerge --method best", "no method 'best'"),
        ("learn", "required"),
    ],
)
def test_a_mistake_gets_one_line_and_a_failing_status(command, arguments, cause):
    status, out, err = command(*arguments.split())
    assert (status, out) == (2, "")
    assert cause in err.splitlines()[-1]
    assert "Traceback" not in err


@pytest.mark.parametrize(
    ("arguments", "heavy"),
    [("--help", "numpy pandas streamlit"), ("risk example:icu", "numba pgmpy sklearn scipy.stats")],
)
@pytest.mark.slow
def test_a_command_imports_only_what_it_needs(arguments, heavy):
    run = [sys.executable, "-X", "importtime", "-m", "mindmerge_core.cli", *arguments.split()]
    imported = {
        line.rpartition("|")[2].strip()
        for line in subprocess.run(run, capture_output=True, text=True, check=True).stderr.splitlines()
    }
    assert "argparse" in imported
    assert not imported & set(heavy.split())


@pytest.mark.slow
def test_results_are_utf_8_where_the_locale_is_not(tmp_path):
    (path := tmp_path / "ward.csv").write_text("name,bun\nŁukasz,34\n", encoding="utf-8")
    run = subprocess.run(
        [sys.executable, "-m", "mindmerge_core.cli", "score", "example:icu", path],
        env={**os.environ, "PYTHONIOENCODING": "cp1252"},
        capture_output=True,
        check=True,
    )
    assert "Łukasz" in run.stdout.decode()
