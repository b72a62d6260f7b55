"""pip installs everything that needs no ROS. colcon builds from package.xml and CMakeLists.txt instead."""

from pathlib import Path
from xml.etree import ElementTree

from setuptools import find_packages, setup

manifest = ElementTree.parse(Path(__file__).with_name("package.xml"))

BAGS = ["backports.zstd; python_version < '3.14'", "lz4", "mcap>=1.2.2", "rosbags>=0.11.7"]
CLUSTER = ["distributed"]
NETWORK = ["onnxruntime>=1.12"]
TEST = [*BAGS, *CLUSTER, *NETWORK, "got10k", "hypothesis", "onnx", "pytest", "six", "wheel"]  # six is got10k's
LINT = ["import-linter~=2.15", "mypy~=2.5.0", "ruff~=0.17.8", "types-PyYAML"]

setup(
    name=manifest.findtext("name"),
    version=manifest.findtext("version"),
    description=manifest.findtext("description"),
    license=manifest.findtext("license"),
    maintainer=manifest.findtext("maintainer"),
    maintainer_email=manifest.find("maintainer").get("email"),
    python_requires=">=3.10",
    packages=find_packages(include=["visual_tracker*"]),
    package_data={
        "visual_tracker.cli": ["package_manifest.xml"],  # a link to package.xml, for the version
        "visual_tracker.trackers.memory": ["weights.json"],
        "visual_tracker.trackers.monitor": ["weights.json"],
        "visual_tracker.media": ["definitions/*.msg"],  # a link to msg/, for the bag writer
        "visual_tracker.evaluation.report": ["*.html"],
    },
    install_requires=[
        "Jinja2>=3.0",
        "matplotlib>=3.5",
        "numpy>=1.21",
        "opencv-contrib-python-headless>=4.5.4",
        "Pillow>=9.0",
        "PyYAML>=5.4",
        "rich>=11.2",
        "scikit-image>=0.18.3",
        "scikit-learn>=0.23.2",
        "scipy>=1.8",
    ],
    extras_require={"bags": BAGS, "cluster": CLUSTER, "network": NETWORK, "test": TEST, "lint": LINT},
    entry_points={"console_scripts": ["visual-tracker = visual_tracker.cli.main:main"]},
)
