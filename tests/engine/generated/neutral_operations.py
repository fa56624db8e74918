"""Settings of the operations that should change nothing. Each function adds one kind, in place.

A time that is too long to matter, or a rule that gives 0, makes the engine follow the key.
"""

from engine.generated.neutral_rules import stations, teams, visits

NEVER = "<100000>"


def own_servers(model):
    return stations(model, with_sharing=False)


def endless_timeouts(model):
    for station in stations(model):
        station.setdefault("timeout", "inf")


def distant_timeouts(model):
    for number, station in enumerate(stations(model)):
        station.setdefault("timeout", {"after": NEVER, "work": ("stop", "continue")[number % 2]})


def no_setups(model):
    for number, station in enumerate(own_servers(model)):
        station.setdefault("setup", ("<0>", "one - 1")[number % 2])


def equal_skills(model):
    usual = {"rank": 1, "speed": 1} | ({} if "min_wait" in str(model) else {"after": "<0>"})
    for team in teams(model):
        if (
            isinstance(classes := team.get("classes", [*model.get("classes", ())]), list)
            and classes
        ):
            team["classes"] = {name: dict(usual) for name in classes}


def equal_ranks(model):
    for team in teams(model):
        if (
            isinstance(classes := team.get("classes", [*model.get("classes", ())]), list)
            and classes
        ):
            team["classes"] = {name: {"rank": 2} for name in classes}


def single_parts(model):
    model["sources"]["S"]["split"] = 1


def wide_sharing(model):
    for number, station in enumerate(stations(model)):
        if station["discipline"] == "ps":
            station["discipline"] = ("ps(limit=inf, weight=1)", "ps(weight=2 * one)")[number % 2]


def lone_alternatives(model):
    for keys in visits(model):
        if isinstance(keys.get("acquire"), str):
            keys["acquire"] = {"one_of": [keys["acquire"]]}
        if pool := next((name for name, units in keys.get("uses", {}).items() if units == 1), None):
            del keys["uses"][pool]
            keys["uses"]["one_of"] = [pool]


def ample_slots(model):
    for station in own_servers(model):
        station.setdefault("slots", {"count": 100_000, "every": "<3>"})


def distant_stops(model):
    for station in own_servers(model):
        if "breakdown" not in station and station["servers"] != "inf":
            station["breakdown"] = [{"every": NEVER, "repair": "<1>", "job": "finish"}]


def patient_batches(model):
    for station in stations(model):
        if "batch" in station:
            station["batch"] |= {"max_wait": NEVER, "same": ["job.number > 0"]}


def no_backlog(model):
    for station in stations(model):
        if "initial" in station:
            station["initial_wait"] = "<0>"


def loyal_lines(model):
    for station in own_servers(model):
        if "copies" in station:
            station["jockey"] = 1000


def staying_where_nobody_leaves(model):
    for station in stations(model):
        if isinstance(station["servers"], int) and "pools" not in model:
            station["stay_until_empty"] = True


# With a word that a model must hold for the change to be one.
NEUTRAL = {
    **dict.fromkeys([endless_timeouts, distant_timeouts, no_setups, ample_slots], "stations"),
    equal_skills: "Bob",
    equal_ranks: "Bob",
    single_parts: "sources",
    wide_sharing: "'ps'",
    lone_alternatives: "uses",
    distant_stops: "stations",
    patient_batches: "'min'",
    no_backlog: "initial",
    loyal_lines: "copies",
    staying_where_nobody_leaves: "stations",
}
