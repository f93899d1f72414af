#!/usr/bin/env python3
"""k-means, compiled once for any number of points, clusters and features."""

import named_mlir as nm
from named_mlir import Tensor


@nm.jit(dynamic=["point", "cluster", "feature"])
@nm.strict()
def improve(points: Tensor, centres: Tensor) -> tuple[Tensor, Tensor]:
    """One round: each point's nearest centre, and the centres moved to their means."""
    distance = nm.cdist(points, centres)  # [point, cluster]
    nearest = distance.argmin("cluster")  # [point]

    totals = nm.zeros_like(centres).index_add("cluster", nearest, points)
    counts = nm.zeros_like(centres).index_add("cluster", nearest, nm.ones_like(points))
    # A centre with no points stays where it is.
    return nearest, nm.where(counts > 0, totals / counts, centres)


def kmeans(points: Tensor, centres: Tensor, rounds: int = 300) -> tuple[Tensor, Tensor]:
    """Labels for [point, feature], and the [cluster, feature] that they settle on."""
    labels, moved = improve(points, centres)
    for _ in range(rounds - 1):
        if nm.equal(moved, centres):
            break
        centres = moved
        labels, moved = improve(points, centres)
    return labels, moved


@nm.strict()
def main() -> None:
    nm.manual_seed(0)
    blobs = nm.tensor([[0.0, 0.0], [6.0, 0.0], [3.0, 5.0]], names=["blob", "feature"])
    noise = nm.randn(200, 3, 2, names=["sample", "blob", "feature"])
    points = (blobs + noise).flatten(["sample", "blob"], "point")

    first = points.narrow("point", 0, 3).rename(point="cluster")
    labels, centres = kmeans(points, first)
    for index, centre in enumerate(centres.unbind("cluster")):
        x, y = centre.tolist()
        print(f"{(labels == index).sum('point')} points around ({x:.1f}, {y:.1f})")


if __name__ == "__main__":
    main()
