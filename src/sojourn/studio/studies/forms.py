"""A study's form, made from its request and one model, and the keywords that its answers give."""

from __future__ import annotations

from dataclasses import asdict, replace
from pathlib import Path
from typing import Any

from sojourn.errors import InputError, listing, plain, shorten, under
from sojourn.model.clock import WEEKDAYS
from sojourn.model.expressions.scope import TIME_UNITS
from sojourn.model.planning.validation import validate
from sojourn.studies.catalog import STUDIES
from sojourn.studies.common.request import Control, Option, Prompt, Request
from sojourn.studies.common.targets import has_target_wait
from sojourn.studies.staff.request import hang_up_shares
from sojourn.studio.data.files import version_of
from sojourn.studio.studies.choices import Item, model_choices
from sojourn.studio.studies.controls import CONTROLS, Row, RowPart, unit_of, with_unit
from sojourn.studio.studies.demand import demand_edit
from sojourn.studio.workspace import YAML_SUFFIXES, Draft, Workspace

ORDER = "run", "compare", "sweep", "optimize", "staff"  # from the simplest question
TABLE_SUFFIXES = ".csv", ".tsv", ".xlsx", ".xls", ".ods"
NO_TARGET_WAIT = "To require a service level, give the station a Target wait under Model."
HANG_UPS = (
    "Some hang up before any wait, however many are at work. To plan as if they stayed, add a "
    "change that sets {} to 0."
)
AS_SAVED = ", as saved"
FIXED_LISTS = {
    "signs": [{"value": ">=", "label": "at least"}, {"value": "<=", "label": "at most"}],
    "yes": [{"value": "yes", "label": "Yes"}],
    "weekdays": [{"value": day, "label": day} for day in WEEKDAYS],
}


def study_titles() -> list[dict[str, Any]]:
    """The studies that have a form. One that is new comes last."""
    names = dict.fromkeys([*ORDER, *STUDIES])
    return [
        {"name": study.name, "has_scenarios": _asks(study, "scenario"), **asdict(study.form)}
        for study in map(STUDIES.__getitem__, names)
        if study.form
    ]


def _asks(request: Request, control: Control) -> bool:
    return any(own.prompt and own.prompt.control == control for own in request.options)


