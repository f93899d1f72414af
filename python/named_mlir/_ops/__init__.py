"""The entry of each op, a module for each family, in the order of the reference."""

# isort: off
from . import creation as creation
from . import properties as properties
from . import conversions as conversions
from . import naming as naming
from . import shape as shape
from . import moves as moves
from . import indexing as indexing
from . import pointwise as pointwise
from . import lookups as lookups
from . import reduction as reduction
from . import contraction as contraction
from . import window as window
from . import random as random
