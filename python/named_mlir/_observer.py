"""Follows one Python frame, instruction by instruction, to log what it reads.

Python hides a frame's stack, so this keeps a copy of its top. At an instruction that
has no handler here, all in that copy counts as read whole. So the bytecode of another
Python can cost a trace too many, but does not hide a read of a container.
"""

from __future__ import annotations

import contextlib
import dis
import enum
import functools
import importlib.util
import operator
import sys
import types
from collections.abc import Callable, Mapping
from typing import Any, TypeVar

import numpy as np

from ._errors import Line
from ._exchange import is_read_by_numpy
from ._guards import ATOMS
from ._native import MISSING, evaluate, is_same
from ._numbers import TracedNumber
from ._reads import (
    CONTAINERS,
    LENGTH,
    Access,
    ReadLog,
    Use,
    attribute,
    entry,
    is_builtin_class,
)
from ._tensor import Tensor

F = TypeVar("F", bound=Callable[[Any, Any], None])

#: On the stack, a value that is not known.
UNKNOWN: Any = MISSING


class Origin(enum.Enum):
    """Whose code a frame runs."""

    USER = enum.auto()
    OURS = enum.auto()
    LIBRARY = enum.auto()


class _Display(tuple[Any, ...]):
    """Stands for a list or the like that the frame has just made of these values."""


#: Methods of containers that change them without reading them.
_WRITERS = {"add", "append", "appendleft", "clear", "extend", "insert", "update"}
#: Methods of NumPy's arrays that may give a view.
_VIEWS = {"ravel", "reshape", "squeeze", "swapaxes", "transpose", "view"}
#: Functions that look at no contents.
_BLIND = (callable, id, isinstance, issubclass)


@functools.lru_cache(1024)
def _decode(code: types.CodeType) -> dict[int, dis.Instruction]:
    """By offset. An instruction stands at its first prefix, which is always traced."""
    instructions, start = {}, None
    for instruction in dis.get_instructions(code):
        start = instruction.offset if start is None else start
        if instruction.opname != "EXTENDED_ARG":
            instructions[start], start = instruction, None
    return instructions


def _is_key(value: object) -> bool:
    if type(value) is tuple:
        return all(map(_is_key, value))
    return type(value) in ATOMS or issubclass(type(value), enum.Enum | np.integer)


def _is_basic_index(value: object) -> bool:
    parts = value if type(value) is tuple else (value,)
    return all(type(part) is slice or _is_key(part) for part in parts)


def _locate_array(owner: object, read: Callable[..., Any], *rest: Any) -> object:
    found = read(owner, *rest)
    array = np.asarray(found)
    address = array.__array_interface__["data"][0]
    return (
        address,
        array.shape,
        array.strides,
        array.dtype.str,
        getattr(found, "dims", 0),
    )


_HANDLERS: dict[str, Callable[[Any, Any], None]] = {}


def _handles(*names: str) -> Callable[[F], F]:
    def register(handler: F) -> F:
        _HANDLERS.update(dict.fromkeys(names, handler))
        return handler

    return register


