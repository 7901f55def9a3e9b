"""Sixteen-lane values for numba, and arithmetic on them.

Each value is an LLVM vector, so kernels are vectorised by construction, at whatever width the processor has. Operators
act lane by lane, and on a Vec component by component. A plain number stands for itself in every lane, and Floats for
themselves in every component. None of this can be called from the interpreter.
"""

import itertools
import operator
from collections.abc import Callable, Sequence
from typing import Any, TypeAlias

from llvmlite import ir
from numba.core import cgutils, types
from numba.core.typing.templates import AbstractTemplate, infer_global
from numba.extending import lower_builtin, make_attribute_wrapper, models, register_model

LANES = 16

Floats: TypeAlias = Any  # float32 in each lane
Ints: TypeAlias = Any  # int32 in each lane
Mask: TypeAlias = Any  # a bool in each lane
Vec: TypeAlias = Any  # three Floats: .x, .y and .z


class LanesType(types.Type):
    """numba's type for Floats, Ints and Mask."""

    def __init__(self, element: types.Type) -> None:
        self.element = element
        super().__init__(f"Lanes({element})")


class VecType(types.Type):
    """numba's type for Vec."""


FLOATS, INTS, MASK = LanesType(types.float32), LanesType(types.int32), LanesType(types.boolean)
VEC = VecType("Vec")
FLOAT_VECTOR, INT_VECTOR = ir.VectorType(ir.FloatType(), LANES), ir.VectorType(ir.IntType(32), LANES)


@register_model(LanesType)
class _LanesModel(models.PrimitiveModel):
    def __init__(self, manager: Any, kind: LanesType) -> None:
        super().__init__(manager, kind, ir.VectorType(manager.lookup(kind.element).get_value_type(), LANES))


@register_model(VecType)
class _VecModel(models.StructModel):
    def __init__(self, manager: Any, kind: VecType) -> None:
        super().__init__(manager, kind, [(axis, FLOATS) for axis in "xyz"])


for _axis in "xyz":
    make_attribute_wrapper(VecType, _axis, _axis)


def call_llvm(builder: Any, name: str, result: Any, *arguments: Any) -> Any:
    """Emit a call to an LLVM intrinsic."""
    signature = ir.FunctionType(result, [argument.type for argument in arguments])
    return builder.call(cgutils.get_or_insert_function(builder.module, signature, f"llvm.{name}"), arguments)


def shuffle(builder: Any, first: Any, second: Any, order: Sequence[int]) -> Any:
    """Emit the vector of the elements numbered `order`, counting through `first` and then `second`."""
    return builder.shuffle_vector(first, second, ir.VectorType(ir.IntType(32), len(order))(list(order)))


def repeat(builder: Any, scalar: Any) -> Any:
    """Emit the vector that has `scalar` in every lane."""
    vector = builder.insert_element(ir.VectorType(scalar.type, LANES)(ir.Undefined), scalar, ir.IntType(32)(0))
    return shuffle(builder, vector, vector, [0] * LANES)


def _define(function: Any, arity: int, emit: Callable[..., Any], result: LanesType | None = None) -> None:
    """Teach numba that `function` applies `emit(builder, *vectors)`. The result is of the widest argument's type."""

    def widest(kinds: Sequence[types.Type]) -> Any:
        return next((kind for kind in (VEC, FLOATS, INTS, MASK) if kind in kinds), None)

    class Template(AbstractTemplate):
        key = staticmethod(function)

        def generic(self, kinds: Sequence[types.Type], _keywords: Any) -> Any:
            return (result or widest(kinds))(*map(types.unliteral, kinds)) if widest(kinds) else None

    def lower(context: Any, builder: Any, signature: Any, values: Sequence[Any]) -> Any:
        common = widest(signature.args)

        def operand(kind: types.Type, value: Any, axis: int) -> Any:
            if kind == VEC:
                return builder.extract_value(value, axis)
            if isinstance(kind, LanesType):
                return value
            return repeat(builder, context.cast(builder, value, kind, types.int32 if common == INTS else types.float32))

        def component(axis: int) -> Any:
            return emit(builder, *(operand(*pair, axis) for pair in zip(signature.args, values, strict=True)))

        if common == VEC:
            return cgutils.make_anonymous_struct(builder, [component(axis) for axis in range(3)])
        return component(0)

    infer_global(function, types.Function(Template))
    for kinds in itertools.product((LanesType, VecType, types.Number), repeat=arity):
        if set(kinds) != {types.Number}:
            lower_builtin(function, *kinds)(lower)


