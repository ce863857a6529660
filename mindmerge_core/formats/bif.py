"""BIF: a network, and its `name = "value"` properties.

Every pattern here is anchored, or succeeds once it has begun, so reading takes time in step with the text.
"""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import partial
from itertools import islice, product
from statistics import fmean
from urllib.parse import quote, unquote

import numpy as np

from mindmerge_core.cohort.delimited import decode
from mindmerge_core.errors import InputError
from mindmerge_core.formats.declarations import (
    BYTES_PER_CELL,
    Table,
    build_network,
    by_name,
    check_text_size,
    read_numbers,
)
from mindmerge_core.network.limits import MAX_NODE_STATES
from mindmerge_core.network.network import Network
from mindmerge_core.network.node import Node

MAX_ASIDES = 1_000_000
_KEYWORDS = ("table", "default", "type", "variable", "network", "probability", "property", "discrete")
_SYMBOLS = {"<=": "le_", ">=": "ge_", "<": "lt_", ">": "gt_", "≤": "le_", "≥": "ge_", "–": "_to_", "µ": "u"}
# A long enough string makes pyAgrum end its whole process, so a value is spread over several lines.
_LONGEST_VALUE = 1000
_ASIDE = re.compile(
    r'"[^"\n]*+"|(?P<comment>/\*.*?(?:\*/|\Z)|//[^\n]*+)'
    r'|\bproperty\s(?:"[^"\n]*+"|[^;{}"]++|")*+(?P<property>;)?',
    re.DOTALL,
)
_PROPERTY = re.compile(r'property\s++(\w++)\s*+=\s*+"([^"]*+)"\s*+;')
_BLOCK = re.compile(r"\b(network|variable|probability)\b([^{}]*+)(?:\{((?:[^{}]++|\{[^{}]*+\})*+)\})?")
_TYPE = re.compile(r"\s*+type\s++discrete\s*+\[([^\]]*+)\]\s*+\{([^}]*+)\}")
_STATEMENT = re.compile(r"[^;\s][^;]*+")
_ROW = re.compile(r"(?:(table|default)\s|\(([^()]*+)\))(.*)", re.DOTALL)
_WORD = re.compile(r'"[^"]*+"|[^\s,]++')


def respelled(network: Network) -> Network:
    """The same network in the plain words that BIF allows."""
    names = dict(zip(network.nodes, _plain_words(network.nodes), strict=True))
    nodes = {}
    for name, node in network.nodes.items():
        variable = replace(node.variable, name=names[name], states=_plain_words(node.variable.states))
        nodes[variable.name] = Node(variable, tuple(names[parent] for parent in node.parents), node.table)
    return Network(nodes)


def _plain_words(names: Iterable[str]) -> tuple[str, ...]:
    # pgmpy takes names that differ only in case to be the same.
    words: dict[str, str] = {}
    for name in names:
        spelled = re.sub("|".join(_SYMBOLS), lambda match: _SYMBOLS[match[0]], name)
        in_ascii = unicodedata.normalize("NFKD", spelled).encode("ascii", "ignore").decode()
        word = re.sub(r"\W+", "_", in_ascii).strip("_")
        if not word[:1].isalpha() or word in _KEYWORDS:
            word = f"s_{word}".rstrip("_")
        while word.lower() in words:
            word += f"_{len(words) + 1}"
        words[word.lower()] = word
    return tuple(words.values())


def write_bif(network: Network, properties: Mapping[str, str] | None = None) -> bytes:
    """Names are `respelled`. Probabilities are kept to the last digit."""
    plain = respelled(network)
    check_text_size(sum(_table_bytes(plain, node) for node in plain.nodes.values()))
    lines = ["network mindmerge {", *_property_lines(properties or {}), "}"]
    for variable in plain.variables:
        lines += [
            f"variable {variable.name} {{",
            f"  type discrete [ {len(variable.states)} ] {{ {', '.join(variable.states)} }};",
            "}",
        ]
    for node in plain.nodes.values():
        lines += _table_lines(plain, node)
    return "\n".join([*lines, ""]).encode()


def _property_lines(properties: Mapping[str, str]) -> Iterator[str]:
    for name, value in properties.items():
        # pgmpy starts a block at either of these words, even inside quotes.
        text = quote(value, " ,:[]").replace("variable", "%76ariable").replace("probability", "%70robability")
        for start in range(0, len(text), _LONGEST_VALUE):
            yield f'  property {name} = "{text[start : start + _LONGEST_VALUE]}";'


def _table_bytes(network: Network, node: Node) -> int:
    """An estimate. Each row repeats its parents' states, and a small number is written out in full."""
    head = sum(fmean(map(len, network.nodes[parent].variable.states)) + len(", ") for parent in node.parents)
    leading_zeros = -np.log10(node.table[node.table > 0]).sum()
    return round(node.table[..., 0].size * head + node.table.size * BYTES_PER_CELL + leading_zeros)


