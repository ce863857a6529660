import re
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import pandas as pd
import pytest
from mypy import api as mypy

from mindmerge_core.views.html import element, html_table

HOSTILE = "<img src=x>&\"'"


def test_text_is_escaped_once_as_a_child_and_as_an_attribute():
    inner = element("b", HOSTILE, aria_label=HOSTILE)
    parsed = ElementTree.fromstring(element("p", inner, HOSTILE, css="a b").markup)
    (bold,) = parsed
    assert parsed.attrib == {"class": "a b"}
    assert [bold.text, bold.get("aria-label"), bold.tail] == [HOSTILE] * 3


def test_a_blank_cell_of_a_table_is_empty():
    markup = html_table(pd.DataFrame({HOSTILE: [1.5, np.nan]})).markup
    cells = [cell.text for row in ElementTree.fromstring(markup).iter("tr") for cell in row]
    assert cells == [HOSTILE, "1.5", None]


FORGETFUL = """
from mindmerge_core.views.html import standalone_page, tag
name = input()
tag("b", "", "Name") + name
standalone_page("Title", f"<p>{name}</p>")
standalone_page("Title", tag("p", "", name))
"""


@pytest.mark.slow
def test_forgetting_to_escape_is_a_type_error(tmp_path, monkeypatch):
    monkeypatch.chdir(Path(__file__).parents[2])
    script = tmp_path / "forgetful.py"
    script.write_text(FORGETFUL)
    report, _, _ = mypy.run([str(script)])
    assert re.findall(r"forgetful.py:(\d+): error", report) == ["4", "5"]
