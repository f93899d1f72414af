"""Operator schemas as Python objects, in the spelling of `torch.FunctionSchema`."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import Any, Literal, TypeAlias, get_args

from .. import _native
from .._core.errors import NamedError, hides_frames
from .._core.pickles import pickled_in

# In the order of the C API's NamedSchemaTypeKind.
Kind: TypeAlias = Literal[
    "Tensor", "Base", "Variable", "Class", "List", "Optional",
    "Future", "Await", "RRef", "Dict", "Tuple", "Union",
]  # fmt: skip
_KINDS: tuple[Kind, ...] = get_args(Kind)


class SchemaError(NamedError, ValueError):
    """A mistake in a schema: its `problem`, `suggestion`, `line` and `column`."""

    problem: str
    suggestion: str
    line: int
    column: int


@pickled_in("_schema")
@dataclass(frozen=True)
class AliasInfo:
    """An annotation such as `(a! -> a|b)`."""

    before_set: frozenset[str]
    after_set: frozenset[str]
    is_write: bool


@pickled_in("_schema")
@dataclass(frozen=True)
class Refinement:
    """What `Float(10, *, SS(-2), device=cpu)` says; its sizes are (10, None, -2)."""

    dtype: str
    sizes: tuple[int | None, ...]
    strides: tuple[int, ...] | None
    requires_grad: bool | None
    device: str | None


@dataclass(frozen=True, repr=False)
class SchemaType:
    """A type in a schema, which `str` spells."""

    kind: Kind
    name: str
    elements: tuple[SchemaType, ...]
    N: int | None
    alias_info: AliasInfo | None
    pattern: tuple[str, ...] | None
    refinement: Refinement | None
    _text: str = field(compare=False)

    def __str__(self) -> str:
        return self._text

    def __repr__(self) -> str:
        return f"<SchemaType {self}>"


@dataclass(frozen=True, repr=False)
class SchemaArgument:
    """An argument or a result in a schema."""

    name: str
    type: SchemaType
    kwarg_only: bool
    alias_info: AliasInfo | None
    # Tells apart what Python finds equal, such as 1, 1.0 and True.
    _default_key: str
    _default: Any = field(compare=False)
    # As the schema prints it, such as `long`; empty without a default.
    _default_text: str = field(compare=False)
    _offset: int = field(compare=False)

    def has_default_value(self) -> bool:
        """Whether there is a default, which may be None."""
        return bool(self._default_text)

    @property
    def default_value(self) -> Any:
        is_list = isinstance(self._default, tuple)
        return list(self._default) if is_list else self._default

    @property
    def N(self) -> int | None:
        return self.type.N

    @property
    def is_write(self) -> bool:
        return self.alias_info is not None and self.alias_info.is_write

    @property
    def is_out(self) -> bool:
        return self.kwarg_only and self.is_write

    def __str__(self) -> str:
        default = self._default_text and f"={self._default_text}"
        return f"{self.type} {self.name}".rstrip() + default

    def __repr__(self) -> str:
        return f"<SchemaArgument {self}>"


@dataclass(frozen=True, repr=False)
class Schema:
    """An [operator schema](docs/checker/schemas.md#parsing-in-python), which `str`
    prints."""

    name: str
    overload_name: str
    arguments: tuple[SchemaArgument, ...]
    returns: tuple[SchemaArgument, ...]
    is_vararg: bool
    is_varret: bool
    _text: str = field(compare=False)
    _source: bytes = field(compare=False)
    _offset: int = field(compare=False)

    @property
    def is_mutable(self) -> bool:
        return any(argument.is_write for argument in self.arguments)

    def __str__(self) -> str:
        return self._text

    def __repr__(self) -> str:
        return f"parse_schema({self._text!r})"


def _encode(text: str) -> bytes:
    return text.encode("utf-8", "surrogatepass")


def make_error(fields: _native._Mistake) -> SchemaError:
    error = SchemaError(fields[0])
    error.problem, error.suggestion, error.line, error.column = fields[1:]
    return error


def error_at(
    schema: Schema, argument: SchemaArgument | None, problem: str, suggestion: str = ""
) -> SchemaError:
    """An error that points at an argument or a result, or else at the name."""
    offset = (argument or schema)._offset
    return make_error(
        _native.describe_schema_error(
            schema._source, offset, _encode(problem), _encode(suggestion)
        )
    )


def _make_alias(fields: _native._Alias | None) -> AliasInfo | None:
    if fields is None:
        return None
    return AliasInfo(frozenset(fields[0]), frozenset(fields[1]), fields[2])


def _make_type(fields: _native._SchemaType) -> SchemaType:
    text, kind, name, elements, size, alias, pattern, refined = fields
    return SchemaType(
        _KINDS[kind],
        name,
        tuple(map(_make_type, elements)),
        None if size < 0 else size,
        _make_alias(alias),
        pattern,
        None if refined is None else Refinement(*refined[:4], refined[4] or None),
        text,
    )


def _make_argument(fields: _native._SchemaArgument) -> SchemaArgument:
    name, type, text, value, kwarg_only, alias, offset = fields
    key = text and repr(value)
    return SchemaArgument(
        name, _make_type(type), kwarg_only, _make_alias(alias), key, value, text, offset
    )


@hides_frames
def parse_schema(text: str) -> Schema:
    """Parses one operator schema in PyTorch's language, with our name patterns."""
    if not isinstance(text, str):
        raise TypeError(f"a schema is a str, not {type(text).__name__}")
    source = _encode(text)
    parsed = _native.parse_schema(source)
    if parsed[0] is None:
        raise make_error(parsed[1])
    printed, name, overload, arguments, returns, vararg, varret, offset = parsed[0]
    return Schema(
        name,
        overload,
        tuple(map(_make_argument, arguments)),
        tuple(map(_make_argument, returns)),
        vararg,
        varret,
        printed,
        source,
        offset,
    )
