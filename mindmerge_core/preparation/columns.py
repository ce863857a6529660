"""One column as a variable: what it measures, in which unit, and with which states."""

from collections.abc import Mapping
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from mindmerge_core.cohort.column_types import FEW_VALUES
from mindmerge_core.errors import InputError
from mindmerge_core.variables.bands import ADULT_AGE, Bands, adult_bands, clinical_bands, quantile_bands
from mindmerge_core.variables.catalogue import concepts, recognise
from mindmerge_core.variables.cells import distinct_texts, format_number, level_key, parse_numbers
from mindmerge_core.variables.concept import Concept, Unit
from mindmerge_core.variables.variable import MAX_STATES, Variable

NUMBER = "number"
CATEGORY = "category"
# With a larger share of children, adult reference ranges are not used at all.
FEW_CHILDREN = 0.02


@dataclass(frozen=True)
class BandingContext:
    """What banding one column needs to know of the others."""

    units: Mapping[str, str]
    read_as: Mapping[str, str]
    knows_sex: bool
    children: float  # their share of the patients
    notes: list[str]


def banding_context(
    table: pd.DataFrame,
    used: list[str],
    units: Mapping[str, str],
    read_as: Mapping[str, str],
    notes: list[str],
) -> BandingContext:
    """Age counts even if its column is not among those `used`."""
    keys = {name: concept.key for name in table if (concept := _concept(name, read_as))}
    sexes = [categories(name, table[name], concepts()["sex"]) for name in used if keys.get(name) == "sex"]
    ages = next((numbers_in(name, table[name]) for name in keys if keys[name] == "age"), np.empty(0))
    n_children = 0 if _are_codes(ages) else int(((ages >= 0) & (ages < ADULT_AGE)).sum())
    children = n_children / len(table)
    if children >= FEW_CHILDREN:
        notes.append(f"{n_children:,} patient(s) are under {ADULT_AGE}, so bands are thirds of this cohort.")
    elif children:
        notes.append(f"{n_children:,} patient(s) are under {ADULT_AGE}, and are banded by adult ranges.")
    knows_sex = any(sex.gives_sex for sex in sexes)
    return BandingContext(units=units, read_as=read_as, knows_sex=knows_sex, children=children, notes=notes)


def numbers_in(name: str, column: pd.Series) -> np.ndarray:
    """The column's numbers, or none if it mostly holds something else."""
    if column.dtype.kind == "f":
        return column.dropna().to_numpy()
    positions, texts = distinct_texts(column.dropna())
    values = parse_numbers(texts, name)
    plain = ~np.isnan(values) & texts.str.match(r"[\d.+-]").to_numpy()
    if plain[positions].sum() <= 0.5 * len(positions):
        return np.empty(0)
    by_row = values[positions]
    return by_row[~np.isnan(by_row)]


def numbers_by_row(name: str, column: pd.Series) -> np.ndarray:
    """NaN where a cell is not a number."""
    if column.dtype.kind in "iuf":
        return column.to_numpy(float, na_value=np.nan)
    positions, texts = distinct_texts(column)
    return parse_numbers(texts, name)[positions]


def _are_codes(values: np.ndarray) -> bool:
    distinct = np.unique(values)
    return bool(len(distinct) and np.isin(distinct, np.arange(FEW_VALUES + 1)).all() and distinct[0] <= 1)


def _concept(name: str, read_as: Mapping[str, str]) -> Concept | None:
    wanted = read_as.get(name)
    if wanted in (None, CATEGORY):
        return recognise(name)[0]
    if wanted != NUMBER and recognise(str(wanted))[0] is None:
        raise InputError(
            f"Can't read {name!r} as {wanted!r}. Give {NUMBER}, {CATEGORY} or a name such as bun."
        )
    return recognise(str(wanted))[0]


def column_variable(name: str, column: pd.Series, context: BandingContext) -> Variable:
    concept = _concept(name, context.read_as)
    wanted = context.read_as.get(name)
    unit_name = context.units.get(name, recognise(name)[1])
    is_measurement = bool(concept and concept.units)
    insists = wanted == NUMBER or (is_measurement and wanted not in (None, CATEGORY))
    values = (
        numbers_in(name, column) if column.dtype.kind == "f" or is_measurement or insists else np.empty(0)
    )
    n_values = len(np.unique(values))
    if insists and n_values < 2:
        raise InputError(f"{name!r} does not hold numbers, so it can't be banded.")
    if wanted == CATEGORY or n_values < 2 or (_are_codes(values) and not insists):
        return categories(name, column, concept)
    if concept and is_measurement and (unit := _unit(name, concept, unit_name, values, context.notes)):
        bands = _measurement_bands(concept, unit, values, context)
    elif n_values <= min(FEW_VALUES, len(values) / 3) and not insists:
        return categories(name, column, concept)
    else:
        bands = quantile_bands(values, Bands((), ("",), unit=unit_name))
    return _described(name, concept).with_bands(bands)


def _unit(name: str, concept: Concept, stated: str, values: np.ndarray, notes: list[str]) -> Unit | None:
    """The stated unit if the values are possible in it, or else the one unit in which they are typical."""
    median = float(np.median(values))
    if stated:
        unit = concept.unit_named(stated)
        if unit and concept.plausible[0] <= unit.to_standard(median) <= concept.plausible[1]:
            return unit
    elif len(fitting := concept.units_fitting(median)) == 1:
        if fitting[0] != concept.units[0]:
            notes.append(
                f"{name}: the values look like {fitting[0].names[0]}, so the limits are in that unit."
            )
        return fitting[0]
    known = " or ".join(unit.names[0] for unit in concept.units if unit.names[0])
    advice = f" To use the reference range, state the unit: {known}." if known else ""
    notes.append(
        f"{name}: the values don't show which unit of {concept.label} they are in, "
        f"so no clinical limits were used.{advice}"
    )
    return None


def _measurement_bands(concept: Concept, unit: Unit, values: np.ndarray, context: BandingContext) -> Bands:
    if context.children:
        bands = clinical_bands(concept, unit, context.knows_sex)
    else:
        bands = adult_bands(concept, unit, context.knows_sex)
    if context.children >= FEW_CHILDREN:
        low, high = bands.plausible
        if concept.kind != "lab" and concept.key != "age":
            # An infant's weight or pulse would be an error in an adult.
            low = min(0.1, low)
        return quantile_bands(values, replace(bands, plausible=(low, high), whole_numbers=False))
    return bands if bands.cuts else quantile_bands(values, bands)


def _described(name: str, concept: Concept | None) -> Variable:
    if concept is None:
        return Variable(name, states=(), label=name)
    return Variable(name, states=(), label=concept.label, kind=concept.kind, concept=concept.key)


def categories(name: str, column: pd.Series, concept: Concept | None = None) -> Variable:
    distinct = column.dropna().unique()
    if len(distinct) > MAX_STATES:
        raise InputError(
            f"{name!r} has {len(distinct):,} different values; categories can have {MAX_STATES}."
        )
    if column.dtype.kind == "f":
        states = list(dict.fromkeys(format_number(value) for value in np.sort(distinct)))
    else:
        states = sorted(map(str, distinct), key=level_key)
    return replace(_described(name, concept or recognise(name)[0]), states=tuple(states))
