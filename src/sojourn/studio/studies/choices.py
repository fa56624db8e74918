"""What a form can offer of one model: things to change, figures, teams and scenarios."""

from __future__ import annotations

import re
from collections.abc import Collection, Iterator
from contextlib import suppress
from decimal import Decimal
from typing import Any, NamedTuple

from sojourn.errors import InputError, KeyPath, plain
from sojourn.formats.model_file import to_data
from sojourn.io.units import unit_named
from sojourn.model.changes import arguments_of, changed
from sojourn.model.declarations import written_keys
from sojourn.model.expressions.dimensions import ARGUMENTS, Measure
from sojourn.model.keys import SYSTEM
from sojourn.model.network import Network, without_wording
from sojourn.model.planning.validation import Plan, validate
from sojourn.render.phrases import in_full, title, value_text
from sojourn.render.units import Units
from sojourn.runner.experiment import Experiment
from sojourn.statistics.measuring.address import Address
from sojourn.statistics.measuring.layout import Column
from sojourn.statistics.measuring.selection import at, can_arise, shown_in
from sojourn.statistics.measuring.subjects import Subject
from sojourn.studies.common.targets import has_target_wait
from sojourn.studies.staff.request import hang_up_shares
from sojourn.studies.staff.timetables.resource import Resource, with_ample
from sojourn.studio.references import counting_parameters

# An item of a list: its `value` and `label`, any `group`, and what choosing it `fills` in its row.
Item = dict[str, Any]

WHOLE_SYSTEM = "The whole system"
USUAL_SERVICE_LEVEL = 0.8  # offered where the model states none
_AMOUNT = re.compile(r"(\d{1,12}(?:\.\d{1,12})?)\s*(?:(%)|(\*|/)?\s*([a-z]+))?", re.ASCII)
_AS_THE_KEY = "mean", "sd", "low", "high", "mode"  # arguments that measure what their key does
_UNITS: dict[Measure | None, str] = {Measure.LENGTH: "time", Measure.RATE: "rate"}
_NAMED = "sources", "stations", "joins", "classes"


def address_of(path: KeyPath) -> str:
    """As a scenario writes it, such as `Desk.servers`."""
    is_named = path[0] in _NAMED or (len(path) == 2 and path[0] in ("parameters", "pools"))
    shown = path[1:] if is_named and path[1:] else path
    return ".".join(str(part + 1 if isinstance(part, int) else part) for part in shown)


