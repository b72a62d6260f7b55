"""Keeps the numerical libraries on one core. Their threads gain nothing on patches this small."""

import os


def use_one_thread() -> None:
    """Call before NumPy or OpenCV is imported. A limit that the user has set is kept."""
    for variable in ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "OPENCV_FOR_THREADS_NUM"):
        os.environ.setdefault(variable, "1")
