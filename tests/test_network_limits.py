"""A model past a limit is refused in one line, by a process that lacks the memory and time it would take."""

import io
import json
import os
import resource
import subprocess
import sys
import zipfile

import numpy as np
import pytest
from pgmpy.factors.discrete import TabularCPD
from pgmpy.models import DiscreteBayesianNetwork

from mindmerge_core import MINDMerge
from mindmerge_core.errors import InputError
from mindmerge_core.formats.exchange import from_pgmpy
from mindmerge_core.model import learning

MEMORY = 900 << 20
# Far more than is needed. It only ends a run that would take hours.
CPU_SECONDS = 120
OPEN_EACH = """
import sys
from mindmerge_core.errors import InputError
from mindmerge_core.formats.model_file import open_model
for path in sys.argv[1:]:
    try:
        print(len(open_model(path).network.nodes), "variables")
    except InputError as error:
        print(error)
"""
needs_caps = pytest.mark.skipif(sys.platform != "linux", reason="only Linux caps a process's data")


def capped(*arguments):
    def cap():
        resource.setrlimit(resource.RLIMIT_DATA, (MEMORY, MEMORY))
        resource.setrlimit(resource.RLIMIT_CPU, (CPU_SECONDS, CPU_SECONDS))

    environment = {**os.environ, "OPENBLAS_NUM_THREADS": "1"}
    return subprocess.run(
        [sys.executable, *arguments], preexec_fn=cap, env=environment, capture_output=True, text=True
    )


def families(n_nodes, n_parents):
    return {f"v{n}": [f"v{p}" for p in range(max(n - n_parents, 0), n)] for n in range(n_nodes)}


def bif(parents, rows="default 0.5, 0.5;"):
    blocks = (
        f"variable {name} {{ type discrete [2] {{ a, b }}; }} "
        f"probability ( {name} {' '.join(given)} ) {{{rows}}}"
        for name, given in parents.items()
    )
    return "\n".join(blocks)


def xmlbif(parents, prologue=""):
    blocks = (
        f"<VARIABLE><NAME>{name}</NAME><OUTCOME>a</OUTCOME><OUTCOME>b</OUTCOME></VARIABLE><DEFINITION>"
        f"<FOR>{name}</FOR>{''.join(f'<GIVEN>{p}</GIVEN>' for p in given)}<TABLE>.5 .5</TABLE></DEFINITION>"
        for name, given in parents.items()
    )
    return f"{prologue}<BIF><NETWORK>{''.join(blocks)}</NETWORK></BIF>"


def zipped(members, method=zipfile.ZIP_DEFLATED):
    with zipfile.ZipFile(buffer := io.BytesIO(), "w", method, compresslevel=1) as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return buffer.getvalue()


def mindmerge(parents, terms=None, learning=None):
    """Its outcome is v0. With `terms` every table is logistic, and otherwise all its rows are even."""
    about = {"states": ["a", "b"], "label": "", "kind": "other", "concept": None, "bands": None}
    manifest = {
        **dict.fromkeys(("title", "credit", "notes", "validated", "illustrative"), ""),
        "version": 1,
        "outcome": {"name": "v0", "event": "b", "label": ""},
        "nodes": [
            {"name": name, "parents": given, "terms": terms, **about} for name, given in parents.items()
        ],
        "learning": learning,
    }
    members = {}
    for number, given in enumerate(parents.values()):
        if terms:
            members[f"nodes/{number}/coefficients"] = np.zeros(1).tobytes()
            members[f"nodes/{number}/covariance"] = np.ones(1).tobytes()
        else:
            members[f"nodes/{number}/table"] = np.full(2 << len(given), 0.5).tobytes()
    return zipped({"model.json": json.dumps(manifest), **members})


