"""Running tasks on a Dask cluster. Its workers need the same version of MINDMerge."""

import pickle
import time
from collections.abc import Callable
from concurrent.futures import CancelledError
from typing import Any, TypeVar

from mindmerge_core.errors import InputError
from mindmerge_core.runtime.progress import Progress

Item = TypeVar("Item")
Result = TypeVar("Result")
CONNECT_SECONDS = 10
WORKER_SECONDS = 60
POLL_SECONDS = 0.05


def map_on_cluster(
    address: str, progress: Progress, stage: str, task: Callable[[Item], Result], items: list[Item]
) -> list[Result]:
    """A task's own error is raised as it would be on this machine."""
    try:
        import cloudpickle
        from distributed import Client, KilledWorker
    except ImportError:
        raise InputError("A scheduler needs Dask. Install MINDMerge with its cluster extra.") from None
    progress.begin(stage, len(items))
    packed = cloudpickle.dumps(task)
    try:
        with Client(address, timeout=CONNECT_SECONDS, set_as_default=False) as client:
            client.wait_for_workers(1, WORKER_SECONDS)
            # The task holds the data. It is sent once, and the scheduler keeps it for a worker that is lost.
            shared = client.submit(pickle.loads, packed, pure=False)
            futures = [client.submit(_call, shared, item, pure=False) for item in items]
            _wait_for(futures, progress)
            errors = [future.exception() for future in futures if future.status == "error"]
            if not errors:
                return client.gather(futures)
            if isinstance(errors[0], KilledWorker):
                raise errors[0]
    except (OSError, KilledWorker, CancelledError, ValueError) as error:
        raise InputError(
            f"The cluster at {address} can't be reached, has no workers, or keeps losing them."
        ) from error
    raise errors[0]


def _call(task: Callable[[Item], Result], item: Item) -> Result:
    return task(item)


def _wait_for(futures: list[Any], progress: Progress) -> None:
    while progress.done < len(futures):
        progress.stop_if_cancelled()
        time.sleep(POLL_SECONDS)
        progress.done = sum(future.done() for future in futures)
