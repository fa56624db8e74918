"""One of a node's three sections, as a set of parameters that must all be read."""

from __future__ import annotations

from collections.abc import Collection

from sojourn.formats.jmt.xml_elements import Element, Parameter, inexpressible

# Newer versions write these whether or not the feature is in use.
_IDLE_VALUES = {
    "maxRunning": ("-1", "a limit on the jobs in service (maxRunning) without sharing"),
    "serverPreemptive": ("false", "a pre-emptive server of this version (serverPreemptive)"),
    "PSPriorityUsed": ("false", "processor sharing with priorities"),
}
_SAME_NAMES = {
    "ServerStrategy": "ServiceStrategy",
    "NetStrategy": "QueuePutStrategy",
    "switchoverStrategy": "SwitchoverStrategy",
}


class NodeSection:
    """Hands out its parameters by name, and at the end refuses any that nobody asked for."""

    def __init__(self, element: Element, classes: Collection[str]) -> None:
        self.element = element.expect("className", "parameter")
        self.name = element.get("className")
        self.classes = classes
        self.left: dict[str, Parameter] = {}
        for parameter in map(Parameter, element.children):
            for each in parameter.parts() if parameter.name == "advancedFeatures" else [parameter]:
                name = _SAME_NAMES.get(each.name, each.name)
                if each.kind == "FCFSstrategy":
                    name = each.kind
                if self.left.setdefault(name, each) is not each:
                    raise each.element.refusal(f"{each.name} is given twice. Remove one.")

    def optional(self, name: str) -> Parameter | None:
        """The parameter of this name, if the section has one."""
        return self.left.pop(name, None)

    def take(self, name: str) -> Parameter:
        """The parameter of this name, which the section must have."""
        if (parameter := self.optional(name)) is None:
            raise self.element.refusal(
                f"its {self.name} section has no {name}. Save the model again in JMT."
            )
        return parameter

    def by_class(self, name: str, required: bool = True) -> dict[str, Parameter]:
        """The entries of an array that has one for each class."""
        parameter = self.take(name) if required else self.optional(name)
        return parameter.by_class(self.classes, required) if parameter else {}

    def finish(self) -> None:
        """Refuses what is left, unless it is a feature that is switched off."""
        for name, parameter in self.left.items():
            if name not in _IDLE_VALUES:
                raise parameter.element.unrecognised(f"the parameter '{name}' of {self.name}")
            if parameter.value != _IDLE_VALUES[name][0]:
                raise inexpressible(_IDLE_VALUES[name][1], parameter.line)


def limit_of(parameter: Parameter) -> int | None:
    """A whole number, or None for JMT's -1."""
    return None if parameter.integer(-1) == -1 else parameter.integer()


def ranges_of(strategy: Parameter) -> dict[int, list[Parameter]]:
    """A load-dependent strategy's settings, by the number of jobs from which they hold."""
    ranges: dict[int, list[Parameter]] = {}
    for each in strategy.parts(1)[0].parts():
        if not (parts := each.parts()) or parts[0].integer() in ranges:
            raise each.element.refusal(
                "each range must start from a number of jobs of its own. Correct it in JMT."
            )
        ranges[parts[0].integer()] = parts[1:]
    if not ranges:
        raise strategy.element.refusal("it depends on the load, but has no range. Add one in JMT.")
    return dict(sorted(ranges.items()))
