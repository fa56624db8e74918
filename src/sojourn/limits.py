"""Sizes past which input is refused. Each is far above real use, and the reference lists them all."""

MODEL_BYTES = 20_000_000
MODEL_NESTING = 20
MODEL_VALUES = 2_000_000  # counted with YAML aliases expanded
EXPRESSION_CHARACTERS = 2_000_000
EXPRESSION_NESTING = 100
DISTRIBUTION_PARTS = 1_000  # counted with parameters expanded
LARGEST_NUMBER = 1e18
NODES = 100_000  # counted with copies expanded
VISIT_KINDS = 500_000  # nodes times (classes plus route steps)
SERVERS = 1_000_000  # in the whole model
SERVER_NAMES = 10_000  # at one station
BATCH_SIZE = 1_000_000
TIMETABLE_STEPS = 1_000_000
INTERVALS = 10_000
REPLICATIONS = 100_000_000
JOBS_ALIVE = 2_000_000  # the default of `run.max_jobs`
DATA_BYTES = 1_000_000_000
DATA_LINES = 10_000_000
DATA_COLUMNS = 2_000
LOG_STATIONS = 200
LOG_CLASSES = 50
LOG_INTERVALS = 1_440
LOG_DAYS = 20_000
GRID_POINTS = 100_000  # in a sweep, and values of one thing varied
SCENARIOS = 200  # in a comparison