def _lanewise(result: LanesType | None = None) -> Callable[[Callable[..., Any]], Any]:
    """Turn an emitter into a function of its arguments after `builder`."""

    def define(emit: Callable[..., Any]) -> Any:
        _define(emit, emit.__code__.co_argcount - 1, emit, result)
        return emit

    return define


def _arithmetic(on_floats: str, on_ints: str) -> Callable[..., Any]:
    return lambda builder, *values: getattr(builder, on_floats if values[0].type == FLOAT_VECTOR else on_ints)(*values)


def _comparison(symbol: str) -> Callable[..., Any]:
    return lambda builder, a, b: (builder.fcmp_ordered if a.type == FLOAT_VECTOR else builder.icmp_signed)(symbol, a, b)


for _name, _emit in {
    "add": _arithmetic("fadd", "add"),
    "sub": _arithmetic("fsub", "sub"),
    "mul": _arithmetic("fmul", "mul"),
    "truediv": ir.IRBuilder.fdiv,
    "and": ir.IRBuilder.and_,
    "or": ir.IRBuilder.or_,
    "rshift": ir.IRBuilder.lshr,
}.items():
    _define(getattr(operator, f"__{_name}__"), 2, _emit)
    _define(getattr(operator, f"__i{_name}__"), 2, _emit)
for _name, _symbol in {"lt": "<", "le": "<=", "gt": ">", "ge": ">=", "eq": "=="}.items():
    _define(getattr(operator, _name), 2, _comparison(_symbol), MASK)
_define(operator.neg, 1, ir.IRBuilder.fneg)
_define(operator.invert, 1, ir.IRBuilder.not_)
_define(abs, 1, lambda builder, a: call_llvm(builder, "fabs.v16f32", a.type, a))


@_lanewise()
def where(builder: Any, mask: Mask, a: Any, b: Any) -> Any:
    """Take `a` where the mask is set and `b` elsewhere. At least one of them must be more than a plain number."""
    return builder.select(mask, a, b)


@_lanewise()
def minimum(builder: Any, a: Any, b: Any) -> Any:
    """Take the smaller value, or `b` if either is NaN."""
    return builder.select(_comparison("<")(builder, a, b), a, b)


@_lanewise()
def maximum(builder: Any, a: Any, b: Any) -> Any:
    """Take the larger value, or `b` if either is NaN."""
    return builder.select(_comparison(">")(builder, a, b), a, b)


@_lanewise()
def fma(builder: Any, a: Floats, b: Floats, c: Floats) -> Floats:
    """Compute a b + c, in one instruction where there is one. Nothing else is ever fused."""
    return call_llvm(builder, "fmuladd.v16f32", a.type, a, b, c)


@_lanewise()
def sqrt(builder: Any, a: Floats) -> Floats:
    """Take the square root: NaN below zero."""
    return call_llvm(builder, "sqrt.v16f32", a.type, a)


@_lanewise()
def inverse_sqrt(builder: Any, a: Floats) -> Floats:
    """Compute 1 / sqrt(a) to within two roundings, in the processor's fastest way. `a` must be finite and above 0."""
    root = call_llvm(builder, "sqrt.v16f32", a.type, a)
    root.fastmath.add("fast")
    return builder.fdiv(FLOAT_VECTOR([1.0] * LANES), root, flags=["fast"])


@_lanewise()
def floor(builder: Any, a: Floats) -> Floats:
    """Round down."""
    return call_llvm(builder, "floor.v16f32", a.type, a)


@_lanewise()
def copysign(builder: Any, a: Floats, b: Floats) -> Floats:
    """Give `a` the sign of `b`."""
    return call_llvm(builder, "copysign.v16f32", a.type, a, b)


@_lanewise(INTS)
def to_ints(builder: Any, a: Floats) -> Ints:
    """Round toward zero. The values must be finite and fit."""
    return builder.fptosi(a, INT_VECTOR)


@_lanewise(FLOATS)
def to_floats(builder: Any, a: Ints) -> Floats:
    """Convert to float32."""
    return builder.sitofp(a, FLOAT_VECTOR)
