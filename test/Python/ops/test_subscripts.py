"""Names and writes in `x[mask]` and `x[key] = value`."""

import named_mlir as nm
import numpy as np
import pytest

from checks import counting, each_mode, each_target, raises, same


def assigned(x, key, value):
    result = x.clone()
    result[key] = value
    return result


@each_mode
@each_target
@nm.strict()
def test_names_of_a_masked_read(mode):
    x, a = counting(2, 3, 4, names="NCW")
    rows = nm.tensor([True, False, True], names=("C",))
    same(mode(lambda x, m: x[:, m])(x, rows), a[:, [0, 2]], "NCW")
    same(mode(lambda x: x[x[..., 0] > 5])(x), a[a[..., 0] > 5], [None, "W"])
    labels = nm.tensor([3, 0, 1], names=("C",))
    picked = mode(lambda x, m, i: x[:, m, i[m]])(x, rows, labels)
    same(picked, a[:, [0, 2], [3, 1]], "NC")


@each_mode
@each_target
@nm.strict()
def test_names_of_a_write(mode):
    x, a = counting(2, 3, names="NC")
    i, values = nm.tensor([2, 0], names=("P",)), nm.tensor([7, 8], names=("P",))
    put = mode(assigned)
    same(put(x, x > 3, -1), np.where(a > 3, -1, a), "NC")
    same(put(x, (..., i), values), [[8, 1, 7], [8, 4, 7]], "NC")
    same(put(x, 1, x[0]), a[[0, 0]], "NC")
    negate = mode(lambda x, m: assigned(x, (..., m), -x[:, m]))
    same(negate(x, x[0] != 1), a * [-1, 1, -1], "NC")


@each_mode
def test_a_write_keeps_the_names_of_its_target(mode):
    x, a = counting(2, 3, names=["N", None])
    other = nm.tensor([7.0, 8, 9], names=("N",))
    same(mode(assigned)(x, 0, other), [[7, 8, 9], a[1]], ["N", None])
    mask = nm.tensor(a > 3, names=("N", "C"))
    same(mode(assigned)(x, mask, 0), a * (a <= 3), ["N", None])


@each_mode
def test_mistakes(mode):
    x, a = counting(3, 3, names="NC")
    columns, read = x[0] > 0, mode(lambda x, key: x[key])
    for use in (read, mode(lambda x, key: assigned(x, key, 0))):
        with raises(nm.NamedError, "indexing matches 'N'", "'C'", "the mask"):
            use(x, columns)
        with nm.strict(), raises(nm.NamedError, "'N'", "strict"):
            use(x, columns.rename(None))
        with raises(nm.Error, "indexing", "'N'", "2", "3"):
            use(x, columns[:2].rename("N"))
        with raises(nm.RangeError, "too many indices"):
            use(x, (0, x > 0))
        with raises(TypeError, "uint8 is ambiguous"):
            use(x, columns.byte())
    with raises(nm.NamedError, "'C'", "'W'"):
        mode(assigned)(x, (..., columns), nm.ones(2, names=("W",)))
    same(x, a)


def test_a_write_reaches_other_views():
    x, a = counting(2, 3, 4, names="NCW")
    for whole in (x, a):
        row = whole[1]
        row[row > 20] *= 2
        row[[0, 2], [1, 1]] = row[[2, 0], [1, 1]]
    same(x, a, "NCW")


def test_a_failed_write_changes_nothing():
    x, a = counting(3, names="N")
    for key, value in [([0, 3], 9), (x > 0, nm.ones(3)), (x > 0, 1e99), (0, x)]:
        with raises(nm.Error):
            x[key] = value
    same(x, a, "N")
    a.flags.writeable = False
    with raises(nm.Error, "read-only"):
        nm.from_dlpack(a)[x > 0] = 0


def test_traced_positions():
    def mark(x):
        y, n = x * 1, x.size("N")
        y[n - 1] += 10
        y[n // 2 :, 0] = n
        return y

    x, a = counting(4, 2, names="NC")
    a[3] += 10
    a[2:, 0] = 4
    same(nm.jit(mark, dynamic="N")(x), a, "NC")


def write_to_another_part(y, i):
    y[0] = y[1].add_(1)
    return y


def write_to_a_row(y, i):
    y[i][i].zero_()
    return y + 1


def read_an_old_row(y, i):
    row = y[i]
    y[0] = 1
    return row + 1


@pytest.mark.parametrize(
    ("function", "expected"),
    [
        (write_to_another_part, [[3, 3], [3, 3]]),
        (write_to_a_row, [[1, 3], [3, 3]]),
        (read_an_old_row, [2, 2]),
    ],
)
def test_jit_loses_no_write(function, expected):
    result = nm.jit(lambda x, i: function(x + 1, i))(nm.ones(2, 2), nm.tensor(0))
    same(result, expected)


def test_vmap_with_a_mask_for_each_example():
    x, a = counting(2, 3, names="NC")
    same(nm.vmap(lambda x: assigned(x, x > 1, 0), "N")(x), a * (a <= 1), "NC")
    with raises(nm.NamedError, "indexing cannot be batched"):
        nm.vmap(lambda x: x[x > 1], "N")(x)
