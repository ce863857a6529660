"""Passing a named tuple to compiled code by pointer.

Numba passes a tuple as all its words, and an array has seven or more. With twenty arrays of state, calls
are slow and compiling takes minutes. A reference reads like the tuple, and is one word.
"""

from typing import Any, TypeVar

from numba import types
from numba.core import cgutils, imputils
from numba.core.typing.templates import AttributeTemplate
from numba.extending import infer_getattr, lower_getattr_generic, models, overload, register_model

from mindmerge_core.runtime.compilation import intrinsic

State = TypeVar("State", bound=tuple[Any, ...])


def by_reference(state: State) -> State:
    """Valid until the calling function returns. The tuple must be that function's argument, which keeps its
    arrays alive; numba frees a local after its last use by name."""
    return state


class Reference(types.Type):
    def __init__(self, target: Any) -> None:
        self.target = target
        super().__init__(f"Reference({target})")

    def field(self, name: str) -> Any:
        kind = self.target[self.target.fields.index(name)]
        return Reference(kind) if isinstance(kind, types.BaseNamedTuple) else kind


@register_model(Reference)
class _Model(models.PrimitiveModel):
    def __init__(self, manager: Any, kind: Reference) -> None:
        super().__init__(manager, kind, manager.lookup(kind.target).get_value_type().as_pointer())


@infer_getattr
class _Fields(AttributeTemplate):
    key = Reference

    def generic_resolve(self, kind: Reference, name: str) -> Any:  # type: ignore[override]
        return kind.field(name) if name in kind.target.fields else None


@lower_getattr_generic(Reference)
def _read_field(context: Any, builder: Any, kind: Reference, pointer: Any, name: str) -> Any:
    field = cgutils.gep_inbounds(builder, pointer, 0, kind.target.fields.index(name))
    if isinstance(kind.field(name), Reference):
        return field
    return imputils.impl_ret_borrowed(context, builder, kind.field(name), builder.load(field))


@intrinsic
def _address(_context: Any, state: Any) -> Any:
    def generate(_context: Any, builder: Any, _signature: Any, values: Any) -> Any:
        return cgutils.alloca_once_value(builder, values[0])

    return Reference(state)(state), generate


@overload(by_reference, inline="always")
def _by_reference(state: Any) -> Any:
    def address(state: Any) -> Any:
        return _address(state)

    return address
