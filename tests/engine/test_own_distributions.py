"""A distribution that the user wrote may keep state, so each replication gets its own copy."""

import numpy as np
import pytest
from scipy import stats

import sojourn
from sojourn import Network, Source, Station
from sojourn.model.planning.validation import validate


class Rising:
    """Each block that it gives is 1 higher than the one before."""

    calls = 0

    def rvs(self, size, random_state):
        self.calls += 1
        return np.full(size, float(self.calls))

    def ppf(self, chances):
        return np.ones_like(chances)

    def support(self):
        return 0.0, np.inf

    def stats(self, moments):
        return 1.0, 0.0, 0.0, 0.0

    def moment(self, order):
        return 1.0


class RisingFamily(stats.rv_continuous):
    calls = 0

    def _pdf(self, x):
        return np.exp(-x)

    def _stats(self):
        return 1.0, 1.0, 2.0, 6.0

    def _rvs(self, size=None, random_state=None):
        self.calls += 1
        return np.full(size, float(self.calls))


def one_job(service):
    network = Network()
    network.add(Source("In", times=[0], to="Desk"))
    network.add(Station("Desk", service=service))
    return network


@pytest.mark.parametrize("make", [Rising, lambda: RisingFamily(a=0)()], ids=["own", "subclass"])
def test_no_replication_sees_what_an_earlier_one_did_to_it(make):
    result = sojourn.run(one_job(make()), replications=3, seed=1, jobs=1)
    assert result["Desk.response"].value == 1


def test_scipys_own_distributions_need_no_copy():
    assert not validate(one_job(stats.gamma(2))).calls_python
