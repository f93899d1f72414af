"""The cases in `ops/`, which the tests of gradients, batching and sharding share.

A line is `ARGUMENTS :: EXPRESSION [:: FLAG]`, and each `{a|b}` in it makes a case of
each alternative. In an expression, `T` and `F` are those of named_mlir or of PyTorch.

An argument is `NAME=DIMS[:OPTION]...`. A dim is a letter of `SIZES`, unnamed if it is in
lower case, or the unnamed `1`. The options are:

  a key of `RANGES`   where its floats lie
  bool                a mask
  4, -4               indices below 4; also negative ones
  fixed               it is not differentiated by
  shared              it is never batched

The flags are:

  own      PyTorch lacks this, as it does any expression that spells a name
  random   as `own`, and it draws random numbers
  stops    the gradient is not the derivative, on purpose
"""

import contextlib
import dataclasses
import itertools
import math
import random
import re
import warnings
from pathlib import Path

import named_mlir as nm
import numpy as np
import pytest

SIZES = {"Z": 0, "U": 1, "B": 2, "N": 3, "C": 4, "H": 5, "K": 5, "W": 6, "1": 1}
RANGES = {
    "real": (-2, 2),
    "positive": (0.3, 2.5),
    "large": (1.2, 3),
    "unit": (-0.9, 0.9),
    "share": (0.05, 0.95),
    "small": (0.15, 0.3),
}
#: What floats are drawn from, in place of their ranges.
POINTS = {
    "smooth": None,
    "ties": [-1, 0, 0, 0.5, 1, 1, 2],
    "zeros": [0],
    "inf": [-np.inf, -1, 0, 0.5, 1, 2, np.inf],
    "nan": [-1, 0, 0.5, 1, 2, np.nan],
}
#: Unit dims stay static, since a dynamic size is never broadcast.
DYNAMIC = "ZBNCHKW"


@dataclasses.dataclass(frozen=True)
class Argument:
    name: str
    shape: tuple
    names: tuple
    options: tuple

    @property
    def bound(self):
        return next((int(x) for x in self.options if x[-1].isdigit()), None)

    @property
    def is_float(self):
        return self.bound is None and "bool" not in self.options

    @property
    def varies(self):
        return self.is_float and "fixed" not in self.options

    def draw(self, rng, points):
        """Without `points`, floats lie apart, so that a small step crosses no tie."""
        if "bool" in self.options:
            return np.asarray(rng.random(self.shape) < 0.6)
        if self.bound:
            return rng.integers(min(self.bound, 0), abs(self.bound), self.shape)
        if points:
            return np.array(rng.choice(points, self.shape), np.float64)
        low, high = RANGES[next((x for x in self.options if x in RANGES), "real")]
        count = math.prod(self.shape)
        places = rng.permutation(count) + rng.uniform(0.2, 0.8, count)
        return (low + (high - low) * places / max(count, 1)).reshape(self.shape)


