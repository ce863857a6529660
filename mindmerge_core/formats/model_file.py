"""The `.mindmerge` file, a zip of JSON and plain arrays (docs/formats.md), and opening any model."""

import io
import zipfile
from dataclasses import asdict
from math import prod
from os import PathLike
from pathlib import Path
from typing import Any

import networkx as nx
import numpy as np

from mindmerge_core.cohort.limits import MAX_BYTES
from mindmerge_core.cohort.reading import read_file
from mindmerge_core.discovery.constraints import MAX_TABLE_CELLS
from mindmerge_core.discovery.fusion import Fusion
from mindmerge_core.discovery.settings import Settings
from mindmerge_core.errors import InputError
from mindmerge_core.formats.archive import is_archive, opened, read_array, read_manifest, read_member
from mindmerge_core.formats.entries import (
    directions_entry,
    outcome_entry,
    read_directions,
    read_outcome,
    read_variable,
    to_json,
    variable_entry,
)
from mindmerge_core.formats.exchange import TEXT_FORMATS
from mindmerge_core.formats.recipe_file import (
    cohort_bytes,
    frozen,
    read_recipe,
    read_stored_cohort,
    recipe_entry,
)
from mindmerge_core.model.knowledge import Knowledge
from mindmerge_core.model.model import GIVEN, Model
from mindmerge_core.model.provenance import Directions, Provenance
from mindmerge_core.model.recipe import Recipe
from mindmerge_core.model.signature import Signature
from mindmerge_core.model.teaching import teaching_model
from mindmerge_core.model.validation_summary import ValidationSummary
from mindmerge_core.network.limits import MAX_NETWORK_CELLS, check_node_count, table_shapes
from mindmerge_core.network.logistic import Logistic
from mindmerge_core.network.network import Network
from mindmerge_core.network.node import Node
from mindmerge_core.preparation.plan import MAX_VARIABLES
from mindmerge_core.resources import ASSETS
from mindmerge_core.runtime.checks import as_path
from mindmerge_core.runtime.storage import write_atomically
from mindmerge_core.variables.outcome import Outcome
from mindmerge_core.variables.variable import Variable

FORMAT_VERSION = 1
MODEL_SUFFIXES = (".mindmerge", *TEXT_FORMATS)
EXAMPLES = ("example:icu", "example:paper")
ICU_EXAMPLE = ASSETS / "examples" / "icu.mindmerge"


def open_model(source: str | PathLike[str]) -> Model:
    """A `.mindmerge`, BIF or XMLBIF file, or one of the EXAMPLES."""
    path = as_path(source)
    if source == "example:paper":
        return teaching_model()
    if source == "example:icu":
        path = ICU_EXAMPLE
    elif str(source).startswith("example:"):
        raise InputError(f"There is no {source}. The examples are {' and '.join(EXAMPLES)}.")
    return parse_model(read_file(path), path.name)


def parse_model(data: bytes, name: str) -> Model:
    """A `.mindmerge` file opens whatever it is called."""
    text_format = TEXT_FORMATS.get(Path(name).suffix.lower())
    if text_format and not is_archive(data):
        return text_format.parse(data, name)
    with opened(data, name) as archive:
        return _read(archive, name)


def parse_recipe(data: bytes, name: str) -> Recipe | None:
    """The cohort and the choices, if the model was saved with its patients."""
    if not is_archive(data):
        return None
    with opened(data, name) as archive:
        entry = read_manifest(archive)["recipe"]
        if not entry:
            return None
        return read_recipe(entry, read_stored_cohort(entry, read_member(archive, "cohort.parquet")))


def check_holds_patients(path: str | PathLike[str]) -> None:
    if as_path(path).suffix.lower() in TEXT_FORMATS:
        raise InputError(f"Can't write {path}: only a .mindmerge file can hold the patients.")


def save_model(model: Model, path: str | PathLike[str], recipe: Recipe | None = None) -> None:
    """As BIF or XMLBIF if the name says so, and otherwise as a `.mindmerge` file."""
    if recipe:
        check_holds_patients(path)
    text_format = TEXT_FORMATS.get(as_path(path).suffix.lower())
    write_atomically(text_format.write(model) if text_format else model_bytes(model, recipe), path)


