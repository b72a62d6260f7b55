"""Binds the built package before Python adds the current folder to its path.

From the repository's root, the source folder would otherwise be found first, and it has no generated messages.
"""

import contextlib

with contextlib.suppress(ImportError):
    import visual_tracker  # noqa: F401
