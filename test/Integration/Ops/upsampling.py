# TARGETS: cpu cuda-emulated cuda
# RUN: %python %s
"""Resampling, transposed convolution and group normalisation against NumPy."""

import numpy as np

from Support.programs import Program

rng = np.random.default_rng(0)


def keys(distance, a):
    d = np.abs(distance)
    near = (a + 2) * d**3 - (a + 3) * d**2 + 1
    return np.where(d <= 1, near, np.where(d < 2, a * (d**3 - 5 * d**2 + 8 * d - 4), 0))


def get_weights(have, want, mode, flag):
    """The matrix from the old points to the new ones."""
    new, old, scale = np.arange(want), np.arange(have)[:, None], have / want
    if mode.startswith("nearest"):
        return old == (2 * new + (mode != "nearest")) * have // (2 * want)
    place = (new + 0.5) * scale - 0.5
    if flag == "align_corners":
        place = np.linspace(0, have - 1, want)
    if flag == "antialias":
        d = (old - place) / max(scale, 1)
        weights = keys(d, -0.5) if mode == "cubic" else np.maximum(1 - abs(d), 0)
        return weights / weights.sum(0)
    if mode == "linear":
        return np.array([np.interp(place, old[:, 0], row) for row in np.eye(have)])
    wide = np.arange(-3, have + 3)
    return (old == wide.clip(0, have - 1)) @ keys(wide[:, None] - place, -0.75)


class Layers(Program):
    def __init__(self, dtype, dynamic, batch):
        super().__init__(dynamic)
        self.dtype, self.batch = dtype, batch

    def tensor(self, names, *shape):
        return self.argument(rng.normal(size=shape).astype(self.dtype), names)

    def resample(self, mode, flag=""):
        x = self.tensor("HNW", 11, self.batch, 4)
        rows, columns = get_weights(11, 3, mode, flag), get_weights(4, 7, mode, flag)
        expected = np.einsum("hnw,hi,wj->inj", x.array.astype(float), rows, columns)
        operands, size = ([x, self.index(7)], "?") if self.dynamic else ([x], 7)
        clauses = f'over [W, H] to [{size}, 3] mode "{mode}" {flag}'
        self.expect("resample", operands, clauses, expected.astype(self.dtype))

    def conv_transpose(self, stride, padding, extra, dilation, groups):
        x, weight = self.tensor("NWC", self.batch, 5, 4), self.tensor("COK", 4, 3, 2)
        bias = self.tensor("O", 3 * groups)
        size = 4 * stride + dilation + 1 + extra
        full = np.zeros((self.batch, size, groups, 3))
        for point, channel, tap in np.ndindex(5, 4, 2):
            full[:, point * stride + tap * dilation, channel * groups // 4] += np.outer(
                x.array[:, point, channel].astype(float), weight.array[channel, :, tap]
            )
        full = full.reshape(self.batch, size, 3 * groups) + bias.array
        self.expect(
            "conv_transpose",
            [x, weight, bias],
            f"over [W] channel [C] stride [{stride}] padding [{padding}] "
            f"output_padding [{extra}] dilation [{dilation}] groups {groups}",
            full[:, padding : size - padding].astype(self.dtype),
        )

    def group_norm(self):
        x = self.tensor("NWC", self.batch, 5, 6)
        weight, bias = self.tensor("C", 6), self.tensor("C", 6)
        y = x.array.astype(float).reshape(self.batch, 5, 3, 2)
        y = y - y.mean((1, 3), keepdims=True)
        y /= np.sqrt((y * y).mean((1, 3), keepdims=True) + 0.25)
        expected = y.reshape(x.array.shape) * weight.array + bias.array
        clauses = "channel [C] groups 3 over [W] eps 0.25"
        self.expect(
            "group_norm", [x, weight, bias], clauses, expected.astype(self.dtype)
        )


for dynamic in [False, True]:
    program = Layers(np.float32, dynamic, batch=2)
    program.resample("nearest")
    program.resample("nearest-exact")
    program.resample("linear", "align_corners" * dynamic)
    program.resample("cubic", "align_corners" * (not dynamic))
    program.resample("cubic" if dynamic else "linear", "antialias")
    program.conv_transpose(3, 2, 1, 1, groups=1)
    program.conv_transpose(1, 0, 1, 2, groups=2)
    program.group_norm()
    program.check(absolute=32)

# Narrow floats are rounded once.
for dtype, dynamic, batch in [
    (np.float16, False, 1),
    (np.float64, True, 0),
    (np.float32, False, 0),
]:
    program = Layers(dtype, dynamic, batch)
    program.resample("linear", "antialias")
    program.conv_transpose(2, 1, 0, 1, groups=2)
    program.group_norm()
    program.check(ulps=1, absolute=0.01)
