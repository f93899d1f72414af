"""The entry of each op, a module for each family, in the order of the reference."""

# isort: off
from . import factories as factories
from . import properties as properties
from . import conversions as conversions
from . import naming as naming
from . import shapes as shapes
from . import moves as moves
from . import indexing as indexing
from . import pointwise as pointwise
from . import lookups as lookups
from . import reductions as reductions
from . import products as products
from . import windows as windows
from . import sampling as sampling
