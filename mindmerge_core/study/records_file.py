"""A study's records as JSON, with the stays as Parquet and the events as NumPy arrays."""

import io
from typing import Any

import numpy as np
import pandas as pd

from mindmerge_core.formats.recipe_file import frozen
from mindmerge_core.records.records import Records
from mindmerge_core.records.track import Track

_PLAIN_FIELDS = ("name", "notes", "credit", "death_precision", "synthetic", "has_fixed_length")


def records_entry(records: Records) -> dict[str, Any]:
    """Everything but the stays and the events."""
    entry = {name: getattr(records, name) for name in _PLAIN_FIELDS}
    entry["tracks"] = [[name, track.levels, track.is_marker] for name, track in records.tracks.items()]
    return entry


def events_bytes(records: Records) -> bytes:
    """Three arrays for each track in turn."""
    arrays = [array for track in records.tracks.values() for array in (track.stay, track.minute, track.value)]
    buffer = io.BytesIO()
    np.savez(buffer, *arrays)
    return buffer.getvalue()


def read_stored_records(entry: dict[str, Any], stays: bytes, events: bytes) -> Records:
    arrays = np.load(io.BytesIO(events), allow_pickle=False)
    tracks = {}
    for number, (name, levels, is_marker) in enumerate(entry["tracks"]):
        tracks[name] = Track(
            stay=arrays[f"arr_{3 * number}"],
            minute=arrays[f"arr_{3 * number + 1}"],
            value=arrays[f"arr_{3 * number + 2}"],
            levels=tuple(levels),
            is_marker=is_marker,
        )
    plain = {name: frozen(entry[name]) for name in _PLAIN_FIELDS}
    return Records(stays=pd.read_parquet(io.BytesIO(stays)), tracks=tracks, **plain)
