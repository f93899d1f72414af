"""Writes to arguments under `jit`, and in programs that come as text or libraries."""

import subprocess
import types

import named_mlir as nm
import named_mlir.nn.functional as F
import numpy as np
import pytest

from checks import compiles, counting, raises, same

on_both_targets = pytest.mark.parametrize("target", ["cpu", "cuda-emulated"])


def set_item(x, key, value):
    x[key] = value


def swap(x, y):
    old = x.clone()
    x.copy_(y)
    y.copy_(old)


def keep_the_old_value(x, y):
    old, row = x.clone(), x[0].clone()
    x.copy_(y.t())
    return old, row


def see_a_write_in_other_views(x, y):
    row, column = x[0], x[:, 1]
    row.add_(y[1])
    return column * 2


SPELLINGS = {
    "add_": (lambda x, y: x.add_(y), lambda a, b: np.add(a, b, out=a)),
    "out=": (lambda x, y: nm.mul(y, y, out=x), lambda a, b: np.multiply(b, b, out=a)),
    "zero_": (lambda x, y: x[1:].zero_(), lambda a, b: a[1:].fill(0)),
    "own transpose": (lambda x, y: x.copy_(x.t()), lambda a, b: np.copyto(a, a.T)),
    "own product": (
        lambda x, y: nm.matmul(x, x, out=x),
        lambda a, b: np.copyto(a, a @ a),
    ),
    "a product": (lambda x, y: x.copy_(y @ y), lambda a, b: np.copyto(a, b @ b)),
    "descent": (lambda x, y: x.sub_(0.5 * (x @ y)), lambda a, b: a.__isub__(a @ b / 2)),
    "a shift": (lambda x, y: set_item(x, slice(1, None), x[:-1]),) * 2,
    "narrow": (
        lambda x, y: x.narrow(1, -2, 2).copy_(y[:, :2]),
        lambda a, b: np.copyto(a[:, 1:], b[:, :2]),
    ),
    "view": (
        lambda x, y: set_item(x.view(-1), slice(2, 5), y[0]),
        lambda a, b: set_item(a.reshape(-1), slice(2, 5), b[0]),
    ),
    "a mask": (lambda x, y: set_item(x, y > 13, -1),) * 2,
    "a mask's values": (lambda x, y: set_item(x, y > 13, y[y > 13]),) * 2,
    "diagonal": (
        lambda x, y: x.diagonal().fill_(-1),
        lambda a, b: np.fill_diagonal(a, -1),
    ),
    "detach": (lambda x, y: x.detach().neg_(), lambda a, b: np.negative(a, out=a)),
    "split": (lambda x, y: x.split(2)[1].neg_(), lambda a, b: a[2].__imul__(-1)),
    "a copy": (lambda x, y: x.t().reshape(-1).zero_(), lambda a, b: None),
    "a contiguous copy": (lambda x, y: x.t().contiguous().zero_(), lambda a, b: None),
    "no change": (lambda x, y: x.copy_(x), lambda a, b: None),
    "both": (
        lambda x, y: y.copy_(x.add_(1)),
        lambda a, b: np.copyto(b, a.__iadd__(1)),
    ),
    "a swap": (swap, lambda a, b: [*map(np.copyto, (a, b), (b.copy(), a.copy()))]),
}


def make_pair():
    a = np.arange(9, dtype=np.float32).reshape(3, 3)
    return a, a + 10


@on_both_targets
@pytest.mark.parametrize("name", SPELLINGS)
def test_spellings(name):
    function, reference = SPELLINGS[name]
    arrays, expected = make_pair(), make_pair()
    compiled = nm.jit(function)
    for _ in range(2):
        compiled(*map(nm.from_numpy, arrays)), reference(*expected)
        np.testing.assert_array_equal(arrays, expected)


@on_both_targets
def test_results_beside_writes(device):
    a, b = make_pair()
    x, y = (nm.tensor(z, device=device) for z in (a, b))
    old, row = nm.jit(keep_the_old_value)(x, y)
    same(old, a), same(row, a[0]), same(x, b.T)
    same(nm.jit(see_a_write_in_other_views)(x, y), 2 * (b[1] + [b[1, 1], 0, 0]))


