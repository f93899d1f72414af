"""Packs compiled libraries and the script that checks and times them into a folder.

    .venv/bin/python benchmarks/gpu/pack.py FOLDER [--chip sm_90] [--only REGEX]

On a machine with a GPU, Python, NumPy and PyTorch, run `python FOLDER/run.py`.
"""

import argparse
import json
import os
import re
import shutil
import subprocess
import sys
import tempfile
import zipfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from cases import CASES, Case
from notation import Sizes

HERE = Path(__file__).resolve().parent
BUILD = Path(os.environ.get("NAMED_BUILD_DIR", HERE.parents[1] / "build"))
MAX_BYTES = 40 << 20


def build(case: Case, sizes: Sizes, output: Path, options: argparse.Namespace) -> str:
    """Returns the compiler's message if it fails."""
    source = output.with_suffix(".mlir")
    source.write_text(case.program.write(sizes))
    command = [str(BUILD / "bin" / "named-compile"), source.name, "-o", output.name]
    if options.target == "cuda":
        command += ["--target", "cuda", "--chip", options.chip, *case.flags]
    result = subprocess.run(command, cwd=output.parent, capture_output=True, text=True)
    if result.returncode == 0:
        return ""
    return f"{output.stem} did not compile:\n{result.stderr}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("folder", type=Path, help="a new folder, or an earlier pack")
    parser.add_argument("--target", choices=["cuda", "cpu"], default="cuda")
    parser.add_argument("--chip", default="sm_90", help="default: sm_90")
    parser.add_argument("--only", type=re.compile, default="", help="matching cases")
    parser.add_argument("--small", action="store_true", help="only checks, and small")
    options = parser.parse_args()
    folder: Path = options.folder
    is_taken = folder.is_file() or (folder.is_dir() and any(folder.iterdir()))
    if is_taken and not (folder / "pack.json").exists():
        parser.error(f"{folder} is neither empty nor a pack")
    cases = [
        case
        for case in CASES.values()
        if options.only.search(case.name)
        and not (options.small and (case.peer or case.delivery == "repeated"))
    ]
    if not cases:
        parser.error(f"--only matches none of {', '.join(CASES)}")

    with tempfile.TemporaryDirectory() as name:
        work = Path(name)
        with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
            jobs = [
                pool.submit(build, case, sizes, work / f"{library}.so", options)
                for case in cases
                for library, sizes in case.list_libraries(options.small).items()
            ]
        if failures := [message for job in jobs if (message := job.result())]:
            sys.exit("\n".join(failures))
        folder.mkdir(parents=True, exist_ok=True)
        with zipfile.ZipFile(
            folder / "libraries.zip", "w", zipfile.ZIP_DEFLATED
        ) as zip:
            for path in sorted([*work.glob("*.so"), *work.glob("*.mlir")]):
                zip.write(path, path.name)

    for script in [*HERE.glob("*.py"), HERE.parent / "timing.py"]:
        if script.name not in ("pack.py", "sources.py"):
            shutil.copy(script, folder)
    contents = {
        "small": options.small,
        "cases": [case.name for case in cases],
    }
    (folder / "pack.json").write_text(json.dumps(contents, indent=1) + "\n")
    total = sum(path.stat().st_size for path in folder.iterdir())
    print(f"{folder}: {len(jobs)} libraries, {total / 2**20:.1f} MiB")
    if total > MAX_BYTES:
        sys.exit(f"error: that is over {MAX_BYTES >> 20} MiB")


if __name__ == "__main__":
    main()
