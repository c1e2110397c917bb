import json

import pytest

from omni_eval import OmniError
from omni_eval.allowance import Allowance
from omni_eval.launcher import launch


@pytest.fixture(scope="module", autouse=True)
def cluster(data, tmp_path_factory):
    """A real Ray, kept to loopback. With no cluster file in HOME, it would probe cloud metadata servers."""
    home = tmp_path_factory.mktemp("home")
    (home / "ray_bootstrap_config.yaml").write_text("provider: {type: local}\n")
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("HOME", str(home))
        patch.setenv("RAY_USAGE_STATS_ENABLED", "0")
        patch.setenv("RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER", "0")
        ray = pytest.importorskip("ray")
        ray.init(
            address="local",
            num_cpus=2,
            resources={"TPU": 0},
            include_dashboard=False,
            log_to_driver=False,
            object_store_memory=100 * 2**20,
        )
        yield
        ray.shutdown()


def test_a_killed_worker_is_replaced_and_the_merge_equals_one_run(data, plugin, evaluate, tmp_path, capsys):
    killed = tmp_path / "killed"
    model = plugin(f"""
import os, signal, time
from pathlib import Path

def worker():
    '''The Ray worker that started the omni above this program, if one did.'''
    pid = os.getppid()
    while b"omni.js" not in Path(f"/proc/{{pid}}/cmdline").read_bytes():
        pid = parent_of(pid)
    pid = parent_of(pid)
    return pid if Path(f"/proc/{{pid}}/cmdline").read_bytes().startswith(b"ray::") else None

def parent_of(pid):
    return int(Path(f"/proc/{{pid}}/stat").read_text().rsplit(")", 1)[1].split()[1])

def simulate(s):
    if s.id == "u1:20" and not Path({str(killed)!r}).exists() and worker():
        Path({str(killed)!r}).touch()
        os.kill(worker(), signal.SIGKILL)
        time.sleep(60)
    return {{"clicked": s.events[-1].outcomes["clicked"]}}
serve_simulator(simulate)
""")
    scores = launch([data, "--model", model], shards=3, out=tmp_path / "merged")
    assert killed.exists()
    assert "Shard 2/3: Its task was lost" in capsys.readouterr().err
    evaluate("--model", model)
    assert (tmp_path / "merged/predictions.jsonl").read_bytes() == (tmp_path / "run/predictions.jsonl").read_bytes()
    assert scores["components"] == json.loads((tmp_path / "run/scores.json").read_text())["components"]


def test_what_one_shard_leaves_goes_to_another(data, plugin, tmp_path):
    # The first shard costs 6 and the second 0.6, so an even split of 8 cannot finish the first.
    cost = "0.01 if s.user.id in ('u1', 'u3', 'u5') else 0.1"
    model = plugin(f"serve_simulator(lambda s: Prediction(dict(clicked=True), usage=dict(cost={cost})))")
    flags = [data, "--model", model, "--concurrency", "1"]
    with pytest.raises(OmniError, match=r"Unfinished shards: 1\. .*--max-cost"):
        launch(flags, shards=2, out=tmp_path / "run", max_cost=3)
    assert launch(flags, shards=2, out=tmp_path / "run", max_cost=8)["usage"]["cost"] == pytest.approx(6.6)


def test_shares_never_pass_the_limit_across_launches(tmp_path):
    first = Allowance(tmp_path / "limits.json", 9, 3)
    first.share_out([1, 2, 3])
    first.settle(1, 1)
    again = Allowance(tmp_path / "limits.json", 9, 3)
    assert again.share_out([2])
    assert [again.of(shard) for shard in (1, 2, 3)] == [1, 5, 3]
    assert not again.share_out([3])
    with pytest.raises(OmniError, match="cannot be lower"):
        Allowance(tmp_path / "limits.json", 8, 3)
