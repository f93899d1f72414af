# REQUIRES: compiler
# RUN: %python %s %root
"""The examples in the docs run, their links hold, and the generated pages are current."""

import os
import pathlib
import re
import subprocess
import sys

from Support.programs import tensor_type
from Support.tools import run

root = pathlib.Path(sys.argv[1])
build = pathlib.Path(os.environ["NAMED_BUILD_DIR"])
pages = {
    path: path.read_text() for path in [root / "README.md", *root.glob("docs/**/*.md")]
}

for name in ["dialect.md", "passes.md", "codegen-passes.md"]:
    current = (build / "docs" / name).read_text()
    assert pages[root / "docs/reference" / name] == current, (
        "build the target update-named-docs"
    )


def blocks(language):
    found = re.findall(
        rf"^```{language}\n(.*?)^```", "".join(pages.values()), re.M | re.S
    )
    assert found, language
    return found


for program in blocks("mlir"):
    run("named-opt", "--convert-named-to-linalg", input=program.encode())

# In the output of a command, `...` stands for anything.
for session in blocks("console"):
    for command, output in re.findall(r"^\$ (.*)\n((?:(?!\$ ).*\n)*)", session, re.M):
        command = command.replace("build/", f"{build}/") + " 2>&1"
        got = subprocess.run(
            command, shell=True, cwd=root, capture_output=True, text=True
        )
        pattern = ".*".join(map(re.escape, output.strip().split("...")))
        assert re.fullmatch(pattern, got.stdout.strip(), re.S), (command, got.stdout)

# Excerpts of the source are still there.
quoted = [*root.glob("[il]*/**/Pointwise*"), *root.glob("lib/**/Composites.cpp")]
sources = "".join(path.read_text() for path in quoted)
for excerpt in blocks("tablegen") + blocks(r"c\+\+"):
    assert excerpt in sources, excerpt


def find_prose(path):
    return re.sub(r"^```.*?^```", "", path.read_text(), flags=re.M | re.S)


def find_anchors(path):
    """The anchors that GitHub gives the page's headings, other than repeated ones."""
    headings = re.findall(r"^#+ (.*)", find_prose(path), re.M)
    return {re.sub(r"[^\w -]", "", x.lower()).replace(" ", "-") for x in headings}


def find_links(path):
    links = re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", find_prose(path))
    return [((path.parent / (x or path.name)).resolve(), anchor) for x, anchor in links]


for path in [*pages, root / "CHANGELOG.md"]:
    for target, anchor in find_links(path):
        assert target.exists(), (path, target)
        assert not anchor or anchor in find_anchors(target), (path, target, anchor)

listed = {target for target, _ in find_links(root / "docs/README.md")}
unlisted = [x for x in pages if x.name != "README.md" and x.resolve() not in listed]
assert not unlisted, unlisted


def read_type(dims, with_names=True, element="f32"):
    entries = [entry.split(" = ") for entry in dims.split(", ")]
    names = [entry[0].strip("*") for entry in entries] * with_names
    return tensor_type([[*entry, 2][1] for entry in entries], element, names)


rows = re.findall(
    r"^\| `(\w+)(.*?)` \| (`\[.*\]`) \| (.*) \|$",
    pages[root / "docs/checker/rules.md"],
    re.M,
)
assert len(rows) > 30
for op, clauses, operands, outcome in rows:
    types = [
        read_type(dims, element="i64" if is_index else "f32")
        for is_index, dims in re.findall(r"(i?)\[(.*?)\]", operands)
    ]
    values = [f"%a{index}" for index in range(len(types))]
    arguments = ", ".join(f"{v}: {t}" for v, t in zip(values, types, strict=True))
    dims = outcome[2:-2] if outcome.startswith("`") else "*, *"
    program = (
        f"func.func @f({arguments}) {{ named.{op} {', '.join(values)} {clauses} "
        f": {', '.join(types)} -> {read_type(dims, False)}\nreturn }}"
    )
    got = subprocess.run(
        ["named-opt", "--named-infer"], input=program, capture_output=True, text=True
    )
    if outcome.startswith("`"):
        # Inference may name more than the rule does, which `refine_names` tells apart.
        written = re.escape(read_type(dims)).replace(r"\*", r"(\*|\w+)")
        assert re.search(f"-> {written}\n", got.stdout) and not got.stderr, (
            program,
            got,
        )
        names = [entry.split(" = ")[0] for entry in dims.split(", ")]
        fresh = ", ".join(f"Z{i}" if x == "*" else x for i, x in enumerate(names))
        probe = f"named.refine_names %r [{fresh}] : {read_type(dims, False)}\nreturn"
        probed = program.replace("{ named", "{ %r = named").replace("return", probe)
        run("named-opt", "--named-verify=disable=clash", input=probed.encode())
    else:
        severity, message = outcome.split(": ", 1)
        assert re.search(f"{severity}: .*{re.escape(message)}", got.stderr), (
            program,
            got,
        )
