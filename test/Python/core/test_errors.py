"""A mistake raises where it is made, and says where its names come from."""

import traceback

import named_mlir as nm
import numpy as np

from checks import raises, warns

F = nm.nn.functional


def mistaken(images):
    mean = nm.zeros(3, names=("channel",))
    scaled = (images * 2).transpose("batch", "row").transpose(0, 2)
    return scaled - mean


def test_origins():
    images = nm.zeros(3, 3, 3, 3).refine_names("batch", "channel", "row", None)
    images = images.rename(..., "column")
    for function in (mistaken, nm.jit(mistaken)):
        try:
            function(images)
        except nm.NamedError as error:
            lines = str(error).splitlines()
            frames = traceback.extract_tb(error.__traceback__)
        assert [f.line for f in frames if f.filename == __file__][
            -1
        ] == "return scaled - mean"
        assert lines[0].startswith("sub() matches 'column' at position 3")
        assert lines[1].startswith(f"note: 'column' comes from {__file__}:")
        assert lines[2].strip() == 'images = images.rename(..., "column")'
        assert lines[3].startswith(f"note: 'channel' comes from {__file__}:")
        assert lines[4].strip() == 'mean = nm.zeros(3, names=("channel",))'
        assert ".align_to('batch', 'channel', 'row', 'column')" in lines[5]


def test_origins_follow_each_call():
    def rename(x):
        return x.exp().rename("A", ...)

    for function in (rename, nm.jit(rename)):
        first = nm.ones(2, 2, names=("N", "C"))
        second = nm.ones(2, 2, names=("N", "C"))
        for x, line in [(first, "first = "), (second, "second = ")]:
            with raises(nm.NamedError, line):
                function(x).refine_names("A", "D")
            with raises(nm.NamedError, 'return x.exp().rename("A", ...)'):
                function(x).refine_names("B", "C")


def test_classes(subtests):
    x = nm.ones(2, 3, names=("batch", "C"))
    assert issubclass(nm.NamedError, nm.Error) and issubclass(nm.Error, RuntimeError)
    with raises(nm.NamedError, "did you mean 'batch'?"):
        x.sum("bacth")
    for mistake in (
        lambda: x[2],
        lambda: x.sum(2),
        lambda: x[0, 0, 0],
        lambda: x.size(-3),
    ):
        with subtests.test(), raises(IndexError):
            mistake()


def test_run_time_errors_name_the_dim():
    x = nm.ones(2, 3, names=("N", "C"))
    with raises(nm.Error, "'C'"):
        x.index_fill("C", nm.tensor([3]), 0)
    with raises(nm.Error, "'C'"):
        x.kthvalue(4, "C")
    with raises(nm.Error, "divides an integer by 0"):
        x.int() // 0


def test_a_matmul_over_different_names_warns():
    x, w = nm.ones(2, 2, names=("N", "K")), nm.ones(2, 2, names=("J", "M"))
    for matmul in (lambda: x @ w, lambda: x @ w, nm.jit(lambda: x @ w)):
        with warns("differently named") as caught:
            assert matmul().names == ("N", "M")
        assert caught[0].filename == __file__


def test_strict():
    x, w = nm.ones(2, 2, names=("N", "K")), nm.ones(2, 2, names=("J", "M"))
    plain, add = nm.tensor([1.0, 2.0]), nm.jit(nm.add)
    x + plain, add(x, plain)
    with nm.strict():
        with raises(nm.NamedError, "differently named"):
            x @ w
        for function in (nm.add, add):
            with raises(nm.NamedError, "strict mode forbids"):
                function(x, plain)
        assert (x * 2 + plain[:1] + x.sum("N")).names == ("N", "K")
        assert nm.full((2,), 3, names=("N",)).add_(1).tolist() == [4, 4]
        with nm.strict(False):
            x + plain
    x + plain


def test_bad_arguments(subtests):
    x = nm.ones(2, 3, names=("N", "C"))
    for kind, part, mistake in [
        (nm.Error, "out of memory", lambda: nm.zeros(2**40, 2**10)),
        (nm.NamedError, "overflows", lambda: nm.zeros(2**40, 2**40)),
        (nm.NamedError, "sizes must be", lambda: nm.zeros(-1)),
        (nm.NamedError, "sizes must be", lambda: nm.zeros(-(2**63))),
        (nm.NamedError, "limit", lambda: nm.zeros([1] * 65)),
        (nm.NamedError, "overflows", lambda: x.expand(2**62, 2, 3)),
        (nm.NamedError, "'*' is not a name", lambda: x.rename("*", "C")),
        (nm.NamedError, "is not a name", lambda: x.sum("\ud800")),
        (nm.NamedError, "is not a name", lambda: x.rename("", "a\0")),
        (nm.NamedError, "is not a name", lambda: nm.ones(2, names=("...",))),
        (nm.NamedError, "needs floats", lambda: x.int().mean()),
        (nm.NamedError, "one element type", lambda: x @ x.double().rename(N="M").t()),
        (nm.NamedError, "needs bool", lambda: x.masked_fill(x, 0)),
        (nm.NamedError, "cannot write a result of float32", lambda: x.int().add_(0.5)),
        (nm.NamedError, "does not fit", lambda: x.byte().fill_(256)),
        (nm.NamedError, "does not fit", lambda: x.half().masked_fill(x > 0, -1e9)),
        (nm.NamedError, "does not fit", lambda: nm.full((1,), np.nan, dtype=nm.int32)),
        (nm.NamedError, "complex", lambda: nm.tensor([1j])),
        (nm.NamedError, "step of 1 or more", lambda: x[::-1]),
        (nm.NamedError, "6 elements", lambda: bool(x)),
        (nm.NamedError, "2 entries", lambda: nm.tensor([[1]], names=(None,))),
        (nm.Error, "", lambda: x + 2**64),
        (nm.Error, "", lambda: x.sum(2**64)),
        (nm.Error, "unknown device", lambda: x.to("tpu")),
        (TypeError, "tuple with a name", lambda: nm.ones(2, 2, names="NC")),
        (TypeError, "not list", lambda: x.add([1, 2, 3])),
        (TypeError, "needs a tensor", lambda: nm.sum([1, 2, 3])),
        (TypeError, "dtype such as", lambda: nm.ones(2, dtype=np.float32)),
        (TypeError, "not a float", lambda: x[0.5]),
        (TypeError, "unsupported operand", lambda: x * {}),
        (TypeError, "", lambda: nm.ones_like(x, names=("A", "B"))),
        (TypeError, "", lambda: x.align_as([])),
        (TypeError, "", lambda: nm.Tensor(2)),
    ]:
        with subtests.test(), raises(kind, part):
            mistake()


def test_a_failed_write_changes_nothing():
    x = nm.tensor([[1.0, 2.0]], names=("N", "C"))
    values, indices = nm.zeros(1), nm.zeros(1, names=("M",), dtype=nm.int64)
    with raises(nm.NamedError, "'M'"):
        nm.max(x, "C", out=(values, indices))
    assert values.names == (None,) and values.tolist() == [0]
