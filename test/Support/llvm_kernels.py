"""Runs hand-written kernels on the device of NAMED_TARGET."""

import subprocess

import numpy as np

from Support import capi
from Support.targets import TARGET

BARRIER = "call void @llvm.nvvm.barrier.cta.sync.aligned.all(i32 0)"
SCALARS = {"int32": "i32", "int64": "i64", "float32": "float", "bool": "i1"}


def assemble(text):
    """What the driver loads, from LLVM IR."""
    real = TARGET == "cuda"
    command = ["llc", "-mcpu=sm_80", "-mattr=+ptx80"] if real else ["llvm-as"]
    module = 'target triple = "nvptx64-nvidia-cuda"\n' + text
    return subprocess.run(
        command, input=module.encode(), stdout=subprocess.PIPE, check=True
    ).stdout


def run(
    body, *values, blocks=1, threads=32, shared=0, chip="", attributes="", beside=""
):
    """Returns each array of `values` as the kernel has left it.

    `body` is LLVM IR that sees the values as %a, %b, ..., with arrays as pointers,
    and %thread, %block and @shared. `beside` is more of the module.
    """
    target = capi.Target(chip=chip)
    arguments = [target.upload(v) if isinstance(v, np.ndarray) else v for v in values]
    parameters = ", ".join(
        f"{SCALARS[v.dtype.name] if isinstance(v, np.generic) else 'ptr'} %{name}"
        for name, v in zip("abcd", values, strict=False)
    )
    image = assemble(f"""
        @shared = external addrspace(3) global [0 x i8], align 16
        {beside}
        define ptx_kernel void @k({parameters}) {attributes} {{
          %thread = call i32 @llvm.nvvm.read.ptx.sreg.tid.x()
          %block = call i32 @llvm.nvvm.read.ptx.sreg.ctaid.x()
          {body}
          ret void
        }}""")
    target.launch(image, "k", arguments, blocks, threads, shared)
    return [a.numpy() for a in arguments if isinstance(a, capi.DeviceArray)]
