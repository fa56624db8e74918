"""Writes small JMT files.

Wherever a value may differ by class, it is one value for all or a dict by class.
"""

from xml.sax.saxutils import escape, quoteattr

import sojourn

NULL = (
    '<subParameter classPath="x.ServiceTimeStrategy" name="ServiceTimeStrategy">'
    "<value>null</value></subParameter>"
)


def part(kind, *inside, name=None, tag="subParameter"):
    return f'<{tag} classPath="jmt.engine.{kind}" name="{name or kind}">{"".join(inside)}</{tag}>\n'


def value(name, text, tag="subParameter"):
    return part("Double", f"<value>{escape(str(text))}</value>", name=name, tag=tag)


def setting(name, text):
    return value(name, text, "parameter")


def law(family, *parts, holder="ServiceTimeStrategy", **values):
    return part(
        holder,
        part(family),
        part(f"{family}Par", *parts, *(value(*pair) for pair in values.items())),
    )


def exp(rate, **options):
    return law("Exponential", **{"lambda": rate}, **options)


def constant(time):
    return law("DeterministicDistr", t=time)


def matrix(rows):
    return part("Object", *(part("Object", *(value("entry", n) for n in row)) for row in rows))


def phase_type(start, rates):
    return law("PhaseTypeDistr", matrix([start]), matrix(rates))


def mmpp2(lambda0, lambda1, sigma0, sigma1):
    return law("MMPP2Distr", lambda0=lambda0, lambda1=lambda1, sigma0=sigma0, sigma1=sigma1)


def markov_arrivals(d0, d1):
    return law("MAPDistr", matrix(d0), matrix(d1))


def burst(lengths, gaps, chance=None):
    """With no chance of the first kind of interval, the two take turns."""
    settings = value("Probability", chance or 0.5), *lengths, value("Round-Robin", chance is None)
    return part("ServiceTimeStrategy", part("Burst", *settings), part("BurstPar", *gaps))


def by_load(means, shape=None):
    """`means` has a formula, or None, for each range. All have the `shape` of one distribution."""
    inside = (shape or exp(1)).partition(">")[2].rpartition("<")[0]
    ranges = (
        part("LDParameter", value("from", n), inside, "" if m is None else value("function", m))
        for n, m in means.items()
    )
    return part("LoadDependentStrategy", part("LDParameter", *ranges))


def balking(chances, by_priority=False):
    return part("Balking", by_load(chances), value("priorityActivated", by_priority))


def entry(what, chance):
    return part("EmpiricalEntry", value("stationName", what), value("probability", chance))


def chances(**targets):
    return part(
        "EmpiricalStrategy", part("EmpiricalEntry", *(entry(*pair) for pair in targets.items()))
    )


def chances_by_load(ranges):
    steps = (
        part("Range", value("from", n), part("Entry", *(entry(*pair) for pair in each.items())))
        for n, each in ranges.items()
    )
    return part("LoadDependentRoutingStrategy", part("Range", *steps))


def combination(sizes):
    """The chance of each number of branches."""
    return part("CombFork", part("EmpiricalEntry", *(entry(*pair) for pair in sizes.items())))


def switching(kind="ClassSwitchFork", **table):
    """Each branch has a number of tasks for each class."""
    paths = [
        part(
            "ClassJobNum",
            value("stationName", target),
            part("String", *(value("class", name) for name in tasks)),
            part("String", *(value("numberOfJobs", count) for count in tasks.values())),
        )
        for target, tasks in table.items()
    ]
    return part(kind, part("ClassJobNum", *paths))


def sharing(strategy, weights, most=-1):
    """The keys that make a queue a weighted one. `weights` has every class."""
    file = Jsim(*weights)
    extra = (
        setting("maxRunning", most)
        + file.array("PSStrategy", strategy, lambda kind: part(f"{kind}Strategy"))
        + file.array("serviceWeights", weights, lambda weight: value("serviceWeight", weight))
    )
    return {"server": "PSServer", "extra": extra}


def server_types(policy, *types):
    """The keys that give a queue these types: each a count, and each class's time or None."""
    names = (value("name", f"Q - Type {number}") for number, _ in enumerate(types, 1))
    able = (part("Boolean", *(value("able", bool(t)) for t in times)) for _, *times in types)
    extra = (
        part("serverNames", *names, tag="parameter")
        + part("serversPerServerType", *(value("n", each[0]) for each in types), tag="parameter")
        + part("serverCompatibilities", *able, tag="parameter")
        + setting("schedulingPolicy", policy)
    )
    times = [time or exp(1) for _, *times in types for time in times]
    return {"servers": sum(each[0] for each in types), "times": times, "extra": extra}


