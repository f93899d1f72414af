"""`check`: chooses a recorder, runs the analysis, and makes the report."""

from __future__ import annotations

import sys
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import TYPE_CHECKING, Any

from .._core.errors import PACKAGE, Error, current_line, hides_frames, to_text
from .._core.tensor import Tensor
from .._native import Graph, list_warnings
from .ignores import find_ignores
from .recording import Call, Recording
from .report import Finding, Loss, ModuleCall, Note, Report, TensorNames
from .scopes import split_scope
from .specs import SpecError, Specs, walk

if TYPE_CHECKING:
    from .._native import _Finding, _Loss

_NOTE_KINDS = "framework", "caller", "cause", "repair"
_NOWHERE = "<unknown>"


def _record(recording: Recording) -> None:
    """A framework that has not been imported cannot have made the model."""
    function = recording.function
    given = [
        function,
        getattr(function, "__self__", None),
        getattr(function, "func", None),
    ]
    leaves = [x.tensor for x in walk([given, recording.args, recording.kwargs])]
    torch = sys.modules.get("torch")
    if any(isinstance(x, Tensor) for x in leaves):
        from .own import record
    elif torch and any(isinstance(x, torch.Tensor | torch.nn.Module) for x in leaves):
        from .pytorch.run import record
    elif "jax" in sys.modules:
        from .jax import record
    else:
        raise TypeError(
            "check() needs a PyTorch module, or arguments with tensors of PyTorch, JAX "
            "or named_mlir"
        )
    record(recording)


def _list_words(option: str, value: str | Iterable[str] | None) -> list[str]:
    words = [value] if isinstance(value, str) else list(value or ())
    if not all(isinstance(word, str) for word in words):
        raise TypeError(f"`{option}` must be a name or a list of names, not {value!r}")
    return to_text(" ".join(words)).replace(",", " ").split()


def _analyze(
    recording: Recording, independent: list[str], disabled: list[str]
) -> tuple[list[_Finding], float, list[_Loss]]:
    """Reads only the files with findings, and starts again if those ignore any."""
    files: set[str] = set()
    ignores: list[tuple[str, tuple[str, int]]] = []
    while True:
        outcome = recording.graph.analyze(independent, disabled)
        places = [x[3] for x in outcome[0]] + [n[2] for x in outcome[0] for n in x[5]]
        new = sorted({file for file, _ in places} - files)
        files.update(new)
        found = [(rule, (file, n)) for file in new for rule, n in find_ignores(file)]
        if not found:
            return outcome
        ignores += found
        recording.graph.ignore(ignores)


def _to_path(scope: str, framework: str | None) -> str:
    return ".".join(split_scope(scope)) if framework == "jax" else scope


def _make_finding(
    found: _Finding, caller: tuple[str, int], framework: str | None
) -> Finding:
    is_error, rule, message, place, scope, given = found
    notes, is_inside = [], place != caller
    for code, text, (file, line) in given:
        kind = _NOTE_KINDS[code]
        # JAX also records the frames around the check.
        is_inside &= kind != "caller" or not file.startswith(PACKAGE)
        if kind != "framework" and (kind != "caller" or is_inside):
            where = (None, None) if file == _NOWHERE else (file, line)
            notes.append(Note(kind, text, *where))
    severity, module = "error" if is_error else "warning", _to_path(scope, framework)
    file, line = caller if place[0] == _NOWHERE else place
    return Finding(severity, rule, message, file, line, tuple(notes), module)


def _make_loss(loss: _Loss, framework: str | None) -> Loss:
    op, name, (file, line) = loss
    scope, _, title = name.rpartition("/")
    op = op.removeprefix("torch.") if op.startswith("torch.") or not title else title
    return Loss(op, file, line, _to_path(scope, framework))


def _describe_call(graph: Graph, call: Call) -> ModuleCall:
    def describe(tensors: list[tuple[str, int]]) -> tuple[TensorNames, ...]:
        described = [(label, *graph.describe_value(value)) for label, value in tensors]
        return tuple(
            TensorNames(label, tuple(names), tuple(shape))
            for label, names, shape, is_data in described
            if shape is not None and (call.kind or (is_data and shape))
        )

    return ModuleCall(
        call.path, call.kind, call.depth, describe(call.inputs), describe(call.outputs)
    )


def _list_remarks(recording: Recording) -> list[str]:
    sizes, remarks = recording.specs.sizes, [*recording.remarks]
    if not sizes and not recording.typed_names:
        remarks.append("no tensor has names, so nothing was checked; pass `names`")
    results = [
        recording.graph.describe_value(x)[2] for x, rank in recording.results if rank
    ]
    if sizes and results and not any(results):
        remarks.append("no name was followed to the result")
    for name in [name for name, size in sizes.items() if size < 2]:
        remarks.append(
            f"{name!r} has size {sizes[name]}, which hides its mistakes; use 2 or more"
        )
    return remarks


@hides_frames
def check(
    function: Callable[..., Any],
    args: Sequence[Any] = (),
    kwargs: Mapping[str, Any] | None = None,
    *,
    names: Sequence[Any] | Mapping[str, str | None] = (),
    returns: str | Sequence[str | None] | None = None,
    independent: str | Iterable[str] = (),
    disable: str | Iterable[str] = (),
) -> Report:
    """Runs a PyTorch, JAX or `named_mlir` model once, and
    [finds the dims that it confuses](docs/python/checking.md).

    `names` has a spec such as "batch seq embed" for each argument, or is a dict of them
    by argument or by pattern. `returns` has those of the result. The points of an
    `independent` dim must never meet, and the rules in `disable` are not reported.
    """
    if not callable(function):
        raise TypeError(f"check() needs a function or a module, not {function!r}")
    independent = _list_words("independent", independent)
    disabled = _list_words("disable", disable)
    for rule in set(disabled) - set(list_warnings()):
        known = ", ".join(list_warnings())
        raise SpecError(f"there is no rule {rule!r} to disable; there are {known}")
    args = args if isinstance(args, list | tuple) else [args]
    recording = Recording(function, args, kwargs or {}, Specs(names, returns))
    _record(recording)
    try:
        findings, coverage, losses = _analyze(recording, independent, disabled)
    except Error:
        for name in independent:
            recording.specs.check_independent(name, recording.typed_names)
        raise
    graph, caller = recording.graph, current_line()
    calls = [_describe_call(graph, x) for x in recording.calls]
    return Report(
        [_make_finding(found, caller, recording.framework) for found in findings],
        [tuple(graph.describe_value(x)[0][:rank]) for x, rank in recording.results],
        coverage,
        [call for call in calls if call.kind or call.inputs or call.outputs],
        list(dict.fromkeys(_make_loss(x, recording.framework) for x in losses)),
        _list_remarks(recording),
        lambda: graph.get_text(with_locations=True),
    )
