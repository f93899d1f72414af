"""Element types, devices, and all that is known of a tensor but its values."""

from __future__ import annotations

import builtins
import math
import re
from typing import NamedTuple, final

from .errors import Error, NamedError


@final
class dtype:
    """An element type, such as `named_mlir.float32`."""

    def __init__(self, name: str, mlir: str, low: float, high: float) -> None:
        self._name, self._mlir, self._low, self._high = name, mlir, low, high
        self._bytes = -(-int(mlir.lstrip("bfiu")) // 8)
        _BY_NAME[name] = _BY_NAME[mlir] = self

    @property
    def is_floating_point(self) -> builtins.bool:
        """Whether it is one of the four floats."""
        return "float" in self._name

    def __repr__(self) -> str:
        return f"named_mlir.{self._name}"

    def __reduce__(self) -> str:
        return self._name


_BY_NAME: dict[str, dtype] = {}

float16 = dtype("float16", "f16", -65504.0, 65504.0)
bfloat16 = dtype("bfloat16", "bf16", -3.3895313892515355e38, 3.3895313892515355e38)
float32 = dtype("float32", "f32", -3.4028234663852886e38, 3.4028234663852886e38)
float64 = dtype("float64", "f64", -math.inf, math.inf)
uint8 = dtype("uint8", "ui8", 0, 255)
int8 = dtype("int8", "i8", -(2**7), 2**7 - 1)
int16 = dtype("int16", "i16", -(2**15), 2**15 - 1)
int32 = dtype("int32", "i32", -(2**31), 2**31 - 1)
int64 = dtype("int64", "i64", -(2**63), 2**63 - 1)
bool = dtype("bool", "i1", -math.inf, math.inf)

#: The dtypes by the name of the method that converts to each.
SHORT_NAMES = {
    "half": float16,
    "bfloat16": bfloat16,
    "float": float32,
    "double": float64,
    "byte": uint8,
    "char": int8,
    "short": int16,
    "int": int32,
    "long": int64,
    "bool": bool,
}


def find_dtype(name: str) -> dtype:
    """The dtype with this NumPy or MLIR name."""
    if name not in _BY_NAME:
        raise NamedError(f"tensors cannot have elements of the type {name}")
    return _BY_NAME[name]


def check_dtype(value: object) -> dtype:
    if not isinstance(value, dtype):
        raise TypeError(f"expected a dtype such as named_mlir.float32, not {value!r}")
    return value


def check_fits(value: object, element: dtype) -> None:
    """Refuses a number that is out of the range of `element`."""
    if not isinstance(value, int | float):
        if check_later := getattr(value, "_check_fits", None):  # A traced number.
            check_later(element)
        return
    if element._low <= value <= element._high:
        return
    is_special = isinstance(value, float) and not math.isfinite(value)
    if not (is_special and (element.is_floating_point or element is bool)):
        raise NamedError(f"the value {value} does not fit {element}")


CPU = "cpu"
#: The device of a traced tensor, so that it matches no eager plan.
TRACED = "traced"


def find_device(device: object) -> str:
    name = str(device)
    if not re.fullmatch(r"cpu|cuda(:[0-9]+|-emulated)?", name):
        raise Error(
            f"unknown device {name!r}; expected cpu, cuda, cuda:N or cuda-emulated"
        )
    return "cuda:0" if name == "cuda" else name


class TensorType(NamedTuple):
    dtype: dtype
    #: None for a dynamic size.
    shape: tuple[int | None, ...]
    names: tuple[str | None, ...]
    device: str
