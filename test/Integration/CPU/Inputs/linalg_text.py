"""Writes linalg programs in the forms that the front end produces.

A tensor's dims are letters, as in einsum, and each letter has one size.
"""

import numpy as np

from Support import capi

DTYPES = {
    "f16": np.float16,
    "f32": np.float32,
    "f64": np.float64,
    "i1": np.bool_,
    "i8": np.int8,
    "i16": np.int16,
    "i32": np.int32,
    "i64": np.int64,
}

# Small caches bring the edges of the packed blocks down to sizes that run quickly.
TARGETS = {
    "avx2": (256, 16, 4096, 32768),
    "avx512": (512, 32, 4096, 65536),
    "neon": (128, 32, 4096, 32768),
    "host": (0, 0, 0, 0),
}


class Tensor:
    def __init__(self, name, dims, element, type):
        self.name, self.dims, self.element, self.type = name, dims, element, type


class Program:
    """`static` gives the sizes that are written into types; the rest are dynamic."""

    def __init__(self, static=None):
        self.static = static or {}
        self.arguments, self.lines = [], []

    def type(self, dims, element):
        shape = "".join(f"{self.static.get(dim, '?')}x" for dim in dims)
        return f"tensor<{shape}{element}>"

    def emit(self, text, dims="", element=""):
        name = f"%v{len(self.lines)}"
        self.lines.append(f"{name} = {text}")
        return Tensor(name, dims, element, self.type(dims, element))

    def argument(self, dims, element="f32"):
        name = f"%a{len(self.arguments)}"
        self.arguments.append(Tensor(name, dims, element, self.type(dims, element)))
        return self.arguments[-1]

    def size(self, dim):
        source = next(a for a in self.arguments if dim in a.dims)
        position = self.emit(f"arith.constant {source.dims.index(dim)} : index")
        return self.emit(f"tensor.dim {source.name}, {position.name} : {source.type}")

    def empty(self, dims, element):
        sizes = ", ".join(self.size(d).name for d in dims if d not in self.static)
        return self.emit(
            f"tensor.empty({sizes}) : {self.type(dims, element)}", dims, element
        )

    def fill(self, dims, element, value):
        scalar = self.emit(f"arith.constant {value} : {element}")
        out = self.empty(dims, element)
        return self.emit(
            f"linalg.fill ins({scalar.name} : {element}) "
            f"outs({out.name} : {out.type}) -> {out.type}",
            dims,
            element,
        )

    def generic(self, inputs, outputs, body):
        """The body reads %x0, %x1, ... and %o0, ... Loops follow the first input."""
        operands = inputs + outputs
        loops = list(dict.fromkeys("".join(t.dims for t in operands)))
        maps = ", ".join(
            f"affine_map<({', '.join(loops)}) -> ({', '.join(t.dims)})>"
            for t in operands
        )
        kinds = ", ".join(
            '"parallel"' if loop in outputs[0].dims else '"reduction"' for loop in loops
        )
        block = [f"%x{i}: {t.element}" for i, t in enumerate(inputs)]
        block += [f"%o{i}: {t.element}" for i, t in enumerate(outputs)]

        def listed(tensors):
            names = ", ".join(t.name for t in tensors)
            return f"({names} : {', '.join(t.type for t in tensors)})"

        name = f"%v{len(self.lines)}"
        self.lines.append(
            f"{name}:{len(outputs)} = linalg.generic "
            f"{{indexing_maps = [{maps}], iterator_types = [{kinds}]}} "
            f"ins{listed(inputs)} outs{listed(outputs)} {{\n"
            f"^bb0({', '.join(block)}):\n{body}\n"
            f"}} -> ({', '.join(t.type for t in outputs)})"
        )
        return [
            Tensor(f"{name}#{i}", t.dims, t.element, t.type)
            for i, t in enumerate(outputs)
        ]

    def map(self, op, *inputs, dims=None, element=None):
        """`op` is an op's name, or its whole text."""
        dims = inputs[0].dims if dims is None else dims
        element = element or inputs[0].element
        if "%" not in op:
            operands = ", ".join(f"%x{i}" for i in range(len(inputs)))
            op = f"{op} {operands} : {element}"
        body = f"%r = {op}\nlinalg.yield %r : {element}"
        return self.generic(list(inputs), [self.empty(dims, element)], body)[0]

    def transpose(self, x, dims):
        out = self.empty(dims, x.element)
        return self.emit(
            f"linalg.transpose ins({x.name} : {x.type}) outs({out.name} : {out.type}) "
            f"permutation = {[x.dims.index(dim) for dim in dims]}",
            dims,
            x.element,
        )

    def reduce(self, op, start, x, dims):
        body = f"%r = {op} %o0, %x0 : {x.element}\nlinalg.yield %r : {x.element}"
        return self.generic([x], [self.fill(dims, x.element, start)], body)[0]

    def contract(self, a, b, dims, element=None):
        element = element or a.element
        kind, zero = ("f", "0.0") if element[0] == "f" else ("i", "0")
        body, factors = "", "%x0, %x1"
        if element != a.element:
            extend = "arith.extf" if kind == "f" else "arith.extsi"
            for i in range(2):
                body += f"%e{i} = {extend} %x{i} : {a.element} to {element}\n"
            factors = "%e0, %e1"
        body += (
            f"%m = arith.mul{kind} {factors} : {element}\n"
            f"%r = arith.add{kind} %o0, %m : {element}\nlinalg.yield %r : {element}"
        )
        return self.generic([a, b], [self.fill(dims, element, zero)], body)[0]

    def softmax(self, x, over):
        rest = x.dims.replace(over, "")
        top = self.reduce("arith.maximumf", "0xFF800000", x, rest)
        powers = self.map("math.exp", self.map("arith.subf", x, top))
        total = self.reduce("arith.addf", "0.0", powers, rest)
        return self.map("arith.divf", powers, total)

    def text(self, *results):
        arguments = ", ".join(f"{t.name}: {t.type}" for t in self.arguments)
        types = ", ".join(t.type for t in results)
        return "\n".join(
            [
                f"func.func @main({arguments}) -> ({types}) {{",
                *self.lines,
                f"return {', '.join(t.name for t in results)} : {types}\n}}",
            ]
        )

    def compile(self, *results, target="host"):
        text = self.text(*results)
        function = capi.Function(text, cpu=TARGETS[target], remarks=True)
        assert not function.diagnostics, function.diagnostics
        return function