def switchovers(classes, times):
    """`times` has a time for some pairs of an old class and a new one."""
    file, none = Jsim(*classes), part("ZeroServiceTimeStrategy")
    rows = {
        old: file.array("row", {c: times.get(old + c, none) for c in classes}, tag="subParameter")
        for old in classes
    }
    return file.array("SwitchoverStrategy", rows)


def delay_off(classes, delay, setup):
    file = Jsim(*classes)
    return file.array("delayOffTime", delay) + file.array("setUpTime", setup)


def branches(**table):
    """Each branch has its probability, and the chances of each number of tasks."""
    paths = [
        part(
            "OutPath",
            entry(target, chance),
            part("EmpiricalEntry", *(entry(*pair) for pair in tasks.items())),
        )
        for target, (chance, tasks) in table.items()
    ]
    return part("ProbabilitiesFork", part("OutPath", *paths))


RANDOM, TURNS, SHORTEST = map(
    part, ("RandomStrategy", "RoundRobinStrategy", "ShortestQueueLengthRoutingStrategy")
)


class Jsim:
    def __init__(self, *open_classes, closed=None, priorities=None, settings=""):
        """`closed` gives each closed class its population and its reference station."""
        self.closed = closed or {}
        self.classes = [*open_classes, *self.closed]
        self.priorities = priorities or {}
        self.settings = settings
        self.body = []
        self.canvas = []

    def array(self, name, given, wrap=lambda each: each, default=None, kind=None, tag="parameter"):
        each = given if isinstance(given, dict) else dict.fromkeys(self.classes, given)
        entries = (
            f"<refClass>{escape(c)}</refClass>{wrap(each.get(c, default))}" for c in self.classes
        )
        return part(kind or name, *entries, name=name, tag=tag)

    def node(self, name, to, *sections, at=None, deadlines=None):
        inside = "".join(
            f'<section className="{kind}">{"".join(parts)}</section>\n' for kind, *parts in sections
        )
        if deadlines:
            listed = "".join(f"<softDeadline>{each}</softDeadline>" for each in deadlines)
            inside = f"<classSoftDeadlines>{listed}</classSoftDeadlines>{inside}"
        self.body.append(f"<node name={quoteattr(name)}>\n{inside}</node>")
        for target in [to] if isinstance(to, str) else to:
            self.body.append(f"<connection source={quoteattr(name)} target={quoteattr(target)}/>")
        if at:
            self.canvas.append(
                f'<station name={quoteattr(name)}><position x="{at[0]}" y="{at[1]}"/></station>'
            )
        return self

    def _in(self, size=-1, full="drop", order="TailStrategy", retry=None, patience=None):
        return (
            "Queue",
            setting("size", size),
            self.array("dropStrategies", full, lambda rule: value("dropStrategy", rule)),
            self.array("retrialDistributions", retry) if retry else "",
            part("FCFSstrategy", tag="parameter"),
            self.array("QueuePutStrategy", order, part),
            self.array("Impatience", patience) if patience else "",
        )

    def _out(self, route):
        return "Router", self.array("RoutingStrategy", route, default=RANDOM)

    def _times(self, times):
        if isinstance(times, list):  # for each class of each server type
            return part("ServiceStrategy", *times, tag="parameter")
        return self.array("ServiceStrategy", times, default=NULL)

    def source(self, name, gaps, to, route=RANDOM, at=None):
        return self.node(
            name,
            to,
            ("RandomSource", self._times(gaps)),
            ("ServiceTunnel",),
            self._out(route),
            at=at,
        )

    def sink(self, name="Sink"):
        return self.node(name, [], ("JobSink",))

    def queue(
        self, name, times, to, route=RANDOM, servers=1, server="Server", extra="", at=None, **room
    ):
        serving = server, setting("maxJobs", servers), self._times(times), extra
        placed = {"at": at, "deadlines": room.pop("deadlines", None)}
        return self.node(name, to, self._in(**room), serving, self._out(route), **placed)

    def delay(self, name, times, to, route=RANDOM):
        return self.node(name, to, self._in(), ("Delay", self._times(times)), self._out(route))

    def router(self, name, to, route=RANDOM, tunnel=("ServiceTunnel",)):
        return self.node(name, to, self._in(), tunnel, self._out(route))

    def switch(self, name, matrix, to, route=RANDOM):
        def row(cells):
            return self.array("row", cells, lambda cell: value("cell", cell), 0, tag="subParameter")

        rows = self.array("matrix", {c: matrix.get(c, {c: 1}) for c in self.classes}, row)
        return self.node(name, to, self._in(), ("ClassSwitch", rows), self._out(route))

    def fork(self, name, to, tasks=1, most=-1, table=None, **room):
        settings = (
            setting("jobsPerLink", tasks),
            setting("block", most),
            setting("isSimplifiedFork", table is None),
        )
        forking = "Fork", *settings, self.array("ForkStrategy", table) if table else ""
        return self.node(name, to, self._in(**room), ("ServiceTunnel",), forking)

    def join(self, name, to, needs=-1, route=RANDOM):
        strategy = part("NormalJoin" if needs < 0 else "PartialJoin", value("numRequired", needs))
        return self.node(
            name,
            to,
            ("Join", self.array("JoinStrategy", strategy)),
            ("ServiceTunnel",),
            self._out(route),
        )

    def region(self, name, nodes, most=-1, drop=None, extra=""):
        members = "".join(f'<regionNode nodeName="{node}"/>' for node in nodes)
        rules = (
            ""
            if drop is None
            else "".join(
                f'<dropRules jobClass="{c}" dropThisClass="{drop}"/>' for c in self.classes
            )
        )
        limit = f'<globalConstraint maxJobs="{most}"/>'
        return self.add(
            f'<blockingRegion name="{name}" type="default">'
            f"{members}{limit}{rules}{extra}</blockingRegion>"
        )

    def add(self, xml):
        self.body.append(xml)
        return self

    def _class(self, name):
        kind = 'type="open"'
        if name in self.closed:
            kind = 'type="closed" customers="{}" referenceSource="{}"'.format(*self.closed[name])
        return (
            f'<userClass name={quoteattr(name)} priority="{self.priorities.get(name, 0)}" {kind}/>'
        )

    def __str__(self):
        lines = [
            '<?xml version="1.0" encoding="ISO-8859-1" standalone="no"?>',
            f'<archive name="test"><sim name="test" {self.settings}>',
            *map(self._class, self.classes),
            *self.body,
            f"</sim><jmodel>{''.join(self.canvas)}</jmodel></archive>",
        ]
        return "\n".join(lines)


