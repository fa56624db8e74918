"""The keys of a control and of a measure. Each is declared here, once."""

from __future__ import annotations

from sojourn.model.declarations import ValueKind, key
from sojourn.model.keys import Amount, AmountByName, Condition, Keys, Name
from sojourn.model.kinds import rule_kinds
from sojourn.model.traits import Trait

# Neither changes anything by itself: a variable bears only on the rules that read it.


class Control(Keys):
    """Sets variables, time after time or whenever a condition turns true."""

    every: Amount | None = key(
        "The time from one firing to the next, worked out afresh after each.",
        rule_kinds.CONTROL_TIME,
        does=Trait.NOTHING,
        label="Time between changes",
        form_help="How long from one change to the next.",
    )
    when: Condition | None = key(
        "Fires each time that this turns true, such as Desk.waiting > 10.",
        rule_kinds.STATE,
        does=Trait.NOTHING,
        label="When",
        form_help="It acts each time that this turns true.",
    )
    delay: Amount | None = key(
        "How long after a firing its values take effect. Default: at once.",
        rule_kinds.CONTROL_TIME,
        does=Trait.NOTHING,
        form_help="How long a change takes to come into effect. Default: at once.",
    )
    assign: AmountByName = key(
        "{variable: value}: what a firing sets, in order.",
        rule_kinds.CONTROL_ASSIGNMENTS,
        does=Trait.NOTHING,
        default=...,
        label="Set",
        form_help="The variables to set, in order.",
    )


class CustomMeasure(Keys):
    """A figure of your own, which is reported as system.NAME."""

    per_job: Amount | None = key(
        "Averaged over jobs, as each leaves the node named by at.",
        rule_kinds.PER_JOB,
        does=Trait.NOTHING,
        label="For each job",
        form_help="Averaged over jobs. A comparison gives a share of them.",
    )
    over_time: Amount | None = key(
        "Averaged over time, such as Desk.jobs > 8.",
        rule_kinds.STATE,
        does=Trait.NOTHING,
        label="At each moment",
        form_help="Averaged over time. A comparison gives a share of it.",
    )
    per_run: Amount | None = key(
        "Averaged over replications: an expression of each one's own metrics.",
        rule_kinds.PER_RUN,
        does=Trait.NOTHING,
        label="For each replication",
        form_help="Averaged over replications. A comparison gives a share of them.",
    )
    at: Name | None = key(
        "For per_job: a node, or exit for each job's whole stay.",
        ValueKind(names="node"),
        does=Trait.NOTHING,
        label="As it leaves",
        form_help="A node, or exit for the job's whole stay.",
    )
    condition: Condition | None = key(
        "Only the jobs, the time or the replications for which this is true are averaged.",
        ValueKind(None),
        does=Trait.NOTHING,
        alias="if",
        label="Count only if",
    )
    label: Name | None = key("Its title in tables and charts.", does=Trait.NOTHING, label="Title")
    unit: Name | None = key("Shown after its value, such as min or beds.", does=Trait.NOTHING)
