"""xarray's own operations, which see a named tensor as a `Variable`."""

from __future__ import annotations

import sys
from typing import Any

from .._core.errors import hides_frames
from .._core.tensor import Tensor


@hides_frames
def _as_variable(tensor: Tensor) -> Any:
    """Converts to a `Variable`, less unnamed dims of size 1, which only broadcast."""
    dims = enumerate(zip(tensor.names, tensor.shape, strict=True))
    spare = [dim for dim, (name, size) in dims if not name and size == 1]
    return tensor.squeeze(spare).to_xarray().variable


def _expose(name: str) -> None:
    def get(tensor: Tensor) -> Any:
        caller = sys._getframe(1)
        is_xarray = str(caller.f_globals.get("__name__")).startswith("xarray.")
        # Its constructors ask for some of these too, and can do without them.
        is_operand = name == "variable" or "broadcast" in caller.f_code.co_qualname
        has_dims = all(tensor.names) or is_operand
        if not (is_xarray and tensor.has_names() and has_dims):
            raise AttributeError(f"'Tensor' object has no attribute '{name}'")
        variable = _as_variable(tensor)
        return variable if name == "variable" else getattr(variable, name)

    setattr(Tensor, name, property(get))


# xarray matches dims by name only with an operand that has these attributes: the first
# for a DataArray or a Dataset, and the others for a Variable. No one else sees them.
for _name in ("variable", "dims", "data", "encoding", "set_dims"):
    _expose(_name)
