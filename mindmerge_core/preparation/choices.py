"""The user's choices about a cohort's columns."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace


@dataclass(frozen=True)
class Choices:
    """What the user has said about the columns. Everything else is worked out."""

    outcome: str | None = None
    event: str | None = None
    include: Collection[str] = ()
    exclude: Collection[str] = ()
    units: Mapping[str, str] = field(default_factory=dict)
    limits: Mapping[str, Sequence[float]] = field(default_factory=dict)
    window: str = ""
    population: str = ""
    read_as: Mapping[str, str] = field(default_factory=dict)  # column -> NUMBER, CATEGORY or a catalogue key
    pinned: Collection[str] = ()  # kept whatever variable selection says

    def about(self, columns: Collection[str]) -> "Choices":
        """The part that concerns these columns."""
        has_outcome = self.outcome in columns
        return replace(
            self,
            outcome=self.outcome if has_outcome else None,
            event=self.event if has_outcome else None,
            include=tuple(name for name in self.include if name in columns),
            exclude=tuple(name for name in self.exclude if name in columns),
            units={name: unit for name, unit in self.units.items() if name in columns},
            limits={name: limits for name, limits in self.limits.items() if name in columns},
            read_as={name: reading for name, reading in self.read_as.items() if name in columns},
            pinned=tuple(name for name in self.pinned if name in columns),
        )
