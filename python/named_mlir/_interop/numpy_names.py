"""Which dims NumPy's ufuncs and functions line up. The C++ rules check their names.

The rules see meta tensors, which have no values and sizes of 1 or unknown. NumPy
itself reports wrong sizes and dtypes.
"""

from __future__ import annotations

import collections
import contextlib
import functools
import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any

import numpy as np

from .._core import dtypes
from .._core.dtypes import TensorType
from .._core.errors import NamedError, current_line
from .._core.exchange import get_names
from .._core.tensor import Tensor, make_tensor
from .._dispatch.dispatch import get_mode
from .._ir import inference
from .._ir.graph import Op, op

Arguments = Mapping[str, Any]
_NO_DATA: Any = None


def _to_meta(value: Any) -> Tensor:
    """The meta tensor of a number, an array, or nested lists whose names unify."""
    if isinstance(value, list | tuple):
        items = [_to_meta(item) for item in value if not np.isscalar(item)]
        inner = _unify(items) if items else _to_meta(0)
        return _infer(op("unsqueeze", dim=0), inner)
    if isinstance(value, Tensor):
        shape, names, origins = value.shape, value.names, value._origins
    else:
        shape = np.shape(value)
        names = get_names(value) or (None,) * len(shape)
        origins = tuple([current_line() if name else None for name in names])
    sizes = tuple([1 if size == 1 else None for size in shape])
    type = TensorType(dtypes.float32, sizes, names, dtypes.CPU)
    return make_tensor(type, _NO_DATA, origins)


def _infer(rule: Op, *operands: Tensor, strict: bool = False) -> Tensor:
    return inference.infer(rule, operands, strict).outputs[0].wrap(_NO_DATA, operands)


def _unify(operands: Sequence[Tensor], strict: bool = False) -> Tensor:
    """Unifies as pointwise ops do. Up to three operands keep their order in errors."""
    if len(operands) == 1:
        return operands[0]
    result = _infer(
        Op("add" if len(operands) == 2 else "clamp"), *operands[:3], strict=strict
    )
    for operand in operands[3:]:
        result = _infer(Op("add"), result, operand, strict=strict)
    return result


def _reduce(input: Tensor, axis: Any, keepdims: object = False) -> Tensor:
    if np.size(axis) == 0 or input.dim() == 0:
        return input
    dims = None if axis is None else tuple(np.atleast_1d(axis).tolist())
    return _infer(op("sum", dims=dims, keepdim=bool(keepdims)), input)


def _move_last(input: Tensor, axis: Any) -> Tensor:
    dims = tuple(np.atleast_1d(axis).tolist())
    return _infer(
        op("movedim", dims=dims, destinations=tuple(range(-len(dims), 0))), input
    )


@contextlib.contextmanager
def _blaming(name: str) -> Iterator[None]:
    try:
        yield
    except NamedError as error:
        error._blame(name)
        raise


def _check_core_dims(
    ufunc: Any, inputs: list[Tensor], options: Arguments
) -> list[Tensor | None]:
    """Checks a generalised ufunc, whose signature is like "(m,n),(n)->(m)"."""
    cores = [re.findall(r"\w+", x) for x in re.findall(r"\((.*?)\)", ufunc.signature)]
    axes = options.get("axes") or [options.get("axis")] * len(inputs)
    for index, given in enumerate(axes[: len(inputs)]):
        if given is not None and cores[index]:
            inputs[index] = _move_last(inputs[index], given)
    strict = get_mode().strict
    results: list[Tensor | None] = []
    if ufunc is np.matmul:
        results.append(_infer(Op("matmul"), *inputs, strict=strict))
    else:
        dims = dict.fromkeys(re.findall(r"\w+", ufunc.signature))
        letters = {dim: chr(ord("a") + index) for index, dim in enumerate(dims)}
        words = ["".join([letters[dim] for dim in core]) for core in cores]
        given = ",".join(["..." + word for word in words[: len(inputs)]])
        for word in words[len(inputs) :]:
            is_known = len(set(word) & set(given)) == len(word)
            contraction = op("einsum", equation=f"{given}->...{word * is_known}")
            result = _infer(contraction, *inputs, strict=strict)
            results.append(result if is_known else None)
    is_moved = (
        "axes" in options
        or options.get("keepdims")
        or ("axis" in options and any(cores[len(inputs) :]))
    )
    return [None] * len(results) if is_moved else results