def understated():
    """A manifest of 1 GB, in a zip whose directory says 100 bytes."""
    with zipfile.ZipFile(buffer := io.BytesIO(), "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        with archive.open("model.json", "w") as member:
            member.writelines([bytes(1 << 20)] * 1000)
        archive.getinfo("model.json").file_size = 100
    return buffer.getvalue()


LAUGHS = "".join(f'<!ENTITY e{n + 1} "{f"&e{n};" * 10}">' for n in range(9))
ONE = families(1, 0)
FILES = {
    "default.bif": (lambda: bif(families(2000, 18)), "the limit is 20,000,000"),
    "nodes.bif": (lambda: bif(families(20_000, 0)), "2,000 variables"),
    "arcs.bif": (lambda: bif(families(2000, 11)), "the limit is 20,000"),
    "defaults.bif": (lambda: bif(families(20, 18), "default 0.5, 0.5;" * 20_000), "does not match"),
    "numbers.bif": (lambda: bif(ONE, "table " + "10 " * 15_000_000), "does not match"),
    "states.bif": (lambda: bif(ONE).replace("a, b", "ab," * 15_000_000), "120 states"),
    "name.bif": (lambda: bif({"(" * 500_000: []}), "10,000 characters"),
    "comments.bif": (lambda: "/* " * 500_000, "no discrete variables"),
    "properties.bif": (lambda: "property " * 500_000, "no discrete variables"),
    "blocks.bif": (lambda: "probability ( a ) { " * 500_000, "lacks a brace"),
    "brackets.bif": (lambda: "variable a { type discrete [ " * 200_000, "lacks a brace"),
    "rows.bif": (lambda: bif(ONE, "() " * 500_000), "does not match"),
    "spaces.bif": (lambda: bif(ONE, " " * 2_000_000), "missing"),
    "largest.bif": (lambda: bif(families(2000, 10)), "2000 variables"),
    "parents.xmlbif": (lambda: xmlbif(families(2000, 18)), "the limit is 20,000,000"),
    "nodes.xmlbif": (lambda: xmlbif(families(2001, 0)), "2,000 variables"),
    "laughs.xmlbif": (lambda: xmlbif({"&e9;": []}, f'<!DOCTYPE BIF [<!ENTITY e0 "ha">{LAUGHS}]>'), "entity"),
    "tags.xmlbif": (lambda: f"<BIF>{'<a/>' * 12_000_000}</BIF>", "tags and attributes"),
    "comment.xmlbif": (lambda: xmlbif(ONE, f"<!--{' ' * (8 << 20)}-->"), "4 MiB"),
    "attribute.xmlbif": (
        lambda: f'<!DOCTYPE BIF [<!ATTLIST a b CDATA "{"x" * 1_000_000}">]><BIF>{"<a/>" * 100_000}</BIF>',
        "no discrete variables",
    ),
    "attributes.xmlbif": (
        lambda: xmlbif(ONE, f"<!DOCTYPE BIF [{'<!ATTLIST a b CDATA #IMPLIED>' * 1000}]>"),
        "100 attributes",
    ),
    "logistic.mindmerge": (lambda: mindmerge(families(2000, 18), [[]]), "the limit is 134,217,728"),
    "covariance.mindmerge": (lambda: mindmerge(ONE, [[]] * 16_000), "covariance has 256,000,000 cells"),
    "fusion.mindmerge": (lambda: mindmerge(families(2000, 0), learning={"settings": {}}), "the limit is 600"),
    "nodes.mindmerge": (lambda: mindmerge(families(2001, 0)), "2,000 variables"),
    "name.mindmerge": (lambda: mindmerge({"v0": [], "x" * 500_000: []}), "10,000 characters"),
    "lists.mindmerge": (lambda: zipped({"model.json": f"[{'[],' * 20_000_000}0]"}), "3,000,000 values"),
    "members.mindmerge": (lambda: zipped(dict.fromkeys(map(str, range(10_001)), "")), "10,000 files"),
    "understated.mindmerge": (understated, "damaged"),
    "largest.mindmerge": (lambda: mindmerge(families(2000, 0)), "2000 variables"),
}


@pytest.fixture(scope="module")
def answers(tmp_path_factory):
    """One process opens them all, because starting one takes longer than any refusal."""
    folder = tmp_path_factory.mktemp("models")
    for name, (make, _) in FILES.items():
        content = make()
        (folder / name).write_bytes(content.encode() if isinstance(content, str) else content)
    run = capped("-c", OPEN_EACH, *(folder / name for name in FILES))
    assert run.returncode == 0, run.stderr
    return dict(zip(FILES, run.stdout.splitlines(), strict=True))


@needs_caps
@pytest.mark.parametrize("name", FILES)
@pytest.mark.slow
def test_a_file_is_opened_or_refused_under_the_caps(answers, name):
    assert FILES[name][1] in answers[name]


@needs_caps
@pytest.mark.slow
def test_a_network_too_dense_to_ask_is_refused_but_can_still_be_drawn(tmp_path):
    random = np.random.default_rng(0)
    parents = {f"v{n}": [f"v{p}" for p in random.permutation(n)[:4]] for n in range(1000)}
    (path := tmp_path / "tangle.bif").write_text(bif(parents))
    script = (
        "import sys; from mindmerge_core.formats.model_file import open_model;"
        "from mindmerge_core.views import arcs, exports; model = open_model(sys.argv[1]);"
        "print(exports.export(model, '.svg').count(b'class=\"edge\"'));"
        "print(exports.export(model, '.html').count(b'\"bars\": []'));"
        "print(arcs.causes(model, 'v999').markup.count('<tr>'));"
        "model.risk(target={'v999': 'a'})"
    )
    run = capped("-c", script, path)
    assert run.stdout.split() == ["3990", "1000", "201"]
    assert "too dense for an exact answer" in run.stderr.splitlines()[-1]


@pytest.mark.slow
def test_a_stored_model_may_have_more_cells_than_a_text_file(tmp_path):
    """Release 0.1.0 stored any network that fitted the archive."""
    parents = {f"v{n}": [f"v{p}" for p in range(22)] if n >= 22 else [] for n in range(25)}
    (path := tmp_path / "stored.mindmerge").write_bytes(mindmerge(parents))
    nodes = MINDMerge.load(path).model_.network.nodes
    assert sum(node.table.size for node in nodes.values()) == 3 * 2**23 + 44


def test_a_pgmpy_model_has_the_same_limits():
    model = DiscreteBayesianNetwork()
    model.cpds = [TabularCPD(number, 2, [[0.5], [0.5]]) for number in range(2001)]
    with pytest.raises(InputError, match="2,000 variables"):
        from_pgmpy(model)


def test_no_model_is_learned_that_could_not_be_opened_again(patients, monkeypatch):
    monkeypatch.setattr(learning, "MAX_NETWORK_CELLS", 10)
    with pytest.raises(InputError, match="the limit is 10"):
        MINDMerge("aki", method="bic", select=False).fit(patients[["age", "bun", "aki"]].dropna())


@pytest.mark.parametrize(
    ("old", "new"), [("a, b", f"{'a' * 500}, b"), ("0.5, 0.5", "1e-300, 1")], ids=range(2)
)
def test_an_export_too_large_to_open_again_is_refused(tmp_path, old, new):
    text = bif(families(20, 18)).replace(old, new)
    (path := tmp_path / "long.bif").write_text(text)
    with pytest.raises(InputError, match="256 MiB"):
        MINDMerge.load(path).save(tmp_path / "copy.bif")