def test_a_written_argument_is_returned_itself():
    x, a = counting(3, 2)
    increase = nm.jit(lambda x: x.add_(1))
    assert increase(x) is x and increase(x) is x
    pick = nm.jit(lambda x, i: (x.neg_()[i], x.t()[1], x + 0))
    row, column, apart = pick(x, nm.tensor(-1))
    x.neg_()
    same(row, a[2] + 2), same(column, a[:, 1] + 2), same(apart, -a - 2)


def test_an_argument_that_is_only_read_is_left_alone():
    a = np.ones((2, 3), np.float32)
    a.flags.writeable = False

    def function(x):
        y = x.clone()
        y[0] = 5
        return y, x

    assert "named.writes" not in nm.jit(function).mlir(a)
    y, x = nm.jit(function)(a)
    same(y, [[5] * 3, [1] * 3]), same(x.add_(1), a + 1)
    assert (a == 1).all()


def test_tensors_that_the_function_refers_to():
    class Cache:
        def __init__(self):
            self.rows, self.length = nm.zeros(4, 2), nm.tensor(0)

        @nm.jit
        def append(self, row):
            self.rows[self.length] = row
            self.length += 1
            return self.rows

    cache, twos = Cache(), nm.full((2,), 2.0)
    cache.append(nm.ones(2))
    with compiles(0):
        assert cache.append(twos) is cache.rows
    same(cache.rows, [[1, 1], [2, 2], [0, 0], [0, 0]])
    cache.rows, old = nm.zeros(4, 2), cache.rows
    cache.append(nm.ones(2))
    assert (cache.rows.sum().item(), old.sum().item()) == (2, 6)


def test_an_update_follows_its_variable():
    total, holder = nm.zeros(1), types.SimpleNamespace(total=nm.zeros(1))
    table = {"total": nm.zeros(1)}

    @nm.jit
    def count(x):
        nonlocal total
        total += x
        holder.total += x
        table["total"] += x

    count(nm.ones(1))
    old = total, holder.total, table["total"]
    total = nm.zeros(1)
    count(nm.ones(1))
    holder.total = nm.zeros(1)
    count(nm.ones(1))
    table["total"] = nm.zeros(1)
    count(nm.ones(1))
    same(nm.cat([*old, total, holder.total, table["total"]]), [1, 2, 3, 3, 2, 1])


def test_a_constant_starts_afresh_in_each_call():
    add = nm.jit(lambda x: nm.tensor([1.0, 2.0]).add_(x))
    for _ in range(2):
        same(add(nm.ones(2)), [2, 3])


def test_a_write_names_an_unnamed_tensor():
    (y, a), outside = counting(2, 3, names="NC"), nm.zeros(2, 3)

    @nm.jit
    def function(x, y):
        other = x[:]
        x.copy_(y), outside.add_(y)
        assert other.names == (None, None)
        return x.sum("N") + outside.sum("N") + other.sum(0)

    function.mlir(nm.zeros(2, 3), y)
    assert outside.names == (None, None)
    for count in 1, 2:
        x = nm.zeros(2, 3)
        same(function(x, y), (2 + count) * a.sum(0), "C")
        same(x, a, "NC"), same(outside, count * a, "NC")
    with raises(nm.NamedError, "'K'"):
        nm.jit(lambda x, y: x.copy_(y))(nm.zeros(2, 3, names=("N", "K")), y)


def test_running_statistics():
    x, a = counting(4, 3, names="NC")
    mean, variance = nm.zeros(3, names=["C"]), nm.ones(3, names=["C"])
    loss = lambda x: F.batch_norm(x, mean, variance, training=True).sum()  # noqa: E731
    nm.jit(loss)(x)
    same(mean, 0.1 * a.mean(0)), same(variance, 0.9 + 0.1 * a.var(0, ddof=1))
    nm.grad(loss)(x)
    same(mean, 0.19 * a.mean(0))


def test_gradients_through_views():
    def loss(x):
        y = x * 1
        y[0].mul_(x[1])
        z = x.detach() * 1
        z = z.detach()
        z[1] = 3 * x[0]
        return y.sum() + z.sum()

    x, a = counting(2, 2)
    same(nm.grad(loss)(x), [a[1] + 3, a[0] + 1])


@pytest.mark.parametrize("transform", [nm.grad, lambda f: nm.vmap(f, "B")])
def test_a_transformed_argument_is_never_read_stale(transform):
    @nm.jit
    def run(x):
        def read_after_write(y):
            x.add_(1)
            return y.square().sum()

        return transform(read_after_write)(x)

    with raises(nm.TracingError, "does not reach the other views"):
        run(nm.ones(3, 2, names=("B", None)))


