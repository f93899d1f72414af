"""Nested containers of tensors, as `jit` takes and returns them."""

from __future__ import annotations

import contextlib
import enum
import functools
import types
from collections import OrderedDict, defaultdict
from collections.abc import Callable, Iterable, Iterator
from typing import Any, NamedTuple

from .errors import hides_frames
from .exchange import is_foreign_array
from .tensor import Tensor


@functools.lru_cache(256)
def _get_slots(cls: Any) -> dict[str, Any]:
    return {
        name: member
        for base in reversed(cls.__mro__)
        if "__slots__" in vars(base)
        for name, member in vars(base).items()
        if isinstance(member, types.MemberDescriptorType)
    }


def get_attributes(value: Any) -> dict[str, Any]:
    """The attributes of an instance, from its dict and its slots."""
    cls: Any = type(value)
    found = {}
    if cls.__dictoffset__ and vars(value) is not value:
        found.update(vars(value))
        found.pop("__orig_class__", None)  # Only for type checkers.
    for name, slot in _get_slots(cls).items():
        with contextlib.suppress(AttributeError):
            found[name] = slot.__get__(value)
    return found


def split(value: Any, with_cached: bool = True) -> tuple[Any, Iterable[Any]] | None:
    """A container's layout, and its items and attributes. None for anything else."""
    cls = type(value)
    keys: object = None
    items: Iterable[Any] = ()
    if isinstance(value, tuple | list):
        keys, items = len(value), value
    elif isinstance(value, dict):
        keys, items = tuple([(type(key), key) for key in value]), value.values()
    elif not hasattr(cls, "__dataclass_fields__"):
        return None
    if cls is tuple or cls is list or cls is dict:
        return keys, items
    if isinstance(value, enum.Enum):
        return None
    attributes = get_attributes(value)
    if not with_cached:
        attributes = {
            name: item
            for name, item in attributes.items()
            if not isinstance(getattr(cls, name, None), functools.cached_property)
        }
    return (keys, tuple(attributes)), [*items, *attributes.values()]


def _refill(container: Any, layout: Any, items: list[Any]) -> Any:
    """A container like the given one, with other items and attributes.

    A subclass's constructor and setters may do anything, so none of them runs.
    """
    cls: Any = type(container)
    if cls is tuple or cls is list:
        return cls(items)
    if cls is dict:
        return dict(zip(container, items, strict=True))
    names = layout[1]
    count = len(items) - len(names)
    result: Any
    if isinstance(container, tuple):
        try:
            result = tuple.__new__(cls, items[:count])
        except TypeError:  # A class written in C, such as torch.Size.
            result = cls(items[:count])
    elif isinstance(container, list):
        result = list.__new__(cls)
        list.extend(result, items[:count])
    elif isinstance(container, dict):
        base: Any = OrderedDict if isinstance(container, OrderedDict) else dict
        result = base.__new__(cls)
        for key, item in zip(container, items[:count], strict=True):
            base.__setitem__(result, key, item)
        if isinstance(container, defaultdict):
            object.__setattr__(result, "default_factory", container.default_factory)
        if cls.__dictoffset__ and vars(container) is container:
            object.__setattr__(result, "__dict__", result)
    else:
        result = object.__new__(cls)
    for name, item in zip(names, items[count:], strict=True):
        if slot := _get_slots(cls).get(name):
            slot.__set__(result, item)
        else:
            vars(result)[name] = item
    return result


def map_leaves(function: Callable[[Any], Any], value: Any) -> Any:
    """Applies `function` to all that is not a container, depth first."""
    parts = None if isinstance(value, Tensor) else split(value)
    if parts is None:
        return function(value)
    return _refill(value, parts[0], [map_leaves(function, item) for item in parts[1]])


def list_steps(value: Any, layout: Any) -> list[str]:
    """How Python reaches each of a container's items and attributes."""
    keys: Any = range(len(value)) if isinstance(value, tuple | list) else ()
    steps = [f"[{key!r}]" for key in (value if isinstance(value, dict) else keys)]
    if isinstance(value, tuple) and hasattr(value, "_fields"):
        steps = [f".{name}" for name in value._fields]
    if type(value) not in (tuple, list, dict):
        steps += [f".{name}" for name in layout[1]]
    return steps


