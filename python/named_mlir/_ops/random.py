"""Random values."""

from __future__ import annotations

import operator
from collections.abc import Mapping, Sequence
from typing import Any

from .._core.dtypes import dtype, int64
from .._core.errors import NamedError
from .._core.names import Name, check_name
from .._core.tensor import Tensor
from .._dispatch.arguments import Dim, Extents, Number, Operand, Shape, Size, to_dim
from .._dispatch.dispatch import apply, take_parameter, write
from .._dispatch.seeds import Generator, next_seed
from .._dispatch.spellings import FUNCTIONS, method, spell
from .._ir.graph import Op, op
from .._ir.numbers import TracedNumber
from .._native import DYNAMIC
from .creation import _create


def _draw(
    name: str,
    like: Tensor,
    generator: Generator | None,
    *parameters: Operand,
    **flags: bool,
) -> Tensor:
    drawing = op(name, seed=DYNAMIC, **flags)
    return apply(drawing, [like, *parameters], [next_seed(generator)])


@spell(out=True)
def _bernoulli(
    input: Tensor, p: Number | None = None, *, generator: Generator | None = None
) -> Tensor:
    """1 with the probability `p`, by default that in `input`, and otherwise 0."""
    return _draw("bernoulli", input, generator, input if p is None else p)


@method
def _bernoulli_(
    input: Tensor, p: Operand = 0.5, *, generator: Generator | None = None
) -> Tensor:
    """Fills with 1 at the probability `p`, and otherwise with 0."""
    return write(input, _draw("bernoulli", input, generator, p))


@method
def _uniform_(
    input: Tensor, a: Number = 0, b: Number = 1, *, generator: Generator | None = None
) -> Tensor:
    """Fills with uniform values in `[a, b)`."""
    return write(input, _draw("uniform", input, generator, a, b))


@method
def _normal_(
    input: Tensor,
    mean: Number = 0,
    std: Number = 1,
    *,
    generator: Generator | None = None,
) -> Tensor:
    """Fills with normal values."""
    return write(input, _draw("normal", input, generator, mean, std))


@method
def _log_normal_(
    input: Tensor,
    mean: Number = 1,
    std: Number = 2,
    *,
    generator: Generator | None = None,
) -> Tensor:
    """Fills with values whose logarithm is normal, with `mean` and `std`."""
    return write(input, _draw("log_normal", input, generator, mean, std))


@method
def _exponential_(
    input: Tensor, lambd: Number = 1, *, generator: Generator | None = None
) -> Tensor:
    """Fills with exponential values of the rate `lambd`."""
    return write(input, _draw("exponential", input, generator, lambd))


@method
def _cauchy_(
    input: Tensor,
    median: Number = 0,
    sigma: Number = 1,
    *,
    generator: Generator | None = None,
) -> Tensor:
    """Fills with values of a Cauchy distribution."""
    return write(input, _draw("cauchy", input, generator, median, sigma))


@method
def _geometric_(
    input: Tensor, p: Number, *, generator: Generator | None = None
) -> Tensor:
    """Fills with the number of trials up to the first success, of probability `p`."""
    return write(input, _draw("geometric", input, generator, p))


@method
def _random_(
    input: Tensor,
    *bounds: Size | None,
    to: Size | None = None,
    generator: Generator | None = None,
) -> Tensor:
    """Fills with uniform integers: `random_(to)` from 0, or `random_(from, to)`.

    `to` is left out. Without it they go as high as the element type is exact.
    """
    bounds += () if to is None else (to,)
    if len(bounds) > 2:
        raise TypeError("random_() takes at most two bounds")
    low, high = (None, None, *bounds)[-2:]
    limits = 0 if low is None else low, 0 if high is None else high
    drawn = _draw("randint", input, generator, *limits, unbounded=high is None)
    return write(input, drawn)


def _draw_integers(
    name: str, like: Tensor, bounds: Sequence[Any], generator: Generator | None
) -> Tensor:
    if len(bounds) not in (1, 2):
        raise TypeError(f"{name}() needs `high`, or `low` and `high`")
    drawing = op("randint", seed=DYNAMIC).called(
        f"{name}()", "the result", "low", "high"
    )
    return apply(drawing, [like, *(0, *bounds)[-2:]], [next_seed(generator)])


@spell(method=False, out=True)
def _randint(
    low: Size | None = None,
    high: Size | Shape | None = None,
    size: Shape | None = None,
    *,
    generator: Generator | None = None,
    names: Sequence[Name] | None = None,
    dtype: dtype | None = None,
    device: str | None = None,
) -> Tensor:
    """Uniform random integers in `[low, high)`, by default int64.

    `low` may be left out for 0.
    """
    bounds = [x for x in (low, high, size) if x is not None]
    shape = bounds.pop() if bounds else None
    if not isinstance(shape, Sequence | Mapping):
        raise TypeError("randint() needs the sizes, as a tuple, after its bounds")
    like = _create(Op("empty"), shape, names, dtype or int64, device)
    return _draw_integers("randint", like, bounds, generator)


@spell(method=False)
def _randint_like(
    input: Tensor,
    low: Size | None = None,
    high: Size | None = None,
    *,
    generator: Generator | None = None,
    dtype: dtype | None = None,
    device: str | None = None,
) -> Tensor:
    """`randint` with the names and sizes of `input`."""
    like = FUNCTIONS["empty_like"](input, dtype=dtype, device=device)
    bounds = [x for x in (low, high) if x is not None]
    return _draw_integers("randint_like", like, bounds, generator)


@spell(method=False, out=True)
def _randperm(
    n: Size,
    *,
    generator: Generator | None = None,
    names: Sequence[Name] | None = None,
    dtype: dtype | None = None,
    device: str | None = None,
) -> Tensor:
    """The integers from 0 to before `n` in a random order, by default as int64."""
    shuffle, seed = op("randperm", seed=DYNAMIC), next_seed(generator)
    return _create(shuffle, [n], names, dtype or int64, device, seed)


@spell(out=True)
def _multinomial(
    input: Tensor,
    num_samples: Size,
    replacement: bool = False,
    *,
    generator: Generator | None = None,
    dim: Dim = -1,
    name: Name = None,
) -> Tensor:
    """Random positions along `dim`, each as likely as `input` says.

    The samples take the place of `dim`, and are called `name`.
    """
    if not isinstance(num_samples, TracedNumber) and operator.index(num_samples) < 1:
        raise NamedError(f"multinomial() needs 1 or more samples, not {num_samples}")
    extents = Extents()
    drawing = op(
        "multinomial",
        dims=(to_dim(dim),),
        samples=take_parameter(extents, num_samples),
        replacement=bool(replacement),
        seed=DYNAMIC,
        into=check_name(name),
    )
    return apply(drawing, [input], [*extents, next_seed(generator)])


@spell(method=False, in_place=True)
def _dropout(input: Tensor, p: Number, train: bool) -> Tensor:
    """If `train`, 0 at the probability `p`, and otherwise `input / (1 - p)`."""
    if isinstance(p, int | float) and not 0 <= p <= 1:
        raise NamedError(f"dropout() needs a probability from 0 to 1, not {p}")
    return _draw("dropout", input, None, p) if train else input
