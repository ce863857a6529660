"""The product as users install it: from a wheel or a git URL, outside the checkout, writing nothing there."""

import os
import shutil
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest

from benchmarks.serving import serve

ROOT = Path(__file__).parents[2]


def uv(*arguments):
    if shutil.which("uv") is None:
        pytest.skip("uv is not on PATH")
    subprocess.run(["uv", "--quiet", *map(str, arguments)], check=True)


@pytest.fixture(scope="module")
def wheel(tmp_path_factory):
    uv("build", "--wheel", "-o", folder := tmp_path_factory.mktemp("wheel"), ROOT)
    return next(folder.glob("*.whl"))


@pytest.mark.slow
def test_the_wheel_holds_one_package_and_nothing_stray(wheel):
    names = [name for name in zipfile.ZipFile(wheel).namelist() if ".dist-info/" not in name]
    assert {name.partition("/")[0] for name in names} == {"mindmerge_core"}
    assert not [name for name in names if "__pycache__" in name or "secrets" in name]
    assert {"app.py", ".streamlit/config.toml", "pages/what_if.py", "assets/examples/icu.mindmerge"} <= {
        name.removeprefix("mindmerge_core/site/") for name in names
    }


@pytest.mark.parametrize("kind", ["wheel", "git"])
def test_an_installed_copy_serves_the_dashboard_and_learns(wheel, kind, visit, tmp_path_factory, tmp_path):
    if kind == "git" and not (ROOT / ".git").exists():
        pytest.skip("this is not a git checkout")
    # One folder for both, so that the second finds the compiled code of the first.
    target = tmp_path_factory.getbasetemp() / "installed"
    shutil.rmtree(target, ignore_errors=True)
    uv(
        "pip",
        "install",
        "--no-deps",
        "--python",
        sys.executable,
        "--target",
        target,
        wheel if kind == "wheel" else f"git+{ROOT.as_uri()}",
    )
    for path in target.rglob("*.py"):
        os.utime(path, (0, 0))
    env = {"PYTHONPATH": str(target), "PYTHONDONTWRITEBYTECODE": "1", "NUMBA_CACHE_DIR": f"{target}-cache"}
    before = set(target.rglob("*"))
    where = [sys.executable, "-c", "from mindmerge_core.resources import SITE; print(SITE)"]
    assert subprocess.check_output(where, cwd=tmp_path, env=os.environ | env, text=True).startswith(
        str(target)
    )
    with serve(tmp_path, env=env) as address:
        user = visit(address)
        user.sees("95% interval")
        user.go("Ensemble")
        user.click("Use the synthetic teaching cohort")
        user.learn()
    assert set(target.rglob("*")) == before
