"""Small recordings for tests: the demo scene as a folder, a video or any kind of bag."""

import functools
import sqlite3

import cv2
import numpy as np
import pytest

from visual_tracker.cli.main import main
from visual_tracker.media import demo
from visual_tracker.media.video import VideoWriter

EPOCH_NS = 1_700_000_000_123_456_789
IMAGE_TOPIC = "/camera/image_raw"
FOCAL_LENGTH = 300
BOX = "35,75,39,36"
"""The first true box of `scene`."""


@functools.cache
def scene(frames=12, stride=2):
    """Images of 320x240 and their true boxes."""
    full = demo.DemoScene()
    indices = range(0, frames * stride, stride)
    images = [cv2.resize(full.render(index), (320, 240), interpolation=cv2.INTER_AREA) for index in indices]
    noise = np.random.default_rng(0).integers(0, 4, (frames, 240, 320, 3), np.uint8)  # Or zstd keeps only the first.
    return list(map(cv2.add, images, noise)), np.array([demo.true_box(index) for index in indices]) / 2


def stamp_of(frame):
    return EPOCH_NS + round(frame * 1e9 / 30)


def write_truth(path, boxes=None):
    np.savetxt(path, scene()[1] if boxes is None else boxes, delimiter=",")
    return path


def write_folder(folder, images=None, first=1):
    folder.mkdir(parents=True)
    for number, image in enumerate(images or scene()[0], first):
        cv2.imwrite(str(folder / f"{number}.png"), image)
    return folder


def write_sequence(folder, images=None, boxes=None):
    """In OTB's layout."""
    write_folder(folder / "img", images)
    write_truth(folder / "groundtruth_rect.txt", boxes)
    return folder


def write_video(path, images=None):
    with VideoWriter(path) as video:
        for image in images or scene()[0]:
            video.write(image)
    return path


def write_stream(path):
    """An MPEG stream, `.ts` or `.mpg`, which our own writer does not offer."""
    video = cv2.VideoWriter(str(path), cv2.CAP_FFMPEG, int.from_bytes(b"mpg2", "little"), 30, (320, 240))
    for image in scene()[0]:
        video.write(image)
    video.release()
    return path


def cut_short(path, kept=0.6):
    content = path.read_bytes()
    path.write_bytes(content[: int(kept * len(content))])


def run(*words):
    """The exit status of the command line."""
    return main([str(word) for word in words])


@functools.cache
def type_store(ros1=False):
    typesys = pytest.importorskip("rosbags.typesys")
    from visual_tracker.media.bags.message_types import known_types

    return typesys.get_typestore(typesys.Stores.ROS1_NOETIC) if ros1 else known_types()


def message(name, *fields, stamp=None, ros1=False):
    """With a stamp, the header comes before the fields."""
    types = type_store(ros1).types
    if stamp is not None:
        time = types["builtin_interfaces/msg/Time"](*divmod(stamp, 10**9))
        fields = (types["std_msgs/msg/Header"](*[0] * ros1, time, "camera_optical"), *fields)
    return types[name](*fields)


def image_message(image, stamp, encoding="bgr8", ros1=False):
    """The encoding may also be png or jpeg."""
    if encoding in ("png", "jpeg"):
        content = cv2.imencode(f".{encoding}", image)[1].ravel()
        return message("sensor_msgs/msg/CompressedImage", encoding, content, stamp=stamp, ros1=ros1)
    fields = (*image.shape[:2], encoding, 0, image[0].nbytes, np.frombuffer(image.tobytes(), np.uint8))
    return message("sensor_msgs/msg/Image", *fields, stamp=stamp, ros1=ros1)


def image_messages(images=None, topic=IMAGE_TOPIC, **options):
    return [(topic, image_message(image, stamp_of(n), **options)) for n, image in enumerate(images or scene()[0])]


def camera_info(frame, barrel=0.0):
    matrix = np.array([[FOCAL_LENGTH, 0, 159.5, 0], [0, FOCAL_LENGTH, 119.5, 0], [0, 0, 1, 0]], float)
    lens = ("plumb_bob", np.array([-barrel, 0, 0, 0, 0]), matrix[:, :3].flatten(), np.eye(3).ravel(), matrix.ravel())
    whole = message("sensor_msgs/msg/RegionOfInterest", 0, 0, 0, 0, False)
    info = message("sensor_msgs/msg/CameraInfo", 240, 320, *lens, 0, 0, whole, stamp=stamp_of(frame))
    return "/camera/camera_info", info


def write_bag(path, entries=None, storage="mcap", compression="none", store=None, together=1):
    """A ROS 2 bag of (topic, message) pairs, recorded in this order, `together` in each millisecond."""
    store = store or type_store()
    from rosbags import rosbag2

    writer = rosbag2.Writer(path, version=8, storage_plugin=rosbag2.StoragePlugin[storage.upper()])
    writer.set_compression(rosbag2.CompressionMode[compression.upper()], rosbag2.CompressionFormat.ZSTD)
    return _write(writer, entries or image_messages(), store, store.serialize_cdr, together)


def write_ros1_bag(path, compression=None, **options):
    store = type_store(ros1=True)
    from rosbags import rosbag1

    writer = rosbag1.Writer(path)
    if compression:
        writer.set_compression(rosbag1.Writer.CompressionFormat[compression.upper()])
    return _write(writer, image_messages(ros1=True, **options), store, store.serialize_ros1)


def strip_definitions(bag):
    """Makes a sqlite3 bag one of Humble's, which records no message definitions."""
    for file in bag.glob("*.db3"):
        database = sqlite3.connect(file)
        database.executescript("DROP TABLE message_definitions; UPDATE schema SET schema_version = 3")
        database.close()
    return bag


def _write(writer, entries, store, serialize, together=1):
    connections = {}
    with writer:
        for number, (topic, entry) in enumerate(entries):
            if topic not in connections:
                connections[topic] = writer.add_connection(topic, entry.__msgtype__, typestore=store)
            writer.write(connections[topic], EPOCH_NS + number // together * 10**6, serialize(entry, entry.__msgtype__))
    return writer.path
