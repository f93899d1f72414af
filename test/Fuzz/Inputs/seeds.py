"""Writes the inputs that each fuzzer starts from into a folder of FOLDER."""

import io
import itertools
import runpy
import sys
from pathlib import Path

import numpy as np


def make_schemas():
    cases = runpy.run_path(Path(__file__).parents[2] / "Python/Inputs/schema_cases.py")
    for group in ["COMMON", "REFINED", "ADDED", "RESPELLED"]:
        yield from map(str.encode, cases[group])
    for text, _, _ in cases["INVALID"] + cases["MISREAD"]:
        yield text.encode()
    yield "\r\n# Next.\r\n".join(cases["ADDED"]).encode("utf-8-sig")
    yield f"f({'(' * 50}int{'[])' * 24}{')' * 26} x) -> int{'?' * 99}".encode()


def make_arrays():
    dtypes = ["?", "u1", ">i2", "<u4", "<f2", "V2", ">f8", "<c8", "O", "i1,f4"]
    shapes = [(), (3,), (2, 1, 3), (2**40, 0, 2), (1,) * 32]
    versions = itertools.cycle([(1, 0), (2, 0), (3, 0)])
    for dtype, shape, order in itertools.product(dtypes, shapes, "CF"):
        file = io.BytesIO()
        np.lib.format.write_array(file, np.zeros(shape, dtype, order), next(versions))
        yield file.getvalue()
        yield file.getvalue().replace(b"False", b"True ")


for fuzzer, seeds in [("schema", make_schemas()), ("npy", make_arrays())]:
    folder = Path(sys.argv[1], fuzzer)
    folder.mkdir(parents=True, exist_ok=True)
    for number, seed in enumerate(seeds):
        (folder / f"seed-{number}").write_bytes(seed)
