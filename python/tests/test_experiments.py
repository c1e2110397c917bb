import subprocess

import pandas

import omni_eval
from omni_eval import Prediction, options
from omni_eval.command import find_omni


def shopper(s):
    return Prediction(probabilities={"clicked": 0.2 + 0.1 * s.scene.context.get("discount", 0)})


def test_an_experiment_on_frames_is_backtested(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    people = pandas.DataFrame({"tier": ["member", "guest"] * 5})
    arms = [{"name": "none", "scene": {}}, {"name": "sale", "scene": {"discount": 1}}]
    asked = dict(flags=["clicked"], wording={"clicked": "Do they click?"}, report=False)
    run = omni_eval.experiment(people, arms, shopper, **asked)
    assert run.effects[["arm", "effect"]].values.tolist() == [["sale", 0.1]]
    assert omni_eval.experiment(people, pandas.DataFrame(arms), shopper, **asked).data == run.data
    real = pandas.DataFrame({"test": "one", "arm": ["none", "sale"], "shown": 1000, "clicks": [200, 250]})
    tested = omni_eval.backtest(real, study="test", trials="shown", successes="clicks", run=run, report=False)
    assert [each["slope"] for each in tested.data["predictors"].values()] == [0.5]


def test_every_typed_keyword_is_a_flag():
    for command, name in (("run", "Experiment"), ("backtest", "Backtest"), ("forecast", "Forecast")):
        said = subprocess.check_output([*find_omni(), "experiment", command, "--help"], text=True)
        flags = [f"  --{key.replace('_', '-')} " for key in getattr(options, f"{name}Options").__annotations__]
        assert [flag for flag in flags if flag not in said.replace("--no-", "--")] == []
