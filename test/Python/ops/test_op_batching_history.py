"""Mistakes that no single op shows are found under `vmap` too."""

import named_mlir as nm

from checks import raises, warns


def check(function, part):
    # The second function has the batch's name itself, which hides the batch's.
    for inner in function, lambda x: function(x.rename(C="N")).sum():
        batched = nm.jit(nm.vmap(inner, "N"))
        x = nm.ones(3, 2, 5, 4, names=("H", "N", "C", "W")).transpose("H", "C")
        with warns(part):
            batched.mlir(x)
        with nm.strict(), raises(nm.NamedError, part):
            batched.mlir(x)


def test_split_in_another_order():
    check(
        lambda x: x.flatten(("H", "W"), "F").unflatten("F", {"W": 4, "H": 3}),
        "into ('W', 'H'), but it merges ('H', 'W')",
    )


def test_sum_over_an_inserted_dim():
    check(lambda x: x.align_to("K", ...).sum("K"), "which alignment inserted")
