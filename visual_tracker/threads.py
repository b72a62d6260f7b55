"""Keeps the numerical libraries on one core. Their threads gain nothing on patches this small."""

import os

_OPENCV_LIMIT = "OPENCV_FOR_THREADS_NUM"


def use_one_thread() -> None:
    """Call before NumPy or OpenCV is imported. A limit that the user has set is kept."""
    for variable in ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", _OPENCV_LIMIT):
        os.environ.setdefault(variable, "1")


def limit_opencv_threads() -> None:
    """Ubuntu and Debian build OpenCV on TBB, which heeds only a call, not the environment."""
    import cv2

    cv2.setNumThreads(int(os.environ.get(_OPENCV_LIMIT, "1")))
