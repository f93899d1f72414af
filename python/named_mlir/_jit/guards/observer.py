"""Follows one Python frame, instruction by instruction, to log what it reads.

Python hides a frame's stack, so this keeps a shadow copy of its top. At an instruction
with no handler, every value in that copy counts as fully read. So unknown bytecode can
cause a needless retrace, but cannot hide a read of a container.
"""

from __future__ import annotations

import dis
import functools
import importlib.util
import operator
import sys
import types
from collections.abc import Callable
from typing import Any, TypeVar

from ..._core.errors import Line
from ..._core.tensor import Tensor
from ..._native import evaluate
from .accesses import UNKNOWN, Accesses, Display, is_basic_index, is_key
from .guard import ATOMS
from .reads import CONTENTS, Place, ReadLog, Use, attribute, entry

F = TypeVar("F", bound=Callable[[Any, Any], None])

#: The operators that keys and indices are computed with.
_OPERATORS = {
    "+": operator.add,
    "-": operator.sub,
    "*": operator.mul,
    "//": operator.floordiv,
    "%": operator.mod,
}


@functools.lru_cache(1024)
def _decode(code: types.CodeType) -> dict[int, dis.Instruction]:
    """The instructions by offset: that of the first prefix, which is always traced."""
    instructions, start = {}, None
    for instruction in dis.get_instructions(code):
        start = instruction.offset if start is None else start
        if instruction.opname != "EXTENDED_ARG":
            instructions[start], start = instruction, None
    return instructions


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
        self._previous = 0
        self._stack: list[Any] = []
        #: The part of the last handler that must wait until its instruction has run.
        self._pending: Callable[[], None] | None = None
        self.accesses = Accesses(frame, log)
        self._has_keywords = False
        #: What the next store is.
        self._store = Use.SET
        # Before Python 3.13, reading a frame's variables resets its `locals()`.
        self._shares_locals = False
        #: The free variables, whose cells are found only after the frame ends.
        self.free: dict[str, Place] = {}

    def get_line(self) -> Line:
        return Line(self.frame.f_code.co_filename, self.frame.f_lineno or 0)

    def step(self) -> None:
        """To be called before each instruction."""
        if instruction := self._instructions.get(self.frame.f_lasti):
            self._finish_instruction()
            _HANDLERS.get(instruction.opname, Observer._escape_stack)(self, instruction)
            self._previous = self.frame.f_lasti
            if instruction.opname != "SWAP":
                is_update = (
                    instruction.opname == "BINARY_OP" and "=" in instruction.argrepr
                )
                self._store = Use.UPDATED if is_update else Use.SET

    def unwind(self) -> None:
        """To be called at an exception, and when the frame returns or yields."""
        self._finish_instruction()
        self._escape_stack()

    def _finish_instruction(self) -> None:
        rest, self._pending = self._pending, None
        if rest:
            rest()
        self.accesses.end_instruction()

    def _push(self, value: Any) -> None:
        if issubclass(type(value), Tensor):
            self._log.add_tensor(value)
        self._stack.append(value)

    def _pop(self, count: int) -> list[Any]:
        """Pops `count` values, and returns them bottom first."""
        kept = max(len(self._stack) - count, 0)
        values, self._stack[kept:] = self._stack[kept:], []
        return [UNKNOWN] * (count - len(values)) + values

    def _escape_stack(self, _: object = None) -> None:
        values = self._pop(len(self._stack))
        self._log.escape(values)
        if any(value is getattr or value is hasattr for value in values):
            self._log.escape([evaluate(vars, (value,)) for value in values])

    def _get_variable(self, name: str) -> Any:
        return (
            UNKNOWN if self._shares_locals else self.frame.f_locals.get(name, UNKNOWN)
        )

    # Variables

    @_handles("NOP", "RESUME", "JUMP_FORWARD", "NOT_TAKEN")
    @_handles("PRECALL", "PUSH_NULL", "LIST_TO_TUPLE")
    def _skip(self, _: dis.Instruction) -> None:
        pass

    @_handles("LOAD_CONST", "LOAD_SMALL_INT")
    def _load_constant(self, instruction: dis.Instruction) -> None:
        self._push(instruction.argval)

    @_handles("LOAD_FAST", "LOAD_FAST_CHECK", "LOAD_FAST_LOAD_FAST")
    @_handles("LOAD_FAST_BORROW", "LOAD_FAST_BORROW_LOAD_FAST_BORROW")
    def _load_locals(self, instruction: dis.Instruction) -> None:
        names = instruction.argval
        for name in names if isinstance(names, tuple) else [names]:
            self._push(self._get_variable(name))

    @_handles("STORE_FAST_LOAD_FAST")
    def _store_and_load(self, instruction: dis.Instruction) -> None:
        self._pop(1)
        name = instruction.argval[1]
        self._pending = lambda: self._push(self._get_variable(name))

    @_handles("LOAD_GLOBAL")
    def _load_global(self, instruction: dis.Instruction) -> None:
        name, variables = instruction.argval, self.frame.f_globals
        self._log.add(variables, entry(name))
        self._push(variables.get(name, self.frame.f_builtins.get(name, UNKNOWN)))

    @_handles("STORE_GLOBAL")
    def _store_global(self, instruction: dis.Instruction) -> None:
        self._log.add_store(
            self.frame.f_globals, entry(instruction.argval), self._store
        )
        self._pop(1)

    def _use_cell(self, name: str, use: Use) -> Any:
        value = self._get_variable(name)
        if name in self.free:
            self.free[name].touch(use)
        elif name in self.frame.f_code.co_freevars:
            self.free[name] = Place(use, value, self.get_line(), repr(name))
        return value

    @_handles("LOAD_DEREF")
    def _load_cell(self, instruction: dis.Instruction) -> None:
        self._push(self._use_cell(instruction.argval, Use.READ))

    @_handles("STORE_DEREF")
    def _store_cell(self, instruction: dis.Instruction) -> None:
        self._use_cell(instruction.argval, self._store)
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
        self._pending = lambda: self._push(names and sys.modules.get(name, UNKNOWN))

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
        if instruction.opname == "BUILD_LIST" or not is_basic_index(values):
            self._push(Display(values))
        else:
            self._push(slice(*values) if "SLICE" in instruction.opname else values)

    @_handles("BUILD_MAP")
    def _build_map(self, instruction: dis.Instruction) -> None:
        self._push(Display(self._pop(2 * instruction.argval)))

    def _expand(self, value: Any) -> list[Any]:
        """What `*value` or `**value` gives, where that is known. No more is read."""
        if type(value) in (list, dict):
            self._log.add(value, CONTENTS)
            return [*value, *value.values()] if type(value) is dict else [*value]
        if issubclass(type(value), tuple):
            return [*tuple.__iter__(value)]
        self.accesses.escape([value])
        return [UNKNOWN]

    @_handles("LIST_EXTEND", "DICT_MERGE", "DICT_UPDATE")
    def _extend(self, instruction: dis.Instruction) -> None:
        if instruction.argval != 1:
            return self._escape_stack()
        target, source = self._pop(2)
        self._push(Display([*self._expand(target), *self._expand(source)]))

    @_handles("CALL_INTRINSIC_1")
    def _call_intrinsic(self, instruction: dis.Instruction) -> None:
        if instruction.argrepr != "INTRINSIC_LIST_TO_TUPLE":
            self._escape_stack()

    @_handles("UNPACK_SEQUENCE")
    def _unpack(self, instruction: dis.Instruction) -> None:
        (value,) = self._pop(1)
        if type(value) in (tuple, list) and len(value) == instruction.argval:
            self._stack += reversed(self._expand(value))
        else:
            self.accesses.escape([value])
            self._stack += [UNKNOWN] * instruction.argval

    # Operators

    @_handles("BINARY_OP", "COMPARE_OP", "UNARY_NEGATIVE", "UNARY_INVERT")
    def _compute(self, instruction: dis.Instruction) -> None:
        symbol = instruction.argrepr if instruction.opname == "BINARY_OP" else ""
        if symbol == "[]":
            return self._load_item(instruction)
        operands = self._pop(1 if instruction.opname.startswith("UNARY") else 2)
        if all(type(x) in ATOMS for x in operands):
            function: Any = _OPERATORS.get(symbol.rstrip("="))
            function = operator.neg if "NEGATIVE" in instruction.opname else function
            return self._push(evaluate(function, (*operands,)) if function else UNKNOWN)
        if symbol.endswith("="):
            self._log.add_change(operands[0])
        self._push(UNKNOWN)
        self._pending = lambda: self.accesses.escape(operands)

    @_handles("CONTAINS_OP")
    def _contain(self, _: dis.Instruction) -> None:
        key, owner = self._pop(2)
        self._push(UNKNOWN)
        self._pending = lambda: self.accesses.read_membership(key, owner)

    @_handles("FORMAT_VALUE", "FORMAT_SIMPLE")
    def _format(self, instruction: dis.Instruction) -> None:
        if instruction.arg or not is_key(self._stack[-1] if self._stack else UNKNOWN):
            return self._escape_stack()
        value = self._stack.pop()
        self._push(format(value) if type(value) in ATOMS else UNKNOWN)

    @_handles("BUILD_STRING")
    def _join(self, instruction: dis.Instruction) -> None:
        self._push(evaluate("".join, (self._pop(instruction.argval),)))

    @_handles("GET_ITER")
    def _iterate(self, _: dis.Instruction) -> None:
        (value,) = self._pop(1)
        # Each item goes to a variable, where its use is seen, unless it is unpacked.
        items = self._expand(value)
        self._log.escape([x for x in items if issubclass(type(x), tuple | list)])
        self._escape_stack()

    @_handles("TO_BOOL", "UNARY_NOT")
    def _test(self, _: dis.Instruction) -> None:
        self.accesses.read_truth(*self._pop(1))
        self._push(UNKNOWN)

    @_handles(*[name for name in dis.opmap if name.startswith("POP_JUMP")])
    def _branch(self, instruction: dis.Instruction) -> None:
        tested = self._pop(1)
        if not instruction.opname.endswith("NONE"):
            self.accesses.read_truth(*tested)

    # Attributes and items

    @_handles("LOAD_ATTR", "LOAD_METHOD")
    def _load_attribute(self, instruction: dis.Instruction) -> None:
        (owner,) = self._pop(1)
        name = instruction.argval
        self._pending = lambda: self._push(self.accesses.read_attribute(owner, name))

    @_handles("LOAD_SUPER_ATTR", "MATCH_CLASS")
    def _load_indirectly(self, instruction: dis.Instruction) -> None:
        is_match = instruction.opname == "MATCH_CLASS"
        for name in self._stack[-1] if is_match else [instruction.argval]:
            self._log.add_loose_name(name)
        self._escape_stack()

    @_handles("BINARY_SUBSCR", "BINARY_SLICE")
    def _load_item(self, instruction: dis.Instruction) -> None:
        if instruction.opname == "BINARY_SLICE":
            bounds = tuple(self._pop(2))
            self._push(slice(*bounds) if is_key(bounds) else UNKNOWN)
        owner, key = self._pop(2)
        self._pending = lambda: self._push(self.accesses.read_item(owner, key))

    @_handles("STORE_ATTR")
    def _store_attribute(self, instruction: dis.Instruction) -> None:
        _, owner = self._pop(2)
        self._log.add_store(owner, attribute(instruction.argval), self._store)

    @_handles("STORE_SUBSCR")
    def _store_item(self, _: dis.Instruction) -> None:
        value, owner, key = self._pop(3)
        self._log.add_change(owner)
        if is_key(key):
            self._log.add_store(owner, entry(key), self._store)
            self._log.add_store(owner, (operator.getitem, key), self._store)
        self._pending = lambda: self.accesses.escape([value])

    # Calls

    @_handles("KW_NAMES")
    def _name_keywords(self, _: dis.Instruction) -> None:
        self._has_keywords = True

    @_handles("CALL", "CALL_KW")
    def _call(self, instruction: dis.Instruction) -> None:
        has_names = instruction.opname == "CALL_KW"
        function, *arguments = self._pop(instruction.argval + 1 + has_names)
        is_positional = not (has_names or self._has_keywords)
        self._has_keywords = False
        if function is super:
            arguments.append(self._get_variable("__class__"))
        if (function is locals or function is vars) and not arguments:
            self._log.escape(list(self.frame.f_locals.values()))
            self._shares_locals = sys.version_info < (3, 13)
        self._start_call(function, arguments, is_positional)

    @_handles("CALL_FUNCTION_EX")
    def _call_unpacked(self, instruction: dis.Instruction) -> None:
        # From Python 3.14 on, a null stands for absent keywords.
        has_keywords = instruction.arg
        if has_keywords is None:
            has_keywords = self._instructions[self._previous].opname != "PUSH_NULL"
        function, *packs = self._pop(2 + has_keywords)
        self._start_call(function, [x for y in packs for x in self._expand(y)], False)

    def _start_call(self, function: Any, arguments: list[Any], is_plain: bool) -> None:
        if type(function) is types.BuiltinMethodType:
            self._log.add_change(function.__self__)
        read = self.accesses.read_call
        self._pending = lambda: self._push(read(function, arguments, is_plain))
