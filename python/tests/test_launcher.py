import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from omni_eval import OmniError
from omni_eval.command import check_omni
from omni_eval.launcher import launch


class Model(BaseHTTPRequestHandler):
    """Says yes to everything, and notes the path that it was asked at."""

    def do_POST(self):
        self.rfile.read(int(self.headers["content-length"]))
        self.server.paths.append(self.path)
        choice = {"message": {"role": "assistant", "content": '{"clicked": true}'}, "finish_reason": "stop"}
        body = json.dumps({"choices": [choice], "usage": {"prompt_tokens": 1, "completion_tokens": 1}}).encode()
        self.send_response(200)
        self.send_header("content-type", "application/json")
        self.send_header("content-length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *_):
        pass


@pytest.fixture(scope="module")
def server():
    with ThreadingHTTPServer(("127.0.0.1", 0), Model) as server:
        server.paths, server.url = [], f"http://127.0.0.1:{server.server_port}"
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield server
        server.shutdown()


@pytest.fixture(scope="module", autouse=True)
def lookups(data, server):
    """
    The first launch starts a real Ray on loopback, on a machine that seems to have a TPU and whose workers name servers
    of their own. Each way that Ray has to reach a metadata service is stopped here, and noted in this list.
    """
    attempts = []
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("RAY_ADDRESS", "local")
        patch.setenv("RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER", "0")
        patch.setenv("OPENAI_BASE_URL", f"{server.url}/worker")
        patch.setenv("ANTHROPIC_BASE_URL", f"{server.url}/worker")
        ray = pytest.importorskip("ray")
        from ray._private import services
        from ray._private.accelerators import tpu

        start = services.start_ray_process

        def start_unless_api_server(command, *arguments, **options):
            if any(str(word).endswith("dashboard.py") for word in command):
                attempts.append("the API server")
                raise RuntimeError("It would look for metadata services.")
            return start(command, *arguments, **options)

        patch.setattr(services, "start_ray_process", start_unless_api_server)
        patch.setattr(tpu, "_get_tpu_metadata", lambda key: attempts.append(key))
        patch.setattr(tpu.TPUAcceleratorManager, "get_current_node_num_accelerators", staticmethod(lambda: 4))
        yield attempts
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


def test_a_local_ray_looks_for_no_metadata_service(data, lookups, tmp_path):
    launch([data, "--users", "1"], shards=1, out=tmp_path / "run")
    assert lookups == []


def test_a_shard_goes_only_to_the_drivers_server(data, plugin, server, monkeypatch, tmp_path):
    import ray

    if not ray.is_initialized():
        launch([data, "--users", "1"], shards=1, out=tmp_path / "first")
    monkeypatch.setenv("OPENAI_BASE_URL", f"{server.url}/driver")
    monkeypatch.delenv("ANTHROPIC_BASE_URL")
    memory = plugin("import os\nassert 'ANTHROPIC_BASE_URL' not in os.environ\nserve_memory(lambda cue: [])")
    flags = [data, "--users", "1", "--targets", "2", "--model", "openai:served", "--memory", memory]
    launch(flags, shards=1, out=tmp_path / "run", retries=0)
    assert set(server.paths) == {"/driver/chat/completions"}


def test_shards_share_one_limit_however_unevenly_they_spend(data, plugin, tmp_path):
    # The first shard costs 6 and the second 0.6, so an even split of 8 could not finish the first.
    cost = "0.01 if s.user.id in ('u1', 'u3', 'u5') else 0.1"
    model = plugin(f"serve_simulator(lambda s: Prediction(dict(clicked=True), usage=dict(cost={cost})))")
    flags, out = [data, "--model", model, "--concurrency", "1"], tmp_path / "run"
    with pytest.raises(OmniError, match=r"Unfinished shards: 1.*--max-cost"):
        launch(flags, shards=2, out=out, max_cost=3)
    spent = sum(json.loads(file.read_text())["usage"]["cost"] for file in out.glob("shards/*/scores.json"))
    # A plug-in's first answer goes out before anything says what one costs.
    assert 2.85 < spent < 3.02
    with pytest.raises(OmniError, match="begun with --shards 2"):
        launch(flags, shards=3, out=out, max_cost=8)
    assert launch(flags, shards=2, out=out, max_cost=8)["usage"]["cost"] == pytest.approx(6.6)


def test_any_benchmark_runs_on_the_cores_that_it_reserved(tmp_path):
    command = ["agent", "eval", "--model", "baseline:oracle", "--limit", "12", "--no-report"]
    scores = launch(command, shards=2, out=tmp_path / "run", cpus=0.5)
    assert scores == json.loads(check_omni([*command, "--out", str(tmp_path / "whole"), "--json"]))
    assert "--workers 1" in json.loads((tmp_path / "run/shards/1/run.json").read_text())["command"]
    assert not (tmp_path / "run/report.html").exists()


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["sql", "SELECT 1"], "omni sql takes no --shard"),
        (["persona"], "omni persona takes no --shard"),
        (["--workers=4"], "Give the launcher --cpus"),
        (["predict", "--dry-run"], "for one whole run"),
    ],
)
def test_what_cannot_be_sharded_is_refused(arguments, message, tmp_path):
    with pytest.raises(OmniError, match=message):
        launch(arguments, shards=2, out=tmp_path / "run")
