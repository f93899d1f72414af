"""Runs programs on the target that lit has put in NAMED_TARGET."""

import functools
import os
import tempfile

from Support import capi
from Support.tools import run

TARGET = os.environ.get("NAMED_TARGET", "cpu")


def each_order():
    """Makes each of the emulator's thread orders current; elsewhere there is one."""
    for order in ["forward", "reverse"][: 2 if TARGET == "cuda-emulated" else 1]:
        os.environ["NAMED_EMULATOR_ORDER"] = order
        yield order


@functools.cache
def assemble(ptxas, text, entry, chip, tf32):
    """Takes a program through what the emulator skips: the PTX back end, and ptxas."""
    flags = f"--entry={entry}", f"--chip={chip}", *["--tf32"] * tf32
    ptx = run("named-compile", "-", "--emit=ptx", "-o=-", *flags, input=text.encode())
    if ".entry" in ptx:
        with tempfile.TemporaryDirectory() as folder:
            run(
                ptxas, f"-arch={chip}", "-o", f"{folder}/cubin", "-", input=ptx.encode()
            )


class Function(capi.Function):
    """A call runs in each thread order, which must not change a bit of its results."""

    def __init__(self, text, entry="main", *arguments, **options):
        super().__init__(text, entry, *arguments, **options)
        ptxas = os.environ.get("NAMED_TEST_PTXAS")
        if ptxas and TARGET == "cuda-emulated":
            chip, tf32 = options.get("chip") or "sm_80", options.get("tf32", False)
            assemble(ptxas, text, entry, chip, tf32)

    def __call__(self, *arguments, **options):
        call = super().__call__
        held = self.target.count_device_buffers()
        first, *others = [call(*arguments, **options) for _ in each_order()]
        for results in others:
            for index, (a, b) in enumerate(zip(first, results, strict=True)):
                assert a.tobytes() == b.tobytes(), ("order matters", index, a, b)
        assert self.target.count_device_buffers() == held
        assert capi.count_forgotten_buffers() == 0
        return first
