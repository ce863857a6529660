"""What the ensemble found."""

from dataclasses import dataclass

import numpy as np

from mindmerge_core.discovery.fusion import Fusion


@dataclass(frozen=True)
class Discovery:
    """Boolean matrices are `[source, target]`."""

    dag: np.ndarray
    kept: np.ndarray  # the arcs that passed the threshold, cycles and all
    fusion: Fusion
    first_graphs: np.ndarray  # [learner] -> its graph on the first resample
