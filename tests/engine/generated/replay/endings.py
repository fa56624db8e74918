"""A deadlock that is reported is real, and one that is real is reported."""

import math
import re

from engine.generated.replay.claims import needs_of

from sojourn.engine.deadlock import StuckJobs

STARTS = ("start", "setup")
MOVES = (*STARTS, "leave", "abandon", "timeout", "jockey", "assemble", "merge", "discard")


def carry_on(ledger):
    """Runs the engine past its own verdict, and gives the happenings."""
    run = ledger.witness.run
    run.loop.watchdog.next_deadlock_check = math.inf
    ledger.witness.take()
    try:
        for _ in range(300):
            if run.system.next_time() < math.inf:
                run.loop.step(1, math.inf, lambda: None)
    except Exception as error:
        assert type(error).__name__ in ("TooManyJobs", "NoAnswerError"), error
    return ledger.witness.take()


def check_deadlock_is_real(ledger, message):
    run = ledger.witness.run
    stuck = set(StuckJobs(run.system, ledger.witness.places, run.loop.watchdog.outlook).stuck)
    staying = {job: job.terms.place.name for job in run.system.jobs if job.alive and job.present}
    moved = {seen.token for seen in carry_on(ledger) if seen.kind in MOVES}
    assert not stuck & moved, "a job in a reported deadlock moved"
    named = set(re.findall(r"at (\w+(?:#\d)?) waits? for", message))
    assert named and named <= {place for job, place in staying.items() if job not in moved}, message


def check_nothing_was_left_undone(ledger):
    """A run that ended by itself leaves only jobs that will always lack something."""
    run = ledger.witness.run
    if ledger.simulation.plan.horizon.end < math.inf or run.loop.is_cut:
        return
    left = [stay for here in ledger.at.values() for stay in here]
    if not left:
        assert not ledger.jobs
        return
    is_paused = any(ledger.speeds[stay.place] == 0 for stay in left if stay.doing == "start")
    has_cause = any(may_never_start(ledger, stay) for stay in left if stay.doing == "wait")
    assert (is_paused or has_cause) and not ring_of_blocked_jobs(ledger), "an unreported deadlock"
    # A paused job starts again after each repair, and gets nowhere.
    paused = {s.token for s in left if s.has_started and ledger.speeds.get(s.place) == 0}
    moves = [seen for seen in carry_on(ledger) if seen.kind in MOVES]
    moves = [seen for seen in moves if not (seen.kind in STARTS and seen.token in paused)]
    assert not moves, f"the run ended while {moves[0].job} could still move"


def may_never_start(ledger, stay):
    node = stay.node
    if node.is_join:
        return True
    needs = needs_of(stay)
    pools = {pool for way in needs for pool in way}
    for server in ledger.staff[stay.place]:
        pools |= {pool for way in (server.stop.ways if server.stop else ()) for pool in way}
    counts = [team.count for team in node.teams.values()]
    counts += [ledger.model["pools"][pool] for pool in pools]
    counts += [node.get("slots", {}).get("count", 1)]
    return (
        any(map(may_fall_for_good, counts))
        or all(any(way[pool] > ledger.units(pool) for pool in way) for way in needs)
        or any("start_if" in keys for keys in [stay.keys, *(t.keys for t in node.teams.values())])
        or (node.batch and node.batch["min"] > 1 and "max_wait" not in node.batch)
    )


def may_fall_for_good(count):
    count = count["units"] if isinstance(count, dict) else count
    is_steady = r"inf|once\(.*|timetable\([^(]*repeat=\d+\)"
    return isinstance(count, str) and not re.fullmatch(is_steady, count)


def ring_of_blocked_jobs(ledger):
    """Jobs that are blocked on stations which such jobs fill."""
    ring = {
        stay
        for place, node in ledger.stations.items()
        for stay in ledger.at[place]
        if stay.job.held_for and stay.job.held_for[0] in ledger.stations
    }
    while free := {stay for stay in ring if not is_kept_out(ledger, stay, ring)}:
        ring -= free
    return ring


def is_kept_out(ledger, stay, ring):
    target, (job_class, step), _ = stay.job.held_for
    node = ledger.places[target]
    inside = sum(other.place == target for other in ring)
    has_rule = node.get("when_blocked") != "free_place"
    return has_rule and inside >= node.capacity(job_class or None, step)
