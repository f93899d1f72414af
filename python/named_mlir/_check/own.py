"""Records a function of our own tensors, as `jit` would."""

from __future__ import annotations

import warnings

from .._core.errors import NamedWarning
from .._core.tensor import Tensor
from .._core.trees import list_tensors, replace_tensors
from .._dispatch.dispatch import apply, in_mode
from .._ir.graph import op
from .._ir.trace import Trace
from .hints import handled_by
from .recording import Call, Recording
from .specs import Leaf, walk


def _list_leaves(value: object) -> list[Leaf]:
    return [leaf for leaf in walk(value) if isinstance(leaf.tensor, Tensor)]


def record(recording: Recording) -> None:
    trace = Trace("main")
    trace.graph = graph = recording.graph
    call = recording.args, recording.kwargs
    inputs = [trace.add_argument(x._type, x._origins) for x in list_tensors(call)]
    recording.args, recording.kwargs = replace_tensors(call, inputs)
    bound = recording.bind(recording.function)
    leaves = _list_leaves(bound)
    named = recording.name_inputs(bound, leaves)
    paths = {id(tensor): path for path, tensor in leaves}

    given = [(path, trace.get_value(x)) for path, x in leaves]

    def give_hint(kind: str, x: Tensor, spec: str) -> Tensor:
        text = recording.specs.resolve(spec, x.shape, f"{kind}()")
        copy = apply(op("cast")._replace(result=x.dtype), [x])
        graph.set_attributes(trace.get_value(copy), {f"named.{kind}": text})
        return copy

    try:
        with in_mode(trace=trace), handled_by(give_hint), warnings.catch_warnings():
            warnings.simplefilter("ignore", NamedWarning)  # The report has them.
            returned = recording.function(*recording.args, **recording.kwargs)
        results = _list_leaves(returned)
        root = Call("", recording.title, 0)
        root.inputs = given
        root.outputs = [(path, trace.get_value(x)) for path, x in results]
    finally:
        trace.close()
    graph.finish([value for _, value in root.outputs])
    tensors = [x for _, x in results]
    arguments = [paths.get(id(x), "") for x in inputs]
    arguments += ["a tensor that the function refers to"] * len(trace.suppliers)
    recording.declare(
        [(path, named.get(path, {})) for path in arguments],
        recording.name_results(returned, tensors),
        [x.ndim for x in tensors],
        None,
    )
    recording.calls.append(root)
    recording.typed_names = [n for x in inputs + tensors for n in x.names if n]