class Observer:
    def __init__(self, frame: types.FrameType, log: ReadLog) -> None:
        self.frame, self._log = frame, log
        self._instructions = _decode(frame.f_code)
        self._stack: list[Any] = []
        #: What is left to do of the last instruction once it has run.
        self._rest: Callable[[], None] | None = None
        #: Whose code that instruction called first, and what that gave if the user's.
        self.callee: Origin | None = None
        self.result = UNKNOWN
        #: Whether code of the user's or of ours ran in it, which must not run again.
        self.has_run_code = False
        #: The first use of each free variable, whose cell shows only afterwards.
        self.free: dict[str, tuple[Use, Any, Line]] = {}

    def get_line(self) -> Line:
        return Line(self.frame.f_code.co_filename, self.frame.f_lineno or 0)

    def step(self) -> None:
        """To be called before each instruction."""
        if instruction := self._instructions.get(self.frame.f_lasti):
            self._settle()
            _HANDLERS.get(instruction.opname, Observer._give_up)(self, instruction)

    def unwind(self) -> None:
        """To be called at an exception, and when the frame returns or yields."""
        self._settle()
        self._give_up()

    def receive(self, result: object) -> None:
        """Takes what a function of the user's has returned to this frame."""
        self._log.escape([self.result])
        self.result = result

    def _settle(self) -> None:
        rest, self._rest = self._rest, None
        if rest:
            rest()
        if self.result is not UNKNOWN:
            self._log.escape([self.result])
        self.callee, self.result, self.has_run_code = None, UNKNOWN, False

    def _push(self, value: Any) -> None:
        if issubclass(type(value), Tensor):
            self._log.add_tensor(value)
        self._stack.append(value)

    def _push_result(self) -> None:
        result, self.result = self.result, UNKNOWN
        self._push(result)

    def _pop(self, count: int) -> list[Any]:
        """From the lowest up."""
        kept = max(len(self._stack) - count, 0)
        values, self._stack[kept:] = self._stack[kept:], []
        return [UNKNOWN] * (count - len(values)) + values

    def _give_up(self, _: object = None) -> None:
        self._log.escape(self._pop(len(self._stack)))

    def _hand_over(self, values: list[Any], to_numpy: bool = False) -> None:
        """The instruction has given `values` to code that is not observed."""
        # We pass an array's elements at each call. Any other code has used them.
        if self.callee is not Origin.OURS:
            used = [x for x in values if issubclass(type(x), np.ndarray | _Display)]
            self._log.escape(values if to_numpy else used, with_arrays=True)
        self._log.escape(values)

    def _read_again(self, owner: Any, access: Access) -> tuple[Any, bool]:
        """What the instruction has just read, and whether a guard can read it so."""
        arguments = (owner, *access[1:])
        value = evaluate(access[0], arguments)
        is_stable = is_same(value, evaluate(access[0], arguments))
        if is_stable:
            self._log.add(owner, access, before=value)
        elif is_read_by_numpy(value):
            # A DataFrame or a Dataset wraps its column anew at each read.
            place = evaluate(_locate_array, (owner, *access))
            if is_same(place, evaluate(_locate_array, (owner, *access))):
                self._log.add(owner, (_locate_array, *access), before=place)
        return value, is_stable

    # Variables

    @_handles("NOP", "RESUME", "JUMP_FORWARD", "NOT_TAKEN")
    @_handles("PRECALL", "PUSH_NULL", "KW_NAMES")
    def _skip(self, _: dis.Instruction) -> None:
        pass

    @_handles("LOAD_CONST", "LOAD_SMALL_INT")
    def _load_constant(self, instruction: dis.Instruction) -> None:
        self._push(instruction.argval)

    @_handles("LOAD_FAST", "LOAD_FAST_CHECK", "LOAD_FAST_LOAD_FAST")
    @_handles("LOAD_FAST_BORROW", "LOAD_FAST_BORROW_LOAD_FAST_BORROW")
    def _load_locals(self, instruction: dis.Instruction) -> None:
        names, variables = instruction.argval, self.frame.f_locals
        for name in names if isinstance(names, tuple) else [names]:
            self._push(variables.get(name, UNKNOWN))

    @_handles("STORE_FAST_LOAD_FAST")
    def _store_and_load(self, instruction: dis.Instruction) -> None:
        self._pop(1)
        name = instruction.argval[1]
        self._rest = lambda: self._push(self.frame.f_locals.get(name, UNKNOWN))

    @_handles("LOAD_GLOBAL")
    def _load_global(self, instruction: dis.Instruction) -> None:
        name, variables = instruction.argval, self.frame.f_globals
        self._log.add(variables, entry(name))
        self._push(variables.get(name, self.frame.f_builtins.get(name, UNKNOWN)))

    @_handles("STORE_GLOBAL")
    def _store_global(self, instruction: dis.Instruction) -> None:
        self._log.add(self.frame.f_globals, entry(instruction.argval), Use.SET)
        self._pop(1)

    def _use_cell(self, name: str, use: Use) -> Any:
        value = self.frame.f_locals.get(name, UNKNOWN)
        if name in self.frame.f_code.co_freevars and name not in self.free:
            self.free[name] = use, value, self.get_line()
        return value

    @_handles("LOAD_DEREF")
    def _load_cell(self, instruction: dis.Instruction) -> None:
        self._push(self._use_cell(instruction.argval, Use.READ))

    @_handles("STORE_DEREF")
    def _store_cell(self, instruction: dis.Instruction) -> None:
        self._use_cell(instruction.argval, Use.SET)
        self._pop(1)

    @_handles("IMPORT_NAME")
    def _import(self, instruction: dis.Instruction) -> None:
        level, names = self._pop(2)
        package = self.frame.f_globals.get("__package__")
        name = evaluate(
            lambda: importlib.util.resolve_name(
                "." * level + instruction.argval, package
            ),
            (),
        )
        self._rest = lambda: self._push(names and sys.modules.get(name, UNKNOWN))

    @_handles("IMPORT_FROM")
    def _import_from(self, instruction: dis.Instruction) -> None:
        self._stack += self._pop(1) * 2
        self._load_attribute(instruction)

    # The stack

    @_handles("POP_TOP", "STORE_FAST", "RETURN_VALUE")
    def _drop(self, _: dis.Instruction) -> None:
        self._pop(1)

    @_handles("IS_OP")
    def _compare_identities(self, _: dis.Instruction) -> None:
        self._pop(2)
        self._push(UNKNOWN)

    @_handles("COPY")
    def _copy(self, instruction: dis.Instruction) -> None:
        values = self._pop(instruction.argval)
        self._stack += [*values, values[0]]

    @_handles("SWAP")
    def _swap(self, instruction: dis.Instruction) -> None:
        first, *middle, last = self._pop(instruction.argval)
        self._stack += [last, *middle, first]

    @_handles("BUILD_TUPLE", "BUILD_LIST", "BUILD_SLICE")
    def _build(self, instruction: dis.Instruction) -> None:
        values = tuple(self._pop(instruction.arg or 0))
        if instruction.opname == "BUILD_LIST" or not _is_basic_index(values):
            self._push(_Display(values))
        else:
            self._push(slice(*values) if "SLICE" in instruction.opname else values)

    @_handles("BINARY_OP", "COMPARE_OP", "CONTAINS_OP", "UNARY_NEGATIVE", "GET_ITER")
    def _compute(self, instruction: dis.Instruction) -> None:
        if instruction.argrepr == "[]":
            return self._load_item(instruction)
        operands = self._pop(1 - dis.stack_effect(instruction.opcode, instruction.arg))
        if instruction.opname == "BINARY_OP" and instruction.argrepr.endswith("="):
            self._log.add_change(operands[0])

        def rest() -> None:
            self._hand_over(operands)
            self._push(UNKNOWN)

        self._rest = rest

    @_handles("UNPACK_SEQUENCE", "UNPACK_EX", "TO_BOOL", "UNARY_NOT", "UNARY_INVERT")
    def _consume(self, _: dis.Instruction) -> None:
        self._hand_over(self._pop(1))
        self._give_up()

    @_handles(*[name for name in dis.opmap if name.startswith("POP_JUMP")])
    def _branch(self, instruction: dis.Instruction) -> None:
        tested = self._pop(1)
        if not instruction.opname.endswith("NONE"):
            self._hand_over(tested)

    # Attributes and items

    @_handles("LOAD_ATTR", "LOAD_METHOD")
    def _load_attribute(self, instruction: dis.Instruction) -> None:
        (owner,) = self._pop(1)
        self._rest = lambda: self._read_attribute(owner, instruction.argval)

    @_handles("LOAD_SUPER_ATTR", "MATCH_CLASS")
    def _load_indirectly(self, instruction: dis.Instruction) -> None:
        is_match = instruction.opname == "MATCH_CLASS"
        names = self._stack[-1] if is_match else [instruction.argval]
        self._log.loose_names |= dict.fromkeys(names, self.get_line())
        self._give_up()

    def _read_attribute(self, owner: Any, name: str) -> None:
        kind = type(owner)
        if owner is UNKNOWN or kind is _Display:
            self._log.loose_names.setdefault(name, self.get_line())
            self._hand_over([owner])
            return self._push(UNKNOWN)
        if issubclass(kind, Tensor | TracedNumber):
            return self._push(UNKNOWN)
        if kind in ATOMS or kind in CONTAINERS or kind in (tuple, np.ndarray):
            return self._push(evaluate(getattr, (owner, name)))

        self._log.add_class_attribute(kind, name)
        is_stable = False
        if self.has_run_code:
            self._push_result()
        else:
            value, is_stable = self._read_again(owner, attribute(name))
            self._push(value)
        if not is_stable and type(own := evaluate(vars, (owner,))) is dict:
            self._log.add(own, entry(name))

    @_handles("BINARY_SUBSCR", "BINARY_SLICE")
    def _load_item(self, instruction: dis.Instruction) -> None:
        if instruction.opname == "BINARY_SLICE":
            bounds = tuple(self._pop(2))
            self._push(slice(*bounds) if _is_key(bounds) else UNKNOWN)
        owner, key = self._pop(2)
        self._rest = lambda: self._read_item(owner, key)

    def _read_item(self, owner: Any, key: Any) -> None:
        kind = type(owner)
        if self.callee is Origin.USER:
            return self._push_result()
        if kind is np.ndarray and _is_basic_index(key):
            value = evaluate(operator.getitem, (owner, key))
            if type(value) is np.ndarray and value.base is not None:
                return self._push(value)
        if kind in (tuple, str) and _is_basic_index(key):
            return self._push(evaluate(operator.getitem, (owner, key)))
        is_view = issubclass(kind, np.ndarray) and owner.base is not None
        if _is_key(key) and not (self.has_run_code or is_view or kind is _Display):
            is_dict = issubclass(kind, dict) and kind.__getitem__ is dict.__getitem__
            access = entry(key) if is_dict else (operator.getitem, key)
            value, is_stable = self._read_again(owner, access)
            if is_stable:
                return self._push(value)
        self._hand_over([owner, key])
        self._push(UNKNOWN)

    @_handles("STORE_ATTR")
    def _store_attribute(self, instruction: dis.Instruction) -> None:
        _, owner = self._pop(2)
        self._log.add(owner, attribute(instruction.argval), Use.SET)

    @_handles("STORE_SUBSCR")
    def _store_item(self, _: dis.Instruction) -> None:
        value, owner, key = self._pop(3)
        self._log.add_change(owner)
        if _is_key(key):
            self._log.add(owner, entry(key), Use.SET)
            self._log.add(owner, (operator.getitem, key), Use.SET)
        self._rest = lambda: self._hand_over([value])

    # Calls

    @_handles("CALL", "CALL_KW")
    def _call(self, instruction: dis.Instruction) -> None:
        if instruction.opname == "CALL_KW":
            self._pop(1)
        function, *arguments = self._pop(instruction.argval + 1)
        if type(function) is types.BuiltinMethodType:
            self._log.add_change(function.__self__)
        self._rest = lambda: self._read_call(function, arguments)

    def _read_call(self, function: Any, arguments: list[Any]) -> None:
        kind = type(function)
        if self._read_lookup(function, arguments):
            return
        is_builtin = kind is types.BuiltinFunctionType or (
            issubclass(kind, type) and is_builtin_class(function)
        )
        if self.callee is Origin.USER and not (is_builtin or function is UNKNOWN):
            # Its frame has shown what it reads. What a class gives is not `__init__`'s.
            self._log.escape([function] if issubclass(kind, type) else [])
            return self._push(UNKNOWN) if self.result is None else self._push_result()
        if not any(function is blind for blind in _BLIND):
            owner = function.__self__ if kind is types.BuiltinMethodType else None
            if issubclass(type(owner), CONTAINERS) and function.__name__ in _WRITERS:
                owner = function = None
            is_numpys = kind.__module__ == "numpy"
            self._hand_over([function, owner, *arguments], is_numpys)
        self._push(UNKNOWN)

    def _read_lookup(self, function: Any, arguments: list[Any]) -> bool:
        """Handles the functions that only look something up, if `function` is one."""
        first, second = [*arguments, UNKNOWN, UNKNOWN][:2]
        if function is globals:
            self._push(self.frame.f_globals)
        elif (function is getattr or function is hasattr) and type(second) is str:
            self._read_attribute(first, second)
            if function is hasattr:
                self._stack[-1] = UNKNOWN
            self._log.escape(arguments[2:])
        elif function is super:
            self._log.escape([*arguments, self.frame.f_locals.get("__class__")])
            self._push(UNKNOWN)
        elif function is vars or function is type:
            self._push(evaluate(function, (first,)) if len(arguments) == 1 else UNKNOWN)
        elif function is len and not self.has_run_code:
            if type(first) is not np.ndarray:
                self._read_again(first, LENGTH)
            self._push(UNKNOWN)
        elif type(function) in (types.MethodType, types.BuiltinMethodType):
            return not self.has_run_code and self._read_method(function, arguments)
        else:
            return False
        return True

    def _read_method(self, method: Any, arguments: list[Any]) -> bool:
        owner, name = method.__self__, getattr(method, "__name__", "")
        if name == "get" and issubclass(type(owner), Mapping):
            if arguments and _is_key(arguments[0]):
                access = (type(owner).get, arguments[0], MISSING)
                value, is_stable = self._read_again(owner, access)
                self._log.escape([*arguments[1:], None if is_stable else value])
                self._push(value)
                return True
        elif name in _VIEWS and type(owner) is np.ndarray and _is_key(tuple(arguments)):
            with contextlib.suppress(Exception):
                if np.may_share_memory(view := method(*arguments), owner):
                    self._push(view)
                    return True
        return False
