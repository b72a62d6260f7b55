"""Names for the arrays that cross module borders."""

from typing import Any, TypeAlias

import numpy as np

Array: TypeAlias = "np.ndarray[Any, Any]"
"""Any array; the docstring that uses it gives its shape and unit."""

Image: TypeAlias = "np.ndarray[Any, Any]"
"""uint8 pixels: (height, width) grey or (height, width, 3) BGR."""
