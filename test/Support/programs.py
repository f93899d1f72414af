"""Writes `named` programs whose values NumPy computes alongside, and runs them."""

import pathlib
import tempfile
from dataclasses import dataclass

import numpy as np

from Support.targets import Function
from Support.tools import run

ELEMENTS = {
    "float16": "f16",
    "float32": "f32",
    "float64": "f64",
    "bool": "i1",
    "uint8": "ui8",
    "int8": "i8",
    "int16": "i16",
    "int32": "i32",
    "int64": "i64",
}


def tensor_type(sizes, element, names=()):
    """`sizes` may hold "?", and `names` None."""
    text = "".join(f"{size}x" for size in sizes) + element
    if any(names):
        text += f", #named.dims<{', '.join(name or '*' for name in names)}>"
    return f"tensor<{text}>"


@dataclass
class Value:
    ssa: str
    type: str
    array: np.ndarray
    source: str


class Program:
    """A function `main`. Only its arguments' types have names."""

    def __init__(self, dynamic=False):
        self.dynamic = dynamic
        self.arguments, self.lines, self.results = [], [], []

    def _type(self, array, dynamic, names=(), element=None):
        if dynamic is None:
            # A static size 1 is what lets a dimension broadcast.
            dynamic = [self.dynamic and size != 1 for size in array.shape]
        sizes = ["?" if d else s for s, d in zip(array.shape, dynamic, strict=True)]
        return tensor_type(sizes, element or ELEMENTS[array.dtype.name], names)

    def argument(self, array, names=(), dynamic=None):
        array = np.asarray(array)
        ssa = f"%a{len(self.arguments)}"
        self.arguments.append(Value(ssa, self._type(array, dynamic, names), array, ssa))
        return self.arguments[-1]

    def index(self, number):
        """An `index` that is not known until the call."""
        ssa = f"%a{len(self.arguments)}"
        self.arguments.append(Value(ssa, "index", np.array(number, np.int64), ssa))
        return self.arguments[-1]

    def constant(self, number):
        """An `index` that is not known until the program is folded."""
        ssa = f"%c{len(self.lines)}"
        self.lines.append(f"{ssa} = arith.constant {number} : index")
        return Value(ssa, "index", np.array(number), ssa)

    def op(self, name, operands, clauses, *expected, dynamic=None, element=None):
        """Adds `named.name`, whose results should be `expected`."""
        arrays = [np.asarray(array) for array in expected]
        ssas = [f"%v{len(self.lines)}_{index}" for index in range(len(arrays))]
        types = [self._type(array, dynamic, element=element) for array in arrays]
        taken = ", ".join(operand.type for operand in operands)
        line = (
            f"{', '.join(ssas)} = named.{name} {', '.join(v.ssa for v in operands)} "
            f"{clauses} : {taken + ' -> ' if operands else ''}{', '.join(types)}"
        )
        self.lines.append(line)
        values = [Value(*v, line) for v in zip(ssas, types, arrays, strict=True)]
        return values[0] if len(values) == 1 else values

    def expect(self, *arguments, **options):
        """Adds an op, and returns its results from the function."""
        values = self.op(*arguments, **options)
        self.results += values if isinstance(values, list) else [values]
        return values

    def text(self):
        taken = ", ".join(f"{value.ssa}: {value.type}" for value in self.arguments)
        types = ", ".join(value.type for value in self.results)
        returned = ", ".join(value.ssa for value in self.results)
        body = "\n  ".join([*self.lines, f"return {returned} : {types}"])
        return f"func.func @main({taken}) -> ({types}) {{\n  {body}\n}}\n"

    def run(self, *flags, **options):
        """Returns named-run's results, or its message if `status` is a failure."""
        with tempfile.TemporaryDirectory() as name:
            folder = pathlib.Path(name)
            (folder / "program.mlir").write_text(self.text())
            command = ["named-run", folder / "program.mlir", *flags]
            for index, value in enumerate(self.arguments):
                np.save(folder / f"in{index}.npy", value.array)
                command += ["--input", folder / f"in{index}.npy"]
            outputs = [folder / f"out{i}.npy" for i in range(len(self.results))]
            for output in outputs:
                command += ["--output", output]
            message = run(*command, **options)
            return message if options.get("status") else list(map(np.load, outputs))

    def call(self, threads=2, **options):
        """Returns the results from this process; `options` are those of a Function."""
        function = Function(self.text(), **options)
        return function(*(value.array for value in self.arguments), threads=threads)

    def check(self, ulps=16, absolute=0.0):
        """Compares both pipelines with NumPy; `absolute` also counts in ulps."""
        for optimize in (True, False):
            for got, value in zip(
                self.call(optimize=optimize), self.results, strict=True
            ):
                want = value.array
                step = np.finfo(want.dtype).eps if want.dtype.kind == "f" else 0
                compare(
                    got, want, ulps * step, absolute * step, (optimize, value.source)
                )


def compare(got, want, rtol, atol, context):
    assert (got.dtype, got.shape) == (want.dtype, want.shape), (got, want, context)
    if want.dtype.kind == "f":
        got, want = got.astype(np.float64), want.astype(np.float64)
        np.testing.assert_allclose(got, want, rtol, atol, err_msg=str(context))
    else:
        np.testing.assert_array_equal(got, want, err_msg=str(context))
