"""No job starts that shouldn't, and none waits that could start."""

from collections import Counter

from engine.generated.replay.claims import Claims, fits, has_waited, needs_of, to_acquire
from engine.generated.replay.wording import SLACK, Recorded, certain


def check_start(ledger, stays, server, group):
    """Asked of the state just before a server takes these jobs."""
    first, seen, node = stays[0], group[0], stays[0].node
    if server is None:
        return check_sharer(ledger, first)
    claims = Claims(ledger)
    resumes = first.server is server
    assert server.on_duty and server.state == "idle", f"{server} can't take a job"
    taken = [*seen.uses, *first.job.lacks_of(seen.holdings).elements()]
    victims = [own for own, _ in ledger.instant.preempted if own.place == first.place]
    preempts = bool(victims)
    check_units(ledger, claims, first, needs_of(first), taken)
    if not preempts:  # or else the units are handed straight over
        check_line_for_units(ledger, claims, first, taken)
    if resumes:
        return None
    assert not ledger.is_overstaffed(server), f"{first} started on overtime"
    assert preempts or not server.owed, f"{server} took a job with a stop owed"
    assert claims.has_slot(first, False), f"{first} had no slot"
    for stay in stays[: 1 if first.has_started else None]:
        assert claims.may_take(server, stay, False), f"{server} may not take {stay}"
    if first.place in ledger.deferring:
        # The job that it has just displaced is on its way to wherever it was sent.
        assert not seen.is_early or any(own.left == seen.time for own in victims), (
            "a start came early"
        )
        ledger.acts["a start in a tie"] += len(ledger.instant.seen("arrive", first.place)) > 1
    if node.batch and not first.has_started:
        check_batch(ledger, claims, stays, server)
    first.remaining = seen.remaining if seen.kind == "start" else first.remaining
    if not (preempts and node.discipline == "srpt"):
        check_turn(ledger, claims, stays, server, preempts)
    return check_rank(ledger, claims, first, server)


def check_sharer(ledger, stay):
    assert ledger.scheduled(stay.node, stay.node.teams[None]) > 0
    if not stay.has_started:
        assert len(ledger.sharers(stay.place)) < stay.node.limit, f"{stay} is over the limit"
        rivals = [own for own in ledger.at[stay.place] if not own.has_started and own is not stay]
        if stay.node.limit < float("inf"):
            assert not any(goes_before(ledger, own, stay, None) for own in rivals), "out of turn"
            ledger.acts["limit"] += stay.spent["wait"] > 0


def check_units(ledger, claims, claimant, options, taken):
    """It took the first of its options that was open to it, and overtook nobody."""
    taken = Counter(taken)
    assert taken in options and fits(taken, claims.free), f"{claimant} took {taken}"
    for pool in taken:
        assert not claims.is_barred(claimant, pool, True), f"{claimant} overtook at {pool}"
    preferred = options[: options.index(taken)]
    assert not claims.has_any(claimant, preferred, True, claims.free), "it passed over a pool"
    if preferred and hasattr(claimant, "job"):
        ledger.acts["acquire_one_of" if to_acquire(claimant)[1] else "uses_one_of"] += 1


def check_line_for_units(ledger, claims, claimant, taken):
    """Nobody elsewhere who could have used them had a better priority, or had waited longer."""
    for rival in claims.claimants() if taken else ():
        is_job = hasattr(rival, "job")
        options = needs_of(rival) if is_job else rival.ways
        if is_job and (rival.place == getattr(claimant, "place", None) or rival.node.batch):
            continue
        in_order = not is_job or (
            rival.node.discipline == "fifo"
            and not rival.node.has_skills("rank")
            and not any(own.at_head for own in ledger.queue(rival.place))
        )
        is_better = (rival.priority, -rival.waited + SLACK) < (claimant.priority, -claimant.waited)
        if (rival.priority < claimant.priority or (is_better and in_order)) and (
            claims.idle_server_for(rival, True)
            if is_job
            else claims.has_any(rival, options, True, claims.free)
        ):
            assert not any({*taken} & way.keys() for way in options), (
                f"{claimant} took units before {rival}"
            )


