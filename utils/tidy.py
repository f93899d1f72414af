"""Runs clang-tidy on the given sources, skipping those that it has already passed.

A pass is remembered under a hash of all that decides it: clang-tidy's version and
configuration, the compile command, and the text of the source and of every header that
it includes. The checkout's own path is left out, so checkouts share the cache. The
headers are those that Ninja recorded, so the build must be up to date.
"""

import functools
import hashlib
import json
import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

TIDY = "clang-tidy-22"
ROOT = Path(__file__).resolve().parents[1]
BUILD = ROOT / "build"
CACHE = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "named-tidy"


def read_output(*command: str) -> str:
    return subprocess.check_output(command, cwd=BUILD, text=True)


@functools.cache
def describe_file(name: str) -> str:
    path = (BUILD / name).resolve()
    digest = hashlib.sha256(path.read_bytes()).hexdigest()
    # Without the root, these sort alike in every checkout.
    return f"{str(path).removeprefix(str(ROOT))} {digest}"


def compute_key(source: Path, command: str, version: str) -> str:
    target = command.split(" -o ")[1].split()[0]
    status, *inputs = read_output("ninja", "-t", "deps", target).strip().splitlines()
    if not status.endswith("(VALID)"):
        sys.exit(f"{source}: error: not built; run utils/setup")
    parts = [
        version,
        command,
        read_output(TIDY, "--dump-config", str(source), "--"),
        *sorted(describe_file(name.strip()) for name in inputs),
    ]
    return hashlib.sha256("\n".join(parts).replace(str(ROOT), "").encode()).hexdigest()


def check(source: Path, command: str, version: str) -> bool:
    stamp = CACHE / compute_key(source, command, version)
    if stamp.exists():
        return True
    result = subprocess.run(
        [TIDY, "--quiet", "-p", BUILD, source], capture_output=True, text=True
    )
    if result.returncode != 0:
        print(result.stdout + result.stderr, flush=True)
        return False
    stamp.touch()
    return True


def main() -> None:
    database = json.loads((BUILD / "compile_commands.json").read_text())
    commands = {Path(entry["file"]).resolve(): entry["command"] for entry in database}
    sources = [Path(name).resolve() for name in sys.argv[1:]]
    for source in sources:
        if source not in commands:
            sys.exit(f"{source}: error: no CMake target compiles this file")
    version = read_output(TIDY, "--version").split("Host CPU")[0]
    CACHE.mkdir(parents=True, exist_ok=True)
    with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        passed = list(pool.map(lambda s: check(s, commands[s], version), sources))
    sys.exit(not all(passed))


if __name__ == "__main__":
    main()
