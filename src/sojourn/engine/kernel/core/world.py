"""Until its users have moved."""

from sojourn.engine.kernel.core.system import SystemState

World = SystemState
