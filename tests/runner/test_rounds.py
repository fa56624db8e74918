"""The one loop that runs every study's replications."""

import pickle
from dataclasses import dataclass

import pytest

import sojourn
from sojourn.model.changes import changed
from sojourn.model.planning.validation import validate
from sojourn.runner.batches import BatchTask
from sojourn.runner.execution.executor import Executor
from sojourn.runner.experiment import Experiment
from sojourn.runner.rounds import Replications, run_round
from support import model

DESK = """
sources: {In: {rate: 0.8, to: Desk}}
stations: {Desk: {service: exponential(mean=1)}}
run: {until: 50}
"""


def experiment(changes=None):
    return Experiment.of(validate(changed(model(DESK), changes or {})), 3)


def stopping_at(count):
    def progress(stage, done, total):
        if done == count:
            raise KeyboardInterrupt

    return progress


@dataclass(frozen=True)
class Seen:
    rows: tuple = ()

    def plus(self, indices, batches):
        return Seen((*self.rows, (indices, [batch.size for batch in batches])))


def test_an_experiment_has_the_same_figures_alone_in_step_and_beside_others():
    alone, beside = Replications(experiment()), Replications(experiment())
    in_step = Replications(experiment({"Desk.servers": 2}), experiment())
    run_round(Executor(1), [(alone, 70)], "")
    run_round(Executor(1), [(in_step, 70), (beside, 70)], "")
    figures = alone.estimator().estimates()
    assert figures == beside.estimator().estimates() == in_step.estimator(1).estimates()


def test_sums_get_each_batch_once_with_its_partners():
    run = Replications(experiment(), experiment({"Desk.servers": 2}), sums=Seen(), batches=2)
    for total in (3, 3, 4):
        run_round(Executor(1), [(run, total)], "")
    assert run.sums.rows == ((range(2), [2, 2]), (range(2, 3), [1, 1]), (range(3, 4), [1, 1]))


def test_a_worker_opens_an_experiment_once_and_mistakes_no_other_for_it():
    one, two = experiment(), experiment({"Desk.servers": 2})
    sent = [BatchTask(one, range(2)), BatchTask(one, range(2, 4)), BatchTask(two, range(2, 4))]
    received = [pickle.loads(pickle.dumps(task)) for task in sent]
    assert received[0].experiment is received[1].experiment
    for there, here in zip(received, sent, strict=True):
        assert there(lambda: None).amounts.tolist() == here(lambda: None).amounts.tolist()


def test_ctrl_c_between_partners_leaves_them_in_step():
    run = Replications(experiment(), experiment({"Desk.servers": 2}), sums=Seen())
    with pytest.raises(KeyboardInterrupt):
        run_round(Executor(1, stopping_at(5)), [(run, 9)], "")
    assert [sample.count for sample in run.samples] == [2, 2] and len(run.sums.rows) == 2


def test_an_error_names_its_scenario_and_undoes_the_whole_round():
    sound = Replications(experiment())
    crowded = Replications(experiment({"run.max_jobs": 1}), names=["crowded"])
    run_round(Executor(1), [(sound, 2)], "")
    with pytest.raises(sojourn.NoAnswerError, match="in scenario 'crowded'"):
        run_round(Executor(1), [(sound, 5), (crowded, 5)], "")
    assert (sound.count, crowded.count) == (2, 0)


@pytest.mark.parametrize("study", [sojourn.run, sojourn.compare])
def test_ctrl_c_in_a_pilot_is_an_interruption_with_no_result(study):
    endless = model(DESK.replace("run: {until: 50}", "scenarios: {two: {Desk.servers: 2}}"))
    with pytest.raises(sojourn.Interrupted) as interruption:
        study(endless, jobs=1, progress=stopping_at(10))
    assert interruption.value.result is None