class StudyForm:
    """Only an option with a prompt can be given, so no answer names a folder or a cluster."""

    def __init__(self, request: Request, workspace: Workspace, draft: Draft) -> None:
        self.workspace, self.draft = workspace, draft
        self.plan = plan = validate(workspace.network(draft))
        self.prompts: dict[Option, Prompt] = {
            option: option.prompt
            for option in request.options
            if option.prompt and not (option.name == "target_wait" and has_target_wait(plan))
        }
        self.time_unit = plan.network.time_unit
        has_teams = _asks(request, "teams")
        self.lists: dict[str, list[Item]] = FIXED_LISTS | model_choices(
            plan, has_teams, _asks(request, "terms")
        )
        self.lists["tables"] = [
            {"value": path.name, "label": path.name, "stamp": version_of(path)}
            for path in sorted(workspace.folder_of(draft.path).glob("[!.]*"))
            if has_teams and path.suffix.lower() in TABLE_SUFFIXES
        ]
        self.lists["models"] = self._saved_models() if _asks(request, "models") else []
        self.lists["terms"] = [
            {"value": item["value"], "label": item["label"], "group": item["group"]}
            | {"if_varied": name == "numbers"}
            for name in ("numbers", "figures")
            for item in self.lists[name]
        ]

    def _saved_models(self) -> list[Item]:
        """The model's own file comes first: the edits since it was saved may be the new layout."""
        root, own = self.workspace.root, self.draft.path
        names = sorted(self.workspace.listing(YAML_SUFFIXES)["files"], key=lambda name: name != own)
        return [
            {"value": name, "label": name + AS_SAVED * (name == own)}
            | {"stamp": version_of(root / name)}
            for name in names
        ]

    def described(self) -> dict[str, Any]:
        """What the browser draws."""
        fields = [self._field(*own) for own in self.prompts.items()]
        varies = any(field["control"] in ("ranges", "scenario") for field in fields)
        demand = demand_edit(self.plan, self.draft.text) if varies else None
        return {"lists": self.lists, "fields": fields, "demand": demand}

    def _field(self, option: Option, prompt: Prompt) -> dict[str, Any]:
        kind = CONTROLS[prompt.control]
        parts, adding = kind.parts, kind.adding
        if len(self.lists["teams"]) < 2:
            parts = tuple(part for part in parts if part.key != "team")
            adding *= prompt.control != "by_team"
        return asdict(self._suited(option, prompt)) | {
            "name": option.name,
            "unit": unit_of(prompt, self.time_unit),
            "parts": list(map(asdict, parts)),
            "adding": adding,
            "rows": self._for_each_station() if prompt.control == "interval_requirements" else None,
        }

    def _suited(self, option: Option, prompt: Prompt) -> Prompt:
        """The prompt, with what this model has to say about it."""
        length = TIME_UNITS.get(self.time_unit or "", 0.0)
        if option.name == "every" and prompt.start and (every := self.plan.horizon.every):
            scale = length / TIME_UNITS[prompt.unit] or 1.0
            return replace(prompt, start=plain(every * scale, 12))
        if prompt.control == "weekday":
            last = max((own.starts[-1] for _, own in self.plan.parts.timetables()), default=0.0)
            is_known = bool(self.plan.network.run.first_day)
            return replace(prompt, is_rare=is_known or last * length < TIME_UNITS["day"])
        shares = hang_up_shares(self.plan.network.parameters)
        if prompt.control == "changes" and shares:
            return replace(prompt, hint=HANG_UPS.format(listing(shares)), is_rare=False)
        has_level = any(item["value"].metric == "service_level" for item in self.lists["figures"])
        if prompt.control.endswith("requirements") and prompt.is_opened and not has_level:
            return replace(prompt, hint=NO_TARGET_WAIT)
        return prompt

    def _for_each_station(self) -> list[Row] | None:
        """Staffing needs a requirement of every station. None if one row will do for all."""
        offered = sorted(self.lists["interval_figures"], key=lambda item: item["rank"])
        stations = {team["station"] for team in self.lists["teams"]}
        best: dict[str, Item] = {}
        for item in (item for item in offered if item["group"] in stations):
            best.setdefault(item["group"], item)
        levels = {own["value"].subject: own["value"] for own in offered if own["rank"] == 0}
        rows = []
        for station in (own for own in self.plan.parts.stations if own.name in best):
            # Classes with their own target waits are each held to the level, as in a run.
            item, visits = best[station.name], station.visits
            names = dict.fromkeys(f"{station.name}[{role.job_class}]" for role in visits)
            differ = len({visit.target_wait for visit in visits.values()}) > 1
            figures = [levels[name] for name in names if differ and name in levels]
            rows += [{"figure": own, **item["fills"]} for own in figures or [item["value"]]]
        is_alike = len({item["rank"] for item in best.values()}) < 2
        return None if is_alike and len(rows) == len(best) else rows

    def keywords(self, answers: dict[str, list[Row]]) -> dict[str, Any]:
        """For the study's function. What was left empty is left out."""
        found: dict[str, Any] = {}
        for option, prompt in self.prompts.items():
            kind = CONTROLS[prompt.control]
            with under(option.name):
                rows = [self._row(prompt, row) for row in answers.get(option.name, [])]
                rows = [row for row in rows if row.get("value") != ""]
                if prompt.control == "terms":
                    rows = _spelled_out(rows, list(found.get("vary", ())))
                if option.required and not rows:
                    raise InputError("add at least one.")
                if rows:
                    found[option.name] = kind.read(rows)
                if rows and prompt.control == "table":
                    name = str(Path(self.draft.path).parent / found[option.name])
                    found[option.name] = self.workspace.locate(name, TABLE_SUFFIXES)
        if "maximize" in found:
            found.pop("minimize", None)  # whose row is there from the start
        return found

    def _row(self, prompt: Prompt, given: Row) -> Row:
        row, unit = {}, unit_of(prompt, self.time_unit)
        for part in CONTROLS[prompt.control].parts:
            text = given.get(part.key, "")
            if not part.blank and not text.strip():
                raise InputError(f"fill in '{part.label or prompt.label}', or remove that row.")
            if not part.items:
                text = with_unit(text.strip(), unit if part.unit == "*" else part.unit)
            elif text and self._item(part, text).get("unit") == "%":
                unit = "%"  # any other figure is in the model's own unit already
            row[part.key] = text
        return row

    def _item(self, part: RowPart, value: str) -> Item:
        for item in self.lists[part.items]:
            if item["value"] == value:
                return item
        raise InputError(f"'{shorten(value)}' is not among this model's choices. Pick another.")


def _spelled_out(terms: list[Row], varied: list[str]) -> list[Row]:
    """A term with no name stands for each thing that is varied."""
    return [
        row | {"name": name} for row in terms for name in ([row["name"]] if row["name"] else varied)
    ]
