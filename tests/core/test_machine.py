import pytest

from doublecross.core import machine


@pytest.mark.parametrize(
    "files",
    [
        {"cpu.max": "150000 100000\n", "memory.max": "1048576\n"},
        {
            "cpu/cpu.cfs_quota_us": "50000\n",
            "cpu/cpu.cfs_period_us": "100000\n",
            "memory/memory.limit_in_bytes": "1048576\n",
        },
    ],
)
def test_a_containers_limits_count(files, tmp_path, monkeypatch):
    monkeypatch.setattr(machine, "CGROUP", tmp_path)
    monkeypatch.setattr(machine.psutil, "cpu_count", lambda logical: 4)
    monkeypatch.setattr(machine.os, "sched_getaffinity", lambda _: range(4), raising=False)
    (tmp_path / "cpu.max").write_text("max 100000\n")
    assert (machine.cores(), machine.memory() > 1 << 28) == (4, True)
    for name, text in files.items():
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_text(text)
    assert (machine.cores(), machine.memory()) == (1, 1 << 20)
