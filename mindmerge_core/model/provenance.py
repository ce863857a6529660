"""How a model was learned."""

from dataclasses import dataclass, field

from mindmerge_core.discovery.fusion import Fusion
from mindmerge_core.discovery.settings import Settings
from mindmerge_core.model.knowledge import Knowledge

# Each causal arc -> what settles its direction.
Directions = dict[tuple[str, str], str]


@dataclass(frozen=True, eq=False)
class Provenance:
    """How a network was learned. Matrices follow the order of its nodes."""

    settings: Settings
    knowledge: Knowledge
    fusion: Fusion
    directions: Directions  # of the arcs that discovery found
    stability: dict[str, float]  # variable -> how often it was chosen to predict the outcome
    n_patients: int
    selection: dict[str, list[bool]] = field(default_factory=dict)  # variable -> chi-square, Boruta, forest
