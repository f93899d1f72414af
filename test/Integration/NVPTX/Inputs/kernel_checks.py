"""Checks the kernels of a program against NumPy, with static and dynamic sizes.

In a program, `!MN` is a tensor with the dims M and N, `!MN_i64` is one of another
element type than the default, and `!_` has no dims. Values are small integers, so
results are exact unless a check gives a tolerance.
"""

import re

import numpy as np

from Support.elements import decode, encode
from Support.targets import Function, each_order

TYPE = r"!([A-Z]+|_)(?:_?([a-z]+\d+))?"
values = np.random.default_rng(5)


def integers(shape, element):
    return values.integers(*((0, 2) if element == "i1" else (-3, 4)), shape, np.int8)


class Kernel:
    """`text` is a function from its arguments on; `options` are those of `Function`."""

    def __init__(self, text, reference, element="f32", tolerance=0.0, **options):
        self.text, self.reference, self.options = text, reference, options
        self.tolerance, self.element = tolerance, element
        arguments, results = text[: text.index("{")].split("->")
        self.arguments, self.results = (
            [self.parse(*found) for found in re.findall(TYPE, part)]
            for part in (arguments, results)
        )

    def parse(self, dims, element):
        return dims.strip("_"), element or self.element

    def compile(self, static):
        def spell(match):
            dims, element = self.parse(*match.groups())
            shape = "".join(f"{static.get(dim, '?')}x" for dim in dims)
            names = f", #named.dims<{', '.join(dims)}>" if dims else ""
            return f"tensor<{shape}{element}{names}>"

        text = "func.func @main" + re.sub(TYPE, spell, self.text)
        function = Function(text, remarks=True, **self.options)
        assert "warning" not in function.diagnostics, function.diagnostics
        function.kernels = re.findall(r"runs as kernel (.*)", function.diagnostics)
        return function

    def call(self, function, sizes, draw):
        arrays = [draw([sizes[d] for d in dims], e) for dims, e in self.arguments]
        inputs = [
            encode(a, e) for a, (_, e) in zip(arrays, self.arguments, strict=True)
        ]
        with np.errstate(all="ignore"):
            expected = self.reference(*map(decode, inputs))
        expected = expected if isinstance(expected, list) else [expected]
        where = f"{self.text}\n{self.element} {sizes} {self.options} {function.kernels}"
        results = function(*inputs)
        for got, want, (_, e) in zip(results, expected, self.results, strict=True):
            got, want = decode(got), decode(encode(want, e))
            assert got.shape == want.shape, where
            if not np.array_equal(got, want, equal_nan=True):
                bound = self.tolerance
                np.testing.assert_allclose(got, want, bound, bound, err_msg=where)

    def dynamic(self, dims, *all_sizes, draw=integers):
        """One compilation serves each of `all_sizes`, which are in the order of `dims`."""
        function = self.compile({})
        for sizes in all_sizes:
            self.call(function, dict(zip(dims, sizes, strict=True)), draw)
        return self

    def static(self, kernels, launches=1, draw=integers, **sizes):
        """The program must be one group, whose remark names `kernels`."""
        function = self.compile(sizes)
        assert function.kernels == [kernels], (self.text, function.kernels)
        before = function.target.count_launches()
        self.call(function, sizes, draw)
        made = (function.target.count_launches() - before) / len([*each_order()])
        assert made == launches, (self.text, sizes, made)
        return self
