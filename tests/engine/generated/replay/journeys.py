"""A job's way through the system: entering, forking, joining, assembly and ending."""

from collections import Counter
from dataclasses import replace

from engine.generated.replay.records import Stay, Traveller
from engine.generated.replay.wording import SLACK, is_among, possible


class Journeys:
    def __init__(self, ledger):
        self.ledger = ledger

    def on_enter(self, seen):
        ledger = self.ledger
        assert seen.job not in ledger.jobs
        job = ledger.jobs[seen.job] = Traveller(seen.job, seen.time)
        job.passage = Stay(job, seen.job_class, {"system", f"system[{seen.job_class}]"}, seen.time)
        job.reference = ledger.model.get("classes", {}).get(seen.job_class, {}).get("reference")
        ledger.passages.append(job.passage)

    def on_set(self, seen):
        ledger, (name, value) = self.ledger, seen.detail
        if seen.job is None:
            ledger.variables[name] = value
            ledger.settings.append((seen.time, dict(ledger.variables)))
        elif seen.job in ledger.jobs:
            ledger.jobs[seen.job].attributes[name] = value

    def on_fork(self, seen):
        ledger, whole = self.ledger, self.ledger.jobs[seen.job]
        if (stay := whole.stay) and not stay.node.is_join:  # it is split before it leaves
            whole.total_wait += stay.spent["wait"]
            ledger.acts["split"] += len(seen.detail) > 1
            if "split" in stay.keys and "assign" not in stay.keys:
                assert is_among(len(seen.detail), possible(stay.keys["split"], ledger.names(stay)))
        ledger.acts["fork"] += 1
        whole.made, whole.came = len(seen.detail), 0
        for label in seen.detail:
            assert label not in ledger.jobs
            part = Traveller(label, whole.entered, dict(whole.attributes), whole.visits.copy())
            part.whole, part.total_wait = whole, whole.total_wait
            whole.parts.append(part)
            ledger.jobs[label] = part

    def on_detach(self, seen):
        """A part that may be assembled takes its whole's place in the system."""
        part = self.ledger.jobs[seen.job]
        whole, part.whole = part.whole, None
        whole.parts.remove(part)
        if whole.stay is not None:
            self.ledger.visits.release(whole, whole.stay.keys.get("release"))
        part.holdings, whole.holdings = whole.holdings, []
        part.passage = replace(whole.passage, job=part)
        self.ledger.passages.append(part.passage)

    def on_dissolve(self, seen):
        whole = self.ledger.jobs.pop(seen.job)
        assert not whole.parts
        self.ledger.passages.remove(whole.passage)

    def part_ends(self, part, is_counted):
        del self.ledger.jobs[part.label]
        assert part.stay is None or part.stay.doing == "finish"
        if (whole := part.whole) is not None:
            whole.parts.remove(part)
            whole.came += is_counted
            whole.total_wait = part.total_wait
            whole.was_cut_short |= part.was_cut_short

    def on_join(self, seen):
        part = self.ledger.jobs[seen.job]
        assert part.whole is not None, "a late part was counted"
        part.whole.holdings += part.holdings
        whole, needs = part.whole, self.ledger.places[seen.node].get("needs")
        self.part_ends(part, True)
        if whole.came == (needs or whole.made):
            self.stop_waiting_for_parts(whole)

    def on_late(self, seen):
        part = self.ledger.jobs[seen.job]
        if (whole := part.whole) is not None:  # it may be lost before it has left its splitter
            needs = self.ledger.places[seen.node].get("needs", whole.made)
            assert whole.came + len(whole.parts) < needs, "a part that was needed was discarded"
        self.part_ends(part, False)

    def on_withdrawn(self, seen):
        part = self.ledger.jobs[seen.job]
        if part.whole is not None:
            self.stop_waiting_for_parts(part.whole)
        self.part_ends(part, False)

    def stop_waiting_for_parts(self, whole):
        for part in whole.parts:
            part.whole = None
        whole.parts = []

    def check_passing(self, stay):
        job = stay.job
        if "takes" in stay.node.keys:
            assert stay.has_started, f"{stay} went on with no kit"
        elif job.made:
            assert job.came == stay.node.get("needs", job.made), f"{stay} went on too soon"
        job.made = 0

    def on_incomplete(self, seen):
        stay = self.ledger.stay_of(seen)
        job = stay.job
        assert job.came + len(job.parts) < stay.node.get("needs", job.made)
        self.stop_waiting_for_parts(job)
        self.ledger.visits.end(stay, "lost")

    def on_exit(self, seen):
        job = self.ledger.jobs[seen.job]
        job.turn_up_at(seen.kind)
        assert not job.parts, f"{job.label} ended before its parts"
        assert job.stay is None, f"{job.label} ended during a visit"
        if job.passage is None:
            self.part_ends(job, False)
        else:
            self.conclude(job, "leave" if seen.kind == "exit" else "lost")

    on_lost = on_exit

    def conclude(self, job, outcome):
        del self.ledger.jobs[job.label]
        job.passage.left, job.passage.outcome = self.ledger.now, outcome
        job.passage.total_wait = job.total_wait

    def on_assemble(self, seen):
        ledger, carrier = self.ledger, self.ledger.stay_of(seen)
        kit = [carrier, *(ledger.jobs[label].stay for label in seen.detail)]
        assert Counter(stay.job_class for stay in kit) == carrier.node.get("takes")
        assert all(stay.job.entered >= carrier.job.entered - SLACK for stay in kit)
        for stay in kit:
            assert stay.place == seen.node and not stay.has_started
            stay.start, stay.doing = seen.time, "finish"
        for stay in kit[1:]:
            carrier.job.holdings += stay.job.holdings
            stay.job.holdings = []
        for stay in kit:
            rivals = (own for own in ledger.queue(seen.node) if own.job_class == stay.job_class)
            assert all(own.queued > stay.queued for own in rivals), "an older part was passed over"
        ledger.acts["assembly"] += 1

    def on_merge(self, seen):
        stay = self.ledger.stay_of(seen)
        assert stay.has_started
        self.ledger.visits.end(stay, "merge")
        self.conclude(stay.job, "merge")

    def check_everyone_is_somewhere(self):
        ledger = self.ledger
        for job in ledger.jobs.values():
            assert job.stay or job.parts or job.held_for, f"{job.label} is nowhere"
        for place, node in ledger.places.items():
            if takes := node.get("takes"):
                waiting = Counter(stay.job_class for stay in ledger.queue(place))
                assert not waiting >= Counter(takes), "a whole kit was left waiting"
            for stay in ledger.at[place] if node.is_join and not takes else ():
                job, needs = stay.job, node.get("needs", stay.job.made)
                assert job.held_for or job.came < needs <= job.came + len(job.parts)
