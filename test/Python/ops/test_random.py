"""Permutations and classes at random."""

import named_mlir as nm
import numpy as np

from checks import compiles, each_mode, raises, same


@each_mode
@nm.strict()
def test_randperm(mode):
    shuffle = mode(lambda x: x[nm.randperm(x.size("N"), names=("N",))])
    x = nm.arange(50, names=("N",))
    nm.manual_seed(0)
    first, second = shuffle(x), shuffle(x)
    same(first.sort("N").values, range(50), "N")
    nm.manual_seed(0)
    assert shuffle(x).tolist() == first.tolist() != second.tolist()


@each_mode
@nm.strict()
def test_multinomial(mode):
    chances = nm.tensor([[1.0, 0], [0, 5], [3, 5]], names=("V", "N"))
    draw = mode(nm.multinomial)
    nm.manual_seed(0)
    drawn = draw(chances, 4000, True, dim="V", name="S")
    assert drawn.sizes == {"S": 4000, "N": 2}
    counts = [np.bincount(column, minlength=3) for column in drawn.numpy().T]
    np.testing.assert_allclose(counts, [[1000, 0, 3000], [0, 2000, 2000]], rtol=0.1)
    same(draw(chances, 2, dim="V").sort(0).values, [[0, 1], [2, 2]], [None, "N"])
    with raises(nm.Error, "multinomial()"):
        draw(chances, 3, dim="V")


def test_one_kernel_draws_any_number_of_samples():
    chances, generator = nm.ones(9), nm.Generator()
    first = chances.multinomial(4, generator=generator.manual_seed(1))
    with compiles(0):
        assert chances.multinomial(5).shape == (5,)
    assert chances.multinomial(4, generator=generator.manual_seed(1)).equal(first)


def test_each_example_draws_its_own():
    def draw(x):
        return nm.randperm(20), x.multinomial(20), nm.randint(99, (20,))

    nm.manual_seed(0)
    for drawn in nm.vmap(draw, "N")(nm.ones(2, 20, names=("N", "V"))):
        assert drawn.names == ("N", None) and not drawn[0].equal(drawn[1])