def _check_method(how: str, args: Sequence[Any], options: Arguments) -> Tensor | None:
    """Checks a ufunc's `reduce` and the like."""
    first, strict = _to_meta(args[0]), get_mode().strict
    if how == "reduce":
        first = _unify([first, _to_meta(options.get("where"))], strict)
        return _reduce(first, options.get("axis", 0), options.get("keepdims"))
    if how == "outer":
        # A name may well come twice, as in a table of differences. It is then left out.
        with contextlib.suppress(NamedError):
            return _infer(op("tensordot", over=()), first, _to_meta(args[1]))
        return None
    if how == "at" and len(args) == 3:
        _unify([_index(first, args[1]), _to_meta(args[2])])
    return first


def _index(input: Tensor, key: Any) -> Tensor:
    """`input[key]` if that is a lookup in its first dims, and else without names."""
    keys = key if isinstance(key, tuple) else (key,)
    if any(
        x is None or x is ... or isinstance(x, slice) or np.asarray(x).dtype == bool
        for x in keys
    ):
        return _to_meta(0)
    index = _unify([_to_meta(x) for x in keys or [0]])
    index._type = index._type._replace(dtype=dtypes.int64)
    if len(keys) != 1:
        input = _reduce(input, tuple(range(1, len(keys))))
    return _infer(op("lookup", dims=(0,)), input, index)


def check_ufunc(
    ufunc: Any, how: str, args: Sequence[Any], options: Arguments
) -> list[Tensor | None]:
    """Raises if names clash. Returns each result's meta tensor, if it is known."""
    with _blaming(ufunc.__name__ if how == "__call__" else f"{ufunc.__name__}.{how}"):
        results: list[Tensor | None]
        if how != "__call__":
            results = [_check_method(how, args, options)] * ufunc.nout
        elif ufunc.signature:
            results = _check_core_dims(ufunc, list(map(_to_meta, args)), options)
        else:
            operands = [*args, options["where"]] if "where" in options else args
            results = [
                _unify(list(map(_to_meta, operands)), get_mode().strict)
            ] * ufunc.nout
        return [
            result if result is None or out is None else _unify([result, _to_meta(out)])
            for result, out in zip(
                results, options.get("out", [None] * ufunc.nout), strict=True
            )
        ]


def _list_arrays(value: Any) -> list[Tensor]:
    """The meta tensors of the arrays in nested lists."""
    if isinstance(value, list | tuple | collections.deque):
        return [
            x for item in value if not np.isscalar(item) for x in _list_arrays(item)
        ]
    return [] if value is None else [_to_meta(value)]


# Each of these takes a function's arguments by name, and returns the meta tensors that
# it lines up from the right. `axis` is None where it flattens them.


def _all(axis: Any = 0, **arguments: Any) -> list[Tensor]:
    return [] if axis is None else _list_arrays(list(arguments.values()))


def _appended(axis: Any = None, **arguments: Any) -> list[Tensor]:
    return _all(axis, **arguments)


def _chosen(**arguments: Any) -> list[Tensor]:
    """The choices. An array in place of a list is a list of its rows."""
    metas = []
    for name, value in arguments.items():
        is_rows = name.endswith(("list", "choices")) and hasattr(value, "shape")
        metas += [_reduce(_to_meta(value), 0)] if is_rows else _list_arrays(value)
    return metas


