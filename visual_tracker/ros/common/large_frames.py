"""The Fast DDS profile that carries HD frames, and the variable that names it."""

import os
import shutil
from collections.abc import Callable
from pathlib import Path

from ament_index_python import get_package_share_directory

PROFILE = Path(get_package_share_directory("visual_tracker"), "config", "fastdds.xml")

PROFILE_VARIABLES = ("FASTRTPS_DEFAULT_PROFILES_FILE", "FASTDDS_DEFAULT_PROFILES_FILE")
"""Before Kilted, and since."""

SHARED_MEMORY_NEEDED = 128 * 2**20
"""Bytes. The profile takes 32 MB for each process, and Docker gives a container 64 MB in all."""


def profile_variable() -> str:
    # The library is asked, as ROS_DISTRO is not set outside a distribution.
    prefixes = os.environ.get("AMENT_PREFIX_PATH", "").split(os.pathsep)
    return PROFILE_VARIABLES[any(Path(prefix, "share", "fastdds").is_dir() for prefix in prefixes)]


def profile_environment(say: Callable[[str], object]) -> dict[str, str]:
    """What gives a new process the profile. It is empty if the user has their own, or for a reason told to `say`."""
    if any(map(os.environ.get, (*PROFILE_VARIABLES, "FASTDDS_BUILTIN_TRANSPORTS"))):
        return {}
    if os.environ.get("ROS_LOCALHOST_ONLY") == "1":
        say("Not using the Fast DDS profile for HD frames, which would undo ROS_LOCALHOST_ONLY")
    elif not os.path.isdir("/dev/shm") or shutil.disk_usage("/dev/shm").free < SHARED_MEMORY_NEEDED:
        say("Not using the Fast DDS profile for HD frames: /dev/shm is small (docker --shm-size 1g)")
    else:
        return {profile_variable(): str(PROFILE)}
    return {}
