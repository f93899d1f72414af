"""Runs programs on the target that lit has put in NAMED_TARGET."""

import os

TARGET = os.environ.get("NAMED_TARGET", "cpu")


def each_order():
    """Makes each of the emulator's thread orders current; elsewhere there is one."""
    for order in ["forward", "reverse"][: 2 if TARGET == "cuda-emulated" else 1]:
        os.environ["NAMED_EMULATOR_ORDER"] = order
        yield order
