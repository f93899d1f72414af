"""Damages programs in generic form, in ways that mostly still parse."""

import copy
import dataclasses
import re

from Support.foreign import quietly

SIZES = ["0", "1", "2", "3", "4", "6", "?", "?", str(2**32), str(2**62), str(2**63 - 1)]
NUMBERS = [-1, 0, 0, 1, 1, 2, 3, 64, 2**31, 2**32, 2**63 - 1, -(2**63)]
TYPES = ["f32", "index", "tensor<*xf32>", "tensor<f32>", "tuple<>", "memref<2xf32>"]
TYPES += ["vector<2xf32>", "!my.type", "tensor<" + "2x" * 70 + "f32>"]
SHAPE = re.compile(r"tensor<((?:(?:\d+|\?)x)*)(?!\*)")
ANY_NAMES = re.compile(
    r"(, )?named\.dims = #named\.dims<[^>]*>(?(1)|(, )?)|, #named\.dims<[^>]*>"
)


@dataclasses.dataclass(eq=False)
class Block:
    label: str
    arguments: list[str]
    ops: list["Op"]


@dataclasses.dataclass(eq=False)
class Op:
    results: list[str]
    name: str
    operands: list[str]
    successors: str
    attributes: list[str]
    regions: list[list[Block]]

    def walk(self):
        for block in (block for region in self.regions for block in region):
            for op in block.ops:
                yield block, op
                yield from op.walk()


def split(text, at=","):
    """Splits at the separators that stand outside all brackets and strings."""
    parts, depth = [""], 0
    for token in re.findall(r'"(?:\\.|[^"\\])*"|->|>=|\w+|.', text):
        depth += (token in "([{<") - (token in ")]}>")
        if token == at and not depth:
            parts.append("")
        else:
            parts[-1] += token
    return [part.strip() for part in parts if part.strip()]


class Program:
    """The ops of a module, and one type for each value."""

    def __init__(self, text):
        flags = "--mlir-print-op-generic", "--mlir-print-local-scope"
        text = quietly(re.sub("//.*", "", text), *flags)
        text = re.sub(r"%(?=\d)", "%v", re.sub(" *//.*", "", text))
        text = re.sub(r"(%v\d+)#", r"\1_", text)
        self.types = {}
        self.module = self.read_op(text.splitlines()[::-1])

    def read_op(self, lines):
        pattern = r' *(?:(%\w+)(?::(\d+))? = )?"(.*?)"\((.*?)\)(\[.*?\])?(.*)'
        result, count, name, operands, successors, rest = re.match(
            pattern, lines.pop()
        ).groups("")
        results = (
            [f"{result}_{i}" for i in range(int(count))] if count else split(result)
        )
        op = Op(results, name, split(operands), successors, [], [])
        if rest.endswith("({"):
            op.regions.append([])
            while not lines[-1].strip().startswith("})"):
                self.read_line(op, lines)
            rest = rest[:-2] + lines.pop().strip()[2:]
        *dictionaries, signature = split(rest, ":")
        for entries in split("".join(dictionaries), " "):
            op.attributes += split(
                entries[2:-2] if entries[0] == "<" else entries[1:-1]
            )
        types = split(signature, "->")[1]
        types = split(types[1:-1]) if types[0] == "(" else [types]
        self.types.update(zip(results, types, strict=True))
        return op

    def read_line(self, op, lines):
        region = op.regions[-1]
        if lines[-1].strip() == "}, {":
            lines.pop()
            op.regions.append([])
        elif header := re.match(r" *(\^\w+)(?:\((.*)\))?:", lines[-1]):
            lines.pop()
            arguments = dict(entry.split(": ", 1) for entry in split(header[2] or ""))
            self.types.update(arguments)
            region.append(Block(header[1], list(arguments), []))
        else:
            if not region:
                region.append(Block("^bb0", [], []))
            region[-1].ops.append(self.read_op(lines))

    def parts(self):
        """A program for each op at the top, with the symbols that it needs."""
        ops = self.module.regions[0][0].ops
        texts = {op: self.write(op) for op in ops}
        for first in ops:
            kept = [first]
            for user in kept:
                for name in re.findall(r"@(\w+)", texts[user]):
                    wanted = f'sym_name = "{name}"'
                    kept += [
                        op for op in ops if wanted in op.attributes and op not in kept
                    ]
            part = copy.copy(self)
            part.module = Op(
                [], "builtin.module", [], "", [], [[Block("^bb0", [], kept)]]
            )
            yield part

    def listed(self, values):
        return "(" + ", ".join(self.types[value] for value in values) + ")"

    def write(self, op=None):
        op = op or self.module
        regions = []
        for region in op.regions:
            lines = ["{"]
            for block in region:
                arguments = ", ".join(f"{x}: {self.types[x]}" for x in block.arguments)
                lines += [f"{block.label}({arguments}):", *map(self.write, block.ops)]
            regions.append("\n".join([*lines, "}"]))
        attributes = {entry.split(" = ")[0]: entry for entry in op.attributes}
        body = op.regions[0] if op.regions else []
        if "function_type" in attributes and body and body[-1].ops:
            ends = map(self.listed, [body[0].arguments, body[-1].ops[-1].operands])
            attributes["function_type"] = "function_type = " + " -> ".join(ends)
        return (
            f"{', '.join(op.results)} = " * bool(op.results)
            + f'"{op.name}"({", ".join(op.operands)}){op.successors} '
            + f"({', '.join(regions)}) " * bool(regions)
            + f"{{{', '.join(attributes.values())}}} : "
            + f"{self.listed(op.operands)} -> {self.listed(op.results)}"
        )