def _range_around(text: str, is_count: bool, is_wide: bool) -> dict[str, str] | None:
    """A first guess at values worth trying. None unless it is a number, perhaps with a unit.

    A search needs a wide range, since it should find its answer inside it.
    """
    found = _AMOUNT.fullmatch(text)
    if not found or (found[4] and not unit_named(found[4])):
        return None
    now, unit = Decimal(found[1]), found[2] or ""
    if found[4]:
        unit = f"/{found[4]}" if found[3] == "/" else f" {found[4]}"
    ends = now * Decimal("0.8"), now * Decimal("1.2"), now / 10
    if is_wide:
        ends = now / 2, now * Decimal("1.5"), now / 20
    if is_wide and is_count:
        ends = min(now, Decimal(1)), 2 * now + 3, Decimal(max(int(now) // 100, 1))
    elif is_count or not now:
        step = Decimal(max(int(now) // 10, 1))
        ends = max(now - 2 * step, min(now, Decimal(1))), now + 3 * step, step
    return {
        key: f"{end.normalize():f}{unit}"
        for key, end in zip(("from", "to", "step"), ends, strict=True)
    }


class _Setting(NamedTuple):
    """Something in a model that a study may change."""

    path: KeyPath
    label: str
    text: str  # of its value
    measure: Measure | None
    is_rank: bool = False  # a whole number that measures nothing, such as a priority

    @property
    def rank(self) -> int:
        """How seldom it is what someone wants to change."""
        is_own = self.path[0] in ("parameters", "pools")
        if "timetable(" in self.text:  # one box is no place to change its rows
            return 3
        if self.measure is Measure.COUNT and (is_own or "servers" in self.path):
            return 0
        return 1 if is_own else 2 if self.measure in _UNITS else 3


def _settings(network: Network) -> Iterator[_Setting]:
    data = without_wording(to_data(network))
    for station in data.get("stations", {}).values():
        station.setdefault("servers", 1)
    keys = [own for own in written_keys(Network, data) if own[0][0] in (*_NAMED, "pools")]
    counting = counting_parameters(data)
    for section in "parameters", "pools":
        for name, value in data.get(section, {}).items():
            if not isinstance(value, dict):
                is_count = isinstance(value, int) and (section == "pools" or name in counting)
                measure = Measure.COUNT if is_count else None
                yield _Setting((section, name), name, value_text(value), measure)
    for path, key, value in keys:
        is_whole = isinstance(value, dict) and key.kind.group and not key.kind.names
        if len(path) > 2 and path[-1] != "position" and not is_whole:
            between = (part for part in path[1:-1] if part not in ("per_class", "classes"))
            words = [str(part + 1 if isinstance(part, int) else part) for part in between]
            words.append((key.label or str(path[-1]).replace("_", " ")).lower())
            label = " › ".join(words)
            for name, argument in arguments_of(value).items():
                measure = ARGUMENTS.get(name, key.kind.measure if name in _AS_THE_KEY else None)
                yield _Setting((*path, name), f"{label} › {name}", str(argument), measure)
            is_rank = key.kind.measure is None and isinstance(value, int)
            yield _Setting(path, label, value_text(value), key.kind.measure, is_rank)


def _figure(address: Address, label: str, group: str, network: Network) -> Item:
    is_level, units = address.metric == "service_level", Units(network.time_unit)
    station = network.stations.get(address.subject)
    target = (station and station.target_service_level) or USUAL_SERVICE_LEVEL
    fills = {
        "sign": ">=" if address.definition.better == "higher" else "<=",
        "value": plain(100 * target) if is_level else "",
    }
    unit = "%" if address.unit == "share" else units.of(address.unit)
    item = {"value": address, "label": label, "group": group, "unit": unit, "fills": fills}
    return item | {"rank": 0 if is_level else 1 if address.name == "wait" else 2}


def _worth_asking(column: Column, sources: Collection[str]) -> bool:
    if column.measure:
        return column.address.metric == column.measure.name
    if column.subject.node in sources:
        return False
    role, metric = column.subject.role, at("", column.address)
    is_listed = metric in shown_in("table", role) or metric in shown_in("main", role)
    return is_listed and can_arise(column)


def _subject_label(subject: Subject) -> str:
    """Such as "Urgent at Desk" for Desk[Urgent], or "Ann at Desk" for Desk/Ann."""
    if subject.node == SYSTEM:
        return f"{subject.job_class} in the system" if subject.job_class else WHOLE_SYSTEM
    if subject.kind == "server":
        return f"{subject.name.removeprefix(f'{subject.node}/')} at {subject.node}"
    is_class = subject.name == f"{subject.node}[{subject.job_class}]"
    return f"{subject.job_class} at {subject.node}" if is_class else subject.name


def figure_items(plan: Plan, for_staff: bool) -> list[Item]:
    """Staffing can also require one figure of every station that it staffs."""
    every_column = Experiment.of(plan, 0).layout.all_columns(plan)
    columns = [own for own in every_column if _worth_asking(own, plan.network.sources)]
    items = []
    if for_staff and len(stations := plan.network.stations) > 1:
        known = {column.address for column in columns}
        metrics = dict.fromkeys(at("", own.address) for own in columns if not own.measure)
        shared = (each for each in metrics if all(at(name, each) in known for name in stations))
        items = [
            _figure(
                own,
                f"{title(own, plan.network.words)} at each station",
                "Each station",
                plan.network,
            )
            for own in shared
        ]
    for column in columns:
        address, group = column.address, _subject_label(column.subject)
        label = in_full(address, plan.network.words)
        if group not in (address.subject, WHOLE_SYSTEM) and not address.measure:
            label = f"{title(address, plan.network.words)} for {group}"
        items.append(_figure(address, label, group, plan.network))
    groups = list(dict.fromkeys(item["group"] for item in items))
    return sorted(items, key=lambda item: (groups.index(item["group"]), item["rank"]))


def model_choices(plan: Plan, for_staff: bool, for_search: bool) -> dict[str, list[Item]]:
    """The lists, by the names that a form's parts give."""
    network = plan.network
    teams = Resource.all_named(network, []) if network.stations or network.pools else []
    if for_staff:  # where servers are not yet limited, there will be waits once they are
        with suppress(InputError):
            paths = [("stations", name, "target_wait") for name in network.stations]
            asked = dict.fromkeys(paths * (not has_target_wait(plan)), 1)  # its form asks for one
            plan = validate(changed(with_ample(network, teams), asked))
    figures = figure_items(plan, for_staff)
    settings, numbers = [], []
    for own in _settings(network):
        item = {
            "value": address_of(own.path),
            "label": own.label,
            "group": str(own.path[0]).capitalize(),
            "unit": Units(network.time_unit).of(_UNITS.get(own.measure, "")),
            "rank": own.rank,
        }
        is_in_the_way = for_staff and own.label in hang_up_shares(network.parameters)
        fills = {"fills": {"value": "0"}, "rank": -1} if is_in_the_way else {}
        settings.append(item | {"fills": {"value": own.text}} | fills)
        is_count = own.is_rank or own.measure is Measure.COUNT
        if around := _range_around(own.text, is_count, for_search):
            numbers.append(item | {"fills": around})
    return {
        "settings": settings,
        "numbers": numbers,
        "figures": figures,
        "interval_figures": [own for own in figures if own["value"].definition.by_interval],
        "teams": [
            {"value": team.name, "station": team.station}
            | {"label": f"{team.group} at {team.station}" if team.group else team.name}
            for team in teams
        ],
        "scenarios": [{"value": name, "label": name} for name in network.scenarios],
    }
