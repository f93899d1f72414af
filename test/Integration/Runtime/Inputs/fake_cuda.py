"""A libcuda.so.1 that records what it is asked and runs no kernel."""

import ctypes
import re
from ctypes import c_int, c_uint64

from Support.tools import run

HANDLER = ctypes.CFUNCTYPE(c_int, ctypes.c_char_p, ctypes.POINTER(c_uint64))
TEXT = ctypes.create_string_buffer(b"a fake error")
CONTEXT = 0xC0


def build(compiler, root, folder):
    """Each function that the runtime names hands its arguments to `handler`."""
    header = (root / "include/named/Runtime/CUDA/CudaDriver.h").read_text()
    source = "typedef unsigned long W; int (*handler)(const char *, W *);\n"
    for symbol, types in re.findall(r"\b(cu[A-Z]\w+),[\s\\]*\(([^)]*)\)", header):
        types = re.findall(r"\w[^,]*", types)
        narrow = "int", "unsigned", "DeviceAttribute", "FunctionAttribute", "Result"
        taken = [f"{'int' if t in narrow else 'W'} a{i}" for i, t in enumerate(types)]
        values = "".join(f"a{i}, " for i in range(len(types)))
        source += (
            f"int {symbol}({', '.join(taken) or 'void'}) "
            f'{{ return handler("{symbol}", (W[]){{{values}0}}); }}\n'
        )
    folder.mkdir(parents=True, exist_ok=True)
    flags = "-shared", "-fPIC", "-Wl,-soname,libcuda.so.1", "-xc", "-"
    run(compiler, *flags, "-o", folder / "libcuda.so.1", input=source.encode())


class FakeCUDA:
    """Once this exists, the process loads no other driver.

    `calls` lists names and arguments. `failures` maps a name to its result.
    """

    def __init__(self, folder, version=13000, devices=1, capability=90):
        self.version, self.devices, self.capability = version, devices, capability
        self.calls, self.failures, self.memory = [], {}, {}
        self.total_bytes = 80 << 20
        self.depth = self.capturing = 0
        self.ptx = ""
        self.handler = HANDLER(self.handle)
        library = ctypes.CDLL(str(folder / "libcuda.so.1"))
        slot = ctypes.c_void_p.in_dll(library, "handler")
        slot.value = ctypes.cast(self.handler, ctypes.c_void_p).value

    def take_calls(self):
        calls, self.calls = self.calls, []
        return calls

    def take_names(self):
        return [name for name, _ in self.take_calls()]

    def handle(self, symbol, pointer):
        name = symbol.decode().removeprefix("cu").removesuffix("_v2")
        count = 11 if name == "LaunchKernel" else 5
        a = pointer[:count]
        self.calls.append((name, a))
        if name == "CtxPopCurrent":
            self.depth -= 1
        if name == "ModuleLoadDataEx":
            self.ptx = ctypes.string_at(a[1]).decode()
        if name in self.failures:
            if name == "ModuleLoadDataEx":
                self.write_log(*a[2:])
            return self.failures[name]
        if name == "CtxPushCurrent":
            self.depth += 1
        if name.startswith(("Mem", "Module", "Stream", "Launch")) and not self.depth:
            return 201
        if name == "MemAlloc":
            if sum(map(len, self.memory.values())) + a[1] > self.total_bytes:
                return 2
            block = ctypes.create_string_buffer(a[1])
            self.memory[ctypes.addressof(block)] = block
            c_uint64.from_address(a[0]).value = ctypes.addressof(block)
        if name == "MemFree":
            del self.memory[a[0]]
        for type_, index, value in self.answer(name, a):
            type_.from_address(a[index]).value = value
        return 0

    def answer(self, name, a):
        major, minor = divmod(self.capability, 10)
        return {
            "DriverGetVersion": [(c_int, 0, self.version)],
            "GetErrorString": [(c_uint64, 1, ctypes.addressof(TEXT))],
            "DeviceGetCount": [(c_int, 0, self.devices)],
            "DeviceGetName": [(ctypes.c_char * 5, 0, b"Fake")],
            "DeviceGetAttribute": [
                (c_int, 0, {75: major, 76: minor}.get(a[1], 99 << 10))
            ],
            "DeviceTotalMem": [(c_uint64, 0, self.total_bytes)],
            "DevicePrimaryCtxRetain": [(c_uint64, 0, CONTEXT)],
            "StreamIsCapturing": [(c_int, 1, self.capturing)],
            "StreamGetId": [(c_uint64, 1, a[0] + 1)],
            "MemGetInfo": [(c_uint64, 0, 3 << 20), (c_uint64, 1, self.total_bytes)],
            "ModuleLoadDataEx": [(c_uint64, 0, 1)],
            "ModuleGetFunction": [(c_uint64, 0, 1)],
        }.get(name, [])

    def write_log(self, count, keys, values):
        keys = (c_int * count).from_address(keys)
        options = dict(zip(keys, (c_uint64 * count).from_address(values), strict=True))
        (ctypes.c_char * options[6]).from_address(options[5]).value = b"the JIT's log"