def _list_children(value: Any) -> tuple[Any, dict[Any, tuple[str, Any]]] | None:
    """A container's layout, and each child with its step, under what identifies it."""
    parts = None if isinstance(value, Tensor) else split(value, with_cached=False)
    if parts is None:
        return None
    steps = list_steps(value, parts[0])
    # Unlike their text, a dict's keys are unique.
    keys: list[Any] = [(key,) for key in value] if isinstance(value, dict) else []
    children = zip(steps, parts[1], strict=True)
    return parts[0], dict(zip(keys + steps[len(keys) :], children, strict=True))


def _map_trees(
    function: Callable[..., Any],
    trees: list[Any],
    is_leaf: Callable[[Any], bool] | None,
    path: str,
) -> Any:
    first, *others = trees
    if is_leaf and is_leaf(first):
        return function(*trees)
    found = _list_children(first)
    if found is None and first is not None:
        return function(*trees)
    layout, children = found or (None, {})
    columns = [children]
    for other in others:
        columns.append((_list_children(other) or (None, {}))[1])
        if type(other) is not type(first):
            difference = f"a {type(first).__name__} and a {type(other).__name__}"
        elif extra := children.keys() ^ columns[-1].keys():
            step = min((children | columns[-1])[key][0] for key in extra)
            difference = f"{step} in only one of them"
        else:
            continue
        raise ValueError(
            f"tree_map() needs trees of one structure, but {path} has {difference}"
        )
    items = [
        _map_trees(function, [x[key][1] for x in columns], is_leaf, path + step)
        for key, (step, _) in children.items()
    ]
    return None if first is None else _refill(first, layout, items)


@hides_frames
def tree_map(
    f: Callable[..., Any],
    tree: Any,
    *rest: Any,
    is_leaf: Callable[[Any], bool] | None = None,
) -> Any:
    """`tree` with `f` applied to each leaf, and to what `rest` have in its place.

    Tuples, lists, dicts and dataclasses are containers, except where `is_leaf` holds.
    As in JAX, None is an empty one, and dicts match by key.
    """
    return _map_trees(f, [tree, *rest], is_leaf, "tree")


class Leaf(NamedTuple):
    value: Any
    #: For each container on the way: a position, a key or an attribute, as in Python.
    path: tuple[str, ...]
    #: Sorts the leaves in an order that does not depend on that of a dict's keys.
    order: tuple[tuple[int, str], ...]


def list_leaves(value: Any) -> list[Leaf]:
    """The leaves with their paths, in the order of `map_leaves`."""
    return list(_walk(Leaf(value, (), ())))


def _walk(start: Leaf) -> Iterator[Leaf]:
    value, path, order = start
    parts = None if isinstance(value, Tensor) else split(value)
    if parts is None:
        yield start
        return
    steps = list_steps(value, parts[0])
    is_sortable = isinstance(value, dict) and all(type(x) in (str, int) for x in value)
    unordered = len(value) if is_sortable else 0
    for index, (step, item) in enumerate(zip(steps, parts[1], strict=True)):
        place = (0, step) if index < unordered else (index + 1, "")
        yield from _walk(Leaf(item, (*path, step), (*order, place)))


def is_array(value: object) -> bool:
    """Whether `value` is our tensor or another library's array."""
    return isinstance(value, Tensor) or is_foreign_array(value)


def _is_tensor(value: object) -> bool:
    return isinstance(value, Tensor)


def list_tensors(value: Any, counts: Callable[[Any], bool] = _is_tensor) -> list[Any]:
    """The leaves that count, by default our tensors, in the order of `map_leaves`."""
    tensors: list[Any] = []
    map_leaves(lambda x: tensors.append(x) if counts(x) else None, value)
    return tensors


def replace_tensors(
    value: Any, replacements: Iterable[Any], counts: Callable[[Any], bool] = _is_tensor
) -> Any:
    """`value` with the next replacement for each of `list_tensors(value, counts)`."""
    unused = iter(replacements)
    return map_leaves(lambda x: next(unused) if counts(x) else x, value)
