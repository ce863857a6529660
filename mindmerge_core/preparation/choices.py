"""The user's choices about a cohort's columns."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field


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
