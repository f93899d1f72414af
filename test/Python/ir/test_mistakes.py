"""The mistakes that PyTorch and xarray let through: warnings, and in strict mode errors."""

import named_mlir as nm

from checks import raises, warns

F = nm.nn.functional


def ones(**sizes):
    return nm.ones(*sizes.values(), names=tuple(sizes))


def is_caught(function, arguments, *parts):
    with warns(parts[0]):
        function(*arguments)
    with nm.strict(), raises(nm.NamedError, *parts):
        function(*arguments)


def check_contraction(mistaken, arguments, *names):
    for function in (mistaken, nm.jit(mistaken)):
        is_caught(function, arguments, "sums over differently named", *names)


def check_history(mistaken, right, arguments, *parts):
    for dynamic in ((), arguments[0].names[:1]):
        is_caught(nm.jit(mistaken, dynamic=dynamic), arguments, *parts)
        with nm.strict():
            nm.jit(right, dynamic=dynamic)(*arguments)
    # Eager ops keep no history.
    with nm.strict():
        mistaken(*arguments)


def test_square_weight_left_transposed():
    arguments = ones(B=2, T=3, E=4), ones(O=4, E=4)
    check_contraction(lambda x, w: x @ w, arguments, "'E'", "'O'")


def test_forgotten_transpose():
    arguments = ones(B=2, T=4, D=4), ones(B=2, S=4, D=4)
    check_contraction(lambda q, k: q @ k, arguments, "'D'", "'S'")


def test_dot_and_cdist():
    check_contraction(nm.dot, (ones(row=3), ones(column=3)), "'row'", "'column'")
    check_contraction(nm.cdist, (ones(P=3, D=3), ones(D=3, Q=3)), "'D'", "'Q'")


def test_heads_split_in_another_order():
    def mistaken(x):
        merged = x.flatten(["H", "D"], "E")
        return (merged * 2).unflatten("E", [("D", 4), ("H", 4)])

    def right(x):
        split = (x.flatten(["H", "D"], "E") * 2).unflatten("E", [("H", 4), ("D", 4)])
        return split.align_to("T", "D", "H")

    check_history(
        mistaken,
        right,
        [ones(T=3, H=4, D=4)],
        "into ('D', 'H'), but it merges ('H', 'D')",
        '    return (merged * 2).unflatten("E"',
        '    merged = x.flatten(["H", "D"], "E")',
    )


def test_softmax_over_the_queries():
    def attend(dim):
        return lambda scores, values: scores.softmax(dim) @ values

    arguments = [ones(Q=3, K=3), ones(K=3, D=2)]
    check_history(attend("Q"), attend("K"), arguments, "softmax normalised, 'Q'")


def test_mask_on_the_queries():
    def attend(index):
        return lambda x, keep: F.scaled_dot_product_attention(x, x, x, keep[index] > 0)

    arguments = [ones(B=2, T=3, D=2), ones(B=2, T=3)]
    mistaken, right = attend((..., None)), attend((slice(None), None))
    with warns("same for all keys"):
        nm.jit(mistaken)(*arguments)
    nm.jit(right)(*arguments)


def test_weights_that_lack_a_dim():
    def mistaken(field, weights):
        weights = weights.align_to("lat", "lon")
        return (field * weights).sum(["lat", "lon"]) / weights.sum(["lat", "lon"])

    def right(field, weights):
        weights = weights.align_as(field).expand_as(field)
        return (field * weights).sum(["lat", "lon"]) / weights.sum(["lat", "lon"])

    check_history(
        mistaken,
        right,
        [ones(lat=3, lon=5), ones(lat=3)],
        "reduces 'lon' at position 1 of the input ('lat', 'lon'), which alignment",
        '    weights = weights.align_to("lat", "lon")',
    )


def test_strict_inside_the_function():
    def mistaken(weights):
        with nm.strict():
            return weights.align_to("lat", "lon").sum()

    function = nm.jit(mistaken)
    for call in (function, function, function.mlir):
        with raises(nm.NamedError, "reduces 'lon'"):
            call(ones(lat=3))


def test_unnamed_vector_for_each_channel():
    images, scale = ones(N=2, C=3, H=3, W=3), nm.ones(3)
    for function in (nm.mul, nm.jit(nm.mul)):
        assert function(images, scale).names == images.names
        with nm.strict(), raises(nm.NamedError, "'W'", "strict mode forbids"):
            function(images, scale)
