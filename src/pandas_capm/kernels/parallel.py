"""Divide tasks among threads that last for one call, which keeps forking safe."""

import os
import threading
from collections.abc import Callable

# Below this many values, starting a thread costs more than it saves.
MIN_PARALLEL_VALUES = 400_000
_BATCHES_PER_THREAD = 4

_thread_state = threading.local()


def get_thread_count() -> int:
    """Return the number of cores that this process may use, limited by NUMBA_NUM_THREADS."""
    get_affinity = getattr(os, "sched_getaffinity", None)
    core_count = len(get_affinity(0)) if get_affinity else os.cpu_count() or 1
    limit = os.environ.get("NUMBA_NUM_THREADS", "")
    return max(1, min(core_count, int(limit))) if limit.isdigit() else core_count


def run_in_parallel(
    process: Callable[[int, int], object], task_count: int, value_count: int, min_batches: int = 0
) -> None:
    """Call `process(start, stop)` on batches that together cover `range(task_count)`.

    `value_count` is the amount of work. There are at least `min_batches` batches, even on one
    thread. A call from within a parallel batch stays on its thread.
    """
    thread_count = 1
    if value_count >= MIN_PARALLEL_VALUES and not getattr(_thread_state, "is_worker", False):
        thread_count = min(get_thread_count(), task_count)
    if thread_count <= 1 and min_batches <= 1:
        process(0, task_count)
        return

    batch_count = min(task_count, max(min_batches, _BATCHES_PER_THREAD * thread_count))
    pending_batches = iter(range(batch_count))
    errors: list[BaseException] = []

    def process_batches() -> None:
        was_worker = getattr(_thread_state, "is_worker", False)
        _thread_state.is_worker = was_worker or thread_count > 1
        try:
            for batch in pending_batches:
                if errors:
                    break
                process(batch * task_count // batch_count, (batch + 1) * task_count // batch_count)
        except BaseException as error:  # This includes Ctrl-C, which also stops the other threads.
            errors.append(error)
        finally:
            _thread_state.is_worker = was_worker

    threads = [start_thread(process_batches) for _ in range(thread_count - 1)]
    process_batches()
    for thread in threads:
        if thread is not None:
            thread.join()
    if errors:
        raise errors[0]


def start_thread(target: Callable[[], None]) -> threading.Thread | None:
    """Run `target` on a new thread, or return None if the system allows no more threads."""
    thread = threading.Thread(target=target)
    try:
        thread.start()
    except RuntimeError:
        return None
    return thread
