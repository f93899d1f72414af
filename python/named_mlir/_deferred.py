"""The part of the API that is imported at its first use, to keep `import` fast.

Nothing that it imports may ask the package for one of these names, and none of them may
be a module that users import: either would let a thread see a half-imported API.
"""

from ._check.check import check as check
from ._check.report import Finding as Finding
from ._check.report import Report as Report
from ._check.specs import SpecError as SpecError
from ._interop.files import load_tensors as load_tensors
from ._interop.files import save_tensors as save_tensors
from ._interop.torch import to_torch as to_torch
from ._interop.torch import torch_backend as torch_backend
from ._jit.control import cond as cond
from ._jit.control import scan as scan
from ._jit.control import while_loop as while_loop
from ._jit.from_mlir import CompiledFunction as CompiledFunction
from ._jit.from_mlir import compile as compile
from ._jit.from_mlir import load as load
from ._jit.function import JitFunction as JitFunction
from ._jit.function import jit as jit
from ._jit.gather import from_local_part as from_local_part
from ._jit.sharded import get_rank as get_rank
from ._jit.sharded import get_world_size as get_world_size
from ._jit.sharded import local_part as local_part
from ._jit.transforms import grad as grad
from ._jit.transforms import value_and_grad as value_and_grad
from ._jit.transforms import vmap as vmap
from ._jit.vjp import vjp as vjp
from ._library.registry import register_op as register_op
from ._library.schema import Schema as Schema
from ._library.schema import SchemaArgument as SchemaArgument
from ._library.schema import SchemaError as SchemaError
from ._library.schema import SchemaType as SchemaType
from ._library.schema import parse_schema as parse_schema
