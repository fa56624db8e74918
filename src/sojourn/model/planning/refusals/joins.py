"""Refuses a join that would join nothing, or whose keys contradict each other."""

from __future__ import annotations

from sojourn.errors import InputError, listing, plain
from sojourn.model.planning.flow import Flow
from sojourn.model.planning.plan import NO_CLASS, JoinPlan, Role
from sojourn.vocabulary import Sentence


def check_join(join: JoinPlan) -> None:
    """Refuses keys of an assembly at any other join, and an assembly that could never fit."""

    def refusal(cause: str, *keys: str) -> InputError:
        return InputError(cause, (*join.path, *keys))

    given = {**join.visit(Role(NO_CLASS)).given, **join.given}
    for key in ("capacity", "when_full", "on_drop"):
        if key in given and not join.takes:
            cause: str = Sentence(
                "only an assembly has jobs of its own to turn away. Add takes, or remove it."
            )
            raise refusal(cause, key)
    if join.takes and join.needs is not None:
        cause = Sentence("needs counts the parts of one job, and takes assembles unrelated jobs.")
        raise refusal(cause + " Remove one of them.", "needs")
    for name, count in join.takes.items():
        if (room := join.visit(Role(name)).capacity) < count:
            cause = f"there is room for {plain(room)} of {name}, but an assembly takes {count}."
            raise refusal(f"{cause} Raise it to at least {count}.", "capacity")
    rooms = given["capacity"].value if "capacity" in given else None
    for name in rooms if isinstance(rooms, dict) else ():
        if name not in join.takes:
            cause = f"it takes no {name}. Add that to takes, or remove it here."
            raise refusal(cause, "capacity", name)


def check_feeds(flow: Flow) -> None:
    """Refuses a join that would pass on all the jobs that come, or keep some for good."""
    gathering = set(flow.joins.values())
    for name, join in flow.parts.nodes.items():
        if not isinstance(join, JoinPlan) or not (classes := flow.visitors[name]):
            continue
        if join.takes:
            _check_supplies(join, list(classes))
        elif name not in gathering:
            raise InputError(
                Sentence(
                    "no fork or split sends parts here, so every job would pass straight through. "
                    "To assemble unrelated jobs, give them classes and add takes: {{class: "
                    "count}}. To merge streams, send each straight to the next node."
                ),
                join.path,
            )


def _check_supplies(join: JoinPlan, classes: list[str]) -> None:
    path = (*join.path, "takes")
    for name in (name for name in classes if name not in join.takes):
        if name == NO_CLASS:
            cause: str = Sentence("jobs with no class can come here, and would wait for ever.")
            raise InputError(cause + " Give their source a class that it takes.", path)
        cause = f"{name} can come here, and would wait for ever."
        raise InputError(cause + " Add it to takes, or route it elsewhere.", path)
    if missing := [name for name in join.takes if name not in classes]:
        cause = f"no {listing(missing, 'or')} can come here, so nothing would ever be assembled."
        raise InputError(cause + " Send some, or change takes.", path)


def check_assemblies(flow: Flow) -> None:
    """Refuses jobs that can reach an assembly, but must not end there."""
    for state in flow.reachable:
        node = flow.parts.nodes[state.node]
        if isinstance(node, JoinPlan) and node.takes:
            if flow.parts.classes[state.role.job_class].reference and not state.forks:
                raise InputError(
                    Sentence(
                        "{} is a closed class, but its jobs would be used up here. For things "
                        "that go round, such as pallets, use a pool.",
                        state.role.job_class,
                    ),
                    (*node.path, "takes"),
                )
            for fork in (fork for fork in state.forks if fork in flow.joins):
                join = flow.joins[fork]
                raise InputError(
                    Sentence(
                        "parts that {} makes, and {} waits for, can come here. One that went into "
                        "another job would never reach {}. Assemble before {} or after {}, or let "
                        "the parts go on with no such join.",
                        fork.node,
                        join,
                        join,
                        fork.node,
                        join,
                    ),
                    (*node.path, "takes"),
                )
