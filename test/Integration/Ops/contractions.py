# TARGETS: cpu cuda-emulated cuda
# RUN: %python %s
"""Matmuls, contractions and distances against NumPy."""

import itertools

import numpy as np

from Support.programs import Program

rng = np.random.default_rng(0)


class Contractions(Program):
    def __init__(self, dtype, dynamic, **sizes):
        super().__init__(dynamic)
        self.dtype = dtype
        self.sizes = {"A": 2, "B": 3, "N": 7, "K": 5, "M": 19, "1": 1} | sizes

    def tensor(self, names):
        """Small integers, so that every order of summing is exact."""
        values = rng.integers(-3, 4, [self.sizes[name] for name in names])
        names = [None if n in ("1", *names[:i]) else n for i, n in enumerate(names)]
        return self.argument(values.astype(self.dtype), names)

    def matmul(self, left, right):
        a, b = self.tensor(left), self.tensor(right)
        self.expect("matmul", [a, b], "", a.array @ b.array)

    def contract(self, left, right, over, subscripts):
        a, b = self.tensor(left), self.tensor(right)
        self.expect("contract", [a, b], over, np.einsum(subscripts, a.array, b.array))

    def einsum(self, equation, *names):
        xs = [self.tensor(dims) for dims in names]
        expected = np.einsum(equation, *(x.array for x in xs))
        self.expect("einsum", xs, f'by "{equation}"', expected)

    def addmm(self, addend, left, right, beta=1, alpha=1):
        c, a, b = self.tensor(addend), self.tensor(left), self.tensor(right)
        clauses = "" if beta == alpha == 1 else f"beta {beta} alpha {alpha}"
        expected = beta * c.array + alpha * (a.array @ b.array)
        self.expect("addmm", [c, a, b], clauses, expected)


for dynamic in [False, True]:
    program = Contractions(np.float32, dynamic)
    for pair in itertools.product(["K", "NK", "BNK", "A1NK"], ["K", "KM", "BKM"]):
        program.matmul(*pair)
    program.contract("KBN", "MBK", "over [K]", "kbn,mbk->bnm")
    program.contract("NAK", "KMA", "over [K, 1]", "nak,kma->nm")
    program.contract("BK", "BK", "over [B, K]", "bk,bk->")
    program.contract("BN", "MB", "over []", "bn,mb->bnm")
    program.addmm("M", "NK", "KM")
    program.addmm("N", "NK", "K", beta=2, alpha=-0.5)
    program.addmm("N1", "BNK", "BKM", beta=0.25, alpha=3)
    program.check(ulps=0)

    for empty in ["K", "N"]:
        program = Contractions(np.float32, dynamic, **{empty: 0})
        program.matmul("BNK", "KM")
        program.addmm("M", "NK", "KM")
        program.check(ulps=0)

for element in [np.float16, np.float64, np.uint8, np.int8, np.int64]:
    program = Contractions(element, False, E=5)
    program.matmul("BNK", "KM")
    program.contract("NK", "EM", "over [K = E]", "nk,km->nm")
    program.addmm("M", "NK", "KM", beta=2, alpha=3)
    program.check(ulps=0)

program = Contractions(np.float32, True)
a, b = program.tensor("BNK"), program.tensor("MK")
gaps = a.array[:, :, None].astype(np.float64) - b.array
for clause, p in [
    ("", 2),
    ("by_product", 2),
    ("p 0", 0),
    ("p 1 by_product", 1),
    ("p 2.5", 2.5),
    ("p inf", np.inf),
]:
    distances = np.linalg.norm(gaps, p, axis=-1).astype(np.float32)
    program.expect("cdist", [a, b], clause, distances)
w, unread = program.tensor("KM"), program.argument(np.float32("nan"))
program.expect("addmm", [unread, a, w], "beta 0", a.array @ w.array)
program.check()

for dynamic in [False, True]:
    program = Contractions(np.float32, dynamic)
    program.einsum("bn,nk,km,bm->b", "BN", "NK", "KM", "BM")
    program.einsum("...k, ...kA", "A1K", "BKM")
    program.einsum("ank,k->n", "A1K", "1")
    program.einsum("n,m,->mn", "N", "M", "")
    program.einsum("kak->ka", "KAK")
    program.einsum("kk,nk", "KK", "NK")
    program.einsum("nk->kn", "NK")
    x = program.tensor("ABK")
    program.expect("einsum", [x], 'by "...k->k"', x.array.sum((0, 1)))
    program.check(ulps=0)

for element, sizes in [(np.float16, {}), (np.int8, {}), (np.float64, {"K": 0})]:
    program = Contractions(element, False, **sizes)
    program.einsum("nk,km,a->ma", "NK", "KM", "A")
    program.check(ulps=0)

# Close rows keep their distances, however many and large they are.
for dynamic in [False, True]:
    program = Program(dynamic)
    for count, clause, p in [(30, "", 2), (4, "p inf", np.inf), (1, "p 0", 0)]:
        rows = 1000 + np.sin(np.arange(count * 3, dtype=np.float32)).reshape(-1, 3)
        first, second = np.triu_indices(count, 1)
        distances = np.linalg.norm(rows[first] - rows[second], p, axis=1)
        program.expect("pdist", [program.argument(rows)], clause, distances)
    program.check()
