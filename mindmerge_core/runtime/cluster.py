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


def _call(task: Callable[[Item], Result], item: Item) -> Result:
    return task(item)


def map_on_cluster(
    address: str, progress: Progress, stage: str, task: Callable[[Item], Result], items: list[Item]
) -> list[Result]:
    try:
        import cloudpickle
        from distributed import Client, KilledWorker
    except ImportError:
        raise InputError("A scheduler needs Dask. Install MINDMerge with its cluster extra.") from None
    progress.begin(stage, len(items))
    try:
        with Client(address, timeout=CONNECT_SECONDS, set_as_default=False) as client:
            client.wait_for_workers(1, WORKER_SECONDS)
            # The task holds the data. It is sent once, and the scheduler keeps it for a worker that is lost.
            shared = client.submit(pickle.loads, cloudpickle.dumps(task), pure=False)
            futures: list[Any] = [client.submit(_call, shared, item, pure=False) for item in items]
            while progress.done < len(futures):
                progress.stop_if_cancelled()
                time.sleep(POLL_SECONDS)
                progress.done = sum(future.done() for future in futures)
            return client.gather(futures)
    except (OSError, KilledWorker, CancelledError, ValueError) as error:
        if isinstance(error, InputError):
            raise
        raise InputError(
            f"The cluster at {address} can't be reached, has no workers, or keeps losing them."
        ) from error
