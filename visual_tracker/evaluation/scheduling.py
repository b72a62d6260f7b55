"""Runs jobs on this machine's cores or on a Dask cluster, through the same executor interface."""

from __future__ import annotations

import contextlib
import dataclasses
import multiprocessing
import os
import signal
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Executor, Future, ProcessPoolExecutor, as_completed
from concurrent.futures.process import BrokenProcessPool

from visual_tracker.evaluation.jobs import Crowd, Job, run_job
from visual_tracker.evaluation.summary import Outcome, Run


def available_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def run_jobs(
    jobs: Sequence[Job],
    workers: int = 1,
    scheduler: str | None = None,
    advance: Callable[[float], None] = lambda share: None,
) -> list[Outcome]:
    """An outcome for each job, in order. `advance` is told each share of the whole that is done."""
    if not scheduler and (workers == 1 or sum(map(len, _parts(jobs, workers))) == 1):
        return [run_job(job, lambda share: advance(share / len(jobs))) for job in jobs]
    with _cluster(scheduler) if scheduler else _processes(workers) as (executor, slots):
        parts = _parts(jobs, slots)
        longest_first = sorted((part for split in parts for part in split), key=_size, reverse=True)
        futures = {executor.submit(run_job, part): part for part in longest_first}
        outcomes = {}
        for future in as_completed(futures):
            outcomes[id(futures[future])] = _outcome(future, futures[future])
            advance(1 / len(futures))
    return [_joined([outcomes[id(part)] for part in split]) for split in parts]


@contextlib.contextmanager
def _processes(workers: int) -> Iterator[tuple[Executor, int]]:
    # Forking a process whose libraries have threads can hang. Ctrl-C ends a worker without a traceback.
    pool = ProcessPoolExecutor(
        workers, multiprocessing.get_context("spawn"), signal.signal, (signal.SIGINT, signal.SIG_DFL)
    )
    others = set(multiprocessing.active_children())
    try:
        yield pool, workers
    except KeyboardInterrupt:  # Shutting down would wait for the jobs that are running.
        for worker in set(multiprocessing.active_children()) - others:
            worker.terminate()
        raise
    finally:
        pool.shutdown(cancel_futures=True)


@contextlib.contextmanager
def _cluster(address: str) -> Iterator[tuple[Executor, int]]:
    try:
        import distributed
    except ImportError:
        raise ValueError("--scheduler needs Dask: pip install distributed") from None
    with distributed.Client(address, set_as_default=False) as client:
        yield client.get_executor(pure=False), max(sum(client.nthreads().values()), 1)


def _parts(jobs: Sequence[Job], slots: int) -> list[list[Job]]:
    """Trackers and trials share a job, and so its decoding, unless that would leave cores idle."""
    total = sum(map(_size, jobs)) or 1
    return [
        _by_trials(job, job.crowd, round(slots * _size(job) / total) or 1)
        if job.crowd
        else _by_trackers(job, min(-(-slots // len(jobs)), len(job.choices)) or 1)
        for job in jobs
    ]


def _by_trackers(job: Job, count: int) -> list[Job]:
    return [
        dataclasses.replace(job, choices=job.choices[place::count], saved=() if place else job.saved)
        for place in range(count)
    ]


def _by_trials(job: Job, crowd: Crowd, count: int) -> list[Job]:
    return [dataclasses.replace(job, crowd=dataclasses.replace(crowd, part=part, parts=count)) for part in range(count)]


def _size(job: Job) -> float:
    """The ground truth's size stands for the amount of work."""
    truth = job.recording.truth_file
    return (truth.stat().st_size if truth and truth.is_file() else 0) / (job.crowd.parts if job.crowd else 1)


def _outcome(future: Future[Outcome], job: Job, retry: bool = True) -> Outcome:
    try:
        return future.result()
    except Exception as error:
        if retry and isinstance(error, BrokenProcessPool):  # One crash fails every job in the pool.
            with _processes(1) as (alone, _):
                return _outcome(alone.submit(run_job, job), job, retry=False)
        return Outcome(job.name, problem=f"its worker failed: {error}")


def _joined(parts: list[Outcome]) -> Outcome:
    """A sequence counts for all trackers or for none, so that their averages compare."""
    runs: dict[str, list[Run]] = {}
    for part in parts:
        if part.problem and not part.runs:
            return part
        for label in part.runs:
            runs.setdefault(label, []).extend(part.runs[label])
    return dataclasses.replace(parts[0], runs=runs)
