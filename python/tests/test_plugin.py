import pytest

import omni_eval


def test_a_simulator_gets_each_past_and_may_print(plugin, evaluate):
    model = plugin("""
def simulate(s):
    print("thinking")
    assert [e.index for e in s.events] == list(range(s.scene.context["n"]))
    assert "->" in s.events[0].text and s.crowd["clicked"].count == 5 * len(s.events)
    return Prediction(probabilities={"clicked": len(s.events) / s.options["over"]}, usage={"input": 2, "cost": 0.5})
serve_simulator(simulate, whole_past=True)
""")
    done, rows = evaluate("--model", model, "--model-option", "over=40")
    assert done.returncode == 0, done.stderr
    assert len(rows) == 120
    assert (rows[0]["id"], rows[0]["probabilities"]) == ("u0:10", {"clicked": 0.25})
    assert abs(sum(row["answers"]["clicked"] - row["probabilities"]["clicked"] for row in rows)) < 20
    assert "thinking" in done.stderr
    assert "whole past" in " ".join(done.stdout.split())


def test_a_batch_holds_one_target_of_each_user_and_numpy_answers(plugin, evaluate):
    model = plugin("""
import numpy
def simulate(situations):
    assert len({s.user.id for s in situations}) == len(situations) <= 4
    return [{"clicked": numpy.bool_(len(situations) > 1)} for _ in situations]
serve_batches(simulate, size=4)
""")
    done, rows = evaluate("--model", model)
    assert done.returncode == 0, done.stderr
    assert any(row["answers"]["clicked"] for row in rows)


def test_a_memory_decides_what_the_simulator_sees(plugin, evaluate):
    memory = plugin("serve_memory(lambda cue: Recall([e for e in cue.past if e.outcomes['clicked']], ['a note']))")
    done, rows = evaluate("--memory", memory, "--model", "baseline:user-rate")
    assert done.returncode == 0, done.stderr
    assert {row["probabilities"]["clicked"] for row in rows} == {1}


def test_an_exception_stops_the_run_and_keeps_its_answers(plugin, evaluate):
    done, rows = evaluate(
        "--model", plugin("serve_simulator(lambda s: {'clicked': 1 / (s.scene.context['n'] - 15) > 0})")
    )
    assert done.returncode == 1
    assert 'It said: "ZeroDivisionError' in done.stderr
    assert len(rows) >= 5


def test_runs_and_datasets_load_as_tables(data, evaluate, tmp_path):
    evaluate("--model", "baseline:always")
    answers = omni_eval.load(tmp_path / "run").to_pandas()
    assert (len(answers), answers["answer"].mean()) == (120, 1)
    assert omni_eval.load(data).num_rows == 180
    assert omni_eval.sql(data, "SELECT count(*) AS n FROM users").to_pylist() == [{"n": 6}]
    with pytest.raises(omni_eval.OmniError, match="nothing"):
        omni_eval.load(data, "nothing")


BUILT_INS = """
def simulate(s):
    recall = s.recall("examples+truncate", budget=400, count=2)
    assert len(recall.examples) == 2 and 2 < len(recall.events) and recall.events[-1] == s.events[-1]
    (prompt,) = s.prompts(Recall(recall.events[-3:], ["one\\ntwo"]))
    text = prompt.messages[1]["content"]
    clicked = "- one\\n  two" in text and text.count("\\n->") == 3
    return dataclasses.replace(s.read(json.dumps({"clicked": clicked})), reasoning="I thought so.")
"""


def test_a_program_calls_a_memory_the_prompt_builder_and_the_reply_parser(plugin, evaluate, tmp_path):
    model = plugin(f"import dataclasses, json\n{BUILT_INS}serve_simulator(simulate, whole_past=True)")
    done, rows = evaluate("--model", model, "--targets", "2")
    assert done.returncode == 0, done.stderr
    assert [row["answers"] for row in rows] == [{"clicked": True}] * 12
    assert (tmp_path / "run/journal.jsonl").read_text().count("I thought so.") == 12


def test_a_memory_calls_while_other_users_wait(plugin, evaluate):
    memory = plugin("serve_memory(lambda cue: cue.recall('ledger', events=1, similar=0), stateless=True)")
    done, rows = evaluate("--memory", memory, "--model", "baseline:user-rate", "--targets", "4")
    assert done.returncode == 0, done.stderr
    assert (len(rows), {row["probabilities"]["clicked"] for row in rows}) == (24, {0, 1})


def test_a_function_of_this_process_calls_too_and_a_bad_call_says_why(data, tmp_path):
    options = {"targets": 2, "report": False, "progress": False}
    run = omni_eval.evaluate(
        data,
        lambda s: s.read(f'{{"clicked": {str(len(s.examples) == 3).lower()}}}'),
        memory=lambda cue: cue.recall("examples", count=3),
        out=tmp_path / "good",
        **options,
    )
    assert (len(run.answers), run.answers["answer"].mean()) == (12, 1)
    with pytest.raises(omni_eval.OmniError, match='no option "tpo"'):
        omni_eval.evaluate(data, memory=lambda cue: cue.recall("rag", tpo=3), out=tmp_path / "bad", **options)
