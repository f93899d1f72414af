"""What `grad` takes, gives and refuses. test_op_gradients.py has each op's values."""

import dataclasses
import pickle

import named_mlir as nm
import numpy as np

from checks import compiles, counting, each_target, raises, same

pytestmark = each_target


@dataclasses.dataclass
class Layer:
    weight: nm.Tensor
    biases: dict[str, nm.Tensor]
    scale: float = 2.0


def test_containers_and_argnums():
    (x, a), (w, b) = counting(2, 3, names="NK"), counting(3, 4, names="KM")
    bias, _ = counting(4, names="M")

    def loss(layer, x, *, shift):
        return (layer.scale * (x @ layer.weight + layer.biases["used"]) + shift).sum()

    layer = Layer(w, {"used": bias, "unused": bias})
    both = nm.value_and_grad(loss, argnums=(-1, 0))
    for function in (both, nm.jit(both, dynamic=["N"])):
        with nm.strict():
            value, (dx, found) = function(layer, x, shift=1)
        same(value, (2 * (a @ b + np.arange(4)) + 1).sum())
        same(dx, 2 * np.ones((2, 4)) @ b.T, "NK")
        same(found.weight, 2 * a.T @ np.ones((2, 4)), "KM")
        same(found.biases["used"], np.full(4, 4), "M")
        same(found.biases["unused"], np.zeros(4), "M")
        assert found.scale is None


def test_auxiliary_results():
    x, a = counting(3, names="C")

    def loss(x):
        return x.square().sum(), {"twice": x * 2, "note": "text"}

    gradient, aux = nm.grad(loss, has_aux=True)(x)
    same(gradient, 2 * a, "C")
    same(aux["twice"], 2 * a, "C")
    (value, aux), _ = nm.value_and_grad(loss, has_aux=True)(x)
    assert (value.item(), aux["note"]) == (5, "text")


def cube(x):
    return x**3


def test_numbers_and_arrays():
    same(nm.grad(nm.grad(nm.grad(nm.sin)))(0.5), -np.cos(0.5))
    gradient = nm.grad(lambda x: (x**3).sum())(np.array([1.0, 2.0]))
    same(gradient, [3, 12])
    assert gradient.dtype is nm.float64
    assert nm.grad(nm.sin)(np.float64(1)).dtype is nm.float64
    same(pickle.loads(pickle.dumps(nm.jit(nm.grad(cube))))(nm.tensor(2.0)), 12)


def test_only_the_argument_varies():
    x, a = counting(3, names="C")
    same(nm.grad(lambda y: (y * x).sum())(x), a)
    same(nm.grad(lambda y: (y * y.detach()).sum())(x), a)
    same(nm.grad(lambda y: (y * y.clone().detach_()).sum())(x), a)
    same(nm.jit(lambda x: nm.grad(lambda y: (y * x).sum())(x))(x), a)
    # The inner derivative is 1 whatever x is, so the outer one is 1 and not 2.
    same(nm.grad(lambda x: x * nm.grad(lambda y: x + y)(1.0))(1.0), 1)


def test_sees_what_the_function_now_refers_to():
    x, _ = counting(3, names="C")
    gradient = nm.grad(lambda y: (y * factor).sum())
    for count, factor in [(1, x + 1), (0, x + 2)]:
        with compiles(count):
            same(gradient(x), factor.numpy())


def test_writes_in_place():
    def loss(x):
        y = x * 2
        y += x
        return y.mul_(y).sum()

    x, a = counting(3, names="C")
    same(nm.grad(loss)(x), 18 * a)
    with raises(nm.TracingError, "named_mlir.grad cannot change its arguments"):
        nm.grad(lambda x: x.add_(1).sum())(x)


CUBE = """
func.func private @square(%x: tensor<?xf32>) -> tensor<?xf32> {
  %y = named.mul %x, %x : tensor<?xf32>, tensor<?xf32> -> tensor<?xf32>
  return %y : tensor<?xf32>
}
func.func @main(%x: tensor<?xf32> {named.dims = #named.dims<C>}) -> tensor<f32> {
  %s = func.call @square(%x) : (tensor<?xf32>) -> tensor<?xf32>
  %y = named.contract %s, %x over [C] : tensor<?xf32>, tensor<?xf32> -> tensor<f32>
  return %y : tensor<f32>
}"""


def test_functions_in_mlir(target):
    x, a = counting(2, 3, names="NC")
    overload = target.replace("-", "_")
    registered = nm.register_op(
        f"test::cubes.{overload}(Tensor<$c> x) -> Tensor<>", CUBE
    )
    for cubes in (nm.compile(CUBE), registered):
        same(nm.grad(cubes)(x[1]), 3 * a[1] ** 2, "C")
        same(nm.vmap(cubes, "N")(x), (a**3).sum(1), "N")
        each = nm.jit(nm.vmap(nm.grad(cubes), "N"), dynamic=["C"], shard="N")
        same(each(x), 3 * a**2, "NC")
    square = "named.mul %x, %x : tensor<?xf32>, tensor<?xf32> ->"
    foreign = nm.compile(CUBE.replace(square, "arith.mulf %x, %x :"))
    with raises(nm.NamedError, "'arith.mulf' op has no derivative"):
        nm.grad(foreign)(x[0])


def test_mistakes():
    x, _ = counting(3, names="C")
    with raises(nm.NamedError, "no derivative for the left operand", "y.igamma(x)"):
        nm.grad(lambda y: y.igamma(x).sum())(x)
    with raises(nm.NamedError, "rank 0", "('C',)"):
        nm.grad(nm.exp)(x)
    with raises(nm.NamedError, "a tuple", "has_aux"):
        nm.grad(lambda y: (y.sum(), y))(x)
    with raises(nm.NamedError, "must return a pair"):
        nm.grad(nm.sum, has_aux=True)(x)
    with raises(nm.NamedError, "floats", "int64"):
        nm.grad(lambda y: y.float().sum())(x.long())
    with raises(TypeError, "argument 0 has no tensor"):
        nm.grad(nm.sin)(1)
    with raises(TypeError, "argnums lists 1"):
        nm.grad(nm.sum, 1)(x)
    with raises(TypeError, "twice"):
        nm.grad(nm.sum, (0, -1))(x)
    with raises(TypeError, "needs a function"):
        nm.grad(x)


def test_a_trace_outlives_a_mistake():
    @nm.jit
    def recover(x):
        with raises(nm.NamedError, "no derivative"):
            nm.grad(lambda y: y.igamma(x).exp().sum())(x)
        return nm.grad(lambda y: y.square().sum())(x)

    x, a = counting(3, names="C")
    same(recover(x), 2 * a)