def test_vmap_loses_no_write():
    total = nm.zeros(2)
    with raises(nm.Error, "one example"):
        nm.vmap(lambda x: total.add_(x), "B")(nm.ones(3, 2, names=("B", None)))
    same(total, [0, 0])


@on_both_targets
@pytest.mark.parametrize(
    "take",
    [lambda a: a[::2], lambda a: a.T[:2], lambda a: a[::-1, 1:3], lambda a: a[1:, :1]],
)
def test_strided_arguments(take):
    array, expected = (np.arange(20, dtype=np.float32).reshape(4, 5) for _ in range(2))
    nm.jit(set_item)(take(array), 1, -1), set_item(take(expected), 1, -1)
    np.testing.assert_array_equal(array, expected)


def test_a_strided_argument_on_a_device():
    x = nm.zeros(3, 4, device="cuda-emulated")
    nm.jit(set_item)(x.t(), 1, 2), nm.jit(set_item)(x.view(-1)[1:4], 1, 3)
    same(x, [[0, 2, 3, 0], [0, 2, 0, 0], [0, 2, 0, 0]])


def test_an_unaligned_argument():
    array = np.zeros(9, np.uint8)[1:].view(np.float32)
    nm.jit(set_item)(array, 1, 2)
    assert array.tolist() == [0, 2]


def test_a_write_that_depends_on_the_strides():
    clear, x = nm.jit(lambda x: x.reshape(-1)[0].zero_()), nm.ones(2, 2)
    with raises(nm.Error, "`x` must be contiguous"):
        clear(x.t())
    same(x, np.ones((2, 2)))
    clear(x)
    same(x, [[0, 1], [1, 1]])


def test_overlapping_arguments():
    add = nm.jit(lambda x, y, z: x.add_(y + z))
    x, a = counting(4, 4)
    for first, second in (x, x), (x[1:], x[:3]), (x, x.t()), (x[:, 0], x[1]):
        with raises(nm.Error, "`x` is written", "cannot overlap the argument `z`"):
            add(first, nm.ones(1), second)
    with raises(nm.Error, "several elements overlap"):
        add(x[0].expand(4, 4), nm.ones(1), nm.ones(1))
    with raises(nm.Error, "cannot overlap a tensor that the function refers to"):
        nm.jit(lambda y: y.add_(x[0]))(x)
    same(x, a)
    add(x[:, ::2], x[:, 1::2], x[:, 1::2])
    a[:, ::2] += 2 * a[:, 1::2]
    same(x, a)


def test_xarray_is_written_or_refused():
    xarray = pytest.importorskip("xarray")
    shared, swapped = (xarray.DataArray(np.zeros(2, x), dims="C") for x in ("f", ">f"))
    increase = nm.jit(lambda x: x.add_(1))
    for function in increase, nm.compile(increase.mlir(shared)):
        function(shared)
        with raises(nm.Error, "cannot be shared"):
            function(swapped)
    assert shared.values.tolist() == [2, 2]


@on_both_targets
@pytest.mark.parametrize("name", ["bool", "uint8", "int16", "float16", "bfloat16"])
def test_element_types(name):
    def write(x, rows, index):
        x[0] = rows[0]
        x[index] = rows
        x.index_add_(0, index[:1] - 1, rows[1:])

    dtype = getattr(nm, name)
    for function in write, nm.jit(write):
        x, rows = nm.zeros(5, 2, dtype=dtype), nm.eye(2, dtype=dtype)
        function(x, rows, nm.tensor([3, 4]))
        same(x.float(), [[1, 0], [0, 0], [0, 1], [1, 0], [0, 1]])


def test_a_read_only_argument_is_refused_before_any_write():
    a, b = make_pair()
    b.flags.writeable = False
    with raises(nm.Error, "`y` is written, but is read-only"):
        nm.jit(swap)(a, b)
    np.testing.assert_array_equal((a, b), make_pair())


@on_both_targets
def test_an_index_out_of_range_writes_nothing(device):
    x = nm.zeros(3, 2, device=device)
    for index in 3, -4, [0, 3]:
        for write in nm.jit(set_item), set_item:
            with raises((nm.Error, IndexError), "index"):
                write(x, nm.tensor(index), 1)
    same(x, np.zeros((3, 2)))


