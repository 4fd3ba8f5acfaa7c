import pytest

from foldwise.datasets.source import memory

MB = 2**20
CGROUPS = {
    "a SLURM job, version 2": (
        "0::/slurm/job_7/step_0/task_0\n",
        {
            "slurm/job_7/memory.max": 90 * MB,
            "slurm/job_7/memory.stat": f"anon {30 * MB}\nfile {50 * MB}",
            "slurm/job_7/step_0/task_0/memory.max": "max",
            "slurm/job_8/memory.max": MB,
        },
    ),
    "a SLURM job, version 1": (
        "5:cpu,cpuacct:/other\n4:memory:/slurm/job_7/step_0\n0::/\n",
        {
            "memory/slurm/job_7/memory.limit_in_bytes": 90 * MB,
            "memory/slurm/job_7/memory.stat": f"rss 0\ntotal_rss {30 * MB}\ntotal_cache {MB}",
            "memory/slurm/job_7/step_0/memory.limit_in_bytes": 2**63 - 4096,
        },
    ),
    "a systemd slice": (
        "0::/user.slice/run.scope\n",
        {
            "user.slice/memory.high": 90 * MB,
            "user.slice/memory.stat": f"anon {20 * MB}\nshmem {10 * MB}",
            "user.slice/run.scope/memory.max": 95 * MB,
        },
    ),
    "a container that sees only its own group": (
        "4:memory:/docker/abc\n",
        {"memory/memory.limit_in_bytes": 90 * MB, "memory/memory.stat": f"total_rss {30 * MB}"},
    ),
}


@pytest.mark.parametrize(("membership", "files"), CGROUPS.values(), ids=CGROUPS)
def test_the_tightest_limit_on_this_process_holds(membership, files, tmp_path, monkeypatch):
    for name, content in (files | {"membership": membership}).items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(str(content))
    monkeypatch.setattr(memory, "_MEMBERSHIP", tmp_path / "membership")
    monkeypatch.setattr(memory, "_CGROUPS", tmp_path)
    assert (memory.total_memory(), memory.free_memory()) == (90 * MB, 60 * MB)


def test_without_cgroups_the_machine_is_the_limit(tmp_path, monkeypatch):
    monkeypatch.setattr(memory, "_MEMBERSHIP", tmp_path / "absent")
    assert 0 < memory.free_memory() < memory.total_memory()
