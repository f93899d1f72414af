"""The entry of each op, a module for each family, in the order of the reference."""

# isort: off
from . import creation as creation
from . import properties as properties
from . import conversions as conversions
from . import naming as naming
from . import shape as shape
from . import storage as storage
from . import copies as copies
from . import pointwise as pointwise
from . import indexing as indexing
from . import subscripts as _subscripts  # noqa: F401
from . import view_writes as _view_writes  # noqa: F401
from . import reduction as reduction
from . import order as order
from . import contraction as contraction
from . import window as window
from . import layer as layer
from . import random as random
