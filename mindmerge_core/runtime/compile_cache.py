"""Where compiled code is kept: in the user's own folder, so that a read-only install works.

Numba notices an edit only in a function's own file, but it compiles in callees and constants from others. So
the folder is named for a hash of every file that compiled code can reach.
"""

import hashlib
import os
import re
import tempfile
from functools import cache
from pathlib import Path

from platformdirs import user_cache_path

from mindmerge_core.resources import PACKAGE

_IMPORT = re.compile(r"^from (mindmerge_core[\w.]*) import (\([^)]*\)|.*)", re.MULTILINE)
_DECORATORS = "mindmerge_core.runtime.compilation"


@cache
def cache_folder() -> Path | None:
    """None if it can't be written to."""
    root = os.environ.get("NUMBA_CACHE_DIR") or user_cache_path("mindmerge")
    folder = Path(root) / f"kernels-{compiled_digest(PACKAGE)}"
    try:
        folder.mkdir(parents=True, exist_ok=True)
        tempfile.TemporaryFile(dir=folder).close()
    except OSError:
        return None
    return folder


def is_cached() -> bool:
    folder = cache_folder()
    return folder is not None and any(folder.glob("*/hpc.*.nbi"))


def compiled_digest(package: Path) -> str:
    """A hash of the modules that use the decorators, and of all that they import, directly or not."""
    sources = {
        _module_name(package, path): path.read_text(encoding="utf-8") for path in package.rglob("*.py")
    }
    imports = {module: _imported(source) & sources.keys() for module, source in sources.items()}
    waiting = {module for module in sources if _DECORATORS in imports[module]}
    reached: set[str] = set()
    while waiting:
        module = waiting.pop()
        reached.add(module)
        waiting |= imports[module] - reached
    text = "".join(sources[module] for module in sorted(reached))
    return hashlib.sha256(text.encode()).hexdigest()[:16]


def _module_name(package: Path, path: Path) -> str:
    return ".".join(path.relative_to(package.parent).with_suffix("").parts)


def _imported(source: str) -> set[str]:
    """Each name is listed too, since it could be a module of the package that it comes from."""
    modules = set()
    for parent, names in _IMPORT.findall(source):
        modules.add(parent)
        modules.update(f"{parent}.{name}" for name in re.findall(r"\w+", names))
    return modules
