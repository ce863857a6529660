"""What BIF and XMLBIF have no place for, carried in their properties (docs/formats.md).

Another tool may change the network and keep the properties. A checksum over both shows when they still
belong together, and otherwise the network opens as any other tool's does.
"""

import hashlib
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import asdict
from typing import Any

from mindmerge_core.formats.entries import (
    MALFORMED,
    from_json,
    outcome_entry,
    read_outcome,
    read_variable,
    to_json,
    variable_entry,
)
from mindmerge_core.model.model import CAUSAL, ILLUSTRATIVE, UNSTATED, Model
from mindmerge_core.model.validation_summary import ValidationSummary
from mindmerge_core.network.network import Network
from mindmerge_core.network.node import Node

CHANGED = (
    "This file was changed after MINDMerge wrote it, so its outcome, its bands and what it says of its arcs "
    "were not used."
)
_PREFIX = "mindmerge_"


def properties_of(model: Model, written: Network) -> dict[str, str]:
    """`written` is the model's network under the names that it has in the file."""
    variables = map(variable_entry, model.network.variables)
    entries = {
        "title": model.title,
        "credit": model.credit,
        "illustrative": model.illustrative,
        "outcome": outcome_entry(model.network),
        "nodes": dict(zip(written.nodes, variables, strict=True)),
        "arcs": model.arcs[["source", "target", "role", "direction"]].to_numpy().tolist(),
        "validated": [asdict(summary) for summary in model.validated],
        "notes": model.notes,
    }
    texts = {key: to_json(entry) for key, entry in entries.items()}
    texts["checksum"] = _checksum(written, texts)
    return {_PREFIX + key: text for key, text in texts.items()}


def model_from(written: Network, properties: Mapping[str, str], file_name: str) -> Model:
    texts = {key.removeprefix(_PREFIX): text for key, text in properties.items() if key.startswith(_PREFIX)}
    if not texts:
        return Model(written, file_name)
    if texts.pop("checksum", "") == _checksum(written, texts):
        with suppress(*MALFORMED):
            return _described(written, texts, file_name)
    # Invented numbers are no more real for having been edited.
    if texts.get("illustrative") == "true":
        return Model(written, file_name, notes=(CHANGED,), credit=f"{ILLUSTRATIVE}.", illustrative=True)
    return Model(written, file_name, notes=(CHANGED,))


def _checksum(written: Network, texts: Mapping[str, str]) -> str:
    """The order of the variables and of the properties means nothing, so it is left out."""
    digest = hashlib.sha256()
    for key, text in sorted(texts.items()):
        digest.update(f"{key}={text}\n".encode())
    for name, node in sorted(written.nodes.items()):
        digest.update(to_json([name, node.variable.states, node.parents]).encode())
        digest.update(node.table.astype("<f8").tobytes())
    return digest.hexdigest()


def _described(written: Network, texts: Mapping[str, str], file_name: str) -> Model:
    def entry(key: str) -> Any:
        return from_json(texts[key])

    variables = {spelled: read_variable(each) for spelled, each in entry("nodes").items()}
    nodes = {}
    for spelled, variable in variables.items():
        node = written.nodes[spelled]
        if len(variable.states) != len(node.variable.states):
            raise ValueError("the states are not the file's")
        parents = tuple(variables[parent].name for parent in node.parents)
        nodes[variable.name] = Node(variable, parents, node.table)
    if len(nodes) != len(written.nodes):
        raise ValueError("the variables are not the file's")
    arcs = entry("arcs")
    directions = {(source, target): status for source, target, role, status in arcs if role == CAUSAL}
    has_roles = all(role != UNSTATED for _, _, role, _ in arcs)
    return Model(
        Network(nodes, read_outcome(entry("outcome"), variables.values())),
        title=entry("title") or file_name,
        notes=tuple(entry("notes")),
        credit=entry("credit"),
        illustrative=entry("illustrative"),
        validated=tuple(ValidationSummary(**summary) for summary in entry("validated")),
        stated_directions=directions if has_roles else None,
    )
