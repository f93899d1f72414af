# RUN: %python %s %t %cc %root
"""What the runtime asks of NVIDIA's driver, and what it makes of each failure."""

import sys
from pathlib import Path

import numpy as np
from Inputs.fake_cuda import CONTEXT, FakeCUDA, build

from Support import capi
from Support.tools import run

PROGRAM = """
func.func @main(%x: tensor<?xf32>) -> tensor<?xf32> {
  %y = named.neg %x : tensor<?xf32> -> tensor<?xf32>
  return %y : tensor<?xf32>
}
func.func @everything(%x: tensor<64xf32>, %b: tensor<3xi8>, %s: i8, %i: index)
    -> (tensor<64xf32>, tensor<64xf32>, tensor<3xi8>, f32) {
  %table = arith.constant dense<[TABLE]> : tensor<64xf32>
  %y = arith.addf %x, %table : tensor<64xf32>
  %e = tensor.extract %y[%i] : tensor<64xf32>
  %c = tensor.insert %s into %b[%i] : tensor<3xi8>
  return %y, %x, %c, %e : tensor<64xf32>, tensor<64xf32>, tensor<3xi8>, f32
}
""".replace("TABLE", ", ".join(f"{i}.0" for i in range(64)))
X = np.zeros(1000, np.float32)


def refuse(action, *phrases):
    try:
        action()
    except capi.Error as error:
        assert all(phrase in str(error) for phrase in phrases), (phrases, error)
    else:
        raise AssertionError(f"no error: {phrases}")


def open_target():
    return capi.Target("cuda")


def check_old_driver(cuda):
    cuda.version = 11080
    refuse(open_target, "is for CUDA 11.8; update it to one for CUDA 12.0")


def check_stub(cuda):
    cuda.failures["DriverGetVersion"] = 34
    refuse(open_target, "the CUDA toolkit's stub", "LD_LIBRARY_PATH")


def check_opening(cuda):
    cuda.failures = {"Init": 100}
    refuse(open_target, "found no CUDA device", "CUDA_VISIBLE_DEVICES")
    cuda.failures, cuda.devices = {}, 0
    refuse(open_target, "found no CUDA device")
    cuda.devices = 1
    queries = "GetCount", "Get", "GetName", "GetAttribute", "TotalMem"
    for name in ["Init", "DevicePrimaryCtxRetain", *(f"Device{q}" for q in queries)]:
        cuda.failures = {name: 803}
        refuse(open_target, "a fake error (CUDA error 803)")
    cuda.failures, cuda.capability = {}, 75
    refuse(open_target, "(Fake) is sm_75, but kernels need sm_80 or later")


def check_chips(cuda):
    cuda.capability = 103
    function = capi.Function(PROGRAM, target="cuda")
    cuda.failures = {"ModuleLoadDataEx": 222}
    refuse(lambda: function(X), "CUDA 13.0, which is too old", "the JIT's log")
    cuda.failures = {}
    function(X)
    assert ".target sm_100\n" in cuda.ptx
    newer = capi.Function(PROGRAM, target="cuda", chip="sm_120")
    refuse(lambda: newer(X), "compiled for sm_120, but CUDA device 0 (Fake) is sm_103")


def check_warm_call(cuda):
    function = capi.Function(PROGRAM, target="cuda")
    x = function.target.upload(X, stream=7)
    function.on_device(x, stream=7)
    cuda.take_calls()
    function.on_device(x, stream=7)
    calls = cuda.take_calls()
    assert [name for name, _ in calls] == [
        "CtxPushCurrent",
        "StreamIsCapturing",
        "StreamGetId",
        "LaunchKernel",
        "CtxPopCurrent",
    ], calls
    assert calls[0][1][0] == CONTEXT and calls[3][1][8] == 7

    function(x, stream=7)
    assert cuda.take_names()[-3:-1] == ["MemcpyDtoHAsync", "StreamSynchronize"]
    cuda.capturing = 1
    refuse(lambda: function(x), "CUDA graph")
    cuda.take_calls()
    function = None
    assert cuda.take_names()[1:-1] == ["CtxSynchronize", "ModuleUnload"]


def check_pool(cuda):
    function = capi.Function(PROGRAM, target="cuda")
    upload = function.target.upload
    first = upload(X, stream=1).address
    assert upload(X, stream=2).address != first
    assert upload(X[:-1], stream=1).address == first

    # Another stream may still be reading it.
    x = upload(X, stream=1)
    function.on_device(x, stream=2)
    assert "CtxSynchronize" not in cuda.take_names()
    del x
    assert "CtxSynchronize" in cuda.take_names()

    def allocate(mib, stream=0):
        return upload(np.empty(mib << 20, np.int8), stream)

    for stream in range(40):
        allocate(1, stream)
    assert sum(map(len, cuda.memory.values())) <= cuda.total_bytes // 8
    cuda.take_calls()
    large = allocate(78)
    names = cuda.take_names()
    assert names.index("CtxSynchronize") < names.index("MemFree")
    refuse(lambda: allocate(4), "out of memory on the device, which has 3 of 80 MiB")
    del large
    assert not cuda.memory


def check_every_result(cuda):
    def prepare():
        return capi.Function(PROGRAM, "everything", target="cuda")

    def call(function, stream):
        function(X[:64], np.zeros(3, np.int8), np.int8(1), 0, stream=stream)

    function = prepare()
    cuda.take_calls()
    call(function, 0)
    names = dict.fromkeys(cuda.take_names())
    assert {"MemcpyHtoDAsync", "MemcpyDtoDAsync", "MemsetD8Async"} < set(names)
    for stream, name in enumerate(names, 1):
        if name.startswith("Module"):
            function = prepare()
        cuda.failures = {name: 999}
        refuse(lambda f=function, s=stream: call(f, s), "(CUDA error 999)")
        cuda.failures = {}
        assert function.target.count_device_buffers() == 0, name
        assert capi.count_live_buffers() == 0 and cuda.depth == 0, name


# A process loads its driver and opens its device only once.
folder = Path(sys.argv[1])
if len(sys.argv) == 3:
    fake = FakeCUDA(folder)
    globals()[sys.argv[2]](fake)
    assert fake.depth == 0
else:
    build(sys.argv[2], Path(sys.argv[3]), folder)
    for check in [name for name in globals() if name.startswith("check_")]:
        run(sys.executable, __file__, folder, check)
