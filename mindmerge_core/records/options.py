"""What a user can say about records and a study's design. Nothing heavy is imported here."""

from dataclasses import dataclass

from mindmerge_core.errors import InputError
from mindmerge_core.runtime.checks import check_choice, check_text

TIME_UNITS = {"minutes": 1.0, "hours": 60.0, "days": 1440.0, "seconds": 1 / 60}
DATE_ORDERS = ("day-first", "month-first")
CRITERIA = ("all", "creatinine", "urine")
DESIGNS = ("landmark", "paper")
DOWNLOADS = ("physionet2012",)


@dataclass(frozen=True)
class Reading:
    """The answers that an ambiguous long file needs."""

    time_unit: str | None = None
    date_order: str | None = None
    decimal: str | None = None
    encoding: str | None = None
    sheet: str | None = None

    def __post_init__(self) -> None:
        check_choice("time unit", self.time_unit, (None, *TIME_UNITS))
        check_choice("date order", self.date_order, (None, *DATE_ORDERS))
        check_choice("decimal mark", self.decimal, (None, ".", ","))
        check_text("encoding", self.encoding)
        check_text("sheet", self.sheet)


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