@pytest.mark.parametrize("size", [0, 1, 700, 5000])
@pytest.mark.parametrize("columns", [(), (3,)])
@on_both_targets
def test_eager_index_writes_of_any_size(size, columns):
    random = np.random.RandomState(0)
    index = random.randint(40, size=size)
    source = random.randint(9, size=(size, *columns))
    expected = random.randint(9, size=(40, *columns))
    x, i, s = map(nm.tensor, (expected, index, source))
    x[i] = s
    expected[index] = source
    same(x, expected)
    np.add.at(expected, index, source)
    same(x.index_add_(0, i, s), expected)
    expected[index[::9]] = -1
    same(x.index_fill_(0, i[::9], -1), expected)


def test_an_eager_index_write_reads_its_source_first():
    x = nm.arange(4)
    x[nm.tensor([1, 2, 3])] = x[:3]
    x.index_put_([x[:3]], nm.tensor([7, 8, 9]))
    same(x, [8, 9, 1, 2])


@pytest.mark.parametrize("ranks", [1, 2])
def test_sharded_functions():
    @nm.jit(shard="N")
    def step(x, total, other):
        x[:, 0] += 1
        total.add_(x.sum("N"))
        other.zero_()
        return x

    (x, a), total = counting(5, 2, names="NC"), nm.zeros(2, names=["C"])
    other = nm.ones(5, names=["N"])
    part = step(x, total, other)
    assert step(part, total, other) is part
    same(x, np.add(a, [1 + (part is x), 0])), same(part, np.add(a, [2, 0]))
    same(total, 2 * a.sum(0) + [15, 0]), same(other, np.zeros(5))


def append(cache, row, at):
    cache[at] = row
    return cache.sum()


@on_both_targets
def test_text_and_libraries(target, in_tmp_path):
    cache, row, at = nm.zeros(4, 2), nm.ones(2), nm.tensor(2)
    text = nm.jit(append).mlir(cache, row, at)
    with open("append.mlir", "w") as file:
        file.write(text)
    subprocess.run(["named-compile", "append.mlir", "-o", "append.so"], check=True)
    with open("append.h") as file:
        assert "// argument #0, written: tensor<4x2xf32>" in file.read()
    compiled = nm.compile(text)
    for function in compiled, nm.load("append.so"), nm.jit(lambda *x: compiled(*x)):
        for whole in nm.zeros(4, 2), nm.zeros(2, 4).t():
            assert function(whole, row, at).item() == 2
            same(whole, [[0, 0], [0, 0], [1, 1], [0, 0]])
        with raises(nm.Error, "cannot overlap"):
            function(cache, cache[0], at)
    with raises(nm.Error, "may overlap"):
        nm.jit(lambda x, at: compiled(x, x[0], at))(cache, at)


RECURSIVE = """
!x = tensor<?xf32>
func.func @main(%x: !x, %n: index) -> (!x {named.writes = 0}, !x) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %is_done = arith.cmpi eq, %n, %c0 : index
  %y = scf.if %is_done -> !x {
    scf.yield %x : !x
  } else {
    %m = arith.subi %n, %c1 : index
    %inner:2 = func.call @main(%x, %m) : (!x, index) -> (!x, !x)
    %sum = named.add %inner#0, %x : !x, !x -> !x
    scf.yield %sum : !x
  }
  return %y, %x : !x, !x
}"""


@on_both_targets
def test_only_a_call_from_outside_writes():
    function = nm.compile(RECURSIVE)
    for depth in 0, 3:
        x = nm.ones(2)
        same(function(x, depth), [1, 1]), same(x, [1 + depth] * 2)


@on_both_targets
def test_a_value_of_another_size_is_refused():
    function = nm.compile("""
        func.func @main(%x: tensor<?xf32>, %y: tensor<?xf32>)
            -> (tensor<?xf32> {named.writes = 0}) {
          %z = named.neg %y : tensor<?xf32> -> tensor<?xf32>
          return %z : tensor<?xf32>
        }""")
    x = nm.zeros(2)
    with raises(nm.Error, "argument #0", "(3 vs 2)"):
        function(x, nm.ones(3))
    with raises(nm.Error, "argument"):
        function(1.0, nm.ones(2))
    same(x, [0, 0])
    assert function(x, nm.ones(2)) is None
    same(x, [-1, -1])
