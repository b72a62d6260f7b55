"""The Fast DDS profile that carries HD frames, and the variable that names it."""

import os
from pathlib import Path

from ament_index_python import get_package_share_directory

PROFILE = Path(get_package_share_directory("visual_tracker"), "config", "fastdds.xml")

PROFILE_VARIABLES = ("FASTRTPS_DEFAULT_PROFILES_FILE", "FASTDDS_DEFAULT_PROFILES_FILE")
"""Before Kilted, and since."""


def profile_variable() -> str:
    # The library is asked, as ROS_DISTRO is not set outside a distribution.
    prefixes = os.environ.get("AMENT_PREFIX_PATH", "").split(os.pathsep)
    return PROFILE_VARIABLES[any(Path(prefix, "share", "fastdds").is_dir() for prefix in prefixes)]
