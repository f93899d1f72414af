"""Records a JAX function, as the StableHLO that `jit` lowers it to."""

from __future__ import annotations

import functools
import itertools
import re
import types
from collections.abc import Sequence
from typing import Any

import jax
import numpy as np
from jax.extend.mlir import ir

from .hints import handled_by
from .recording import Call, Recording
from .scopes import list_calls
from .specs import Attributes, Leaf, Specs, join

#: A part of the key of JAX's caches, so that no trace with hints outlives its check
#: and none without them enters it.
_CHECK = jax.make_user_context(default_value=0)
_numbers = itertools.count(1)
#: Constants with more elements are printed without them.
_MAX_ELEMENTS = 1024
#: The names under which Flax, Haiku and Optax pass weights.
_WEIGHTS = {"params", "parameters"}


class _Hints:
    """Marks a value by a barrier, whose scope says which hint it is for."""

    SCOPE = "named_hint_"

    def __init__(self, specs: Specs) -> None:
        self._specs = specs
        self._given: list[tuple[str, str]] = []

    def _mark(self, kind: str, text: str, x: Any) -> Any:
        # This puts the dims that `vmap` adds first.
        x = jax.lax.reshape(jax.lax.reshape(x, (1, *x.shape)), x.shape)
        self._given.append((kind, text))
        with jax.named_scope(f"{self.SCOPE}{len(self._given) - 1}"):
            return jax.lax.optimization_barrier(x)

    def __call__(self, kind: str, x: Any, spec: str) -> Any:
        text = self._specs.resolve(spec, x.shape, f"{kind}()")
        if not isinstance(x, jax.core.Tracer):
            x = jax.numpy.asarray(x)
        if kind == "expect":
            marked = self._mark(kind, text, jax.lax.stop_gradient(x))
            # JAX would drop it as dead.
            jax.debug.callback(lambda _: None, marked)
            return x
        # A gradient passes it backward, so that one only loses its names.
        blank = " ".join(["_" if dim == "_" else "*" for dim in _split(text)])
        relabel = jax.custom_jvp(functools.partial(self._mark, kind, text))
        relabel.defjvps(lambda tangent, *_: self._mark(kind, blank, tangent))
        return relabel(x)

    def write(self, module: Any) -> None:
        """Puts the specs on their barriers, and drops the callbacks."""
        calls = []

        def visit(op: Any) -> Any:
            if op.name == "stablehlo.custom_call" and not len(op.results):
                calls.append(op)
            elif op.name == "stablehlo.optimization_barrier":
                self._write_spec(op)
            return ir.WalkResult.ADVANCE

        module.operation.walk(visit)
        for call in calls:
            call.erase()

    def _write_spec(self, op: Any) -> None:
        scope, found, rest = getattr(op.location, "name_str", "").partition(self.SCOPE)
        if not found:
            return
        kind, text = self._given[int("".join(itertools.takewhile(str.isdigit, rest)))]
        op.attributes[f"named.{kind}"] = ir.StringAttr.get(f"... {text}")
        scope = scope.rpartition("/")[0]
        op.location = ir.Location.name(f"{scope}/{kind}", op.location.child_loc)


def _split(text: str) -> list[str]:
    """One word for each dim of a resolved spec."""
    return re.findall(r"\(.*?\)|\S+", text)


def _is_array(value: object) -> bool:
    if isinstance(value, np.ndarray):
        return value.dtype.kind not in "OSUMm"
    return isinstance(value, jax.Array | jax.ShapeDtypeStruct)


def _is_module(value: object) -> bool:
    """Whether it is a layer that holds its weights, as in Equinox and Flax's NNX."""
    return callable(value) and not isinstance(value, functools.partial)


def _list_leaves(tree: Any, prefix: str = "") -> list[Leaf]:
    """All leaves. The `value` of a Flax variable goes by the variable's path."""
    leaves = []
    for keys, leaf in jax.tree_util.tree_flatten_with_path(tree)[0]:
        if keys and keys[-1] == jax.tree_util.GetAttrKey("value"):
            keys = keys[:-1]
        path = jax.tree_util.keystr(keys, simple=True, separator=".")
        leaves.append(Leaf(join(prefix, path), leaf))
    return leaves


def _declare(leaf: Leaf, is_layer: bool, named: dict[str, Attributes]) -> Attributes:
    attributes = dict(named.get(leaf.path, {}))
    if jax.dtypes.issubdtype(leaf.tensor.dtype, jax.dtypes.prng_key):
        return {key: f"{spec} ..." for key, spec in attributes.items()}
    is_weight = is_layer or _WEIGHTS.intersection(leaf.path.split("."))
    if is_weight and jax.dtypes.issubdtype(leaf.tensor.dtype, np.floating):
        attributes["named.role"] = "weight"
    return attributes


def record(recording: Recording) -> None:
    function: Any = recording.function
    count = len(recording.args)
    bound = recording.bind(function)
    # A method's object may hold weights, and may change them.
    is_method = isinstance(function, types.MethodType)
    trees = {"": function.__self__ if is_method else function, **bound}
    listed = {name: _list_leaves(tree, name) for name, tree in trees.items()}
    arrays = [
        (leaf, _is_module(trees[name]))
        for name, leaves in listed.items()
        for leaf in leaves
        if _is_array(leaf.tensor)
    ]
    if not arrays:
        raise TypeError("check() needs arguments with tensors or arrays")
    named = recording.name_inputs(bound, [leaf for leaf, _ in arrays])
    results: list[Leaf] = []
    named_results: list[Attributes] = []

    def main(*traced: Any) -> Sequence[Any]:
        given = iter(traced)
        callee, *values = [
            jax.tree.unflatten(
                jax.tree.structure(trees[name]),
                [next(given) if _is_array(x) else x for _, x in leaves],
            )
            for name, leaves in listed.items()
        ]
        if is_method:
            callee = types.MethodType(function.__func__, callee)
        kwargs = dict(zip(recording.kwargs, values[count:], strict=True))
        returned = callee(*values[:count], **kwargs)
        results.extend([x for x in _list_leaves(returned) if _is_array(x.tensor)])
        tensors = [x for _, x in results]
        named_results.extend(recording.name_results(returned, tensors))
        return tensors

    hints = _Hints(recording.specs)
    with _CHECK(next(_numbers)), handled_by(hints):
        lowered = jax.jit(main, keep_unused=True).lower(*[x.tensor for x, _ in arrays])
    module = lowered.compiler_ir()
    with module.context:
        hints.write(module)
    text = module.operation.get_asm(
        print_generic_op_form=True,
        enable_debug_info=True,
        large_elements_limit=_MAX_ELEMENTS,
    )
    ops = recording.graph.parse(text)
    arguments = [(x.path, _declare(x, is_layer, named)) for x, is_layer in arrays]
    values = recording.declare(
        arguments, named_results, [x.ndim for _, x in results], "jax"
    )
    root = Call("", recording.title, 0)
    root.inputs = [
        (path, value)
        for (path, attributes), value in zip(arguments, values, strict=True)
        if "named.role" not in attributes
    ]
    root.outputs = [
        (x.path, y[0]) for x, y in zip(results, recording.results, strict=True)
    ]
    recording.calls += [root, *list_calls(ops)]
