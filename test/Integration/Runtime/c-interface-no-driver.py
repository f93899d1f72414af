# REQUIRES: ptxas
# RUN: rm -rf %t && mkdir %t && cd %t && touch libcuda.so.1
# RUN: env LD_LIBRARY_PATH=%t %python %s
"""A library for CUDA loads and describes itself without a driver, and a call says
what to do. The empty libcuda.so.1 hides any real one."""

import numpy as np

from Support.c_interface import UNAVAILABLE
from Support.libraries import build, refuse_call
from Support.tools import refuse

PROGRAM = """
!x = tensor<?xf32, #named.dims<N>>
func.func @main(%x: !x) -> !x {
  %y = named.exp %x : !x -> !x
  return %y : !x
}
"""
function = build(PROGRAM, "--target=cuda")
assert function.description.arguments[0].names[0] == b"N"
for says in ["no NVIDIA driver was found", "install NVIDIA's driver"]:
    refuse_call(function, np.ones(3, "f4"), says=says, status=UNAVAILABLE)

command = ["named-compile", "-", "-o=x.so", "--target=cuda", "--chip=sm_35"]
refuse(*command, input=PROGRAM.encode(), says="unknown chip 'sm_35'; choose")
