"""A study's design: when the prediction is made, and of what. Nothing heavy is imported here."""

from dataclasses import dataclass

from mindmerge_core.errors import InputError
from mindmerge_core.runtime.checks import check_choice

CRITERIA = ("all", "creatinine", "urine")
DESIGNS = ("landmark", "paper")


@dataclass(frozen=True)
class Design:
    """The landmark and the horizon are in hours, and only the landmark design has them."""

    design: str = "landmark"
    landmark: float = 24
    horizon: float = 48
    criteria: str = "all"

    def __post_init__(self) -> None:
        check_choice("design", self.design, DESIGNS)
        check_choice("criteria", self.criteria, CRITERIA)
        if not (0 <= self.landmark < 1e5 and 0 < self.horizon < 1e5):
            raise InputError("The landmark must be 0 hours or more, and the horizon above 0.")
