import pytest

from sojourn.studies.common import description


@pytest.fixture(autouse=True)
def _few_samples_of_once(monkeypatch):
    monkeypatch.setattr(description, "ONCE_SAMPLES", 1)  # they would take most of the fuzzers' time


@pytest.fixture(autouse=True)
def _in_a_scratch_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    # Each thread reserves address space, which counts towards the cap.
    monkeypatch.setenv("OPENBLAS_NUM_THREADS", "1")
