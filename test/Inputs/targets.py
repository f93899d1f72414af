"""Runs programs on the target that lit has put in NAMED_TARGET."""

import os

import driver

TARGET = os.environ.get("NAMED_TARGET", "cpu")


def each_order():
    """Makes each of the emulator's thread orders current; elsewhere there is one."""
    for order in ["forward", "reverse"][: 2 if TARGET == "cuda-emulated" else 1]:
        os.environ["NAMED_EMULATOR_ORDER"] = order
        yield order


class Function(driver.Function):
    """A call runs in each thread order, which must not change a bit of its results."""

    def __call__(self, *arguments, **options):
        call = super().__call__
        held = self.target.count_device_buffers()
        first, *others = [call(*arguments, **options) for _ in each_order()]
        for results in others:
            for index, (a, b) in enumerate(zip(first, results, strict=True)):
                assert a.tobytes() == b.tobytes(), ("order matters", index, a, b)
        assert self.target.count_device_buffers() == held
        assert driver.count_forgotten_buffers() == 0
        return first
