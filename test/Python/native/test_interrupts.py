"""Ctrl-C ends a compilation, and a second one a call. Neither would end by itself."""

import os
import pty
import signal
import subprocess
import sys
import threading
import time

import named_mlir as nm
import numpy as np
import pytest

from checks import raises, resident_bytes, same
from Support.tools import run

pytestmark = [pytest.mark.usefixtures("in_tmp_path"), pytest.mark.own_process]


ENDLESS = """
func.func @main(%x: tensor<f32>) -> tensor<f32> {
  %y = scf.while (%a = %x) : (tensor<f32>) -> tensor<f32> {
    %value = tensor.extract %a[] : tensor<f32>
    %goes_on = arith.cmpf oeq, %value, %value : f32
    scf.condition(%goes_on) %a : tensor<f32>
  } do {
  ^bb0(%a: tensor<f32>):
    %b = named.sin %a : tensor<f32> -> tensor<f32>
    scf.yield %b : tensor<f32>
  }
  return %y : tensor<f32>
}
"""


def press(times):
    """From another thread, once this one has used another tenth of a second."""
    clock = time.pthread_getcpuclockid(threading.get_ident())

    def wait_and_press():
        start = time.clock_gettime(clock)
        while time.clock_gettime(clock) < start + 0.1:
            time.sleep(0.01)
        for _ in range(times):
            os.kill(os.getpid(), signal.SIGINT)
            time.sleep(0.2)

    thread = threading.Thread(target=wait_and_press)
    thread.start()
    return thread


def test_a_second_press_ends_a_call():
    def pairs(x):
        large = (x[:, None] * x[:8]).flip(0).cumsum(0)
        return (large[:, 0, None] * x).sin().sum() + large.sum()

    def by_names(x):
        return pairs(x.rename(None))

    compiled, endless = nm.jit(by_names, dynamic="N"), nm.compile(ENDLESS)
    a = np.linspace(0, 1, 9, dtype="f")
    large = np.cumsum(np.outer(a, a[:8])[::-1], 0)
    expected = np.sin(large[:, :1] * a).sum() + large.sum()
    small, huge = nm.tensor(a, names=["N"]), nm.ones(4_000_000, names=["N"])
    same(compiled(small), expected)
    used = []
    for threads in (1, 3, 3, 3):
        nm.set_num_threads(threads)
        # As a notebook does before each cell.
        signal.signal(signal.SIGINT, signal.default_int_handler)
        time.sleep(0.05)
        for function, argument in [(compiled, huge), (endless, nm.ones(()))]:
            thread = press(2)
            with raises(KeyboardInterrupt):
                function(argument)
            thread.join()
        same(compiled(small), expected)
        used.append(resident_bytes())
    assert used[-1] - used[1] < 64 << 20, used


def start(code, **options):
    prelude = (
        "import signal, named_mlir as nm\n"
        "signal.signal(signal.SIGINT, signal.default_int_handler)\n"
    )
    return subprocess.Popen(
        [sys.executable, "-c", prelude + code],
        stdout=subprocess.PIPE,
        text=True,
        env=os.environ | {"NAMED_CACHE_SIZE": "0", "NAMED_TARGET": "cpu"},
        **options,
    )


def test_a_call_that_cannot_be_stopped_ends_the_process():
    name = f"endless-{os.getpid()}.so"
    run("named-compile", "-", "-o", name, input=ENDLESS.encode())
    code = f"f, x = nm.load('{name}'), nm.ones(()); print(flush=True); f(x)"
    child = start(code, stderr=subprocess.PIPE)
    child.stdout.readline()
    for _ in range(2):
        time.sleep(1)
        assert child.poll() is None
        child.send_signal(signal.SIGINT)
    assert "Ctrl-C ends the process" in child.communicate(timeout=60)[1]
    assert child.returncode == -signal.SIGINT


def test_a_long_compilation_says_so_and_can_be_ended():
    code = """
def chain(x):
    for step in range(6000):
        x = x.softmax(step % 2) * step
    return x
try:
    nm.jit(chain)(nm.ones(64, 64))
except KeyboardInterrupt:
    print(nm.cache_info()["compiled"], (nm.ones(2) + 1).tolist())
"""
    ours, theirs = pty.openpty()
    child = start(code, stderr=theirs)
    os.close(theirs)
    assert b"still compiling" in os.read(ours, 1000)
    child.send_signal(signal.SIGINT)
    # Only `ones` has been compiled.
    assert child.communicate(timeout=60)[0] == "1 [2.0, 2.0]\n"
    assert child.returncode == 0


def test_the_tools_say_so_too():
    def chain(x):
        for step in range(6000):
            x = x.softmax(step % 2) * step
        return x

    with open("chain.mlir", "w") as file:
        file.write(nm.jit(chain).mlir(nm.ones(64, 64)))
    for command in (["named-run"], ["named-compile", "-o", "chain.so"]):
        ours, theirs = pty.openpty()
        child = subprocess.Popen([*command, "chain.mlir"], stderr=theirs)
        os.close(theirs)
        assert f"{command[0]}: still compiling" in os.read(ours, 1000).decode()
        child.terminate()
        assert child.wait() != 0
