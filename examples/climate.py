#!/usr/bin/env python3
"""The mean over the globe of an xarray dataset, with cells weighted by their area."""

import argparse
import sys

import named_mlir as nm
import numpy as np
import xarray as xr
from named_mlir import Tensor


@nm.jit(dynamic=["lat", "lon"])
@nm.strict()
def weighted_mean(field: Tensor, latitude: Tensor) -> Tensor:
    """Removes `lat` and `lon`, wherever they are. Missing values do not count."""
    weight = latitude.deg2rad().cos().align_as(field)
    # `weight` has only a placeholder for `lon`. Summed as it is, it would count one
    # cell for each circle of latitude, and strict mode would refuse that.
    area = nm.where(field.isnan(), 0, weight)
    return (field * area).nansum(["lat", "lon"]) / area.sum(["lat", "lon"])


def global_mean(dataset: xr.Dataset) -> xr.Dataset:
    """Averages each variable that has the dims `lat`, in degrees, and `lon`."""
    spellings = {"latitude": "lat", "longitude": "lon"}
    dataset = dataset.rename({k: v for k, v in spellings.items() if k in dataset.dims})
    if "lat" not in dataset.coords or not {"lat", "lon"} <= set(dataset.dims):
        raise ValueError(
            "the dataset needs the dims 'lat', with coordinates, and 'lon', but has "
            f"the dims {list(dataset.dims)} and the coordinates {list(dataset.coords)}"
        )
    latitude = nm.from_xarray(dataset["lat"]).double()
    means = {
        name: weighted_mean(nm.from_xarray(field), latitude).to_xarray()
        for name, field in dataset.data_vars.items()
        if {"lat", "lon"} <= set(field.dims)
    }
    return xr.Dataset(means, dataset.drop_dims(["lat", "lon"]).coords)


def make_planet() -> xr.Dataset:
    """Warm at the equator, cold at the poles, and a little warmer each year."""
    grid = xr.Dataset(
        coords={
            "year": np.arange(2020, 2024),
            "lat": np.arange(-89.0, 90, 2),
            "lon": np.arange(0.0, 360, 2),
        }
    )
    warming = 0.1 * (grid.year - 2020)
    zones = 30 - 45 * np.sin(np.deg2rad(grid.lat)) ** 2
    return grid.assign(temperature=warming + zones + np.cos(np.deg2rad(grid.lon)))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("file", nargs="?", help="by default, a made-up planet")
    file = parser.parse_args().file
    print(global_mean(xr.open_dataset(file) if file else make_planet()))


if __name__ == "__main__":
    try:
        main()
    except (OSError, ValueError, nm.Error) as error:
        sys.exit(f"error: {error}")