def model_bytes(model: Model, recipe: Recipe | None = None) -> bytes:
    """Only with a recipe does the file hold patients' rows."""
    network = model.network
    arrays: dict[str, np.ndarray] = {}
    manifest = {
        "format": "mindmerge",
        "version": FORMAT_VERSION,
        "title": model.title,
        "notes": model.notes,
        "credit": model.credit,
        "illustrative": model.illustrative,
        "recipe": recipe_entry(recipe) if recipe else None,
        "validated": [asdict(summary) for summary in model.validated],
        "outcome": outcome_entry(network),
        "nodes": [_node_entry(node, number, arrays) for number, node in enumerate(network.nodes.values())],
        "learning": _provenance_entry(model.provenance, arrays) if model.provenance else None,
    }
    if model.signature:
        manifest["signature"] = _signature_entry(model.signature, network)
    if model.stated_directions is not None:
        manifest["directions"] = directions_entry(model.stated_directions)
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:

        def add(name: str, content: bytes | str) -> None:
            # A fixed date makes the same model the same bytes.
            archive.writestr(zipfile.ZipInfo(name), content, zipfile.ZIP_DEFLATED)

        add("model.json", to_json(manifest, indent=1, ensure_ascii=False))
        if recipe:
            add("cohort.parquet", cohort_bytes(recipe.cohort))
        for name, values in arrays.items():
            add(name, values.astype("<f8").tobytes())
    return buffer.getvalue()


def _node_entry(node: Node, number: int, arrays: dict[str, np.ndarray]) -> dict[str, Any]:
    """Its arrays are added to `arrays`."""
    entry = variable_entry(node.variable)
    entry["parents"] = node.parents
    entry["terms"] = node.logistic.terms if node.logistic else None
    folder = f"nodes/{number}"
    if logistic := node.logistic:
        arrays[f"{folder}/coefficients"] = logistic.coefficients
        arrays[f"{folder}/covariance"] = logistic.covariance[np.triu_indices(len(logistic.coefficients))]
    else:
        arrays[f"{folder}/table"] = node.table
        if node.counts is not None:
            arrays[f"{folder}/counts"] = node.counts
    return entry


def _signature_entry(signature: Signature, network: Network) -> dict[str, Any]:
    """Classes that JSON can't hold, such as bytes, are saved as their states."""
    is_plain = all(isinstance(value, int | float | str | np.number | np.bool_) for value in signature.classes)
    return {**asdict(signature), "classes": signature.classes if is_plain else network.outcome_states}


def _provenance_entry(provenance: Provenance, arrays: dict[str, np.ndarray]) -> dict[str, Any]:
    """Its arrays are added to `arrays`."""
    for name in ("weights", "credibility", "votes", "majority"):
        arrays[f"fusion/{name}"] = getattr(provenance.fusion, name)
    return {
        "settings": asdict(provenance.settings),
        "knowledge": asdict(provenance.knowledge),
        "directions": directions_entry(provenance.directions),
        "stability": dict(sorted(provenance.stability.items())),
        "n_patients": provenance.n_patients,
        "selection": provenance.selection,
    }


def _read(archive: zipfile.ZipFile, name: str) -> Model:
    manifest = read_manifest(archive)
    if manifest["version"] > FORMAT_VERSION:
        raise InputError(
            f"{name} has format version {manifest['version']}, from a newer MINDMerge. Upgrade to open it."
        )
    network = _network(archive, manifest)
    learning = manifest["learning"]
    return Model(
        network,
        title=manifest["title"] or name,
        provenance=_provenance(archive, learning, len(network.nodes)) if learning else None,
        notes=tuple(manifest["notes"]),
        credit=manifest["credit"],
        illustrative=manifest["illustrative"],
        validated=tuple(ValidationSummary(**summary) for summary in manifest["validated"]),
        signature=_signature(manifest["signature"], network) if "signature" in manifest else None,
        stated_directions=_stated_directions(manifest, network),
    )


