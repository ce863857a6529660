"""Sets of rows as arrays of 64-bit words, padded and aligned to 512-bit vectors."""

from functools import partial
from math import prod
from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils

from mindmerge_core.runtime.compilation import intrinsic, kernel

LANES = 8
_VECTOR = ir.VectorType(ir.IntType(64), LANES)


def empty_sets(*shape: int) -> np.ndarray:
    """Unfilled words that start on a cache line: a vector across two lines takes twice as long to load."""
    words = np.empty(prod(shape) + LANES, np.uint64)
    start = -words.ctypes.data % 64 // 8
    return words[start : start + prod(shape)].reshape(shape)


def pack(flags: np.ndarray) -> np.ndarray:
    """One set for each row of a Boolean matrix."""
    packed = np.packbits(flags, axis=1, bitorder="little")
    sets = empty_sets(len(flags), -(-flags.shape[1] // (64 * LANES)) * LANES)
    sets[:] = 0
    sets.view(np.uint8)[:, : packed.shape[1]] = packed
    return sets


def _generate(context: Any, builder: Any, signature: Any, arguments: Any, writes: bool = False) -> Any:
    """A loop over explicit vectors, which LLVM maps to whatever the processor has.

    Left to the auto-vectoriser, sets of a few thousand rows spend most of their time in its prologue.
    """

    def call(name: str, result: Any, vector: Any) -> Any:
        function = cgutils.get_or_insert_function(builder.module, ir.FunctionType(result, [_VECTOR]), name)
        return builder.call(function, [vector])

    typed = zip(signature.args, arguments, strict=True)
    sets = [context.make_array(kind)(context, builder, value) for kind, value in typed]
    totals = cgutils.alloca_once_value(builder, _VECTOR(None))
    with cgutils.for_range(builder, builder.udiv(sets[0].nitems, sets[0].nitems.type(LANES))) as loop:
        first, *others = (
            builder.gep(builder.bitcast(s.data, _VECTOR.as_pointer()), [loop.index]) for s in sets
        )
        members = builder.load(first, align=8)
        for place, other in enumerate(others[:1] if writes else others):
            common = builder.and_(members, builder.load(other, align=8))
            if writes:
                builder.store(common, others[1], align=8)
            sizes = builder.shl(call("llvm.ctpop.v8i64", _VECTOR, common), _VECTOR([32 * place] * LANES))
            builder.store(builder.add(builder.load(totals), sizes), totals)
    return call("llvm.vector.reduce.add.v8i64", _VECTOR.element, builder.load(totals))


@intrinsic
def count_common(_context: Any, first: Any, second: Any) -> Any:
    """The size of the intersection of two sets."""
    return types.int64(first, second), _generate


@intrinsic
def count_both(_context: Any, members: Any, first: Any, second: Any) -> Any:
    """The sizes of two intersections with `members` in one pass: the first's, plus the second's times 2³²."""
    return types.int64(members, first, second), _generate


@intrinsic
def intersect(_context: Any, first: Any, second: Any, out: Any) -> Any:
    """Write the intersection of two sets to `out`, and return its size."""
    return types.int64(first, second, out), partial(_generate, writes=True)


@intrinsic
def count_members(_context: Any, word: Any) -> Any:
    return types.int64(word), lambda _, builder, __, arguments: builder.ctpop(arguments[0])


@intrinsic
def _lowest_member(_context: Any, word: Any) -> Any:
    return types.int64(word), lambda _, builder, __, arguments: builder.cttz(arguments[0], cgutils.true_bit)


@kernel
def label_members(members: np.ndarray, label: int, labels: np.ndarray) -> None:
    """Write `label` at each row of the set."""
    for position in range(len(members)):
        word = members[position]
        while word:
            labels[64 * position + _lowest_member(word)] = label
            word &= word - np.uint64(1)


@kernel
def mark_equal(values: np.ndarray, value: np.uint8, out: np.ndarray) -> None:
    """Make `out` the set of rows that hold `value`."""
    out[:] = 0
    whole = len(values) // 64
    for position in range(whole):
        block = values[64 * position : 64 * position + 64]
        word = np.uint64(0)
        for bit in range(64):
            word |= np.uint64(block[bit] == value) << np.uint64(bit)
        out[position] = word
    for row in range(64 * whole, len(values)):
        out[whole] |= np.uint64(values[row] == value) << np.uint64(row % 64)
