# REQUIRES: compiler
# RUN: %python %s %S/Inputs
"""A downstream compiler's own ops join name checking, with no code generation."""

import random
import re
import sys
from pathlib import Path

import numpy as np

from Support.installed import build, install
from Support.programs import tensor_type
from Support.tools import run

TOY = "compiler/build/toy-opt"


def check_linking(log, prefix):
    linked = set(re.findall(r"libNamed(\w+)\.a", log))
    checker = {"Support", "Rules", "Schema", "Dialect", "NameAnalysis", "Check"}
    assert {name for name in linked if not name.endswith("Models")} == checker, linked
    # What only code generation has, or needs of libMLIR and libLLVM.
    marks = [
        "NamedToLinalg",
        "NamedGradPass",
        "named::cpu::",
        "named::nvptx::",
        "named_rt_",
        "llvm::orc",
    ]
    toy = run("llvm-nm", "-C", TOY)
    whole = run("llvm-nm", "-C", prefix / "bin/named-run", prefix / "bin/named-opt")
    for mark in marks:
        assert mark in whole and mark not in toy, mark


def make_equation(rng):
    """Returns an equation, and the names of its operands."""
    covered = [f"dot{index}" for index in range(rng.randrange(3))]
    operands = []
    for _ in range(rng.randint(1, 3)):
        word = rng.sample("abcDE", rng.randrange(4))
        if covered:
            word.insert(rng.randint(0, len(word)), "...")
        operands.append(word)
    letters = sorted({entry for word in operands for entry in word} - {"..."})
    result = rng.sample(letters, rng.randint(0, len(letters)))
    if covered:
        result.insert(rng.randint(0, len(result)), "...")
    equation = ",".join(map("".join, operands)) + "->" + "".join(result)

    def expand(word, skip):
        return [n for e in word for n in (covered[skip:] if e == "..." else [e])]

    return equation, [expand(word, skip) for skip, word in enumerate(operands)]


def check_against_numpy():
    """Each name has a size of its own, so NumPy's shape tells the result's names."""
    sizes = {name: 2 + index for index, name in enumerate([*"abcDE", "dot0", "dot1"])}
    names = {size: name for name, size in sizes.items()}
    rng = random.Random(0)
    program, expected = "", []
    for index in range(200):
        equation, operands = make_equation(rng)
        shapes = [[sizes[name] for name in operand] for operand in operands]
        shape = np.einsum(equation, *map(np.ones, shapes)).shape
        types = [
            tensor_type(s, "f32", n) for s, n in zip(shapes, operands, strict=True)
        ]
        values = [f"%x{position}" for position in range(len(types))]
        arguments = ", ".join(map(": ".join, zip(values, types, strict=True)))
        program += f"""func.func @f{index}({arguments}) {{
          toy.einsum "{equation}" {", ".join(values)}
              : ({", ".join(types)}) -> {tensor_type(shape, "f32")}
          return
        }}\n"""
        expected.append(tensor_type(shape, "f32", [names[size] for size in shape]))
    inferred = run(TOY, "--named-infer=strict", input=program.encode())
    assert re.findall(r"toy.einsum .*\) -> (.*)", inferred) == expected


with install() as prefix:
    check_linking(build("compiler", prefix), prefix)
    inferred = run(TOY, "--named-infer=strict", "compiler/model.mlir")
    assert re.search(r"math.exp .*dims<batch, query, key>", inferred), inferred
    assert re.search(r"toy.one_hot .*-> .*dims<batch, class>", inferred), inferred
    assert "named" not in run(TOY, "--named-erase", input=inferred.encode())
    mistakes = Path(sys.argv[1], "toy-invalid.mlir")
    run(TOY, mistakes, "--named-verify", "--split-input-file", "--verify-diagnostics")
    check_against_numpy()
