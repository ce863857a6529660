"""How each kind of variable is drawn."""

from typing import NamedTuple


class Kind(NamedTuple):
    name: str
    sign: str  # says the same as the colour, to those who can't tell colours apart
    fill: str  # a tint of an Okabe–Ito colour


_PATIENT = Kind("Demographic or vital sign", "●", "#e8c6da")
KINDS = {
    "demographic": _PATIENT,
    "vital": _PATIENT,
    "lab": Kind("Lab", "▲", "#b5e0f6"),
    "comorbidity": Kind("Comorbidity", "■", "#f7f0a0"),
    "procedure": Kind("Procedure", "◆", "#a3dcc9"),
    "outcome": Kind("Outcome", "★", "#f6b083"),
    "other": Kind("Other", "○", "#e2e4e8"),
}