@dataclasses.dataclass(frozen=True)
class Case:
    text: str
    arguments: tuple
    expression: str
    flag: str
    #: How it differs from its line: a key of `FORMS`.
    form: str = "named"
    #: The shape, names and whether it is a float, of each result.
    results: tuple = ()
    #: The ops that it traces to.
    ops: frozenset = frozenset()
    #: Whether it is there only to reach an op, so that one way to run it will do.
    is_extra: bool = False

    def __str__(self):
        return f"{self.text} [{self.form}]"

    @property
    def is_portable(self):
        spells = re.search(r'"[A-Z]"|rename|align_|contract', self.expression)
        return not spells and self.flag not in ("own", "random")

    def run(self, arguments, library=nm):
        scope = {"T": library, "F": library.nn.functional}
        scope |= {"inf": math.inf, "nan": math.nan}
        scope |= {a.name: x for a, x in zip(self.arguments, arguments, strict=True)}
        results = eval(self.expression, scope)
        return list(results) if isinstance(results, tuple) else [results]

    def draw(self, seed=0, kind="smooth"):
        """Arrays for the arguments, then for the weights of the float results."""
        rng = np.random.default_rng([*self.text.encode(), seed])
        points = None if self.flag == "random" else POINTS[kind]
        weights = [
            np.asarray(rng.uniform(-1, 1, shape if None not in shape else ()))
            for shape, _, is_float in self.results
            if is_float
        ]
        return [argument.draw(rng, points) for argument in self.arguments] + weights

    @property
    def names(self):
        """Of the arrays of `draw`."""
        return [argument.names for argument in self.arguments] + [
            names if None not in shape else ()
            for shape, names, is_float in self.results
            if is_float
        ]

    @property
    def varied(self):
        """The places of the arguments that have a gradient."""
        return [place for place, a in enumerate(self.arguments) if a.varies]

    def wrap(self, arrays):
        """Tensors in the memory of the arrays of `draw`."""
        return [nm.from_numpy(*pair) for pair in zip(arrays, self.names, strict=True)]

    def weigh(self, tensors, library=nm):
        """A loss that is linear in each result, and the results."""
        count = len(self.arguments)
        with nm.strict(self.form == "strict"):
            results = self.run(tensors[:count], library)
        floats = [y for y in results if y.dtype.is_floating_point]
        terms = []
        for y, weight in zip(floats, tensors[count:], strict=True):
            if weight.dim() < y.dim():  # Its size follows from the data.
                weight = weight * library.arange(1, y.shape[0] + 1)
            terms.append((y * weight).sum())
        return sum(terms[1:], terms[0]), results

    def differentiate(self, tensors, places=None):
        """The loss, the results, and the gradients of the tensors at `places`."""
        places = self.varied if places is None else places
        function = nm.value_and_grad(lambda *x: self.weigh(x), places, has_aux=True)
        with nm.strict(self.form == "strict"):
            (loss, results), gradients = function(*tensors)
        return loss, results, list(gradients)


def _parse(text):
    arguments, expression, *flag = text.split(" :: ")
    parsed = []
    for word in arguments.split():
        name, dims, *options = re.split("[=:]", word)
        shape = tuple(SIZES[dim.upper()] for dim in dims)
        names = tuple(dim if dim.isupper() else None for dim in dims)
        parsed.append(Argument(name, shape, names, tuple(options)))
    return Case(text, tuple(parsed), expression, "".join(flag))


def read_cases():
    cases = []
    for path in sorted(Path(__file__).with_name("ops").glob("*.txt")):
        for line in filter(None, path.read_text().splitlines()):
            parts = [part.split("|") for part in re.split("[{}]", line)]
            cases += [_parse("".join(x)) for x in itertools.product(*parts)]
    return cases


#: The chance that a dim keeps its name.
FORMS = {"named": 1, "strict": 1, "dynamic": 1, "partly": 0.5, "unnamed": 0}


def find_dynamic(cases):
    """The `dynamic=` for a function of these cases, which have one form."""
    names = {name for case in cases for a in case.arguments for name in a.names}
    return sorted(names & set(DYNAMIC)) if cases[0].form == "dynamic" else []


def trace(case, dynamic=()):
    """The text of the case alone, and what `Case.results` holds."""
    found = []

    def function(*arguments):
        with nm.strict(case.form == "strict"):
            results = case.run(arguments)
        for y in results:
            shape = tuple(n if isinstance(n, int) else None for n in y.shape)
            found.append((shape, y.names, y.dtype.is_floating_point))
        return results

    tensors = case.wrap(case.draw())
    return nm.jit(function, dynamic=dynamic).mlir(*tensors), tuple(found)


@contextlib.contextmanager
def refuse_warnings():
    """One case masks whole queries, on purpose."""
    with warnings.catch_warnings(action="error"):
        warnings.filterwarnings("ignore", ".* is the same for all keys")
        yield


def prepare(case, form):
    """The case in `form`, or None if that is refused without any transformation."""
    rng = random.Random(case.text)
    arguments = tuple(
        dataclasses.replace(
            a, names=tuple(x if rng.random() < FORMS[form] else None for x in a.names)
        )
        for a in case.arguments
    )
    case = dataclasses.replace(case, arguments=arguments, form=form)
    try:
        with refuse_warnings():
            text, results = trace(case)
            if form == "dynamic":
                text, _ = trace(case, find_dynamic([case]))
        ops = frozenset(re.findall(r"(?:= |^ +)named\.(\w+)", text, re.M))
        return dataclasses.replace(case, results=results, ops=ops)
    except (nm.NamedError, nm.TracingError, nm.NamedWarning):
        if form == "named":
            raise
    return None


