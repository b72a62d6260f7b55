"""Pairs a bag's images with the messages that belong to them, which a recorder may store earlier or later."""

from __future__ import annotations

import collections
from collections.abc import Iterator
from typing import Any

from visual_tracker.media.bags.reader import Bag, BagMessage
from visual_tracker.media.decoding import stamp_ns
from visual_tracker.media.frames import TruncatedError
from visual_tracker.stamps import SECOND

_WINDOW_NS = SECOND // 2
_WINDOW_BYTES = 80_000_000
_WINDOW_MESSAGES = 100
"""How far to read past an image: the first of these limits that is reached."""


def accompanied(bag: Bag, topic: str, others: list[str], skip: int = 0) -> Iterator[tuple[Any, dict[str, Any]]]:
    """Each message of `topic`, with the message nearest its stamp on each other topic, unless an earlier one got it."""
    waiting: dict[str, collections.deque[Any]] = {other: collections.deque() for other in others}
    given: dict[str, int] = {}
    for image in _delayed(bag.messages([topic, *others], skip=skip), waiting):
        companions = {}
        for other, queue in waiting.items() if image else ():
            stamp = stamp_ns(image)
            distances = [abs(stamp_ns(message) - stamp) for message in queue]
            if queue and (other not in given or min(distances) <= abs(given[other] - stamp)):
                for _ in range(distances.index(min(distances)) + 1):
                    companions[other] = queue.popleft()
                given[other] = stamp_ns(companions[other])
        yield image, companions


def _delayed(entries: Iterator[BagMessage], waiting: dict[str, collections.deque[Any]]) -> Iterator[Any]:
    """The images, each held back until what was recorded just after it is in `waiting`."""
    window: collections.deque[tuple[int, int, list[Any]]] = collections.deque()
    held, cut = 0, None
    try:
        for topic, recorded_ns, message in entries:
            # Small messages are rounded up, so that one limit bounds both memory and number.
            size = max(len(getattr(message, "data", ())), _WINDOW_BYTES // _WINDOW_MESSAGES)
            window.append((recorded_ns, size, [] if topic in waiting else [message]))
            held += size
            if topic in waiting and message:
                waiting[topic].append(message)
                while (len(waiting[topic]) - 1) * size > 2 * _WINDOW_BYTES:  # they pile up while the camera is silent
                    waiting[topic].popleft()
            while window and (not waiting or held > _WINDOW_BYTES or recorded_ns - window[0][0] > _WINDOW_NS):
                _, size, images = window.popleft()
                held -= size
                yield from images
    except TruncatedError as error:
        cut = error
    for _, _, images in window:
        yield from images
    if cut:
        raise cut
