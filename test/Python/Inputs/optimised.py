"""`named_mlir`, but with the kernels for large tensors at any size."""

import named_mlir

named_mlir._dispatch.eager.SMALL = -1
globals().update({k: v for k, v in vars(named_mlir).items() if k[0] != "_"})
