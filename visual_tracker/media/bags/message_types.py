"""Message definitions for rosbags: those in a bag, ROS 2's standard ones, and this package's."""

from __future__ import annotations

import functools
from pathlib import Path

from rosbags.typesys import Stores, TypesysError, get_types_from_msg, get_typestore
from rosbags.typesys.store import Typestore


@functools.lru_cache(maxsize=32)
def types_for(message_type: str, definition: str) -> Typestore:
    """A store that knows the type: by the bag's own definition, so that an old bag reads as it was written."""
    if not definition:  # Humble records none
        if message_type not in known_types().fielddefs:
            raise ValueError(f"the bag does not define {message_type}, which is not a standard type")
        return known_types()
    types = get_typestore(Stores.EMPTY)
    try:
        types.register(get_types_from_msg(definition, message_type))
    except TypesysError:
        raise ValueError(f"the bag's definition of {message_type} cannot be read") from None
    return types


@functools.cache
def known_types() -> Typestore:
    types = get_typestore(Stores.ROS2_HUMBLE)
    for file in Path(__file__).parent.with_name("definitions").glob("*.msg"):
        types.register(get_types_from_msg(file.read_text("utf-8"), f"visual_tracker/msg/{file.stem}"))
    return types
