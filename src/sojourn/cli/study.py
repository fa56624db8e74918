"""The one path that every study takes: try the outputs, search, write the files, and show it."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Any, ClassVar, NamedTuple

from sojourn.cli.flags import keywords, with_flags
from sojourn.cli.options import FORCE, XLSX
from sojourn.cli.output import ProgressBar, print_json
from sojourn.cli.output_files import Inputs, model_files, output_files, screen
from sojourn.formats.output_kinds import REPORT, WORKBOOK
from sojourn.io.files import write_bytes
from sojourn.io.outputs import Kind, Output
from sojourn.render import require_html, require_xlsx
from sojourn.studies.common.request import Option, Request

if TYPE_CHECKING:
    from sojourn.studies.common.record import Record

JSON = Option("json", "switch", "", "Print one JSON object in place of the tables.")
CSV = Option("csv", "text", "FILE", "Also write the figures as tidy CSV. - is standard output.")
HTML = Option("report", "text", "FILE.html", "Also write a report with charts.")


class ModelOutput(NamedTuple):
    """A model file that a command writes from its answer."""

    path: str
    kind: Kind
    text: Callable[[Any], str]  # from the finished record, on which it may note the path
    also_forced: Sequence[Output] = ()  # files that only --force would make it write


class StudyCommand:
    """One use of a study's command. A study that writes a model, or reads a log, subclasses it."""

    own_options: ClassVar[tuple[Option, ...]] = ()  # flags that the study's function doesn't take

    def __init__(self, request: Request, given: dict[str, Any]) -> None:
        self.request = request
        self.given = given  # every flag, as typed
        self.keywords = keywords(request.options, given)
        self.subject = self.keywords.pop(request.options[0].name)  # the model, models or file
        self.paths: dict[Kind, str | None] = {}  # of the outputs

    @classmethod
    def of(cls, request: Request) -> Callable[..., None]:
        """The function that Typer makes the command from."""
        outputs = [JSON, *([CSV] if request.table else []), XLSX, HTML, FORCE]
        offered = [*request.options, *request.views, *cls.own_options, *outputs]
        command = with_flags(lambda given: cls.given_these(request, given).carry_out(), offered)
        command.__name__, command.__doc__ = request.name, request.help
        return command

    @classmethod
    def given_these(cls, request: Request, given: dict[str, Any]) -> StudyCommand:
        """The one that carries it out, which may depend on what was typed."""
        return cls(request, given)

    def inputs(self) -> Inputs:
        """The files that no output may replace."""
        models = self.subject if isinstance(self.subject, list) else [self.subject]
        return model_files(
            *models, changes=self.keywords.get("set"), axes=self.keywords.get("vary")
        )

    def model_output(self) -> ModelOutput | None:
        """The model file that it writes, if any."""
        return None

    def search(self, progress: ProgressBar) -> Record:
        """Does the study."""
        watched = {"progress": progress} if self.request.simulates else {}
        record: Record = self.request.search(self.subject, **self.keywords, **watched)
        return record

    def carry_out(self) -> None:
        """After Ctrl-C it shows what had finished, but writes no file, which would look whole."""
        from sojourn.runner.interruption import Interrupted

        given, table, model = self.given, self.request.table, self.model_output()
        if given["report"] is not None:
            require_html(given["report"])
        if given["xlsx"] is not None:
            require_xlsx(given["xlsx"])
        self.paths = {REPORT: given["report"], WORKBOOK: given["xlsx"]}
        self.paths |= {table: given["csv"]} if table else {}
        self.paths |= {model.kind: model.path} if model else {}
        with output_files(
            self.paths,
            self.inputs(),
            given["force"],
            as_json=given["json"],
            out=given.get("out"),
            also_forced=model.also_forced if model else (),
        ) as files:
            try:
                record, reported = self._answers()
            except Interrupted as interruption:
                if interruption.result is not None:
                    self.show(interruption.result)
                raise
            if model:
                files[model.kind].write(model.text(record))
            if table in files:
                from sojourn.render.spreadsheet import write_csv

                write_csv(record.rows(), files[table])  # type: ignore[attr-defined]
            if WORKBOOK in files:
                write_bytes(files[WORKBOOK], record.workbook())
            if REPORT in files:
                from sojourn.render.html import report_html

                files[REPORT].write(report_html(reported.page()))
        # The JSON holds all that the report shows, so that `sojourn report` can draw the same one.
        self.show(reported if given["json"] else record)

    def _answers(self) -> tuple[Record, Record]:
        """The record, and the same with what only a report needs, if one is wanted."""
        from sojourn.runner.interruption import on_interrupt

        with ProgressBar() as progress:
            record = self.search(progress)
            if self.given["report"] is None:
                return record, record
            jobs, scheduler = self.given.get("jobs"), self.given.get("scheduler")
            with on_interrupt(lambda: record):
                return record, record.for_report(jobs, progress, scheduler)

    def show(self, record: Record) -> None:
        """Prints the JSON or the brief view, of a finished or a partial record."""
        if self.given["json"]:
            print_json(record.data())
            return
        from sojourn.render.terminal import print_page

        views = {view.name: self.given[view.name] for view in self.request.views}
        print_page(record.page(**views), screen(*self.paths.values()))
