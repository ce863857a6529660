"""The `.mindmerge` file, a zip of JSON and plain arrays (docs/formats.md), and opening any model."""

import io
import json
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict
from math import inf, isfinite, prod
from os import PathLike
from pathlib import Path
from typing import Any

import networkx as nx
import numpy as np
import pyarrow as pa

from mindmerge_core.cohort.delimited import decode
from mindmerge_core.cohort.limits import MAX_BYTES
from mindmerge_core.cohort.reading import read_file
from mindmerge_core.discovery.constraints import MAX_TABLE_CELLS
from mindmerge_core.discovery.fusion import Fusion
from mindmerge_core.discovery.settings import Settings
from mindmerge_core.errors import InputError
from mindmerge_core.formats.exchange import read_bif, read_xmlbif
from mindmerge_core.formats.recipe_file import frozen, read_recipe, read_stored_cohort, recipe_entry
from mindmerge_core.model.knowledge import Knowledge
from mindmerge_core.model.model import Model
from mindmerge_core.model.provenance import Provenance
from mindmerge_core.model.recipe import Recipe
from mindmerge_core.model.teaching import teaching_model
from mindmerge_core.model.validation_summary import ValidationSummary
from mindmerge_core.network.logistic import Logistic
from mindmerge_core.network.network import Network
from mindmerge_core.network.node import Node
from mindmerge_core.resources import ASSETS
from mindmerge_core.runtime.storage import write_atomically
from mindmerge_core.variables.bands import Bands, Cut
from mindmerge_core.variables.outcome import Outcome
from mindmerge_core.variables.variable import Variable

FORMAT_VERSION = 1
MODEL_SUFFIXES = (".mindmerge", ".bif", ".xmlbif", ".bifxml", ".xml")
EXAMPLES = ("example:icu", "example:paper")
ICU_EXAMPLE = ASSETS / "examples" / "icu.mindmerge"
_LARGEST_MANIFEST = 64 << 20
_DAMAGE = (
    zipfile.BadZipFile,
    zlib.error,
    pa.ArrowException,
    EOFError,
    OSError,
    LookupError,
    TypeError,
    ValueError,
    AttributeError,
    RuntimeError,
)
_FUSION = ("weights", "credibility", "votes", "majority")


def open_model(source: str | PathLike[str]) -> Model:
    """A `.mindmerge`, BIF or XMLBIF file, or one of the EXAMPLES."""
    if source == "example:paper":
        return teaching_model()
    if source != "example:icu" and str(source).startswith("example:"):
        raise InputError(f"There is no {source}. The examples are {' and '.join(EXAMPLES)}.")
    path = ICU_EXAMPLE if source == "example:icu" else Path(source)
    return parse_model(read_file(path), path.name)


def parse_model(data: bytes, name: str) -> Model:
    suffix = Path(name).suffix.lower()
    if suffix in (".xmlbif", ".bifxml", ".xml"):
        return Model(read_xmlbif(data), name)
    if suffix == ".bif":
        return Model(read_bif(decode(data, None)), name)
    with _opened(data, name) as archive:
        return _read(archive, name)


def parse_recipe(data: bytes, name: str) -> Recipe | None:
    """The cohort and the choices, if the model was saved with its patients."""
    if not zipfile.is_zipfile(io.BytesIO(data)):
        return None
    with _opened(data, name) as archive:
        entry = json.loads(archive.read("model.json"))["recipe"]
        return (
            read_recipe(entry, read_stored_cohort(entry, archive.read("cohort.parquet"))) if entry else None
        )


@contextmanager
def _opened(data: bytes, name: str) -> Iterator[zipfile.ZipFile]:
    try:
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            sizes = {member.filename: member.file_size for member in archive.infolist()}
            if sum(sizes.values()) > MAX_BYTES or sizes["model.json"] > _LARGEST_MANIFEST:
                raise InputError(f"{name} is too large once unpacked. The limit is {MAX_BYTES >> 30} GiB.")
            yield archive
    except InputError:
        raise
    except _DAMAGE:
        raise InputError(f"{name} is damaged, or is not a .mindmerge, BIF or XMLBIF file.") from None


def save_model(model: Model, path: str | PathLike[str], recipe: Recipe | None = None) -> None:
    write_atomically(model_bytes(model, recipe), path)


def model_bytes(model: Model, recipe: Recipe | None = None) -> bytes:
    """Only with a recipe does the file hold patients' rows."""
    arrays: dict[str, np.ndarray] = {}
    manifest = {
        "format": "mindmerge",
        "version": FORMAT_VERSION,
        **{key: getattr(model, key) for key in ("title", "notes", "credit", "illustrative")},
        "recipe": recipe and recipe_entry(recipe),
        "validated": list(map(asdict, model.validated)),
        "outcome": model.network.outcome and asdict(model.network.outcome),
        "nodes": [
            _node_entry(node, number, arrays) for number, node in enumerate(model.network.nodes.values())
        ],
        "learning": model.provenance and _learning_entry(model.provenance, arrays),
    }
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:

        def add(name: str, content: bytes | str) -> None:
            # A fixed date makes the same model the same bytes.
            archive.writestr(zipfile.ZipInfo(name), content, zipfile.ZIP_DEFLATED)

        add("model.json", json.dumps(manifest, indent=1, ensure_ascii=False, allow_nan=False, default=_plain))
        if recipe:
            add("cohort.parquet", recipe.cohort.table.to_parquet())
        for name, values in arrays.items():
            add(name, values.astype("<f8").tobytes())
    return buffer.getvalue()


