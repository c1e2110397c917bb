import json
import os
import signal
import subprocess
import traceback

import pandas
import polars
import pyarrow
import pytest

import omni_eval
from omni_eval import OmniError, Prediction, options
from omni_eval.command import find_omni


@pytest.fixture(autouse=True)
def elsewhere(data, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def test_each_kind_of_table_gives_the_same_dataset():
    log = pandas.DataFrame(
        {
            "user": ["007", "007", "8", "8"],
            "time": pandas.date_range("2025-01-01 09:00", periods=4, freq="D", tz="Asia/Tokyo"),
            "topic": pandas.Categorical(["<b>$a$", "b", "b", None]),
            "liked, or not": [True, False, False, True],
            "watched": pandas.to_timedelta([1.5, 90, 3, 4], unit="s"),
        }
    )
    columns = dict(user="user", time="time", flags=["liked, or not"], amounts="watched")
    tables = [log.set_index("user"), polars.from_pandas(log).lazy(), pyarrow.table(log)]
    first, *others = (omni_eval.import_log(table, **columns) for table in tables)
    assert [each.data["hash"] for each in others] == [first.data["hash"]] * 2
    events = first.events.sort_values("time")
    assert list(events.user_id) == ["007", "007", "8", "8"]
    assert events.time.iloc[0].tz_localize(None) == pandas.Timestamp("2025-01-01 00:00")
    assert list(first.tables["Questions"]["Rate or mean"]) == [50, 24.625]


def test_odd_pandas_columns_keep_their_meaning_and_stay_text():
    log = pandas.DataFrame(
        {
            "user": [1, 1, 2, 2],
            "day": pandas.period_range("2025-03-01", periods=4, freq="D"),
            "<script>": pandas.cut([1, 1, 9, 9], [0, 5, 10]),
            7: [1, "a", 1, "a"],
            "clicked": [1, 0, 0, 1],
        },
        index=[9, 3, 5, 1],
    )
    dataset = omni_eval.import_log(log, user="user", time="day", flags="clicked")
    assert dataset.data["from"].startswith("2025-03-01")
    assert json.loads(dataset.sql("FROM events ORDER BY time").context[1]) == {"<script>": "(0, 5]", "7": "a"}
    assert "&#60;script" in dataset._repr_html_() and "<script" not in dataset._repr_html_()


def test_a_function_is_evaluated_compared_and_asked_about_new_scenes(data, capsys):
    def by_place(s):
        return Prediction(probabilities={"clicked": s.scene.context["n"] / s.options["over"]})

    def always(situations):
        assert all(len(s.events) == 1 for s in situations)
        return [{"clicked": True}] * len(situations)

    run = omni_eval.evaluate(data, simulator=by_place, model_option={"over": 40})
    assert run.scores == json.loads((run.folder / "scores.json").read_text())
    answers = run.answers
    assert list(answers.probability) == [int(id.split(":")[1]) / 40 for id in answers.target_id]
    assert "by_place" in repr(run) and "<table" in run._repr_html_()
    said = capsys.readouterr().err
    assert "120/120" in said and "No source file" not in said

    other = omni_eval.evaluate(data, always, batch_size=4, memory=lambda cue: cue.past[-1:], report=False)
    assert not (other.folder / "report.html").exists()
    assert len(omni_eval.compare([run, other]).standings) == 2

    scenes = pandas.DataFrame({"id": ["early", "late"], "n": [4, 30]})
    forecast = omni_eval.predict(data, scenes, by_place, model_option={"over": 40})
    assert list(forecast.expected.expected) == pytest.approx([0.1, 0.75])
    assert len(forecast.answers) == 12
    assert forecast.data["evaluation"]["targets"] == 120


@pytest.mark.parametrize("fault", [ZeroDivisionError, KeyboardInterrupt])
def test_a_stop_keeps_its_traceback_and_every_finished_answer(data, fault, capsys):
    asked = []

    def simulate(s):
        asked.append(s.id)
        if len(asked) == 50:
            os.kill(os.getpid(), signal.SIGINT) if fault is KeyboardInterrupt else 1 / 0
        return {"clicked": True}

    with pytest.raises(fault) as caught:
        omni_eval.evaluate(data, simulate, report=False)
    assert traceback.extract_tb(caught.tb)[-1].name == "simulate"
    assert "Finished work is kept in runs" in capsys.readouterr().err
    assert omni_eval.evaluate(data, simulate, report=False).scores["coverage"]["answered"] == 120
    assert len(asked) == 121


def test_an_edited_function_never_resumes_the_old_run(data):
    answer = True

    def simulate(s):
        return {"clicked": answer}

    first = omni_eval.evaluate(data, simulate, users=2, report=False)
    answer = False
    with pytest.raises(OmniError, match="begun with other settings"):
        omni_eval.evaluate(data, simulate, users=2, out=first)
    assert omni_eval.evaluate(data, simulate, users=2, report=False).answers.answer.max() == 0


def test_faults_are_told_in_pythons_words(data):
    with pytest.raises(OmniError, match=r"no option max_costs\. Did you mean max_cost"):
        omni_eval.evaluate(data, max_costs=1)
    with pytest.raises(OmniError, match=r"`max_cost`.* Finished work is kept"):
        omni_eval.evaluate(data, lambda s: Prediction({"clicked": True}, usage={"cost": 1}), max_cost=1, report=False)
    with pytest.raises(TypeError, match="import_log"):
        omni_eval.evaluate(pandas.DataFrame({"a": [1]}))


def test_every_typed_keyword_is_a_flag():
    for command in ("import", "eval", "audit", "predict", "rollout", "compare", "check", "rank", "estimate"):
        said = subprocess.check_output([*find_omni(), command, "--help"], text=True).replace("--no-", "--")
        keywords = getattr(options, f"{'Evaluate' if command == 'eval' else command.title()}Options").__annotations__
        assert [name for name in keywords if f"  --{name.replace('_', '-')} " not in said] == []


def test_an_audit_of_a_frame_names_twins_that_are_too_alike():
    real = [1 + person * 3 % 7 for person in range(200)]
    table = polars.DataFrame({"person": range(200), "real": real, "twin": [4 + (each - 4) / 4 for each in real]})
    run = omni_eval.audit(table, user="person", real="real", simulated="twin", report=False)
    assert (run.scores["meanCorrelation"], run.scores["meanSpreadRatio"]) == pytest.approx((1, 0.25), abs=0.01)
    assert "people" in run.verdict["faults"]
    assert len(run.answers) == 200


def test_an_audit_of_frames_of_turns_names_a_wordy_simulator():
    def turns(words):
        texts = [" ".join(["late"] * (words + at % 3)) for at in range(60)]
        return polars.DataFrame({"dialogue_id": [at // 2 for at in range(60)], "role": "user", "text": texts})

    run = omni_eval.audit_dialogues(turns(20), turns(4), report=False)
    wordy = run.scores["features"]["wordsPerTurn"]
    assert (wordy["real"], wordy["simulated"], wordy["finding"]) == (5, 21, "fault")
    assert len(run.table("turns")) == 120