def _columns(rank: int, tup: Any) -> list[Tensor]:
    arrays = map(_to_meta, tup)
    return [_infer(op("unsqueeze", dim=-1), x) if x.dim() < rank else x for x in arrays]


def _equal_ranks(axis: Any = None, **arguments: Any) -> list[Tensor]:
    """Arrays of equal rank, or else an array and a vector along `axis`."""
    metas = [_to_meta(x) for x in arguments.values() if x is not None]
    if len(metas) < 2 or metas[0].dim() == metas[1].dim():
        return metas
    if metas[1].dim() != 1 or not isinstance(axis, int):
        return []
    return [_move_last(metas[0], axis), metas[1]]


def _compressed(condition: Any, a: Any, axis: Any = None) -> list[Tensor]:
    return _equal_ranks(axis, a=a, condition=condition)


def _samples(axis: Any = -1, **arguments: Any) -> list[Tensor]:
    return _equal_ranks(axis, **arguments)


def _matrices(**arguments: Any) -> list[Tensor]:
    metas = [_to_meta(x) for x in arguments.values()]
    return metas if metas[0].dim() == metas[1].dim() > 1 else []


def _other_dims(axis: Any = -1, **arguments: Any) -> list[Tensor]:
    """All dims but `axis`."""
    metas = [] if axis is None else [_to_meta(x) for x in arguments.values()]
    return [_reduce(x, axis) for x in metas if x.dim() == metas[0].dim()]


def _inserted(arr: Any, obj: Any, values: Any, axis: Any = None) -> list[Tensor]:
    if axis is None or not np.isscalar(obj):
        return _all(axis, arr=arr, values=values)
    rest, new = _reduce(_to_meta(arr), axis), _to_meta(values)
    return [rest, new] if new.dim() <= rest.dim() else []


def _reduced(
    a: Any, axis: Any = None, out: Any = None, keepdims: Any = False, **more: Any
) -> list[Tensor]:
    input = _unify([_to_meta(a), *_all(**more)])
    return [] if out is None else [_reduce(input, axis, keepdims), _to_meta(out)]


def _observations(rowvar: Any = True, **arguments: Any) -> list[Tensor]:
    metas = [_to_meta(x) for x in arguments.values() if x is not None]
    return [_reduce(x, 0 if rowvar else 1) if x.dim() == 2 else x for x in metas]


def _vectors(
    a: Any, b: Any, axisa: int = -1, axisb: int = -1, axis: int | None = None
) -> list[Tensor]:
    pairs = (a, axisa), (b, axisb)
    return [_move_last(_to_meta(x), own if axis is None else axis) for x, own in pairs]


def _rows(**arguments: Any) -> list[Tensor]:
    return _observations(False, **arguments)


