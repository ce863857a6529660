import pytest

from mindmerge_core.runtime import runner


@pytest.mark.parametrize(("jobs", "threads"), [(None, 8), (-1, 8), (-2, 7), (-20, 1), (3, 3), (20, 8)])
def test_jobs_count_as_in_scikit_learn_up_to_the_cores(monkeypatch, jobs, threads):
    monkeypatch.setattr(runner, "available_cores", lambda: 8)
    assert runner.Runner(jobs).n_threads == threads
