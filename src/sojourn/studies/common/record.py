"""What every study gives back: one object that is the result, its JSON and its page."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import cached_property
from importlib import import_module
from pathlib import PurePath
from types import ModuleType
from typing import Annotated, Any, ClassVar, NamedTuple, Self

from pydantic import Field

from sojourn.errors import InputError, KeyPath
from sojourn.formats.model_file import FilePath, as_path, data_text, from_text, to_data
from sojourn.formats.output_kinds import REPORT, WORKBOOK
from sojourn.io.files import write_bytes
from sojourn.io.outputs import writing
from sojourn.model.clock import weekday_named, with_weekday
from sojourn.model.network import Network
from sojourn.render import require_html, require_xlsx
from sojourn.render.page import Page
from sojourn.studies.common.stored import Count, Noted, as_data, stored_as
from sojourn.version import VERSION
from sojourn.vocabulary import Vocabulary

RESULT_FORMAT = 1


class ModelCopy:
    """The model in a record: a network that was just run, or the keys that a file holds.

    Each is made from the other only on demand. So a run that writes no JSON doesn't pay for the
    keys, and a saved result opens whatever has since become of them.
    """

    def __init__(self, given: Network | dict[str, Any] | None) -> None:
        self.given = given

    @cached_property
    def data(self) -> dict[str, Any] | None:
        """The model's keys, or None if it holds Python functions."""
        if not isinstance(self.given, Network):
            return self.given
        try:
            return to_data(self.given)
        except InputError:
            return None

    @cached_property
    def network(self) -> Network:
        """The model, ready to run."""
        if self.given is None:
            raise InputError("this result doesn't hold its model, which had Python functions.")
        return self.given if isinstance(self.given, Network) else from_text(data_text(self.given))

    @property
    def file(self) -> str | None:
        """The path that it was loaded from. A saved result doesn't tell."""
        return self.given.origin.file if isinstance(self.given, Network) else None

    def text(self, key: str) -> str | None:
        """A key that holds text, such as `name`."""
        given = self.given
        found = getattr(given, key) if isinstance(given, Network) else (given or {}).get(key)
        return found if isinstance(found, str) else None

    def section(self, key: str) -> dict[str, Any]:
        """A key that holds a group, such as `stations`."""
        found = (self.data or {}).get(key)
        return found if isinstance(found, dict) else {}


StoredModel = Annotated[
    ModelCopy, stored_as(dict[str, Any] | None, ModelCopy, lambda model: model.data)
]


class Proposal(NamedTuple):
    """A version of the model that a study found or tried, as changes that `changed` takes."""

    label: str
    changes: Mapping[str, Any] | Mapping[KeyPath, Any]


@dataclass(kw_only=True, eq=False, repr=False)
class Record(Noted):
    """A study's result. Its fields, and any `computed_field`, are the keys of its JSON.

    It is shown by `page(record)` in the page.py of the study that `kind` names, and by
    `sheets(record)` in its sheets.py. They are found by name, so a record depends on no presenter,
    and one that is never shown loads none.
    """

    kind: ClassVar[str]  # the command's name
    by_kind: ClassVar[dict[str, type[Record]]] = {}  # those whose modules have been imported

    version: str = VERSION
    seed: Count | None = None  # None where nothing was simulated, or the user's generator was used
    name: str | None = None  # by default the model's, or else its file's
    time_unit: str | None = None  # by default the model's
    partial: bool = False
    stored_model: Annotated[StoredModel, Field(alias="model")]

    def __init_subclass__(cls) -> None:
        super().__init_subclass__()
        if "kind" in vars(cls):
            Record.by_kind[cls.kind] = cls

    def __post_init__(self) -> None:
        model = self.stored_model
        self.name = self.name or model.text("name") or PurePath(model.file or "").name or None
        self.time_unit = self.time_unit or model.text("time_unit")

    @property
    def model(self) -> Network:
        """The model, with the settings that the study was given."""
        return self.stored_model.network

    @cached_property
    def words(self) -> Vocabulary:
        """What the model calls its jobs and servers."""
        return Vocabulary.of(self.stored_model.given)

    @property
    def first_weekday(self) -> int | None:
        """The day of the week on which the model starts, with Monday as 0, if it says."""
        if isinstance(given := self.stored_model.given, Network):
            return given.run.first_weekday
        return weekday_named(str(self.stored_model.section("run").get("first_day")))

    def moment(self, label: str) -> str:
        """An interval's label as pages show it: with its day of the week, if that is known."""
        return with_weekday(label, self.first_weekday)

    def data(self) -> dict[str, Any]:
        """Everything, as `--json` prints it."""
        return {"format": RESULT_FORMAT, "kind": self.kind} | as_data(self)

    def proposals(self) -> list[Proposal]:
        """What a user may want to make of the model that the study was given."""
        return []

    def _shown_by(self, module: str) -> ModuleType:
        return import_module(f"sojourn.studies.{self.kind}.{module}")

    def page(self, **views: bool) -> Page:
        """What it says, for any medium. `views` are the request's, such as `everything`."""
        page: Page = self._shown_by("page").page(self, **views)
        return page

    def for_report(
        self,
        jobs: int | None = None,
        progress: Callable[[str, int, int], None] | None = None,
        scheduler: str | None = None,
    ) -> Self:
        """The same result, with anything that is simulated only for a report."""
        return self

    def report(self, path: FilePath, *, jobs: int | None = None, overwrite: bool = False) -> None:
        """Writes the HTML report, as `--report` does."""
        from sojourn.render.html import report_html

        require_html(as_path(path))
        with writing(path, REPORT, overwrite) as file:
            file.write(report_html(self.for_report(jobs).page()))

    def xlsx(self, path: FilePath, *, overwrite: bool = False) -> None:
        """Writes an Excel workbook with a sheet for each table, as `--xlsx` does."""
        require_xlsx(as_path(path))
        with writing(path, WORKBOOK, overwrite) as file:
            write_bytes(file, self.workbook())

    def workbook(self) -> bytes:
        """The content of that file."""
        from sojourn.render.workbook import workbook_bytes

        return workbook_bytes(self.page(), self._shown_by("sheets").sheets(self))

    def __str__(self) -> str:
        from sojourn.render.terminal import page_text

        return page_text(self.page())

    __repr__ = __str__

    def _repr_html_(self) -> str:
        from sojourn.render.html import notebook_html

        return notebook_html(self.page())