def _plain(value: Any) -> Any:
    return value.item() if isinstance(value, np.generic) else list(value)


def _node_entry(node: Node, number: int, arrays: dict[str, np.ndarray]) -> dict[str, Any]:
    entry = {**asdict(node.variable), "parents": node.parents, "terms": node.logistic and node.logistic.terms}
    if node.variable.bands:
        entry["bands"]["plausible"] = [
            end if isfinite(end) else None for end in node.variable.bands.plausible
        ]
    stored = {"table": node.table, "counts": node.counts}
    if node.logistic:
        coefficients = node.logistic.coefficients
        covariance = node.logistic.covariance
        stored = {"coefficients": coefficients, "covariance": covariance[np.triu_indices(len(coefficients))]}
    arrays |= {f"nodes/{number}/{name}": values for name, values in stored.items() if values is not None}
    return entry


def _learning_entry(learning: Provenance, arrays: dict[str, np.ndarray]) -> dict[str, Any]:
    arrays |= {f"fusion/{name}": getattr(learning.fusion, name) for name in _FUSION}
    return {
        "settings": asdict(learning.settings),
        "knowledge": vars(learning.knowledge),
        "directions": sorted([*arc, status] for arc, status in learning.directions.items()),
        "stability": dict(sorted(learning.stability.items())),
        "n_patients": learning.n_patients,
        "selection": learning.selection,
    }


def _read(archive: zipfile.ZipFile, name: str) -> Model:
    manifest = json.loads(archive.read("model.json"))
    if manifest["version"] > FORMAT_VERSION:
        raise InputError(
            f"{name} has format version {manifest['version']}, from a newer MINDMerge. Upgrade to open it."
        )
    outcome = manifest["outcome"] and Outcome(**manifest["outcome"])
    variables = {entry["name"]: _variable(entry) for entry in manifest["nodes"]}
    nodes = [
        _node(archive, f"nodes/{number}", entry, variables, outcome)
        for number, entry in enumerate(manifest["nodes"])
    ]
    network = Network({node.name: node for node in nodes}, outcome)
    if not nx.is_directed_acyclic_graph(network.graph) or (
        outcome and outcome.event not in variables[outcome.name].states
    ):
        raise ValueError("not a network")
    learning = manifest["learning"] and _learning(archive, manifest["learning"], len(nodes))
    return Model(
        network,
        manifest["title"] or name,
        learning,
        tuple(manifest["notes"]),
        manifest["credit"],
        manifest["illustrative"],
        tuple(ValidationSummary(**each) for each in manifest["validated"]),
    )


def _array(archive: zipfile.ZipFile, name: str, *shape: int) -> np.ndarray:
    values = np.frombuffer(archive.read(name), "<f8").reshape(shape)
    if not np.isfinite(values).all():
        raise ValueError("not a number")
    return values


def _variable(entry: dict[str, Any]) -> Variable:
    if bands := entry["bands"]:
        low, high = bands["plausible"]
        plausible = (-inf if low is None else low, inf if high is None else high)
        cuts = tuple(Cut(**cut) for cut in bands["cuts"])
        bands = Bands(cuts, tuple(bands["levels"]), plausible, bands["unit"], bands["whole_numbers"])
    return Variable(
        entry["name"], tuple(entry["states"]), entry["label"], entry["kind"], entry["concept"], bands
    )


def _node(
    archive: zipfile.ZipFile,
    folder: str,
    entry: dict[str, Any],
    variables: dict[str, Variable],
    outcome: Outcome | None,
) -> Node:
    variable = variables[entry["name"]]
    parents = tuple(entry["parents"])
    shape = tuple(len(variables[name].states) for name in (*parents, variable.name))
    if entry["terms"] and outcome and prod(shape) <= MAX_TABLE_CELLS:
        coefficients = _array(archive, f"{folder}/coefficients", -1)
        size = len(coefficients)
        upper = _array(archive, f"{folder}/covariance", size * (size + 1) // 2)
        covariance = np.empty((size, size))
        rows, columns = np.triu_indices(size)
        covariance[rows, columns] = covariance[columns, rows] = upper
        logistic = Logistic(tuple(map(tuple, entry["terms"])), coefficients, covariance)
        return Node(
            variable,
            parents,
            logistic.table(shape[:-1], variable.states.index(outcome.event)),
            logistic=logistic,
        )
    table = _array(archive, f"{folder}/table", *shape)
    if (table < 0).any() or not np.allclose(table.sum(axis=-1), 1):
        raise ValueError("not a probability table")
    has_counts = f"{folder}/counts" in archive.namelist()
    return Node(
        variable,
        parents,
        table,
        _array(archive, f"{folder}/counts", *shape).astype(np.int32) if has_counts else None,
    )


def _learning(archive: zipfile.ZipFile, entry: dict[str, Any], d: int) -> Provenance:
    settings = Settings(**entry["settings"])
    knowledge = entry["knowledge"]
    shapes = {name: (len(settings.learners), d, d) if name == "votes" else (d, d) for name in _FUSION}
    fusion = Fusion(
        settings.learners, *(_array(archive, f"fusion/{name}", *shape) for name, shape in shapes.items())
    )
    directions = {(source, target): status for source, target, status in entry["directions"]}
    return Provenance(
        settings,
        Knowledge(**frozen(knowledge)),
        fusion,
        directions,
        entry["stability"],
        entry["n_patients"],
        entry["selection"],
    )
