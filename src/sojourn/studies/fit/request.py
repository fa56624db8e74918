"""What `fit` can be asked."""

from dataclasses import replace

from sojourn import limits
from sojourn.studies.common.request import JOBS, REPLICATIONS, SEED, Option, Request
from sojourn.studies.fit.interval_reports.request import REPORT_OPTIONS


def _column(name: str, meaning: str, *flags: str) -> Option:
    return Option(name, "text", "COLUMN", meaning, flags)


FIT = Request(
    "fit",
    "Turn an event log, or an interval report, into a model file, and show how well it fits.\n\n"
    "Columns with obvious names are found without being named. "
    "To ignore one, name it none, as in --class none.",
    (
        Option("log", "file", "LOG", "A table or an access log, with a row for each visit."),
        _column("arrival", "When the job arrived."),
        _column("queued", "When it joined the queue, or its time in a voice menu before that."),
        _column("start", "When its service began."),
        _column("end", "When its service ended, or it gave up."),
        _column("duration", "How long its service took."),
        _column("wait", "How long it waited."),
        _column("stay", "How long it took from arrival to end."),
        _column("ring", "How long it rang at a server, at the end of its wait."),
        _column("hold", "How long it was on hold during its service."),
        _column("wrap", "The server's work after it had left."),
        _column("date", "The date, if the arrival is only a time of day."),
        _column("outcome", "Whether it was served or gave up."),
        _column("station", "Where it was served."),
        _column("case", "The id that joins one job's visits."),
        _column("job_class", "The kind of job.", "--class"),
        _column("priority", "Its priority."),
        _column("count", "How many jobs the row stands for."),
        _column("server", "Who served it."),
        Option("ignore", "text", "COLUMNS", "Use these for nothing.", repeats=True),
        Option("served", "text", "WORDS", "The outcomes that mean served.", repeats=True),
        Option("abandoned", "text", "WORDS", "The outcomes that mean gave up.", repeats=True),
        Option("days", "text", "DAYS", "Such as mon-fri or 2024-03-01..2024-03-15.", repeats=True),
        Option(
            "where", "text", "TEST", 'Keep cases, as in "type=sales" or "wait>0".', repeats=True
        ),
        Option("every", "text", "T", "The interval for rates and staff, such as 30min."),
        Option(
            "servers", "integer", "N", "Use this number of servers.", least=1, most=limits.SERVERS
        ),
        Option("service", "text", "RULE", 'A time made from columns: "0.05 + 0.02 * Tokens".'),
        Option(
            "unit",
            "text",
            "NAME",
            'Of plain numbers: ms, s, min, h or day. For one column: "Talk=s".',
            repeats=True,
        ),
        Option("time_unit", "text", "NAME", "Of the model, or auto. Default: --unit, or s."),
        Option("clock", "text", "HOURS", "12 or 24, for times with no AM or PM."),
        Option("repeats", "text", "WHAT", "keep or skip rows that are the same as another."),
        Option("timezone", "text", "ZONE", "Whose time of day counts, such as Europe/Paris."),
        Option("dates", "text", "ORDER", "Of day, month and year: dmy, mdy or ymd."),
        Option("decimal", "text", "MARK", "The decimal mark: a point or a comma."),
        Option("sheet", "text", "NAME", "The workbook's sheet."),
        Option(
            "encoding", "text", "NAME", "For text in another code page than Windows-1252: cp1250."
        ),
        Option("last_row", "text", "WHAT", "keep or skip a last row that looks like a total."),
        *REPORT_OPTIONS,
        replace(SEED, help="Of the simulation that is compared with the log.", default="1"),
        replace(
            REPLICATIONS, help="Of that simulation. Default: 10 or more, by the size of the log."
        ),
        JOBS,
    ),
)
