# REQUIRES: mpi
# RUN: rm -rf %t && mkdir %t && cd %t && %python %s %mpiexec
"""How a job starts and ends: under other launchers, in a host, and when a rank goes."""

import contextlib
import ctypes
import os
import re
import signal
import subprocess
import sys
from pathlib import Path

import numpy as np

from Support import c_interface, capi, libraries
from Support.tools import refuse, run

PROGRAM = """
func.func @main() -> tensor<i32> {
  named.join program "count"
  %one = named.ones : tensor<i32>
  %count = named.all_reduce %one by sum : tensor<i32> -> tensor<i32>
  return %count : tensor<i32>
}
"""


def stall_launcher():
    """Keeps Hydra's proxy from running for a moment, as a busy machine does."""
    proxy = os.getppid()
    assert Path(f"/proc/{proxy}/comm").read_text() == "hydra_pmi_proxy\n"
    subprocess.Popen(
        ["sh", "-c", f"sleep 0.5; kill -CONT {proxy}"],
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
    )
    os.kill(proxy, signal.SIGSTOP)


def be_rank(how):
    goes = os.environ["PMI_RANK"] == "1"
    if how == "early" and goes:
        return
    if how == "host":
        mpi = ctypes.CDLL("libmpich.so.12")
        mpi.MPI_Init_thread(None, None, 3, ctypes.byref(ctypes.c_int()))
    count = capi.Function(PROGRAM, optimize=False)
    assert count() == [2]
    # A library has its own copy of the runtime, which joins the same job.
    loaded = c_interface.Function(Path("count.so"))
    assert (libraries.call(loaded) if goes else count()) == [2]
    if how == "host":
        mpi.MPI_Barrier(0x44000000)
    if goes and how == "raise":
        raise ValueError("its own mistake")
    if goes and how == "quit":
        os._exit(0)
    if goes and how == "quit-busy":
        stall_launcher()
        print("its last words", flush=True)
        os._exit(0)
    if goes and how == "quit-3":
        os._exit(3)
    if how == "caught":
        with contextlib.suppress(capi.Error):
            return None if goes else count()
        return
    if how == "refused":
        # The library tells the other rank of an argument too many.
        try:
            libraries.call(loaded, *[np.ones(1)] * goes)
        except c_interface.Error as error:
            assert ("rank 1 failed" in str(error)) != goes, error
            assert count() == [2]
            raise
    if goes and how == "kill":
        os.kill(os.getpid(), signal.SIGKILL)
    try:
        if not goes:
            libraries.call(loaded)
    finally:
        if how == "host":
            mpi.MPI_Finalize()
            try:
                count()
            except capi.Error as error:
                print(error, flush=True)


if "PMI_RANK" in os.environ:
    sys.exit(be_rank(sys.argv[1]))

MPIEXEC = [*sys.argv[1:], "-n", "2"]
Path("count.mlir").write_text(PROGRAM)
run("named-compile", "count.mlir", "-o", "count.so")

RUN = "named-run", "count.mlir"
run(*MPIEXEC, "sh", "-c", "named-run count.mlir --output $PMI_RANK.npy")
run(*MPIEXEC, "sh", "-c", "RANK=$PMI_RANK WORLD_SIZE=2 named-run count.mlir")
assert np.load("0.npy") == np.load("1.npy") == 2

for how, *says in [
    ("exit", "rank 1 has exited"),
    ("raise", "rank 1 has exited", "its own mistake"),
    ("kill", "signal 9"),
    ("quit", "a rank has quit without leaving the job"),
    ("quit-3",),
    ("caught", "has exited while others were in a sharded call"),
    ("refused", "rank 1 failed: ", "takes 0 argument(s)"),
    ("early", "another rank has exited before it joined the job"),
    ("host", "rank 1 has exited", "MPI has been finalised"),
]:
    command = [*MPIEXEC, sys.executable, __file__, how]
    job = subprocess.run(command, capture_output=True, text=True)
    # 124 is the status of `timeout`.
    assert job.returncode not in (0, 124), job
    assert all(words in job.stdout + job.stderr for words in says), job

# `mpiexec` may drop what reaches it after an abort, so the output must come first.
command = [*MPIEXEC, "-verbose", sys.executable, __file__, "quit-busy"]
log = subprocess.run(
    command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True
).stdout
abort = re.search(r"\[mpiexec@[^\n]*cmd=abort", log)
assert abort, log
for words in "its last words", "a rank has quit without leaving the job":
    assert words in log[: abort.start()], log

# One rank needs no MPI; several never run as if each were alone.
MISSING = {"NAMED_MPI_LIBRARY": "./missing.so"}
for variables in (
    {},
    {"PMI_SIZE": "1"},
    {"OMPI_COMM_WORLD_SIZE": "1"},
    {"RANK": "0", "WORLD_SIZE": "1"},
):
    run(*RUN, env=os.environ | MISSING | variables)
for variables, says in [
    ({"PMI_SIZE": "2"} | MISSING, "cannot load NAMED_MPI_LIBRARY: ./missing.so"),
    ({"PMI_SIZE": "2", "NAMED_MPI_LIBRARY": "libm.so.6"}, "has no MPI_Initialized"),
    ({"PMI_SIZE": "two"}, "PMI_SIZE must be a number of ranks"),
    ({"PMI_SIZE": "2", "PMI_FD": "99"}, "but not its connection to mpiexec"),
    ({"OMPI_COMM_WORLD_SIZE": "2"}, "Open MPI's launcher started this process"),
    ({"RANK": "1", "WORLD_SIZE": "2"}, "torchrun or the like started this process"),
    ({"RANK": "1", "WORLD_SIZE": "2", "SLURM_STEP_NUM_TASKS": "1"}, "torchrun"),
    ({"SLURM_STEP_NUM_TASKS": "2"}, "MPICH finds 1 rank(s)"),
]:
    refuse(*RUN, says=says, env=os.environ | {"UCX_TLS": "self,sm"} | variables)
