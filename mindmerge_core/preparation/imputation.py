"""Multiple imputation by chained equations with predictive mean matching (van Buuren 2018, chapter 3).

A blank takes the state of a similar patient. A column is predicted only from columns that it clearly goes
with where both were observed. Otherwise chance correlations would be copied into the blanks, and discovery
would take them for arcs.
"""

from dataclasses import dataclass

import numpy as np
from scipy.special import chdtrc, ndtri
from scipy.stats import rankdata

from mindmerge_core.runtime.runner import Runner

COPIES = 5
ROUNDS = 5
DONORS = 5
MOST_PREDICTORS = 10
# In a larger cohort each round draws this many, which keeps its time in step with the rows.
MOST_DONORS = 20_000
# The chance that any unrelated pair passes the screen, and that one column passes it with the outcome.
FAMILY_ALPHA = 0.05
OUTCOME_ALPHA = 0.01


@dataclass(frozen=True)
class ImputationModel:
    features: np.ndarray  # [feature, row]: a measurement's normal scores, or a category's indicators
    spans: list[slice]  # [variable] -> its features
    predictors: list[np.ndarray]  # [variable] -> the features that predict it


def impute(
    codes: np.ndarray, measured: dict[int, np.ndarray], outcome: int | None, seed: int, runner: Runner
) -> np.ndarray:
    """Completed copies of `codes[variable, row]`, where a blank is negative. A full table has one copy.

    `measured` holds the raw values behind banded variables, which predict better than their bands.
    """
    if (codes >= 0).all():
        return codes[None].astype(np.uint8)
    copies = choose_donors(codes, measured, outcome, seed, runner)
    return np.stack([np.take_along_axis(codes, donors, axis=1) for donors in copies]).astype(np.uint8)


def choose_donors(
    codes: np.ndarray, measured: dict[int, np.ndarray], outcome: int | None, seed: int, runner: Runner
) -> list[np.ndarray]:
    """For each copy, `[variable, row]` -> the row whose value the cell takes."""
    model = make_imputation_model(codes, measured, outcome)
    observed = codes >= 0
    return runner.map("Filling in blanks", lambda copy: _chain(model, observed, [seed, copy]), range(COPIES))


def make_imputation_model(
    codes: np.ndarray, measured: dict[int, np.ndarray], outcome: int | None
) -> ImputationModel:
    blocks = []
    for variable, column in enumerate(codes):
        seen = column >= 0
        if variable in measured:
            known = ndtri(rankdata(measured[variable][seen]) / (seen.sum() + 1))[None]
        else:
            known = (column[seen] == np.unique(column[seen])[1:, None]).astype(float)
        block = np.zeros((len(known), len(column)))
        centred = known - known.mean(axis=1, keepdims=True)
        block[:, seen] = centred / (known.std(axis=1, keepdims=True) + 1e-12)
        blocks.append(block)
    sizes = np.array([len(block) for block in blocks])
    features = np.concatenate(blocks)
    owner = np.repeat(np.arange(len(codes)), sizes)
    strength, related = _screen(features, owner, codes >= 0, outcome)
    ranked = [
        np.argsort(-row, kind="stable")[: min(MOST_PREDICTORS, np.count_nonzero(row))]
        for row in np.where(related, strength, 0)
    ]
    spans = [slice(end - size, end) for end, size in zip(np.cumsum(sizes), sizes, strict=True)]
    return ImputationModel(features, spans, [np.flatnonzero(np.isin(owner, chosen)) for chosen in ranked])


