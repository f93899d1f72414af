"""Resampling, which `nn.functional` publishes."""

from __future__ import annotations

import math
from collections.abc import Sequence

from .._core.errors import NamedError
from .._core.tensor import Tensor
from .._dispatch.arguments import Dims, Extents, Size, check_tensors, to_dims
from .._dispatch.dispatch import apply
from .._dispatch.spellings import FUNCTIONS
from .._ir.graph import Integers, op
from .._ir.numbers import truncate
from .window import Windows, find_channel

#: The dialect's mode for each of PyTorch's, and the number of dims if that is fixed.
_RESAMPLINGS = {
    "nearest": ("nearest", None),
    "nearest-exact": ("nearest-exact", None),
    "area": ("area", None),
    "linear": ("linear", 1),
    "bilinear": ("linear", 2),
    "trilinear": ("linear", 3),
    "bicubic": ("cubic", 2),
}


def interpolate(
    input: Tensor,
    size: Size | Sequence[Size] | None = None,
    scale_factor: float | Sequence[float] | None = None,
    mode: str = "nearest",
    align_corners: bool | None = None,
    recompute_scale_factor: bool | None = None,
    antialias: bool = False,
    *,
    dims: Dims | None = None,
) -> Tensor:
    """Resamples `dims`, by default all but the first two, to a size or by a factor."""
    check_tensors("interpolate", input)
    if mode not in _RESAMPLINGS:
        raise NamedError(
            f"interpolate() needs one of the modes {list(_RESAMPLINGS)}, not {mode!r}"
        )
    kind, count = _RESAMPLINGS[mode]
    over = to_dims(list(range(2, input.dim())) if dims is None else dims) or ()
    if len(over) not in ([count] if count else [1, 2, 3]):
        raise NamedError(
            f"interpolate() needs {count or '1 to 3'} dim(s) in the mode {mode!r}, in "
            f"dims= or else after the first two of {input.names}, but has {len(over)}"
        )
    if not count and (align_corners is not None or antialias):
        raise NamedError(
            f"interpolate() takes no align_corners or antialias in the mode {mode!r}"
        )
    if (size is None) == (scale_factor is None):
        raise NamedError("interpolate() needs either size or scale_factor")

    windows, factors = Windows("interpolate", len(over)), None
    if size is None:
        factors = tuple(map(float, windows.repeat(scale_factor, "scale_factor")))
        if not all(0 < factor < math.inf for factor in factors):
            raise NamedError(f"interpolate() needs factors over 0, not {scale_factor}")
        size = [truncate(input.size(d) * f) for d, f in zip(over, factors, strict=True)]
    sizes = windows.repeat(size, "size")
    if kind == "area":
        means: Tensor = FUNCTIONS[f"adaptive_avg_pool{len(over)}d"](
            input, sizes, dims=over
        )
        return means
    extents = Extents()
    resample = op(
        "resample",
        dims=over,
        sizes=Integers(map(extents.take, sizes)),
        mode=kind,
        scales=None if recompute_scale_factor else factors,
        align_corners=bool(align_corners),
        antialias=bool(antialias),
    )
    return apply(resample, [input], extents)


_GRID_MODES = {"nearest": "nearest", "bilinear": "linear", "bicubic": "cubic"}
_GRID_PADDINGS = {"zeros": "zeros", "border": "border", "reflection": "reflect"}


def grid_sample(
    input: Tensor,
    grid: Tensor,
    mode: str = "bilinear",
    padding_mode: str = "zeros",
    align_corners: bool | None = None,
    *,
    dims: Dims | None = None,
    channel: Dims | None = None,
) -> Tensor:
    """Interpolates `dims`, by default all but the first two, at the points of `grid`.

    `channel` is by default the last of the others, and the rest match the grid's first
    dims. Its next ones replace `dims`. Its last has the coordinates, from -1 to 1, for
    `dims` in reverse.
    """
    operands = check_tensors("grid_sample", input, grid)
    if mode not in _GRID_MODES or padding_mode not in _GRID_PADDINGS:
        raise NamedError(
            f"grid_sample() needs a mode of {list(_GRID_MODES)} and a padding_mode of "
            f"{list(_GRID_PADDINGS)}, not {mode!r} and {padding_mode!r}"
        )
    over = to_dims(list(range(2, input.dim())) if dims is None else dims) or ()
    if channel is None:
        channel = find_channel(input, over, "grid_sample()")
    sample = op(
        "grid_sample",
        dims=over,
        channel=to_dims(channel) or (),
        mode=_GRID_MODES[mode],
        padding=_GRID_PADDINGS[padding_mode],
        align_corners=bool(align_corners),
    )
    return apply(sample, operands)