def check_batch(ledger, claims, stays, server):
    first, batch = stays[0], stays[0].node.batch
    assert len(stays) <= batch.get("max", batch["min"])
    assert len({stay.given["same"] for stay in stays}) == 1, "unlike jobs went together"
    if len(stays) < batch["min"]:
        assert any(has_waited(stay, stay.given["max_wait"], False) for stay in stays), "too few"
        ledger.acts["max_wait"] += 1
    left = [own for own in claims.mates(first, server, True) if own not in stays]
    assert not left or len(stays) == batch.get("max", batch["min"]), f"{left} were left behind"
    for other in left:
        assert not goes_before(ledger, other, stays[-1], server), f"{other} was passed over"
    ledger.acts["batch"] += len(stays) > 1
    ledger.acts["coming_round"] += first.job.visits[first.node.name] > 1
    ledger.acts["same"] += any(
        o.given["same"] != first.given["same"] for o in ledger.queue(first.place)
    )


def check_turn(ledger, claims, stays, server, preempts):
    """No job that this server could have taken had a better claim."""
    for rival in ledger.queue(server.place):
        if rival in stays or (preempts and any(needs_of(rival))):
            continue
        if goes_before(ledger, rival, stays[0], server):
            assert not claims.could_start_on(server, rival, True), (
                f"{server} passed over {rival} for {stays[0]}"
            )


def check_rank(ledger, claims, stay, server):
    """No idle server of a better rank could have taken it."""
    skill = server.team.skill(stay.job_class)
    for other in ledger.staff[stay.place]:
        if other.is_free and (own := other.team.skill(stay.job_class)):
            if own["rank"] < skill["rank"]:
                assert not claims.could_start_on(other, stay, True), f"{other} ranks better"
            ledger.acts["rank"] += own["rank"] != skill["rank"]


def goes_before(ledger, rival, stay, server):
    """Whether it surely does, in one queue."""
    node = stay.node
    if rival.priority != stay.priority:
        return rival.priority < stay.priority
    if server is not None:
        ranks = [(server.team.skill(own.job_class) or {}).get("rank") for own in (rival, stay)]
        if ranks[0] != ranks[1]:
            ledger.acts["rank"] += ranks[0] is not None
            return ranks[0] is not None and ranks[0] < ranks[1]
    if node.discipline in ("shortest_first", "srpt"):
        is_known = not (rival.at_head or stay.at_head) or node.discipline == "srpt"
        return is_known and not node.batch and 0 <= rival.remaining < stay.remaining - SLACK
    if rival.at_head or stay.at_head:
        return node.discipline != "lifo" and not stay.at_head
    if node.discipline == "least":
        names = (Recorded(job=own.described(ledger.now)) for own in (rival, stay))
        values = [certain(node.keys["discipline"], own) for own in names]
        return None not in values and values[0] < values[1]
    # A job that may balk is reported only once it has decided.
    if node.discipline == "random" or (rival.queued[0] == stay.queued[0] and node.has("balk")):
        return False
    return (rival.queued < stay.queued) != (node.discipline == "lifo")


def check_none_waits(ledger, places, claims=None):
    for place in places:
        node, queue = ledger.places[place], ledger.queue(place)
        if queue and node.discipline == "ps":
            is_open = ledger.scheduled(node, node.teams[None]) > 0
            assert not is_open or len(ledger.sharers(place)) >= node.limit, f"{queue} could share"
            assert not is_open or not any(stay.has_started for stay in queue)
            continue
        for stay in queue:
            claims = claims or Claims(ledger)
            server = claims.idle_server_for(stay, True)
            assert server is None, f"{server} idles beside {stay}, which it could start"
            server = claims.victim_for(stay)
            assert server is None, f"{stay} waits beside a job that it should pre-empt at {server}"
            count_causes(ledger, claims, stay)


def count_causes(ledger, claims, stay):
    """What keeps a job from an idle server."""
    idle = [
        own for own in ledger.staff[stay.place] if own.is_free and own.team.skill(stay.job_class)
    ]
    if idle:
        waits = (stay.given["after", own.team.name] for own in idle)
        is_early = not all(has_waited(stay, times, False) for times in waits)
        ledger.acts["after"] += is_early and stay.node.has_skills("after")
        ledger.acts["min_wait"] += is_early and "min_wait" in stay.keys
        ledger.acts["slots"] += not claims.has_slot(stay, False)
        ledger.acts["start_if"] += not claims.passes_gates(stay, idle[0], False)
        has_units = any(fits(way, claims.free) for way in needs_of(stay))
        ledger.acts["pools"] += not has_units
        ledger.acts["overtaking"] += has_units and not claims.has_units(stay, False)
