"""What `fit` and `staff` can be told about an interval report."""

from sojourn.studies.common.request import Option

TARGET_WAIT = Option("target_wait", "text", "T", "The threshold of the service level, such as 20s.")
REPORT_OPTIONS = (
    Option("kind", "text", "WHAT", "What the table is: log, or an interval history or forecast."),
    Option(
        "columns",
        "text",
        "ROLE=HEADER",
        "A report's column, as in calls=Offered or total_talk=Talk. May be repeated.",
        flags=("--column",),
        repeats=True,
    ),
    Option("queues", "text", "HOW", "A report's queues have shared or separate agents."),
    Option("hours", "text", "FROM-TO", "Keep only the opening hours, such as 08:00-18:00."),
    TARGET_WAIT,
    Option("patience", "text", "T", "How long its callers will wait, on average, or none."),
    Option("handle_time", "text", "T", "Their mean handle time, in place of the report's."),
    Option("handle_spread", "text", "X", "The handle times' sd over their mean. Default: 1."),
)
