import shutil

import pytest

from mindmerge_core.resources import PACKAGE
from mindmerge_core.runtime.compile_cache import compiled_digest


@pytest.fixture
def package(tmp_path):
    return shutil.copytree(PACKAGE, tmp_path / "mindmerge_core", ignore=shutil.ignore_patterns("__pycache__"))


@pytest.mark.parametrize(
    ("file", "old", "new", "recompiles"),
    [
        ("discovery/constraints.py", "MAX_TABLE_CELLS = 1_000_000", "MAX_TABLE_CELLS = 1_000", True),
        ("rules/rule_settings.py", "FEWEST_PATIENTS = 20", "FEWEST_PATIENTS = 30", True),
        ("discovery/gamma.py", "TABULATED = 256", "TABULATED = 128", True),
        ("runtime/compilation.py", '"numpy"', '"python"', True),
        ("views/wording.py", "For research", "Only for research", False),
    ],
)
def test_an_edit_recompiles_only_if_compiled_code_can_see_it(package, file, old, new, recompiles):
    before = compiled_digest(package)
    source = (package / file).read_text(encoding="utf-8")
    assert old in source
    (package / file).write_text(source.replace(old, new), encoding="utf-8")
    assert (compiled_digest(package) != before) == recompiles


@pytest.mark.parametrize(
    "statement",
    ["from mindmerge_core.views import kinds", "from mindmerge_core.views.kinds import (\n    KINDS,\n)"],
)
def test_a_constant_is_followed_through_a_module_that_only_passes_it_on(package, statement):
    with (package / "discovery" / "constraints.py").open("a") as file:
        file.write(f"{statement}\n")
    before = compiled_digest(package)
    (package / "views" / "kinds.py").write_text("KINDS = 3\n")
    assert compiled_digest(package) != before
