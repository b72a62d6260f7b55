import random

import pytest

from visual_tracker.stamps import SECOND
from visual_tracker.targets.stream.history import MAX_BYTES, MAX_FRAMES, SPAN, History, PastFrame
from visual_tracker.targets.stream.statistics import StreamStatistics
from visual_tracker.targets.stream.timeline import JITTER, SHORTEST_STEP, Step, Timeline

PERIOD = SECOND // 30
TODAY = 1_800_000_000 * SECOND


def unruly_stamps(seed, count=300):
    """Mostly regular, with zeros, repeats, jumps both ways, and the extremes that a message can hold."""
    generator, stamp = random.Random(seed), TODAY
    for _ in range(count):
        jump = generator.randrange(10 ** generator.randrange(1, 14))
        odd = [0, stamp, stamp + jump, stamp - jump, -(2**31) * SECOND, 2**31 * SECOND]
        stamp = generator.choice(odd) if generator.random() < 0.3 else stamp + PERIOD
        yield stamp


@pytest.mark.parametrize("seed", range(10))
def test_time_advances_whatever_the_stamps_do(seed):
    timeline, times, last = Timeline(), [], None
    for index, stamp in enumerate(unruly_stamps(seed)):
        step = timeline.advance(stamp, index // 2 * PERIOD if seed % 2 else None)
        if last is not None and stamp != 0 and stamp < last:
            assert step is (Step.BREAK if stamp < last - JITTER else Step.UNTIMED)
        last = stamp if last is None else stamp or last
        times.append(timeline.time_ns)
    assert times == sorted(set(times))


@pytest.mark.parametrize("seed", range(10))
def test_time_equals_stamps_that_only_advance(seed):
    generator, timeline, stamp = random.Random(seed), Timeline(), TODAY
    for _ in range(100):
        stamp += generator.randrange(SHORTEST_STEP, SECOND)
        assert timeline.advance(stamp, generator.randrange(SECOND)) is Step.STEADY
        assert timeline.time_ns == stamp


def test_arrival_gives_the_time_between_frames_without_stamps():
    timeline = Timeline()
    assert [timeline.advance(0, arrival) for arrival in (5, 5 + PERIOD, 5 + 3 * PERIOD)] == [Step.STEADY] * 3
    assert timeline.time_ns == 3 * PERIOD


def test_a_pause_is_a_gap_but_a_slow_camera_is_not():
    fast, slow = Timeline(), Timeline()
    assert [fast.advance(TODAY + offset) for offset in (0, PERIOD, 2 * SECOND)][-1] is Step.BREAK
    assert {slow.advance(TODAY + 2 * SECOND * index) for index in range(5)} == {Step.STEADY}


def filled(count, size, period=PERIOD):
    history = History()
    for index in range(count):
        history.add(PastFrame(TODAY + index * period, index * period, size, lambda: None))
    return history


@pytest.mark.parametrize("size", [640 * 480 * 3, 1280 * 720 * 3, 1920 * 1080 * 3])
def test_history_is_thinned_to_its_size_and_still_spans_two_seconds(size):
    for count in range(150, 220, 7):
        history = filled(count, size)
        assert sum(frame.size for frame in history.frames) <= MAX_BYTES
        for stamp in range(history.frames[-1].stamp_ns, history.frames[-1].stamp_ns - SPAN, -PERIOD):
            assert abs(history.drawn_on(stamp).stamp_ns - stamp) <= (0 if size < 1e6 else SECOND // 5)


def test_history_is_bounded_for_tiny_frames_and_keeps_a_huge_one():
    assert len(filled(400, 1, period=1000).frames) == MAX_FRAMES
    assert [frame.time_ns for frame in filled(3, 2 * MAX_BYTES).frames] == [2 * PERIOD]


@pytest.mark.parametrize("seed", range(10))
def test_statistics_never_count_backwards(seed):
    statistics, missing = StreamStatistics(0.0), 0
    for stamp in unruly_stamps(seed):
        statistics.arrived([stamp], used=1, overflowed=False)
        assert statistics.missing >= missing
        missing = statistics.missing
    assert statistics.skipped == 0
    assert statistics.close_period(10.0).input_rate == 30


def test_frames_that_never_came_are_told_from_frames_that_were_skipped():
    statistics = StreamStatistics(0.0)
    for indices in ([0], [1], [2], [3], [6], [7, 8, 9]):
        statistics.arrived([TODAY + index * PERIOD for index in indices], used=1, overflowed=False)
    statistics.arrived([TODAY + index * PERIOD for index in (15, 16)], used=1, overflowed=True)
    assert (statistics.missing, statistics.skipped) == (2, 2 + 5 + 1)


def test_jitter_is_not_counted_as_missing_frames():
    generator, statistics = random.Random(0), StreamStatistics(0.0)
    for index in range(1000):
        statistics.arrived([TODAY + round((index + generator.uniform(-0.2, 0.2)) * PERIOD)], used=1, overflowed=False)
    assert statistics.missing < 20
