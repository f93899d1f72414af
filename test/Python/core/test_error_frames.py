"""An error names what the user called, and its traceback has the user's frames."""

import inspect
import pathlib
import pickle
import traceback

import named_mlir as nm
import numpy as np
import pytest

F = nm.nn.functional
x = nm.ones(2, 2, names=("N", "C"))


def catch(function, *args, **kwargs):
    """The error, and the functions of the package in its traceback."""
    try:
        function(*args, **kwargs)
    except Exception as error:
        frames = traceback.extract_tb(error.__traceback__)
        package = pathlib.Path(nm.__file__).parent
        return error, [
            f.name for f in frames if package in pathlib.Path(f.filename).parents
        ]
    raise AssertionError(f"{function} gave no error")


def test_wrong_calls():
    count = 0
    for owner, holder in ((nm, nm), (F, F), (nm.Tensor, x)):
        for name, value in vars(owner).items():
            is_public = name in F.__all__ if owner is F else name[0] != "_"
            if not is_public or not inspect.isfunction(value):
                continue
            parameters = inspect.signature(value).parameters.values()
            kinds = {parameter.kind for parameter in parameters}
            calls = []
            if inspect.Parameter.VAR_KEYWORD not in kinds:
                calls.append(([x] * (holder is not x), {"bogus": 1}))
            if inspect.Parameter.VAR_POSITIONAL not in kinds:
                calls.append(([x] * 20, {}))
            for args, kwargs in calls:
                error, frames = catch(getattr(holder, name), *args, **kwargs)
                assert type(error) is TypeError and not frames, (name, error, frames)
                assert str(error).startswith(f"{name}() "), (name, error)
                count += 1
    assert count > 1000
    assert str(catch(x.clip)[0]).startswith("clip() needs")
    assert str(catch(nm.concat, 1)[0]).startswith("concat() needs")


MISTAKES = [
    lambda x: x + x.t(),
    lambda x: x.sum("H"),
    lambda x: x.sum(1.5),
    lambda x: x.sum(True),
    lambda x: x.add_("1"),
    lambda x: x[5],
    lambda x: x[0].mT,
    lambda x: nm.cat([x, x.t()]),
    lambda x: nm.zeros(2, names=("a b",)),
    lambda x: F.linear(x, x[0, :1]),
    lambda x: F.layer_norm(x, "H"),
    lambda x: np.maximum(x, x.t()),
    lambda x: setattr(x * 1, "names", ("N", "N")),
    lambda x: bool(x),
    lambda x: nm.tensor([[1], [1, 2]]),
    lambda x: nm.compile("func"),
    lambda x: F.pad(x, 3),
    lambda x: F.hardtanh([1.0]),
    lambda x: F.linear(x, None),
    lambda x: np.add(x, nm.ones(3)),
    lambda x: nm.jit(lambda a, b: a)(x),
    lambda x: nm.jit(lambda a: a.nothing)(x),
    lambda x: nm.grad(lambda a: 1 / 0)(x),
    lambda x: nm.load_tensors("/no/such/file"),
]


@pytest.mark.parametrize("mistake", MISTAKES)
def test_refusals_have_no_frames(mistake):
    error, frames = catch(mistake, x)
    assert not frames, (error, frames)
    last = traceback.extract_tb(error.__traceback__)[-1]
    assert last.lineno == mistake.__code__.co_firstlineno
    assert pickle.loads(pickle.dumps(error)).args == error.args


def test_bugs_keep_their_frames():
    broken = x.clone()
    broken._type = None
    for call in (broken.numel, lambda: nm.numel(broken), lambda: F.softmin(broken, 0)):
        error, frames = catch(call)
        assert type(error) is AttributeError and len(frames) > 2, frames
