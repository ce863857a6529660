"""XMLBIF 0.3: a network, and the `name = value` properties of the network as a whole."""

from collections.abc import Mapping
from functools import partial
from itertools import count
from xml.etree import ElementTree
from xml.parsers import expat

import numpy as np

from mindmerge_core.errors import InputError
from mindmerge_core.formats.declarations import (
    BYTES_PER_CELL,
    Table,
    build_network,
    by_name,
    check_text_size,
    read_numbers,
)
from mindmerge_core.network.network import Network

# The largest network that is allowed needs under a third as many.
MAX_MARKUP = 2_000_000
MAX_TAG_BYTES = 4 << 20
# The format's own DTD declares two.
MAX_ATTRIBUTE_DECLARATIONS = 100
_CELLS_AT_ONCE = 100_000
_CHUNK = 1 << 20


def write_xmlbif(network: Network, properties: Mapping[str, str] | None = None) -> bytes:
    """Names are kept as they are, and probabilities to the last digit."""
    check_text_size(BYTES_PER_CELL * sum(node.table.size for node in network.nodes.values()))
    root = ElementTree.Element("BIF", VERSION="0.3")
    body = ElementTree.SubElement(root, "NETWORK")
    ElementTree.SubElement(body, "NAME").text = "mindmerge"
    for name, value in (properties or {}).items():
        ElementTree.SubElement(body, "PROPERTY").text = f"{name} = {value}"
    for name, node in network.nodes.items():
        element = ElementTree.SubElement(body, "VARIABLE", TYPE="nature")
        for tag, text in (("NAME", name), *(("OUTCOME", state) for state in node.variable.states)):
            ElementTree.SubElement(element, tag).text = text
    for name, node in network.nodes.items():
        element = ElementTree.SubElement(body, "DEFINITION")
        table = _table_text(node.table)
        for tag, text in (("FOR", name), *(("GIVEN", parent) for parent in node.parents), ("TABLE", table)):
            ElementTree.SubElement(element, tag).text = text
    ElementTree.indent(root)
    return ElementTree.tostring(root, encoding="UTF-8", xml_declaration=True)


def _table_text(table: np.ndarray) -> str:
    parts = np.array_split(table.ravel(), 1 + table.size // _CELLS_AT_ONCE)
    return " ".join(" ".join(map(repr, part.tolist())) for part in parts)


def read_xmlbif(data: bytes) -> tuple[Network, dict[str, str]]:
    check_text_size(len(data))
    root = _parse(data)
    states = ((_text(each, "NAME"), _texts(each, "OUTCOME")) for each in root.iter("VARIABLE"))
    tables = (
        (_text(each, "FOR"), Table(_texts(each, "GIVEN"), partial(read_numbers, _text(each, "TABLE"))))
        for each in (*root.iter("DEFINITION"), *root.iter("PROBABILITY"))
    )
    network = build_network(by_name(states, "the variable"), by_name(tables, "the table of"))
    lines = (text.partition("=") for text in _texts(root, "NETWORK/PROPERTY"))
    return network, {name.strip(): value.strip() for name, _, value in lines}


def _texts(element: ElementTree.Element, path: str) -> list[str]:
    return [(child.text or "").strip() for child in element.findall(path)]


def _text(element: ElementTree.Element, path: str) -> str:
    return " ".join(_texts(element, path))


def _parse(data: bytes) -> ElementTree.Element:
    """The elements and their text. Entities and default attributes would let a small file expand."""
    if data.count(b"<") + data.count(b"=") > MAX_MARKUP:
        raise InputError(f"The file has more than {MAX_MARKUP:,} tags and attributes, which is the limit.")
    n_declarations = count(1)

    def refuse_entity(*_: object) -> None:
        raise InputError("The file declares an XML entity, which XMLBIF has no use for. Write its text out.")

    def count_declaration(*_: object) -> None:
        if next(n_declarations) > MAX_ATTRIBUTE_DECLARATIONS:
            raise InputError(
                f"The file declares more than {MAX_ATTRIBUTE_DECLARATIONS} attributes, which is the limit."
            )

    builder = ElementTree.TreeBuilder()
    parser = expat.ParserCreate()
    parser.buffer_text = True
    parser.specified_attributes = True
    parser.EntityDeclHandler = refuse_entity
    parser.AttlistDeclHandler = count_declaration
    parser.StartElementHandler = lambda tag, _: builder.start(tag, {})
    parser.EndElementHandler = builder.end
    parser.CharacterDataHandler = builder.data
    try:
        for start in range(0, len(data), _CHUNK):
            parser.Parse(data[start : start + _CHUNK])
            # expat reads an unfinished tag or comment again with every chunk.
            if start - parser.CurrentByteIndex > MAX_TAG_BYTES:
                raise InputError(f"The file has a tag or a comment of over {MAX_TAG_BYTES >> 20} MiB.")
        parser.Parse(b"", True)
    except InputError:
        raise
    except (expat.ExpatError, LookupError, ValueError) as error:
        raise InputError(f"The file is not valid XML: {error}.") from None
    return builder.close()
