"""What a user can say about getting and reading records. Nothing heavy is imported here."""

from dataclasses import dataclass

from mindmerge_core.runtime.checks import check_choice, check_decimal_mark, check_text

TIME_UNITS = {"minutes": 1.0, "hours": 60.0, "days": 1440.0, "seconds": 1 / 60}
DATE_ORDERS = ("day-first", "month-first")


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
        check_decimal_mark(self.decimal)
        check_text("encoding", self.encoding)


DOWNLOADS = ("physionet2012",)
