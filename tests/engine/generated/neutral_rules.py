"""Rules that should change nothing. Each function adds one kind to a model, in place.

`one` is a variable that stays at 1, so nothing can be worked out before the run.
"""


def stations(model, with_sharing=True):
    return [
        each for each in model["stations"].values() if with_sharing or each["discipline"] != "ps"
    ]


def visits(model):
    found = stations(model)
    found += [keys for each in stations(model) for keys in each.get("per_class", {}).values()]
    return found + [
        step for keys in model.get("classes", {}).values() for step in keys.get("route", ())
    ]


def teams(model):
    named = [each["servers"] for each in stations(model) if isinstance(each["servers"], dict)]
    return [team for each in named for team in each.values()]


def times_one(groups, *keys):
    for group in groups:
        for key in keys:
            if key in group and group[key] != "inf" and not isinstance(group[key], dict):
                group[key] = f"one * ({group[key]})"


def times(model):
    times_one(visits(model) + teams(model), "service", "patience", "target_wait")


def time_away(model):
    times_one(stations(model), "unavailable")


def levels(model):
    times_one(stations(model) + teams(model), "servers", "count")
    times_one([model.get("pools", {})], "P", "Q")


def priorities(model):
    if stations(model, with_sharing=False) == stations(model):
        times_one(model.get("classes", {}).values(), "priority")


def gates(model):
    for station in stations(model, with_sharing=False):
        station["start_if"] = "one and here.waiting > 0"


def speeds(model):
    for station in stations(model):
        station["speed"] = "one + 0 * here.jobs"


def orders(model):
    for station in stations(model):
        if station["discipline"] == "fifo":
            station["discipline"] = "least(one)"


def picks(model):
    for station in stations(model, with_sharing=False):
        if station.get("pick", "first") == "first":
            station["pick"] = "least(one)"


def conditions(model):
    """Only routes that draw nothing: a branch has a random stream of its own."""
    copied = {name for name, each in model["stations"].items() if "copies" in each}
    for keys in visits(model) + list(model.get("sources", {}).values()):
        for key in ("to", "on_drop", "on_abandon"):
            target = keys.get(key)
            if isinstance(target, str) and target not in copied and keys.get("choose") != "all":
                keys[key] = [{"if": "one", "to": target}, {"to": target}]


def assignments(model):
    for source in model.get("sources", {}).values():
        source["attributes"] = {"size": "uniform(0, 1) + now"}
    for station in stations(model):
        station["assign"] = {"count": "count + 1", "job.mark": "here.jobs"}


def controls(model):
    model["controls"] = [
        {"every": "<2>", "delay": "<1>", "assign": {"count": "count + 1"}},
        {"when": "A.jobs > 1", "assign": {"count": "0"}},
    ]


def measures(model):
    model["measures"] = {
        "stay": {"per_job": "job.age", "at": "A"},
        "crowd": {"over_time": "A.jobs"},
    }


def put_off_starts(model):
    """Has every station choose after the instant's arrivals, as some neutral keys make it do."""
    for name, station in model["stations"].items():
        if station["discipline"] != "ps":
            model.setdefault("pools", {})[f"Plenty{name}"] = 1000
            station.setdefault("uses", f"Plenty{name}")


def make_comparable(model, change):
    """Takes out what would rightly differ, such as the order of an instant or of draws."""
    # A count cuts an instant short, and under some rules its starts come last.
    for count in ("arrivals", "departures"):
        if model["run"].get("stop", {}).pop(count, None) and not model["run"]["stop"]:
            del model["run"]["stop"]
    if change is levels:  # in the intervals after the last job, a rule keeps its last value
        model["run"].pop("every", None)
    for station in stations(model):
        if station["discipline"] == "random":
            station["discipline"] = "lifo"
        if station.get("pick") == "random":
            station["pick"] = "longest_idle"
        if change is levels:  # a rule's servers are hired last, and take their uptimes last
            station.pop("breakdown", None)
    if change in (priorities, gates, orders):
        put_off_starts(model)
    if change is times:  # a service that might take no time might make room within the instant
        for keys in visits(model):
            keys.pop("capacity", None)
            keys.pop("when_full", None)


NEUTRAL = [
    *(times, time_away, levels, priorities, gates, speeds, orders, picks),
    *(conditions, assignments, controls, measures),
]
