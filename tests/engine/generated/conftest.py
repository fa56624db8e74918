import pytest
from engine.generated.twin import SHORT_FUSES, Twin

from sojourn.engine import watchdog


@pytest.fixture(scope="module")
def short_fuses():
    with pytest.MonkeyPatch.context() as patch:
        for name, events in SHORT_FUSES.items():
            patch.setattr(watchdog, name, events)
        yield


@pytest.fixture(scope="module")
def twin(short_fuses):
    yield (twin := Twin())
    twin.close()