def _screen(
    features: np.ndarray, owner: np.ndarray, observed: np.ndarray, outcome: int | None
) -> tuple[np.ndarray, np.ndarray]:
    """For each pair of variables, their features' largest squared correlation, and whether it is real."""
    d = len(observed)
    seen = observed.astype(np.float32)
    shared = (seen @ seen.T)[np.ix_(owner, owner)].clip(1)
    squares = ((features**2) @ seen.T)[:, owner]
    # With rare states the χ² approximation fails, so the spread of the products gives a second, robust scale.
    scale = np.maximum(squares * squares.T / shared, (features**2) @ (features**2).T) + 1e-12
    products = (features @ features.T) ** 2
    statistic, strength = np.zeros((2, d, d))
    pairs = np.ix_(owner, owner)
    np.maximum.at(statistic, pairs, products / scale)
    np.maximum.at(strength, pairs, products / (squares * squares.T + 1e-12))
    sizes = np.bincount(owner, minlength=d)
    alpha = np.full((d, d), FAMILY_ALPHA / (d * (d - 1) / 2))
    if outcome is not None:
        alpha[:, outcome] = max(OUTCOME_ALPHA, alpha[0, 0])
        strength[:, outcome] = 2.0
    return strength, (chdtrc(1, statistic) * np.outer(sizes, sizes) < alpha) & ~np.eye(d, dtype=bool)


def _chain(model: ImputationModel, observed: np.ndarray, seed: list[int]) -> np.ndarray:
    random = np.random.default_rng(seed)
    features = model.features.copy()
    donors = np.tile(np.arange(observed.shape[1], dtype=np.int32), (len(observed), 1))
    gaps = {
        v: (np.flatnonzero(seen), np.flatnonzero(~seen)) for v, seen in enumerate(observed) if not seen.all()
    }
    for round_number in range(ROUNDS + 1):
        for variable, (known, blank) in gaps.items():
            response = features[model.spans[variable]]
            if round_number == 0:
                chosen = random.choice(known, len(blank))
            elif len(model.predictors[variable]):
                predictors = [features[feature] for feature in model.predictors[variable]]
                chosen = _match(predictors, response, known, blank, random)
            else:
                continue
            donors[variable, blank] = chosen
            response[:, blank] = response[:, chosen]
    return donors


def _match(
    predictors: list[np.ndarray],
    response: np.ndarray,
    known: np.ndarray,
    blank: np.ndarray,
    random: np.random.Generator,
) -> np.ndarray:
    """For each blank row, a known row with about the same predicted value."""
    if len(known) > MOST_DONORS:
        known = np.sort(random.choice(known, MOST_DONORS, replace=False, shuffle=False))
    x = np.array([feature[known] for feature in predictors])
    y = response.take(known, axis=1)
    centre = x.mean(axis=1, keepdims=True)
    x -= centre
    inverse = np.linalg.inv(x @ x.T + np.eye(len(x)))
    cross = x @ y.T
    # Categories are matched on the mix of their states that is easiest to predict.
    mix = np.linalg.eigh(cross.T @ inverse @ cross)[1][:, -1]
    weights = inverse @ cross @ mix
    fitted = weights @ x
    residual = np.sum((mix @ y - fitted) ** 2) / random.chisquare(max(len(known) - len(x) - 1, 1))
    drawn = weights + np.sqrt(residual) * np.linalg.cholesky(inverse) @ random.standard_normal(len(x))
    order = np.argsort(fitted)
    fitted = fitted[order]
    wanted = drawn @ (np.array([feature[blank] for feature in predictors]) - centre)
    # Searching in order keeps the donors in the processor's cache.
    asked = np.argsort(wanted)
    donors = np.empty(len(blank), int)
    # The nearest donors are a run, which moves on by one each time `wanted` passes a midpoint.
    runs = np.searchsorted((fitted[:-DONORS] + fitted[DONORS:]) / 2, wanted[asked])
    near = runs + random.integers(min(DONORS, len(known)), size=len(blank))
    # With categorical predictors many donors tie, and each of them must have the same chance.
    is_first = np.r_[True, np.diff(fitted) > 1e-9, True]
    edges = np.flatnonzero(is_first)
    group = np.cumsum(is_first)[near]
    n_tied = edges[group] - edges[group - 1]
    donors[asked] = edges[group - 1] + (random.random(len(blank)) * n_tied).astype(int)
    return known[order[donors]]
