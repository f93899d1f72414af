"""The C API, for this package alone. A test checks these names against the module."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any, TypeAlias, final

version: str

class Error(RuntimeError): ...
class ExportError(Error, BufferError): ...

# Execution

# The dtype, sizes and names of an argument or result, and whether it is a scalar.
_Value: TypeAlias = tuple[str, tuple[int | None, ...], tuple[str | None, ...], bool]

@final
class Array:
    """Strided memory that keeps its owner alive."""

    @property
    def dtype(self) -> str: ...
    @property
    def shape(self) -> tuple[int, ...]: ...
    @property
    def strides(self) -> tuple[int, ...]: ...
    @property
    def device(self) -> str: ...
    @property
    def writable(self) -> bool: ...
    @property
    def is_contiguous(self) -> bool: ...
    @property
    def address(self) -> int: ...
    def view(
        self, shape: Sequence[int], strides: Sequence[int], offset: int
    ) -> Array: ...
    def copy(self, device: str) -> Array: ...
    def assign(self, source: Array) -> None: ...
    @staticmethod
    def from_dlpack(source: object) -> Array: ...
    def __dlpack__(
        self,
        *,
        stream: int | None = None,
        max_version: tuple[int, int] | None = None,
        dl_device: tuple[int, int] | None = None,
        copy: bool | None = None,
    ) -> Any: ...
    def __dlpack_device__(self) -> tuple[int, int]: ...
    @staticmethod
    def from_bytes(data: bytes, dtype: str, shape: Sequence[int]) -> Array: ...
    def to_bytes(self) -> bytes: ...
    def get_digest(self, is_exact: bool) -> int: ...
    def set_digest(self, value: int) -> None: ...
    def adopt(self) -> None: ...

@final
class Executable:
    @property
    def name(self) -> str: ...
    @property
    def warnings(self) -> str: ...
    @property
    def arguments(self) -> list[_Value]: ...
    @property
    def results(self) -> list[_Value]: ...
    @property
    def is_sharded(self) -> bool: ...
    def __call__(
        self, arguments: Sequence[Array | int | float | bool], on_device: bool, /
    ) -> tuple[Array, ...]: ...
    def call_on_threads(
        self,
        arguments: Sequence[Array | int | float | bool],
        on_device: bool,
        threads: int,
        /,
    ) -> tuple[Array, ...]: ...

def compile(
    program: bytes,
    *,
    entry: str,
    target: str,
    optimize: bool,
    strict: bool,
    trusted: bool = True,
) -> Executable: ...
def call_known(
    known: dict[Any, Any], mode: object, tensors: tuple[Any, ...], tensor: type, /
) -> Any: ...
def load(path: str) -> Executable: ...
def default_target() -> str: ...
def cache_info() -> dict[str, int]: ...
def get_num_threads() -> int: ...
def set_num_threads(n: int) -> None: ...

# Guards

MISSING: Any

def evaluate(function: Callable[..., Any], arguments: tuple[Any, ...], /) -> Any: ...
def is_same(first: object, second: object, /) -> bool: ...
def find_failed_guard(guards: tuple[Any, ...], /) -> Any: ...

# The job

def join_job() -> tuple[int, int]: ...
def find_part(size: int) -> tuple[int, int]: ...
def compare_ranks(number: int) -> list[int]: ...
def refuse_call(reason: str) -> None: ...
def get_job_seed() -> int | None: ...

# Schemas

# The sets before and after, and whether it is written.
_Alias: TypeAlias = tuple[tuple[str, ...], tuple[str, ...], bool]
# The dtype, sizes, strides, requires_grad and device.
_Refinement: TypeAlias = tuple[
    str, tuple[int | None, ...], tuple[int, ...] | None, bool | None, str
]
_SchemaType: TypeAlias = tuple[
    str,  # as printed
    int,  # the kind
    str,  # the name
    tuple[_SchemaType, ...],
    int,  # the list's size, or -1
    _Alias | None,
    tuple[str, ...] | None,  # the pattern
    _Refinement | None,
]
# The name, type, default as printed and as a value, keyword-only, alias and offset.
_SchemaArgument: TypeAlias = tuple[str, _SchemaType, str, Any, bool, _Alias | None, int]
_Arguments: TypeAlias = tuple[_SchemaArgument, ...]
# The text, name, overload, arguments, results, whether each ends in `...`, and offset.
_Schema: TypeAlias = tuple[str, str, str, _Arguments, _Arguments, bool, bool, int]
# The message, problem, suggestion, line and column.
_Mistake: TypeAlias = tuple[str, str, str, int, int]

def parse_schema(text: bytes, /) -> tuple[_Schema, None] | tuple[None, _Mistake]: ...
def describe_schema_error(
    text: bytes, offset: int, problem: bytes, suggestion: bytes, /
) -> _Mistake: ...

# Building IR. A value is known by its number.

# The element type, the sizes (None for a scalar) and the names.
_TypeSpec: TypeAlias = tuple[str, Sequence[int | None] | None, Sequence[str | None]]
# The value, its type, and the operand dim that each of its names comes from.
_Result: TypeAlias = tuple[int, _TypeSpec, list[tuple[int, int] | None]]
# The message, and its file and line.
_Diagnostic: TypeAlias = tuple[str, tuple[str, int]]

DYNAMIC: int

def is_valid_name(text: str, /) -> bool: ...
def get_summary(op: str, /) -> str: ...

# The kind, text and place.
_Note: TypeAlias = tuple[int, str, tuple[str, int]]
# Whether it is an error, and its rule, message, place, scope and notes.
_Finding: TypeAlias = tuple[bool, str, str, tuple[str, int], str, list[_Note]]
# The op, its location's name and its place.
_Loss: TypeAlias = tuple[str, str, tuple[str, int]]

def list_warnings() -> list[str]: ...
def resolve_spec(
    text: str, shape: Sequence[int], sizes: dict[str, int], /
) -> tuple[bool, str]: ...

@final
class Problem:
    @property
    def message(self) -> str: ...
    @property
    def is_warning(self) -> bool: ...
    @property
    def is_out_of_range(self) -> bool: ...
    @property
    def culprits(self) -> list[tuple[int, int]]: ...
    @property
    def operand(self) -> int | None: ...
    @property
    def hints(self) -> list[str]: ...

@final
class SchemaRule:
    """With a `mistake`, it has no slots and checks no call."""

    def __init__(self, text: bytes, /) -> None: ...
    @property
    def mistake(self) -> _Mistake | None: ...
    @property
    def targets(self) -> list[int | None]: ...
    @property
    def is_output(self) -> list[bool]: ...

@final
class Graph:
    def __init__(self, name: str, /, for_check: bool = False) -> None: ...
    def move_to(self, file: str, line: int, /) -> None: ...
    def add_argument(self, type: _TypeSpec, /) -> int: ...
    def add_constant(self, number: float, type: str, /) -> int: ...
    def add_scalar_op(
        self, name: str, operands: Sequence[int], type: str, /
    ) -> int: ...
    def add_op(
        self,
        name: str,
        operands: Sequence[int],
        extents: Sequence[int],
        attributes: Mapping[str, object],
        titles: Mapping[str, object],
        result_type: _TypeSpec | None,
        with_indices: bool,
        strict: bool,
        /,
    ) -> tuple[list[_Result], Problem | None]: ...
    def check_call(
        self,
        rule: SchemaRule,
        operands: Sequence[tuple[int, int | None]],
        results: Sequence[tuple[int, int | None]],
        attributes: Mapping[str, object],
        strict: bool,
        add_checks: bool,
        /,
    ) -> tuple[list[list[str | None]], Problem | None]: ...
    def add_call(
        self, program: str, name: str, operands: Sequence[int], /
    ) -> list[tuple[int, _TypeSpec]]: ...
    def add_gradients(
        self,
        outputs: Sequence[int],
        seeds: Sequence[int] | None,
        inputs: Sequence[int],
        /,
    ) -> tuple[list[tuple[int, _TypeSpec]] | None, list[_Diagnostic]]: ...
    def find_connected(
        self, outputs: Sequence[int], inputs: Sequence[int], /
    ) -> list[bool]: ...
    def add_examples(
        self, batches: Sequence[int], name: str, /
    ) -> list[tuple[int, _TypeSpec]]: ...
    def batch_examples(
        self, examples: Sequence[int], name: str, outputs: Sequence[int], /
    ) -> tuple[list[tuple[int, _TypeSpec]] | None, list[_Diagnostic]]: ...
    def discard_examples(self, examples: Sequence[int], /) -> None: ...
    def add_body(self, arguments: Sequence[_TypeSpec], /) -> tuple[int, list[int]]: ...
    def enter_body(self, body: int, /) -> None: ...
    def leave_body(self) -> None: ...
    def drop_body(self, body: int, /) -> None: ...
    def add_region_op(
        self,
        name: str,
        operands: Sequence[Sequence[int]],
        attributes: Mapping[str, object],
        titles: Mapping[str, object],
        results: Sequence[_TypeSpec],
        endings: Sequence[tuple[int, str, Sequence[int]]],
        /,
    ) -> tuple[list[tuple[int, _TypeSpec]] | None, list[_Diagnostic]]: ...
    def merge(
        self,
        op: str,
        first: int,
        second: int,
        titles: Mapping[str, object],
        strict: bool,
        /,
    ) -> tuple[list[str | None], Problem | None]: ...
    def shard(
        self, name: str, ranks: int, /
    ) -> tuple[list[int] | None, list[_Diagnostic]]: ...
    def get_common_type(self, values: Sequence[int], /) -> str: ...
    def get_view_layout(
        self, strides: Sequence[int], /
    ) -> tuple[list[int], int] | None: ...
    def finish(self, results: Sequence[int], /) -> None: ...
    def check_history(self) -> list[tuple[Problem, list[tuple[str, int]]]]: ...
    def get_fingerprint(self) -> int: ...
    def get_text(self, with_locations: bool = False) -> str: ...
    def get_bytecode(self, erase_names: bool, /) -> bytes: ...
    def move_to_stack(self, name: str, lines: Sequence[tuple[str, int]], /) -> None: ...
    def add_foreign_op(
        self,
        name: str,
        operands: Sequence[int],
        types: Sequence[_TypeSpec],
        attributes: Mapping[str, object],
        /,
    ) -> list[int]: ...
    def set_attributes(
        self, value: int, attributes: Mapping[str, object], /
    ) -> None: ...
    def parse(self, text: str, /) -> list[tuple[str, list[int], list[int]]]: ...
    def declare(
        self,
        arguments: Sequence[tuple[str, Mapping[str, object]]],
        results: Sequence[Mapping[str, object]],
        module_attributes: Mapping[str, object],
        /,
    ) -> list[int]: ...
    def ignore(self, rules: Sequence[tuple[str, tuple[str, int]]], /) -> None: ...
    def analyze(
        self, independent: Sequence[str], disabled: Sequence[str], /
    ) -> tuple[list[_Finding], float, list[_Loss]]: ...
    def describe_value(
        self, value: int, /
    ) -> tuple[list[str | None], list[int | None] | None, bool]: ...