#: By function: how it lines up dims, and its parameters in order, with `_` for those
#: that do not matter. Any other function, such as `dot`, pairs dims of any names.
_FUNCTIONS: dict[str, tuple[Callable[..., list[Tensor]], str]] = {
    "allclose isclose": (_all, "a b rtol atol"),
    "append": (_appended, "arr values axis"),
    "array_equal array_equiv": (_all, "a1 a2"),
    "average": (_equal_ranks, "a axis weights"),
    "bincount": (_all, "x weights"),
    "block": (_all, "arrays"),
    "choose": (_chosen, "a choices out"),
    "clip": (_all, "a a_min a_max out min max where"),
    "column_stack": (functools.partial(_columns, 2), "tup"),
    "compress": (_compressed, "condition a axis"),
    "concatenate": (_all, "arrays axis out"),
    "copyto": (_all, "dst src _ where"),
    "corrcoef": (_observations, "x y rowvar"),
    "cov": (_observations, "m y rowvar _ _ fweights aweights"),
    "cross": (_vectors, "a b axisa axisb _ axis"),
    "diff": (_all, "a _ _ prepend append"),
    "dstack": (functools.partial(_columns, 3), "tup"),
    "extract": (_equal_ranks, "condition arr"),
    "full_like": (_all, "a fill_value"),
    "histogram": (_all, "a _ _ _ weights"),
    "histogram2d": (_all, "x y _ _ _ weights"),
    "hstack vstack": (_all, "tup"),
    "insert": (_inserted, "arr obj values axis"),
    "interp": (_all, "_ xp fp"),
    "lexsort": (_all, "keys"),
    "linspace logspace geomspace": (_all, "start stop"),
    "nan_to_num": (_all, "x _ nan posinf neginf"),
    "piecewise": (_all, "x condlist"),
    "place": (_equal_ranks, "arr mask"),
    "polyfit": (_rows, "x y _ _ _ w"),
    "putmask": (_equal_ranks, "a mask"),
    "ravel_multi_index": (_all, "multi_index"),
    "select": (_chosen, "condlist choicelist default"),
    "stack": (_all, "arrays"),
    "take_along_axis": (_other_dims, "arr indices axis"),
    "put_along_axis": (_other_dims, "arr indices values axis"),
    "trapezoid": (_samples, "y x _ axis"),
    "vdot": (_matrices, "a b"),
    "where": (_all, "condition x y"),
    "all any max min amax amin": (_reduced, "a axis out keepdims _ where"),
    "nanmax nanmin": (_reduced, "a axis out keepdims _ where"),
    "sum prod mean nansum nanprod nanmean": (_reduced, "a axis _ out keepdims _ where"),
    "std var nanstd nanvar": (_reduced, "a axis _ out _ keepdims where mean"),
    "quantile percentile nanquantile nanpercentile": (
        _equal_ranks,
        "a _ axis _ _ _ _ weights",
    ),
}
_BY_FUNCTION = {
    getattr(np, name): entry
    for names, entry in _FUNCTIONS.items()
    for name in names.split()
}
_BY_FUNCTION |= {
    np.emath.logn: (_all, "n x"),
    np.emath.power: (_all, "x p"),
    np.linalg.cross: (_other_dims, "x1 x2 axis"),
    np.linalg.lstsq: (_rows, "a b"),
}
_GENERALISED = {np.linalg.matmul: np.matmul, np.linalg.vecdot: np.vecdot}


def _check_einsum(equation: str, operands: Sequence[Any]) -> None:
    """The dims under a letter that the result keeps are lined up, as batch dims are."""
    given, _, kept = equation.replace(" ", "").partition("->")
    words = [word.replace("...", ".") for word in given.split(",")]
    for letter in set(kept) - {"."}:
        lined_up = []
        for word, operand in zip(words, map(_to_meta, operands), strict=False):
            dim = word.find(letter)
            dim -= len(word) if 0 <= word.find(".") < dim else 0
            if letter in word and -operand.dim() <= dim < operand.dim():
                moved = _move_last(operand, dim)
                lined_up.append(_reduce(moved, tuple(range(operand.dim() - 1))))
        if lined_up:
            _unify(lined_up)


def check_function(function: Any, args: Sequence[Any], kwargs: Arguments) -> None:
    """Raises if `function` lines up dims whose names clash."""
    with _blaming(getattr(function, "__name__", "function")):
        if function in _GENERALISED:
            _check_core_dims(_GENERALISED[function], list(map(_to_meta, args)), kwargs)
        elif function is np.einsum and isinstance(args[0], str):
            _check_einsum(args[0], args[1:])
        elif function is np.broadcast_arrays:
            _unify(_list_arrays(args))
        elif function in _BY_FUNCTION:
            line_up, parameters = _BY_FUNCTION[function]
            given = dict(zip(parameters.split(), args, strict=False), **kwargs)
            chosen = {
                x: given[x] for x in parameters.split() if x in given and x != "_"
            }
            if metas := line_up(**chosen):
                _unify(metas)
