"""The engine has no bounds checks, so users' functions are tried where a crash can be seen."""

from pathlib import Path

from robustness.processes import finish, linux_only, start


@linux_only
def test_no_function_or_injected_event_crashes_the_interpreter():
    outcome = finish(
        start(
            "-m", "pytest", "-q", "-p", "no:cacheprovider", Path(__file__).with_name("meddling.py")
        )
    )
    assert outcome.status == 0, outcome.out + outcome.err
