"""Compiles every kernel into the cache by learning a tiny model. The dashboard runs it as a process."""

import os

from mindmerge_core.runtime.compile_cache import cache_folder


def main() -> None:
    folder = cache_folder()
    if folder is None or (folder / "complete").exists():
        return
    if hasattr(os, "nice"):
        os.nice(10)
    # Only now, so that a warm cache costs the server nothing.
    import numpy as np

    from mindmerge_core.estimator import MINDMerge
    from mindmerge_core.model.teaching import teaching_cohort
    from mindmerge_core.rules.past_windows import PastWindows

    MINDMerge("aki", n_resamples=6, select=True, n_jobs=1).fit(teaching_cohort(600))
    past = PastWindows(counts=np.ones((1, 1), np.uint8), events=np.ones(1, bool), patient=np.zeros(1, int))
    once = np.ones(1, int)
    past.patients(once, past.rules(once).members)
    (folder / "complete").touch()


if __name__ == "__main__":
    main()