#: Python makes these only through transformations and decompositions, or never.
UNSPELLED = {"all_gather", "all_reduce", "constant", "i1", "join", "part"}
UNSPELLED |= {"require", "searchsorted"}


def list_dialect_ops():
    (page,) = Path(__file__).parents[3].glob("docs/**/dialect.md")
    text = page.read_text()
    known = set(re.findall(r"^### `named\.(\w+)`", text, re.M))
    assert len(known) > 180, len(known)
    return known


def cover(cases, chosen, elsewhere):
    """Few further `cases`, with each op of the dialect that the others lack."""

    def reach(case):
        """A case counts only if it has elements, and a name to split."""
        shapes = [a.shape for a in case.arguments] + [y[0] for y in case.results]
        names = {name for own in case.names for name in own}
        counts = names & set(DYNAMIC) and not any(0 in shape for shape in shapes)
        return case.ops if counts else set()

    missing = list_dialect_ops() - UNSPELLED
    for case in [*chosen, *[prepare(case, "named") for case in elsewhere]]:
        missing -= reach(case)
    # Only a dynamic size is ever asked for.
    prepared = [prepare(x, "dynamic" if "shape[" in x.text else "named") for x in cases]
    candidates = {case: reach(case) for case in prepared if case}
    added = []
    while missing:
        best = max(candidates, key=lambda case: len(candidates[case] & missing))
        assert candidates[best] & missing, f"no case reaches {sorted(missing)}"
        added.append(dataclasses.replace(best, is_extra=True))
        missing -= candidates[best]
    return added


@dataclasses.dataclass(frozen=True)
class Sample:
    """A reproducible choice among the cases."""

    #: Words such as `named`, for all cases in that form, or `named=0.1` for a share.
    shares: str
    #: A pattern for the cases' text.
    match: str = ""
    seed: int = 0
    #: How many cases are compiled as one function.
    together: int = 12
    #: Whether to add cases until each op of the dialect is reached.
    every_op: bool = False

    def __str__(self):
        words = self.shares.split() + re.findall(r"\w+", self.match)[:1]
        return "-".join(words + [f"seed{self.seed}"] * bool(self.seed))


def slow(*parameters):
    return pytest.param(*parameters, marks=pytest.mark.full)


def choose_cases(sample, accepts=lambda case: True, elsewhere=lambda case: False):
    """Lists of cases of one form, to compile together.

    For `every_op`, the cases that another test runs `elsewhere` count too.
    """
    cases = [x for x in read_cases() if re.search(sample.match, x.text) and accepts(x)]
    sampled = []
    for form, _, share in (word.partition("=") for word in sample.shares.split()):
        # By the text, so that a new case leaves the rest of the sample as it is.
        chosen = [
            prepare(case, form)
            for case in cases
            if random.Random(f"{sample.seed}{form}{case.text}").random()
            < float(share or 1)
        ]
        kept = [case for case in chosen if case]
        assert sample.match or len(kept) > len(chosen) / 2, (form, len(kept))
        sampled += kept
    if sample.every_op:
        sampled += cover(cases, sampled, filter(elsewhere, read_cases()))
    groups, step = [], sample.together
    for form in FORMS:
        kept = [case for case in sampled if case.form == form]
        groups += [kept[start : start + step] for start in range(0, len(kept), step)]
    return groups


def compare(what, found, expected, tolerance):
    """The tolerance is relative to the greatest finite element, or to 1."""
    found, expected = np.asarray(found), np.asarray(expected)
    assert found.shape == expected.shape, (what, found.shape, expected.shape)
    scale = np.abs(expected[np.isfinite(expected)]).max(initial=1)
    if not np.allclose(found, expected, 0, tolerance * scale, equal_nan=True):
        raise AssertionError(f"{what} is\n{found}\nand not\n{expected}")


@refuse_warnings()
def check_groups(groups, check, retries=True):
    """Runs `check` on each list, and on its single items if it fails, to name them."""
    assert any(groups)
    failures = []
    for group in groups:
        try:
            check(group)
        except Exception as joint:
            before = len(failures)
            for item in group if retries else []:
                try:
                    check([item])
                except Exception as error:
                    failures.append(f"{item}: {type(error).__name__}: {error}")
            if len(failures) == before:
                failures.append("\n".join(map(str, ["among:", *group, joint])))
    if failures:
        pytest.fail("\n\n".join(failures), pytrace=False)
