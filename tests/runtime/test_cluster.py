import os
import subprocess
import sys
import threading
import time
from contextlib import ExitStack

import pytest
from distributed import Client

from benchmarks.serving import free_port, wait_for_port
from mindmerge_core import InputError, MINDMerge
from mindmerge_core.cohort.frames import cohort_from_frame
from mindmerge_core.discovery.samples import Samples
from mindmerge_core.discovery.settings import Settings
from mindmerge_core.evaluation.internal import validate
from mindmerge_core.model.recipe import Recipe
from mindmerge_core.preparation.choices import Choices
from mindmerge_core.runtime import cluster
from mindmerge_core.runtime.runner import Runner


@pytest.fixture(scope="module")
def dask(fitted):
    """A scheduler's address, and its two worker processes."""
    port = free_port()
    program = [sys.executable, "-m", "dask"]
    local = ["--host=127.0.0.1", "--no-dashboard", "--dashboard-address=127.0.0.1:0"]
    address = f"tcp://127.0.0.1:{port}"
    with ExitStack() as stack:

        def start(*arguments):
            process = stack.enter_context(
                subprocess.Popen([*program, *arguments, *local], stderr=subprocess.DEVNULL)
            )
            stack.callback(process.kill)
            return process

        wait_for_port(port, start("scheduler", f"--port={port}"))
        workers = [start("worker", address, "--nthreads=1", "--no-nanny") for _ in range(2)]
        with Client(address, set_as_default=False) as client:
            client.wait_for_workers(2, 120)
        yield address, workers


@pytest.mark.slow
def test_a_cluster_learns_the_same_model_and_is_sent_the_data_once(dask, patients, fitted, monkeypatch):
    sent = []
    pack = Samples.__reduce__
    monkeypatch.setattr(Samples, "__reduce__", lambda self: sent.append(1) or pack(self))
    remote = MINDMerge("aki", n_resamples=20, scheduler=dask[0]).fit(patients)
    assert remote.arcs_.equals(fitted.arcs_)
    assert remote.risk() == fitted.risk()
    assert sent == [1]


@pytest.mark.slow
def test_folds_give_the_same_result_and_survive_a_killed_worker(dask, patients):
    address, workers = dask
    recipe = Recipe(cohort_from_frame(patients, "c"), Choices("aki"), Settings(resamples=20))
    runner = Runner(scheduler=address)
    killed_at = []

    def kill_one():
        while not runner.progress.done:
            time.sleep(0.01)
        workers[0].kill()
        killed_at.append(runner.progress.done)

    threading.Thread(target=kill_one, daemon=True).start()
    remote, local = (
        validate(recipe, "cv", [], each).as_json()["models"]["mindmerge"] for each in (runner, Runner())
    )
    assert remote == pytest.approx(local)
    assert killed_at[0] < 5


def test_a_cluster_that_is_not_there_gets_a_message(monkeypatch):
    monkeypatch.setattr(cluster, "CONNECT_SECONDS", 0.5)
    for address in (f"tcp://127.0.0.1:{free_port()}", "tcp://127.0.0.1:no-port"):
        with pytest.raises(InputError, match="can't be reached"):
            Runner(scheduler=address).spread("", abs, [1])


@pytest.mark.slow
@pytest.mark.parametrize(
    ("task", "error", "cause"),
    [
        (int, ValueError, "invalid literal"),
        (os.listdir, FileNotFoundError, "nowhere"),
        (Settings, InputError, "no method 'nowhere'"),
    ],
)
def test_a_tasks_own_error_is_not_blamed_on_the_cluster(dask, task, error, cause):
    with pytest.raises(error, match=cause) as raised:
        Runner(scheduler=dask[0]).spread("", task, ["nowhere"])
    assert raised.type is error