def one_queue(*classes, gaps=None, times=None, priorities=None, settings="", **keys):
    """By default M/M/1 at a load of a half."""
    file = Jsim(*classes or "A", priorities=priorities, settings=settings)
    return (
        file.source("In", gaps or exp(0.5), "Q", at=(10, 20.5))
        .queue("Q", times or exp(1), "Sink", **keys)
        .sink()
    )


def jmva(classes, stations, references=None):
    """Each class has a population (an int) or a rate, and each station a kind, times and visits."""
    listed = "".join(
        f'<closedclass name="{name}" population="{n}"/>'
        if isinstance(n, int)
        else f'<openclass name="{name}" rate="{n}"/>'
        for name, n in classes.items()
    )

    def by_class(tag, values):
        return "".join(
            f'<{tag} customerclass="{c}">{v}</{tag}>' for c, v in zip(classes, values, strict=True)
        )

    places = "\n".join(
        f'<{kind} name="{name}">'
        f"<servicetimes>{by_class('servicetime' + 's' * (kind == 'ldstation'), times)}"
        f"</servicetimes><visits>{by_class('visit', visits)}</visits></{kind.split()[0]}>"
        for name, (kind, times, visits) in stations.items()
    )
    chosen = "".join(
        f'<Class name="{name}" refStation="{at}"/>' for name, at in (references or {}).items()
    )
    return (
        f'<model><parameters><classes number="{len(classes)}">{listed}</classes>'
        f"\n<stations>{places}</stations>"
        f"<ReferenceStation>{chosen}</ReferenceStation></parameters></model>"
    )


def write(folder, file, name=None):
    path = folder / (name or ("model.jmva" if str(file).startswith("<model") else "model.jsimg"))
    path.write_bytes(str(file).encode("latin-1"))
    return path


def load(folder, file):
    return sojourn.load(write(folder, file))


def run(folder, file, until=10000, replications=16):
    return sojourn.run(
        load(folder, file),
        seed=1,
        jobs=1,
        warmup=until / 10,
        until=until,
        replications=replications,
    )