def _table_lines(network: Network, node: Node) -> Iterator[str]:
    given = f" | {', '.join(node.parents)}" if node.parents else ""
    yield f"probability ( {node.name}{given} ) {{"
    configurations = product(*(network.nodes[parent].variable.states for parent in node.parents))
    for configuration, row in zip(configurations, node.table.reshape(-1, node.table.shape[-1]), strict=True):
        head = f"({', '.join(configuration)})" if configuration else "table"
        yield f"  {head} {', '.join(np.format_float_positional(p, trim='0') for p in row.tolist())};"
    yield "}"


def read_bif(data: bytes) -> tuple[Network, dict[str, str]]:
    check_text_size(len(data))
    text, properties = _without_asides(decode(data, None))
    states = by_name((_variable(*block) for block in _blocks(text, "variable")), "the variable")
    tables = by_name((_table(*block, states) for block in _blocks(text, "probability")), "the table of")
    return build_network(states, tables), properties


def _without_asides(text: str) -> tuple[str, dict[str, str]]:
    """The text without its comments and properties, and the properties that have a quoted value."""
    pieces: dict[str, list[str]] = defaultdict(list)

    def take_out(aside: re.Match[str]) -> str:
        if named := _PROPERTY.fullmatch(aside[0]):
            pieces[named[1]].append(named[2])
        return " " if aside["comment"] or aside["property"] else aside[0]

    text, n_asides = _ASIDE.subn(take_out, text, count=MAX_ASIDES + 1)
    values = {name: "".join(parts) for name, parts in pieces.items()}
    if n_asides + sum(value.count("%") for value in values.values()) > MAX_ASIDES:
        raise InputError(
            f"The file has more than {MAX_ASIDES:,} comments, properties, quotations and escapes, "
            "which is the limit."
        )
    return text, {name: unquote(value) for name, value in values.items()}


def _blocks(text: str, keyword: str) -> Iterator[tuple[str, str]]:
    """The head and the body of each block of this kind."""
    for block in _BLOCK.finditer(text):
        if block.start(3) < 0:
            raise InputError(f"The file is not valid BIF: a {block[1]} block lacks a brace.")
        if block[1] == keyword:
            yield block[2].strip(), block[3]


def _names(text: str, fit: Callable[[list[str]], bool]) -> list[str]:
    """Some tools put spaces inside names, and others between them. Past any limit, the rest go unread."""
    between_commas = [name.strip().strip('"') for name in text.split(",", MAX_NODE_STATES)]
    if fit(between_commas):
        return between_commas
    return [word[0].strip('"') for word in islice(_WORD.finditer(text), MAX_NODE_STATES + 1)]


def _variable(head: str, body: str) -> tuple[str, list[str]]:
    declared = _TYPE.match(body)
    if not declared:
        raise InputError("The file declares a variable that is not discrete, or has no list of states.")
    return head.strip('"'), _names(declared[2], lambda names: str(len(names)) == declared[1].strip())


def _table(head: str, body: str, states: Mapping[str, Sequence[str]]) -> tuple[str, Table]:
    family = head.removeprefix("(").removesuffix(")").replace("|", ",")
    child, *parents = _names(family, lambda names: states.keys() >= set(names)) or [""]
    return child, Table(parents, partial(_cells, body, [states.get(parent, ()) for parent in parents]))


def _cells(body: str, parent_states: list[Sequence[str]], shape: tuple[int, ...]) -> np.ndarray:
    """A row of its own overrides the `table` or the `default`, wherever it stands."""
    values = np.full(shape, np.nan)
    has_row = np.zeros(shape[:-1], bool)
    rest = None
    for statement in _STATEMENT.finditer(body):
        row = _ROW.match(body, *statement.span())
        if not row:
            raise ValueError("not a row")
        keyword, configuration, numbers = row.groups()
        if keyword is None:
            names = _names(configuration, lambda names: len(names) == len(parent_states))
            at = tuple(states.index(name) for states, name in zip(parent_states, names, strict=True))
            if has_row[at]:
                raise ValueError("a row is given twice")
            has_row[at] = True
            values[at] = read_numbers(numbers, shape[-1:])
        elif rest is not None:
            raise ValueError("a second table or default")
        elif keyword == "default":
            rest = read_numbers(numbers, shape[-1:])
        else:
            # Here it is the child's state that changes slowest.
            rest = np.moveaxis(read_numbers(numbers, (shape[-1], *shape[:-1])), 0, -1)
    if rest is not None:
        np.copyto(values, rest, where=~has_row[..., None])
    return values