class Damage:
    """Each method that starts with `change` damages a copy of the program."""

    def __init__(self, program, donors, random):
        self.program = copy.copy(program)
        self.program.module = copy.deepcopy(program.module)
        self.types = self.program.types = dict(program.types)
        self.donors, self.random, self.choose = donors, random, random.choice
        changes = [
            getattr(self, name) for name in dir(self) if name.startswith("change")
        ]
        for _ in range(self.choose([1, 1, 2, 3, 5])):
            self.placed = list(self.program.module.walk())
            if self.placed:
                # MLIR itself refuses most damage to a function or a return.
                picks = self.random.choices(self.placed, k=3)
                self.block, op = min(picks, key=lambda x: x[1].name.startswith("func."))
                self.choose(changes)(op)
        ops = self.program.module.regions[0][0].ops
        self.text = "".join(self.program.write(op) + "\n" for op in ops)

    def edit(self, items, make):
        """Drops, adds, replaces or reorders entries."""
        place, how = self.random.randint(0, len(items)), self.random.randrange(9)
        if how == 0:
            self.random.shuffle(items)
        elif how == 1:
            items.clear()
        else:
            items[place : place + (how < 7)] = [make()] if how > 3 else []

    def damage_type(self, type):
        shape = SHAPE.match(type)
        if not shape or self.random.random() < 0.1:
            return self.choose(TYPES)
        sizes = shape[1].split("x")[:-1]
        self.edit(sizes, lambda: self.choose(SIZES))
        return "tensor<" + "".join(f"{size}x" for size in sizes) + type[shape.end() :]

    def new_value(self):
        name = f"%new{len(self.types)}"
        self.types[name] = self.damage_type(
            self.choose(list(self.types.values()) or TYPES)
        )
        return name

    def change_type(self, op):
        if values := op.operands + op.results:
            value = self.choose(values)
            self.types[value] = self.damage_type(self.types[value])

    def change_size_everywhere(self, op):
        sizes = re.findall(r"(\d+)x", self.program.listed(op.operands + op.results))
        pattern, size = (
            rf"(?<=[<x]){self.choose(sizes or SIZES[:3])}x",
            self.choose(SIZES) + "x",
        )
        for value, type in self.types.items():
            self.types[value] = re.sub(pattern, size, type)
        for _, other in self.placed:
            other.attributes = [re.sub(pattern, size, x) for x in other.attributes]

    def change_operands(self, op):
        """A graph region allows later values too, and so cycles."""
        ops = self.block.ops
        seen = ops[: ops.index(op)] if self.random.random() < 0.7 else ops
        values = self.block.arguments + [x for other in seen for x in other.results]
        if values:
            self.edit(op.operands, lambda: self.choose(values))

    def change_results(self, op):
        """An op that has no rule takes over the old ones."""
        if op.results:
            self.block.ops.insert(
                self.block.ops.index(op), Op(op.results, "my.source", [], "", [], [])
            )
        op.results = [self.new_value() for _ in range(self.random.randrange(3))]

    def change_op(self, op):
        donor = self.choose(self.donors)
        op.name = donor.name
        op.attributes = self.choose([op.attributes, list(donor.attributes)])

    def change_attributes(self, op):
        self.edit(
            op.attributes,
            lambda: self.choose(self.choose(self.donors).attributes or ["unit"]),
        )

    def change_numbers(self, op):
        def change(match):
            if self.random.random() < 0.6:
                return match[0]
            numbers = match[0].split(", ")
            self.edit(numbers, lambda: str(self.choose(NUMBERS)))
            return ", ".join(numbers) or "0"

        op = self.choose([x for _, x in self.placed if x.attributes] or [op])
        pattern = r"(?<=[ <\[])-?\d+(, -?\d+)*(?=[ >\],])"
        op.attributes = [re.sub(pattern, change, entry) for entry in op.attributes]

    def change_names(self, op):
        shape = op.results and SHAPE.match(self.types[op.results[0]])
        rank = shape[1].count("x") if shape else self.random.randrange(4)
        pool = ["N", "C", "A", "B"] + ["*"] * max(rank, 2)
        names = f"named.dims = #named.dims<{', '.join(self.random.sample(pool, rank))}>"
        lists = [f"{key}_attrs = [{{{names}}}]" for key in ("arg", "res")]
        op.attributes.append(self.choose(lists) if op.regions and not shape else names)

    def change_regions(self, op):
        op = self.choose([x for _, x in self.placed if x.regions] or [op])
        blocks = [block for region in op.regions for block in region]
        if not blocks or self.random.random() < 0.3:
            self.edit(op.regions, lambda: self.choose([[], [Block("^bb0", [], [])]]))
            return
        block = self.choose(blocks)
        if self.random.random() < 0.5:
            block.arguments.insert(
                self.random.randint(0, len(block.arguments)), self.new_value()
            )
        elif block.ops:
            self.block = block
            self.choose([self.change_operands, self.change_op, block.ops.remove])(
                block.ops[-1]
            )

    def change_to_generic_functions(self, op):
        """No verifier checks them or their calls, and their regions are graphs."""
        for _, other in self.placed:
            other.name = re.sub(r"^func\.", "util.", other.name)
        self.change_operands(op)

    def change_to_call(self, op):
        """It may be a recursive one."""
        self.change_to_generic_functions(op)
        text = "\n".join(x for _, other in self.placed for x in other.attributes)
        callee = self.choose(re.findall(r'sym_name = "(\w+)"', text) or ["missing"])
        op.name, key = self.choose(
            [("util.call", "callee"), ("stablehlo.composite", "decomposition")]
        )
        op.attributes = [f"{key} = @{callee}"]
