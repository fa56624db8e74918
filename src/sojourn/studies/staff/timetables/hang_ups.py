"""The parameters of a fitted model that put a service level out of reach."""

from sojourn.model.network import Network

HANG_UP_SHARE = "hang_up_share"  # `fit` adds a station's name where there are several


def hang_up_shares(network: Network) -> list[str]:
    """Each is the share of jobs that leave before any wait, however many servers there are."""
    return [name for name in network.parameters if name.startswith(HANG_UP_SHARE)]
