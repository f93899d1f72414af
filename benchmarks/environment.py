"""The settings that libraries read as a process starts, made the same for all."""

import os
import sys
from pathlib import Path

import numpy as np

ROOT = Path(__file__).resolve().parents[1]

# A heap that keeps its pages from call to call, as ours does, for every thread. Fresh
# pages would cost a peer more than its arithmetic.
HEAP = {"mmap_max": 0, "trim_threshold": 1 << 36, "hugetlb": 1, "arena_max": 1}
WARM_BYTES = 2 << 30

# These would take the choice of kernels from a library, or bind its threads.
UNSET = [
    *("OPENBLAS_CORETYPE", "OPENBLAS_L2_SIZE", "ATEN_CPU_CAPABILITY", "XLA_FLAGS"),
    *("MKL_ENABLE_INSTRUCTIONS", "MKL_CBWR", "ONEDNN_MAX_CPU_ISA", "NAMED_TARGET"),
    *("OMP_WAIT_POLICY", "OMP_PROC_BIND", "KMP_AFFINITY"),
]


def make_environment(threads: int) -> dict[str, str]:
    counts = [f"{x}_NUM_THREADS" for x in ("NAMED", "OMP", "MKL", "OPENBLAS")]
    return {
        **{name: value for name, value in os.environ.items() if name not in UNSET},
        **dict.fromkeys([*counts, "PJRT_NPROC"], str(threads)),
        "GLIBC_TUNABLES": ":".join(f"glibc.malloc.{k}={v}" for k, v in HEAP.items()),
        # Idle threads spin for some 20 ms: all through a turn, but not long after it.
        "KMP_BLOCKTIME": "20",
        "OPENBLAS_THREAD_TIMEOUT": "26",
        # Its cache would serve kernels for one thread to a run with two.
        "TORCHINDUCTOR_CACHE_DIR": str(ROOT / ".cache" / f"inductor-{threads}"),
        "TORCHINDUCTOR_COMPILE_THREADS": "1",
    }


def enter(threads: int) -> None:
    """Starts this program again, unless it has the settings and that many processors.

    XLA has threads that no setting limits, so the process is confined.
    """
    processors = sorted(os.sched_getaffinity(0))
    if threads > len(processors):
        raise RuntimeError(f"{threads} threads need more than {len(processors)} cores")
    environment = make_environment(threads)
    if environment != dict(os.environ) or threads < len(processors):
        os.sched_setaffinity(0, processors[-threads:])
        os.execve(sys.executable, sys.orig_argv, environment)


def warm_heap() -> None:
    """Aligned blocks creep up the heap for many calls before they are reused."""
    np.ones(WARM_BYTES, np.uint8)


def with_usual_heap() -> dict[str, str]:
    """The variables for a child that measures memory or a start."""
    return {name: x for name, x in os.environ.items() if name != "GLIBC_TUNABLES"}


def name_processor() -> str:
    lines = Path("/proc/cpuinfo").read_text().split("\n\n")[0].splitlines()
    facts = {k.strip(): v.strip() for k, _, v in (x.partition(":") for x in lines)}
    if "model name" not in facts:
        return os.uname().machine
    family, model = facts.get("cpu family"), facts.get("model")
    return f"{facts['model name']} (family {family}, model {model})"


def read_status(key: str) -> int:
    """One of this process's memory figures, such as VmHWM, in bytes."""
    status = Path("/proc/self/status").read_text()
    return int(status.partition(f"{key}:")[2].split()[0]) << 10
