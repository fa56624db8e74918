"""Gives a log's model the target wait that a service level needs, which no log shows."""

from __future__ import annotations

from typing import Any

from sojourn.errors import InputError, plain
from sojourn.formats.model_file import from_text
from sojourn.formats.yaml.editor import Document
from sojourn.studies.common.record import ModelCopy
from sojourn.studies.fit.interval_reports.queues import seconds_in
from sojourn.studies.fit.record import Fit


def give_target_wait(fit: Fit, written: Any) -> None:
    """To every station, in the model and in its text. With None it does nothing."""
    if (seconds := seconds_in("target_wait", written, may_be_zero=True)) is None:
        return
    if not fit.time_unit:
        raise InputError("this log's times have no unit, so leave it out.", ("target_wait",))
    document = Document(fit.text)
    sizes = {"day": 86400, "h": 3600, "min": 60}
    unit = next((unit for unit, size in sizes.items() if seconds and not seconds % size), "s")
    for name in fit.model.stations:
        wait = f"{plain(seconds / sizes.get(unit, 1), 12)} {unit}"
        document.put(("stations", name, "target_wait"), wait)
    fit.text = document.text()
    fit.stored_model = ModelCopy(from_text(fit.text))
