"""Turns an operator schema and its implementation into a Python function."""

from __future__ import annotations

import inspect
import keyword
import threading
from collections.abc import Callable, Sequence
from inspect import Parameter, Signature
from typing import Any

from .._core import dtypes
from .._core.errors import Line, NamedError, current_line, hides_frames
from .argument_checks import Mismatch, Reader, get_base, read_alone
from .call import Operator
from .mlir_implementation import MLIRImplementation
from .schema import Schema, SchemaArgument, error_at, parse_schema

#: Where each op was registered, by its name and overload.
_registered: dict[tuple[str, str], Line] = {}
_lock = threading.Lock()


def _check_name(schema: Schema, argument: SchemaArgument) -> None:
    name, type = argument.name, argument.type
    if type.kind == "Optional":
        (type,) = type.elements
    if keyword.iskeyword(name) or name == "__debug__":
        problem, advice = "is a Python keyword", f"call it '{name}_'"
    elif name == "out" and not argument.is_write:
        problem = "is reserved for a tensor that the op writes"
        advice = "declare it as 'Tensor(a!) out', or rename it"
    elif name == "names" and (type.kind, get_base(type)) != ("List", "Dimname"):
        problem = "is reserved for the names of dimensions"
        advice = "declare it as 'Dimname[] names', or rename it"
    else:
        return
    raise error_at(schema, argument, f"the argument name '{name}' {problem}", advice)


def _get_default(schema: Schema, argument: SchemaArgument, reader: Reader) -> Any:
    if not argument.has_default_value():
        return Parameter.empty
    value, text = argument.default_value, argument._default_text
    try:
        if get_base(argument.type) == "ScalarType" and value is not None:
            value = dtypes.SHORT_NAMES.get(text) or dtypes.find_dtype(text)
        return read_alone(reader, value)
    except (Mismatch, NamedError):
        problem = f"argument '{argument.name}' cannot have the default {text}"
        advice = f"declare it as '{argument.type}?'" * (value is None)
        raise error_at(schema, argument, problem, advice) from None


def _make_signature(schema: Schema, readers: Sequence[Reader]) -> Signature:
    positional: list[Parameter] = []
    keywords: list[Parameter] = []
    for argument, reader in zip(schema.arguments, readers, strict=True):
        _check_name(schema, argument)
        default = _get_default(schema, argument, reader)
        if argument.kwarg_only:
            kind: Any = Parameter.KEYWORD_ONLY
            keywords.append(Parameter(argument.name, kind, default=default))
            continue
        # PyTorch allows this for a list, but a Python signature cannot express it.
        if positional and default is Parameter.empty is not positional[-1].default:
            problem = f"argument '{argument.name}' has no default, but follows one"
            raise error_at(schema, argument, problem, "write '*' before it")
        kind = Parameter.POSITIONAL_OR_KEYWORD
        positional.append(Parameter(argument.name, kind, default=default))
    if schema.is_vararg:
        rest = "args"
        while any(argument.name == rest for argument in schema.arguments):
            rest += "_"
        positional.append(Parameter(rest, Parameter.VAR_POSITIONAL))
    return Signature(positional + keywords)


def _adapt(schema: Schema, function: Callable[..., Any]) -> Callable[[list[Any]], Any]:
    """Calls `function` with a value for each argument, and then any variadic ones."""
    keywords = [argument.name for argument in schema.arguments if argument.kwarg_only]
    stop = len(schema.arguments)
    start = stop - len(keywords)
    try:
        signature = inspect.signature(function)
    except ValueError:  # A built-in function may have none.
        pass
    else:
        try:
            signature.bind(*range(start), **dict.fromkeys(keywords))
        except TypeError as error:
            problem = f"the implementation cannot take these arguments: {error}"
            raise error_at(schema, None, problem) from None

    def call(values: list[Any]) -> Any:
        named = dict(zip(keywords, values[start:stop], strict=True))
        return function(*values[:start], *values[stop:], **named)

    return call


def _make_function(operator: Operator, signature: Signature) -> Callable[..., Any]:
    schema = operator.schema
    names = [argument.name for argument in schema.arguments]

    @hides_frames
    def function(*args: Any, **kwargs: Any) -> Any:
        if len(args) == len(names) == num_positional and not kwargs:
            return operator(args)
        try:
            bound = signature.bind(*args, **kwargs)
        except TypeError as error:
            raise TypeError(f"{operator.name}(): {error}") from None
        bound.apply_defaults()
        given = [bound.arguments[name] for name in names]
        return operator([*given, *args[num_positional:]])

    num_positional = sum(not argument.kwarg_only for argument in schema.arguments)
    function.__name__ = function.__qualname__ = schema.name.rpartition(":")[2]
    function.__doc__ = str(schema)
    vars(function).update(__signature__=signature, schema=schema)
    return function


@hides_frames
def register_op(
    schema: str | Schema, implementation: Callable[..., Any] | str
) -> Callable[..., Any]:
    """A function with the signature of [`schema`](docs/checker/schemas.md#from-python),
    which checks its arguments and results against it.

    `implementation` is a Python function of our ops, or MLIR text.
    """
    if not isinstance(schema, Schema):
        schema = parse_schema(schema)
    if not (callable(implementation) or isinstance(implementation, str)):
        raise TypeError(
            "an implementation is a function or MLIR text, not "
            + type(implementation).__name__
        )
    operator = Operator(schema)
    signature = _make_signature(schema, operator.readers)
    key = (schema.name, schema.overload_name)
    with _lock:
        if key in _registered:
            problem = f"the op '{operator.name}' is already registered"
            line = _registered[key]
            advice = (
                f"see {line.file}:{line.number}, and choose another name or overload"
            )
            raise error_at(schema, None, problem, advice)
        if isinstance(implementation, str):
            operator.implementation = MLIRImplementation(
                schema, implementation, operator.outputs, operator.unreturned
            )
        else:
            operator.implementation = _adapt(schema, implementation)
        _registered[key] = current_line()
    return _make_function(operator, signature)
