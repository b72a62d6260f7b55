import pytest

pytest.importorskip("rclpy", reason="needs ROS 2: run the tests through scripts/with-ros")

from support.harness import Graph, private_domain


@pytest.fixture(scope="session")
def ros_context():
    with private_domain() as context:
        yield context


@pytest.fixture
def graph(ros_context, tmp_path):
    """A probe node in a namespace of its own, which starts the installed nodes there."""
    with Graph(ros_context, tmp_path) as graph:
        yield graph
