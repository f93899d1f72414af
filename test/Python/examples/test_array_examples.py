"""examples/kmeans.py and climate.py, against what scikit-learn and xarray gave."""

import named_mlir as nm
import numpy as np
import pytest

import climate
import kmeans
import small_models
from checks import compiles, raises, run_main, same

pytestmark = pytest.mark.usefixtures("in_tmp_path")


def cluster(points, centres):
    return kmeans.kmeans(
        nm.tensor(np.array(points, float), names=["point", "feature"]),
        nm.tensor(np.array(centres, float), names=["cluster", "feature"]),
    )


def test_kmeans():
    cases = small_models.read_recorded("kmeans")
    for start, case in zip(small_models.make_points(), cases, strict=True):
        labels, centres = cluster(*start)
        same(labels, case["labels"], ["point"])
        same(centres, case["centres"], ["cluster", "feature"])
    with compiles(0):
        labels, centres = cluster([[0, 0], [2, 4]], [[9, 9], [1, 1]])
    assert (labels.tolist(), centres.tolist()) == ([1, 1], [[9, 9], [1, 2]])


def test_climate():
    dataset = small_models.make_dataset()
    expected = small_models.read_recorded("climate")
    for names in [{}, {"lat": "latitude", "lon": "longitude"}]:
        means = climate.global_mean(dataset.rename(names))
        assert list(means) == list(expected) and list(means.coords) == ["time"]
        for name, mean in means.items():
            assert mean.dims == ("time",) * np.ndim(expected[name])
            np.testing.assert_allclose(mean, expected[name], atol=1e-6)
    with raises(ValueError, "'lat'", "'y'"):
        climate.global_mean(dataset.rename(lat="y"))


def test_commands():
    lines = run_main(kmeans).splitlines()
    found = [[float(x.strip("(,)")) for x in line.split()[-2:]] for line in lines]
    np.testing.assert_allclose(found, [[0, 0], [6, 0], [3, 5]], atol=0.25)
    # Over a sphere, the mean of the square of the latitude's sine is a third.
    assert "15.0 15.1 15.2 15.3" in run_main(climate)
    climate.make_planet().drop_isel(year=0).to_netcdf("planet.nc")
    assert run_main(climate, "planet.nc").endswith("B 15.1 15.2 15.3\n")
