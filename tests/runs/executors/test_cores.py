import os

import pytest
from sklearn.ensemble import HistGradientBoostingClassifier
from threadpoolctl import threadpool_info, threadpool_limits

from foldwise.engine.setup.build_problem import build_problem
from foldwise.runs.executors.cores import CoreShare, usable_cores
from foldwise.runs.store.state import Status


def test_jobs_divide_the_cores_and_take_back_a_dead_jobs(store, iris, spec, monkeypatch):
    monkeypatch.setattr("foldwise.runs.executors.cores.usable_cores", lambda: 8)
    problems = [build_problem(iris, spec(jobs=jobs)) for jobs in (None, None, None, 1)]
    runs, locks = zip(
        *(store.create(p, iris, None, open_test=False) for p in problems), strict=True
    )
    with CoreShare(runs[0]) as first:
        assert first.cores() == 8
        with CoreShare(runs[1]) as second, CoreShare(runs[2]) as third:
            assert sorted(share.cores() for share in (first, second, third)) == [2, 3, 3]
            locks[2].release()
            assert first.cores() == second.cores() == 4
    with CoreShare(runs[3]) as modest:
        assert modest.cores() == 1


@pytest.mark.skipif(not hasattr(os, "sched_setaffinity"), reason="no affinity here")
def test_only_the_cores_in_our_affinity_count(foreground):
    def confined():
        os.sched_setaffinity(0, {min(os.sched_getaffinity(0))})
        usable_cores.cache_clear()
        assert usable_cores() == 1

    assert foreground(confined).wait() == 0


def test_a_fit_has_one_thread(train, fits, monkeypatch):
    monkeypatch.delenv("OMP_NUM_THREADS")

    def check():
        assert {pool["num_threads"] for pool in threadpool_info()} == {1}

    fits.at(check)
    with threadpool_limits(4):
        assert train(jobs=2).state().status is Status.DONE
    assert fits.begun()


def test_forked_fits_can_use_openmp_after_the_parent_has(train, monkeypatch):
    monkeypatch.setattr("foldwise.runs.executors.processes._CELLS_WORTH_THREADS", 0)
    monkeypatch.setattr("foldwise.runs.executors.cores.usable_cores", lambda: 2)
    monkeypatch.setenv("OMP_NUM_THREADS", "2")
    with threadpool_limits(2):
        HistGradientBoostingClassifier(max_iter=1).fit([[0], [1]], [0, 1])
        run = train(model="gradient-boosting", param="max_iter=1", jobs=2)
    assert run.state().status is Status.DONE
