"""A machine shop's work orders: Production.csv from Simod's repository."""

from checking import fit_and_run, near, same

DAY = 86400
CASE_DAYS = 20.6  # from a case's first start to its last completion


def checks(folder):
    found, model = fit_and_run(folder / "production.csv", replications=20)
    cases = sum(source["count"] for source in found["sources"].values())
    counts = found["rows"], cases, len(found["stations"])
    yield same("rows, cases and real activities", counts, (4953, 225, 24))
    yield same("the log's case time", round(found["process"]["case_time"] / DAY, 1), CASE_DAYS)
    yield near("a case's days", model["system.response"] / DAY, CASE_DAYS, 0.15)
    shares = {name.removesuffix(".utilization"): model[name] for name in model if ".util" in name}
    # A source is always busy, with its next gap.
    busiest = max(share or 0 for name, share in shares.items() if name not in found["sources"])
    yield f"the busiest team, at {busiest:.0%}, keeps up", busiest < 0.9
