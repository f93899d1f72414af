"""The names by which pickles refer to this package's functions and classes.

A pickle opens in every later release, so a new one names only public objects, those
marked with `pickled_in`, and `_storage.restore`. Older ones also name private modules,
which `OLD_NAMES` stands in for.
"""

from __future__ import annotations

import functools
import importlib
import sys
from collections.abc import Callable, Iterable
from importlib.machinery import ModuleSpec
from types import FunctionType, ModuleType
from typing import Any, TypeVar

T = TypeVar("T")

_ROOT = "named_mlir"

#: What pickles may ask of each private module. Nothing may ever leave this table.
OLD_NAMES = {
    "_dispatch": "strict",
    "_files": "load_tensors save_tensors",
    "_jit": "JitFunction jit",
    "_numpy": "__array_function__ __array_ufunc__",
    "_ops.conversions": """__array__ __bool__ __copy__ __deepcopy__ __dlpack__
        __dlpack_device__ __float__ __format__ __index__ __int__ __reduce__ __repr__
        _clone _contiguous _copy_ _detach _detach_ _fill_ _item _numpy _to _to_xarray
        _tolist _type _type_as _zero_""",
    "_ops.indexing": """__getitem__ __iter__ __len__ __setitem__ _chunk _index_fill
        _masked_fill _masked_select _narrow _select _split _tensor_split _unbind""",
    "_ops.lookups": "_gather _index_add _index_select _scatter_add embedding one_hot",
    "_ops.moves": """_flip _movedim _reshape _roll _tril _triu _unsqueeze _unsqueeze_
        _view""",
    "_ops.naming": """_align_as _align_to _permute _refine_names _rename _rename_ _t _t_
        _transpose _transpose_""",
    "_ops.pointwise": """_add _addcdiv _addcmul _clamp _clamp_max _clamp_min _div
        _isclose _lerp _logit _nan_to_num _polygamma _positive _pow _rsub _square _sub
        _true_divide _where_method""",
    "_ops.products": """_addmm _addmv _baddbmm _bmm _contract _dot _matmul _mm _mv
        _outer""",
    "_ops.properties": """__contains__ _data_ptr _dim _element_size _equal _get_device
        _has_names _is_contiguous _is_floating_point _is_signed _numel _size _stride""",
    "_ops.reductions": "_argsort _kthvalue _logsumexp _mode _norm _sort _topk",
    "_ops.sampling": """_bernoulli _bernoulli_ _cauchy_ _exponential_ _geometric_
        _log_normal_ _normal_ _random_ _uniform_""",
    "_ops.shapes": """_diagonal _expand _expand_as _flatten _resize_ _resize_as_
        _squeeze _squeeze_ _unflatten""",
    "_parts": "get_rank get_world_size local_part",
    "_programs": "CompiledFunction compile load",
    "_random": "Generator manual_seed",
    "_registry": "register_op",
    "_schema": "AliasInfo Refinement SchemaArgument parse_schema",
    "_settings": "cache_info get_num_threads set_num_threads",
    "_tensor": "Tensor",
    "_torch": "to_torch",
    "_transforms": "_Gradient _run _run_batched grad value_and_grad vmap",
    "nn._layers": """batch_norm cross_entropy layer_norm mse_loss pad
        scaled_dot_product_attention""",
}

#: What `pickled_in` has marked, by name.
_private: dict[str, object] = {}


def publish(values: Iterable[Any]) -> None:
    """Makes public functions, classes and their methods pickle under the package."""
    for value in values:
        is_definition = isinstance(value, FunctionType | type)
        if is_definition and value.__module__.startswith(f"{_ROOT}._"):
            value.__module__ = _ROOT
        if isinstance(value, type):
            publish([x for x in vars(value).values() if type(x) is FunctionType])


def pickled_in(module: str) -> Callable[[T], T]:
    """Makes a private definition pickle under `module` of `OLD_NAMES`.

    It may then move freely, but its name, parameters and fields are stored data.
    """

    def mark(definition: Any) -> Any:
        definition.__module__ = f"{_ROOT}.{module}"
        _private[definition.__name__] = definition
        return definition

    return mark


def find_public(name: str) -> Any:
    """The function or class of this name in the package or in `nn.functional`."""
    package = importlib.import_module(_ROOT)
    return getattr(package, name, None) or getattr(package.nn.functional, name)


def find_old_name(module: str, name: str) -> object:
    """The present object that a pickle means. It serves as a module's `__getattr__`."""
    if name not in OLD_NAMES[module.removeprefix(f"{_ROOT}.")].split():
        raise AttributeError(f"module {module!r} has no attribute {name!r}")
    find_public("jit")  # Imports the deferred modules, which fill `_private`.
    if name in _private:
        return _private[name]
    if not name.startswith("_"):
        return find_public(name)
    method = name if name.startswith("__") else name[1:].removesuffix("_method")
    return getattr(find_public("Tensor"), method)


class _OldModules:
    """An importer that makes up the modules of `OLD_NAMES` which have no file."""

    def find_spec(self, name: str, *_: object) -> ModuleSpec | None:
        package, _dot, module = name.partition(".")
        is_old = package == _ROOT and module in OLD_NAMES
        return ModuleSpec(name, self) if is_old else None  # type: ignore[arg-type]

    def create_module(self, spec: ModuleSpec) -> None:
        return None

    def exec_module(self, module: ModuleType) -> None:
        vars(module)["__getattr__"] = functools.partial(find_old_name, module.__name__)


def serve_old_names() -> None:
    """Adds `OLD_NAMES` to the modules that are loaded, and to those that are gone."""
    importer = _OldModules()
    sys.meta_path.append(importer)
    for name in OLD_NAMES:
        if module := sys.modules.get(f"{_ROOT}.{name}"):
            importer.exec_module(module)
