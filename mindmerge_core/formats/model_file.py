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
from mindmerge_core.formats.recipe_file import (
    cohort_bytes,
    frozen,
    read_recipe,
    read_stored_cohort,
    recipe_entry,
)
from mindmerge_core.model.knowledge import Knowledge
from mindmerge_core.model.model import Model
from mindmerge_core.model.provenance import Provenance
from mindmerge_core.model.recipe import Recipe
from mindmerge_core.model.signature import Signature
from mindmerge_core.model.teaching import teaching_model
from mindmerge_core.model.validation_summary import ValidationSummary
from mindmerge_core.network.logistic import Logistic
from mindmerge_core.network.network import Network
from mindmerge_core.network.node import Node
from mindmerge_core.resources import ASSETS
from mindmerge_core.runtime.checks import as_path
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
        if not entry:
            return None
        return read_recipe(entry, read_stored_cohort(entry, archive.read("cohort.parquet")))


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
        "outcome": asdict(network.outcome) if network.outcome else None,
        "nodes": [_node_entry(node, number, arrays) for number, node in enumerate(network.nodes.values())],
        "learning": _provenance_entry(model.provenance, arrays) if model.provenance else None,
    }
    if model.signature:
        manifest["signature"] = _signature_entry(model.signature, network)
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:

        def add(name: str, content: bytes | str) -> None:
            # A fixed date makes the same model the same bytes.
            archive.writestr(zipfile.ZipInfo(name), content, zipfile.ZIP_DEFLATED)

        add("model.json", json.dumps(manifest, indent=1, ensure_ascii=False, allow_nan=False, default=_plain))
        if recipe:
            add("cohort.parquet", cohort_bytes(recipe.cohort))
        for name, values in arrays.items():
            add(name, values.astype("<f8").tobytes())
    return buffer.getvalue()


def _plain(value: Any) -> Any:
    return value.item() if isinstance(value, np.generic) else list(value)


def _node_entry(node: Node, number: int, arrays: dict[str, np.ndarray]) -> dict[str, Any]:
    """Its arrays are added to `arrays`."""
    entry = asdict(node.variable)
    entry["parents"] = node.parents
    entry["terms"] = node.logistic.terms if node.logistic else None
    if bands := node.variable.bands:
        entry["bands"]["plausible"] = [end if isfinite(end) else None for end in bands.plausible]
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
        "directions": sorted([*arc, status] for arc, status in provenance.directions.items()),
        "stability": dict(sorted(provenance.stability.items())),
        "n_patients": provenance.n_patients,
        "selection": provenance.selection,
    }


def _read(archive: zipfile.ZipFile, name: str) -> Model:
    manifest = json.loads(archive.read("model.json"))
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
    )


def _network(archive: zipfile.ZipFile, manifest: dict[str, Any]) -> Network:
    outcome = Outcome(**manifest["outcome"]) if manifest["outcome"] else None
    variables = {entry["name"]: _variable(entry) for entry in manifest["nodes"]}
    nodes = [
        _node(archive, f"nodes/{number}", entry, variables, outcome)
        for number, entry in enumerate(manifest["nodes"])
    ]
    network = Network({node.name: node for node in nodes}, outcome)
    if not nx.is_directed_acyclic_graph(network.graph):
        raise ValueError("the arcs form a cycle")
    if outcome and outcome.event not in network.outcome_states:
        raise ValueError("the event is no state of the outcome")
    return network


def _signature(entry: dict[str, Any], network: Network) -> Signature:
    signature = Signature(**frozen(entry))
    if len(signature.classes) != len(network.outcome_states):
        raise ValueError("the classes are not the outcome's states")
    return signature


def _array(archive: zipfile.ZipFile, name: str, *shape: int) -> np.ndarray:
    values = np.frombuffer(archive.read(name), "<f8").reshape(shape)
    if not np.isfinite(values).all():
        raise ValueError("not a number")
    return values


def _variable(entry: dict[str, Any]) -> Variable:
    return Variable(
        name=entry["name"],
        states=tuple(entry["states"]),
        label=entry["label"],
        kind=entry["kind"],
        concept=entry["concept"],
        bands=_bands(entry["bands"]) if entry["bands"] else None,
    )


def _bands(entry: dict[str, Any]) -> Bands:
    low, high = entry["plausible"]
    return Bands(
        cuts=tuple(Cut(**cut) for cut in entry["cuts"]),
        levels=tuple(entry["levels"]),
        plausible=(-inf if low is None else low, inf if high is None else high),
        unit=entry["unit"],
        whole_numbers=entry["whole_numbers"],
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
        logistic = _logistic(archive, folder, entry["terms"])
        table = logistic.table(shape[:-1], variable.states.index(outcome.event))
        return Node(variable, parents, table, logistic=logistic)
    table = _array(archive, f"{folder}/table", *shape)
    if (table < 0).any() or not np.allclose(table.sum(axis=-1), 1):
        raise ValueError("not a probability table")
    counts = None
    if f"{folder}/counts" in archive.namelist():
        counts = _array(archive, f"{folder}/counts", *shape).astype(np.int32)
    return Node(variable, parents, table, counts)


def _logistic(archive: zipfile.ZipFile, folder: str, terms: list[list[int]]) -> Logistic:
    coefficients = _array(archive, f"{folder}/coefficients", -1)
    size = len(coefficients)
    upper = _array(archive, f"{folder}/covariance", size * (size + 1) // 2)
    rows, columns = np.triu_indices(size)
    covariance = np.empty((size, size))
    covariance[rows, columns] = upper
    covariance[columns, rows] = upper
    return Logistic(frozen(terms), coefficients, covariance)


def _provenance(archive: zipfile.ZipFile, entry: dict[str, Any], d: int) -> Provenance:
    settings = Settings(**entry["settings"])
    fusion = Fusion(
        learners=settings.learners,
        weights=_array(archive, "fusion/weights", d, d),
        credibility=_array(archive, "fusion/credibility", d, d),
        votes=_array(archive, "fusion/votes", len(settings.learners), d, d),
        majority=_array(archive, "fusion/majority", d, d),
    )
    return Provenance(
        settings=settings,
        knowledge=Knowledge(**frozen(entry["knowledge"])),
        fusion=fusion,
        directions={(source, target): status for source, target, status in entry["directions"]},
        stability=entry["stability"],
        n_patients=entry["n_patients"],
        selection=entry["selection"],
    )
