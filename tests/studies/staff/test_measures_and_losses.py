"""A requirement on a measure can't be met by driving jobs away."""

import pytest

import sojourn
from support import model

IMPATIENT = """
    sources: {S: {rate: 2, until: 60, to: A}}
    stations: {A: {servers: 5, service: exponential(mean=3), patience: 1}}
    measures:
      waited: {per_job: job.waited, at: A, if: job.served}
      prompt: {per_job: job.waited < 0.5, at: A, if: job.served}
      well_served: {per_job: job.served and job.waited < 0.5, at: A}
"""


def staff(*required):
    options = {"every": 30, "replications": 50, "seed": 1, "jobs": 1}
    return sojourn.staff(model(IMPATIENT), require=list(required), **options)


@pytest.mark.parametrize("required", ["system.waited<=1", "system.prompt>=50%"])
def test_a_measure_that_leaves_out_lost_jobs_needs_a_limit_on_them(required):
    with pytest.raises(sojourn.InputError, match="can be met by losing jobs"):
        staff(required)


@pytest.mark.parametrize(
    "required", [("system.waited<=1", "abandon_fraction<=20%"), ("system.well_served>=70%",)]
)
def test_with_losses_counted_there_are_servers_for_most_of_the_load(required):
    assert min(staff(*required).servers) >= 5
