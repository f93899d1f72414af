"""Neural-network functions. There are no modules with parameters."""

from . import functional as functional