def _network(archive: zipfile.ZipFile, manifest: dict[str, Any]) -> Network:
    entries = manifest["nodes"]
    check_node_count(len(entries))
    variables = {entry["name"]: read_variable(entry) for entry in entries}
    if not 0 < len(variables) == len(entries):
        raise ValueError("there are no variables, or two with one name")
    outcome = read_outcome(manifest["outcome"], variables.values())
    shapes = table_shapes(
        states={name: variable.states for name, variable in variables.items()},
        parents={entry["name"]: entry["parents"] for entry in entries},
        # Each plain table is stored in full, so the archive's own limit bounds them.
        most_cells=MAX_BYTES // 8,
    )
    nodes = {}
    for number, entry in enumerate(entries):
        name = entry["name"]
        nodes[name] = _node(archive, f"nodes/{number}", entry, variables[name], shapes[name], outcome)
    network = Network(nodes, outcome)
    if not nx.is_directed_acyclic_graph(network.graph):
        raise ValueError("the arcs form a cycle")
    return network


def _stated_directions(manifest: dict[str, Any], network: Network) -> Directions | None:
    if "directions" in manifest:
        return read_directions(manifest["directions"])
    # Without the key, only the teaching network has an outcome and was not learned.
    if network.outcome and not manifest["learning"]:
        return dict.fromkeys(network.graph.edges, GIVEN)
    return None


def _signature(entry: dict[str, Any], network: Network) -> Signature:
    signature = Signature(**frozen(entry))
    if len(signature.classes) != len(network.outcome_states):
        raise ValueError("the classes are not the outcome's states")
    return signature


def _node(
    archive: zipfile.ZipFile,
    folder: str,
    entry: dict[str, Any],
    variable: Variable,
    shape: tuple[int, ...],
    outcome: Outcome | None,
) -> Node:
    parents = tuple(entry["parents"])
    if entry["terms"]:
        if not outcome or outcome.name != variable.name or shape[-1] != 2 or prod(shape) > MAX_TABLE_CELLS:
            raise ValueError("no such table is logistic")
        logistic = _logistic(archive, folder, entry["terms"], shape)
        table = logistic.table(shape[:-1], variable.states.index(outcome.event))
        return Node(variable, parents, table, logistic=logistic)
    table = read_array(archive, f"{folder}/table", *shape)
    if (table < 0).any() or not np.allclose(table.sum(axis=-1), 1):
        raise ValueError("not a probability table")
    counts = None
    if f"{folder}/counts" in archive.namelist():
        counts = read_array(archive, f"{folder}/counts", *shape).astype(np.int32)
    return Node(variable, parents, table, counts)


def _logistic(
    archive: zipfile.ZipFile, folder: str, terms: list[list[int]], shape: tuple[int, ...]
) -> Logistic:
    if any(term != sorted(set(term) & set(range(len(shape) - 1))) for term in terms):
        raise ValueError("a term is not a list of parents, in their order")
    size = sum(prod(shape[axis] for axis in term) for term in terms)
    if size**2 > MAX_NETWORK_CELLS:
        raise InputError(
            f"The outcome's covariance has {size**2:,} cells; the limit is {MAX_NETWORK_CELLS:,}."
        )
    coefficients = read_array(archive, f"{folder}/coefficients", size)
    upper = read_array(archive, f"{folder}/covariance", size * (size + 1) // 2)
    rows, columns = np.triu_indices(size)
    covariance = np.empty((size, size))
    covariance[rows, columns] = upper
    covariance[columns, rows] = upper
    return Logistic(frozen(terms), coefficients, covariance)


def _provenance(archive: zipfile.ZipFile, entry: dict[str, Any], d: int) -> Provenance:
    if d > MAX_VARIABLES:
        raise InputError(
            f"The model says that it was learned on {d:,} variables; the limit is {MAX_VARIABLES}."
        )
    settings = Settings(**entry["settings"])
    fusion = Fusion(
        learners=settings.learners,
        weights=read_array(archive, "fusion/weights", d, d),
        credibility=read_array(archive, "fusion/credibility", d, d),
        votes=read_array(archive, "fusion/votes", len(settings.learners), d, d),
        majority=read_array(archive, "fusion/majority", d, d),
    )
    return Provenance(
        settings=settings,
        knowledge=Knowledge(**frozen(entry["knowledge"])),
        fusion=fusion,
        directions=read_directions(entry["directions"]),
        stability=entry["stability"],
        n_patients=entry["n_patients"],
        selection=entry["selection"],
    )
