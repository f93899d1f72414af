"""Stored pickles keep opening, and new ones name nothing that may move.

Version 0.1.0 wrote the files in Inputs. Never write them again.
"""

import functools
import inspect
import io
import operator
import pickle
import sys

import named_mlir as nm
import pytest

from checks import raises, same
from processes import ROOT
from Support.tools import run

INPUTS = ROOT / "test/Python/Inputs"
#: Each public function, class and method that could be pickled, by its path.
DEFINITIONS = INPUTS / "version-1-definitions.pickle"
#: What `make_objects` makes.
OBJECTS = INPUTS / "version-1-objects.pickle"

PUBLIC = {"named_mlir", "named_mlir.nn.functional"}
#: The private names that a new pickle may hold. The stored ones hold them all.
STABLE = {
    "named_mlir._native.ExportError",
    "named_mlir._schema.AliasInfo",
    "named_mlir._schema.Refinement",
    "named_mlir._storage.restore",
    "named_mlir._transforms._Gradient",
    "named_mlir._transforms._run",
    "named_mlir._transforms._run_batched",
}
SCHEMA = "f(Tensor(a! -> a|b) x, Float(2, *) y, int[2] k=1) -> Tensor(a!)"


def catch(function):
    with pytest.raises(nm.Error) as caught:
        function()
    return caught.value


def make_objects():
    x = nm.tensor([[1.0, 5.0], [4.0, 2.0]], names=["N", "C"])
    by_example = nm.vmap(nm.grad(nm.nn.functional.mse_loss), "N")
    return {
        "grad": nm.grad(nm.dot, (1,)),
        "value_and_grad": nm.value_and_grad(nm.Tensor.norm),
        "grad with aux": nm.grad(functools.partial(nm.max, dim=0), has_aux=True),
        "vmap": nm.vmap(nm.sum, "N"),
        "nested": nm.jit(by_example, dynamic="N", target="cpu"),
        "sharded jit": nm.jit(nm.neg, shard="N"),
        "bound method": x.sum,
        "max": x.max("C"),
        "properties": (x.shape, x.names, x.dtype, x.device),
        "generator": nm.Generator().manual_seed(7),
        "schema": nm.parse_schema(SCHEMA),
        "errors": [
            catch(lambda: x.to("tpu")),
            *(nm.NamedError("a"), nm.RangeError("b"), nm.TracingError("c")),
            *(nm.NamedWarning("d"), nm._native.ExportError("e")),
        ],
        "schema error": catch(lambda: nm.parse_schema("f(Tensr x) -> ()")),
    }


def check_objects(found):
    x = nm.tensor([[1.0, 5.0], [4.0, 2.0]], names=["N", "C"])
    v = nm.tensor([3.0, 4.0], names=["C"])
    (by_second,) = found["grad"](v, x[0])
    same(by_second, [3, 4], "C")
    norm, direction = found["value_and_grad"](v)
    same(norm, 5)
    same(direction, [0.6, 0.8], "C")
    gradient, position = found["grad with aux"](v)
    same(gradient, [0, 1], "C")
    same(position, 1)
    same(found["vmap"](x), [6, 6], "N")
    same(found["nested"](x, v), [[-2, 1], [1, -2]], "NC")
    assert "tensor<?x2xf32" in found["nested"].mlir(x, v)
    same(found["sharded jit"](x), [[-1, -5], [-4, -2]], "NC")
    assert found["sharded jit"]._shard == "N"
    same(found["bound method"]("N"), [5, 7], "C")
    assert type(found["max"]) is nm.ValuesIndices
    same(found["max"].values, [5, 4], "N")
    same(found["max"].indices, [1, 0], "N")
    assert found["properties"] == ((2, 2), ("N", "C"), nm.float32, "cpu")
    generators = found["generator"], nm.Generator().manual_seed(7)
    assert nm.equal(*[nm.rand(4, generator=g) for g in generators])

    schema = found["schema"]
    assert schema == nm.parse_schema(SCHEMA) and schema.is_mutable
    assert schema.arguments[0].alias_info.after_set == {"a", "b"}
    assert schema.arguments[1].type.refinement.sizes == (2, None)
    assert [(type(e), str(e)[:14]) for e in found["errors"]] == [
        *[(nm.Error, "unknown device"), (nm.NamedError, "a"), (nm.RangeError, "b")],
        *[(nm.TracingError, "c"), (nm.NamedWarning, "d")],
        (nm._native.ExportError, "e"),
    ]
    error = found["schema error"]
    assert type(error) is nm.SchemaError
    assert (error.line, error.column, error.suggestion) == (1, 3, "write 'Tensor'")


def load(data):
    """The object, and the names of private modules' members that it took."""
    private = set()

    class Unpickler(pickle.Unpickler):
        def find_class(self, module, name):
            if module.startswith("named_mlir") and module not in PUBLIC:
                private.add(f"{module}.{name}")
            return super().find_class(module, name)

    return Unpickler(io.BytesIO(data)).load(), private


def test_stored_objects():
    stored, private = load(OBJECTS.read_bytes())
    assert private >= STABLE
    check_objects(load(pickle.dumps(stored))[0])
    check_objects(stored)


def test_stored_definitions():
    stored, private = load(DEFINITIONS.read_bytes())
    assert len(stored) == 584 and "named_mlir._ops.moves._flip" in private
    for path, found in stored.items():
        assert inspect.unwrap(found) is inspect.unwrap(operator.attrgetter(path)(nm))


@pytest.mark.parametrize(
    "module, name",
    [("_jit", "jit"), ("_dispatch", "strict"), ("_transforms", "_Gradient")],
)
def test_an_old_name_is_found_before_any_import(module, name):
    data = f"cnamed_mlir.{module}\n{name}\n.".encode()
    code = f"import pickle; print(pickle.loads({data}).__name__)"
    assert run(sys.executable, "-c", code).split() == [name]


def test_no_other_old_name_is_made_up():
    with raises(AttributeError, "'watch'"):
        pickle.loads(b"cnamed_mlir._transforms\nwatch\n.")
    with raises(ModuleNotFoundError, "named_mlir._eager"):
        pickle.loads(b"cnamed_mlir._eager\nPlan\n.")


@pytest.mark.parametrize("protocol", [2, pickle.HIGHEST_PROTOCOL])
def test_new_objects_name_only_what_stays(protocol):
    found, private = load(pickle.dumps(make_objects(), protocol))
    assert private == STABLE
    check_objects(found)


def test_new_definitions_name_only_what_is_public():
    functional = nm.nn.functional
    values = [getattr(nm, name) for name in dir(nm) if name[0] != "_" and name != "nn"]
    values += [getattr(functional, name) for name in functional.__all__]
    values += [
        method
        for owner in values
        if isinstance(owner, type)
        for name, method in vars(owner).items()
        if name[0] != "_" and inspect.isfunction(method)
    ]
    assert nm.Tensor.flip in values and nm.Generator.manual_seed in values
    assert load(pickle.dumps(values)) == (values, set())
