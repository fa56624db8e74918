"""The whole model: nodes, the routes between them, and everything that they share."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterator, Mapping
from contextlib import AbstractContextManager, contextmanager, suppress
from dataclasses import dataclass, field
from numbers import Integral
from pathlib import Path
from typing import Annotated, Any, ClassVar

from pydantic import AfterValidator, BeforeValidator, PrivateAttr

from sojourn import limits
from sojourn.errors import InputError, KeyPath, SojournError, shorten, suggest, under
from sojourn.model import keys
from sojourn.model.declarations import Named, ValueKind, key
from sojourn.model.expressions.calls import data_files
from sojourn.model.expressions.live.names import Readable
from sojourn.model.expressions.scope import TIME_UNITS, Context, Scope, standard_unit
from sojourn.model.expressions.syntax import expression
from sojourn.model.joins import Join
from sojourn.model.key_groups import Branch, JobClass, empty_as_no_keys
from sojourn.model.keys import EXIT, LOST, SYSTEM, Amount, Keys, Name, Word
from sojourn.model.nodes import FORKS, Node, Source, Station
from sojourn.model.planning.key_reader import Reader
from sojourn.model.pools import PoolKeys, UnitsOrPool
from sojourn.model.readable import job_attributes, server_attributes
from sojourn.model.rule_keys import Control, CustomMeasure
from sojourn.model.settings import RunSettings, Whole
from sojourn.model.traits import Theory, Trait
from sojourn.vocabulary import Vocabulary

FORMAT = 1
WORDING = "job_word", "server_word", "target_service_level", "first_day"


class UnknownNodeError(InputError, LookupError):
    """No node has this name or index. It is a LookupError too, as a list's or a dict's would be."""


@dataclass(frozen=True)
class Origin:
    """Where a model came from: for finding its data files, and for pointing at a line."""

    file: str | None = None
    folder: Path = field(default_factory=Path.cwd)
    lines: Mapping[KeyPath, int] = field(default_factory=dict)
    root: Path | None = None  # if given, no data file outside this folder is read

    @contextmanager
    def locating(self, model: Any = None) -> Iterator[None]:
        """Gives an error raised inside it the file, and the nearest line that its path has.

        It is also put in the words of `model`, which is a network or its keys.
        """
        try:
            yield
        except SojournError as error:
            if model is not None:
                Vocabulary.of(model).reword(error)
            if error.file is None:
                known = (error.path[:length] for length in range(len(error.path), 0, -1))
                error.file = self.file
                error.line = error.line or next(
                    (self.lines[path] for path in known if path in self.lines), None
                )
            raise


def _supported(version: int) -> int:
    if version != FORMAT:
        raise InputError(
            f"this Sojourn reads format {FORMAT}, not {version}. A newer file needs a newer "
            "Sojourn."
        )
    return version


def _few(scenarios: dict[str, Any]) -> dict[str, Any]:
    check_scenario_count(len(scenarios))
    return scenarios


def check_scenario_count(count: int) -> None:
    """Refuses more scenarios than one comparison can hold."""
    if count > limits.SCENARIOS:
        raise InputError(
            f"there are {count:,} scenarios, and the limit is {limits.SCENARIOS}. Use a sweep for "
            "so many."
        )


def _named(kind: type[Node]) -> BeforeValidator:
    def build(name: str, entry: Any) -> Node:
        if isinstance(entry, kind) and entry.name == name:
            return entry
        if not isinstance(entry, Mapping):
            raise InputError(
                "its keys go here, each written as 'key: value', but it is "
                f"{keys.described(entry)}."
            )
        if "name" in entry:
            raise InputError("a node is named by the key above it. Remove this one.", ("name",))
        try:
            return kind(name, **{str(key): value for key, value in entry.items()})
        except SojournError as error:
            error.path = error.path[2:]  # pydantic adds the section and the name again
            raise

    def build_all(entries: object) -> object:
        if not isinstance(entries, Mapping):
            return entries
        nodes = {}
        for name, entry in entries.items():
            with under(str(name)):
                nodes[name] = build(name, {} if entry is None else entry)
        return nodes

    return BeforeValidator(build_all)


def _section(
    description: str,
    declares: Named | None = None,
    group: type[Keys] | None = None,
    main_key: str | None = None,
    **facts: Any,
) -> Any:
    """A key under which things are given names."""
    kind = ValueKind(None, declares=declares, group=group, has_many=True, main_key=main_key)
    return key(description, kind, default_factory=dict, **facts)


class Network(Keys):
    """A network of queues. It acts as a list of its nodes, which can also be looked up by name."""

    format: Annotated[Whole, AfterValidator(_supported)] = key(
        "The version of the file format.", does=Trait.NOTHING, default=FORMAT
    )
    name: Name | None = key("A title for the model.", does=Trait.NOTHING)
    time_unit: Annotated[Name, AfterValidator(standard_unit)] | None = key(
        "The unit of every plain time. With ms, s, min, h or day, other units convert.",
        ValueKind(suggestions=tuple(TIME_UNITS)),
        does=Trait.NOTHING,
    )
    job_word: Word | None = key(
        "What pages call a job, such as patient. For an odd plural, give both: ox/oxen.",
        does=Trait.NOTHING,
        label="A job is called",
        example="patient",
    )
    server_word: Word | None = key(
        "What pages call a server, such as doctor. A station may have a word of its own.",
        does=Trait.NOTHING,
        label="A server is called",
        example="doctor",
    )
    parameters: dict[Name, Amount] = _section(
        "Names for numbers, distributions and timetables.",
        does=Trait.NOTHING,
        form_help="Names to use in place of numbers in any field. Each plain number gets a slider.",
    )
    classes: Annotated[dict[Name, JobClass], BeforeValidator(empty_as_no_keys)] = _section(
        "The kinds of job.", "class", JobClass, does=Trait.NOTHING
    )
    pools: dict[Name, UnitsOrPool] = _section(
        "Shared resources: {name: units}, or {name: {units:, overtaking:}}.",
        "pool",
        PoolKeys,
        main_key="units",
        does=Trait.HOLDS,
        theory=Theory.LOADS,
        form_help="Resources that stations share, such as beds or fitters.",
    )
    variables: dict[Name, Amount] = _section(
        "Numbers that assign and controls change during a run: {name: starting value}.",
        does=Trait.NOTHING,
        form_help="Numbers that change during a run, each with its starting value.",
    )
    sources: Annotated[dict[Name, Source], _named(Source)] = _section(
        "Where jobs come from.", "node", Source, does=Trait.MOVES_JOBS, theory=Theory.EXACT
    )
    stations: Annotated[dict[Name, Station], _named(Station)] = _section(
        "Where jobs wait and are served.",
        "node",
        Station,
        does=Trait.SETS_PACE,
        theory=Theory.EXACT,
    )
    joins: Annotated[dict[Name, Join], _named(Join)] = _section(
        "Where the parts of a job meet, or unrelated jobs are assembled.",
        "node",
        Join,
        does=Trait.MOVES_JOBS,
        theory=Theory.LOADS,
        called=FORKS,
    )
    controls: list[Control] = key(
        "A list of rules that set variables, time after time or when a condition turns true.",
        ValueKind(None, group=Control, has_many=True),
        does=Trait.NOTHING,
        default_factory=list,
        form_help="Rules that set variables, time after time or when something happens.",
    )
    measures: dict[Name, CustomMeasure] = _section(
        "Figures of your own, each reported as system.NAME.",
        "measure",
        CustomMeasure,
        does=Trait.NOTHING,
        form_help="Figures of your own, which are shown with the results.",
    )
    run: RunSettings = key(
        "What to measure, and how precisely.",
        ValueKind(group=RunSettings),
        does=Trait.NOTHING,
        label="The run",
        default_factory=RunSettings,
    )
    scenarios: Annotated[
        dict[Name, dict[Name, Any]], BeforeValidator(empty_as_no_keys), AfterValidator(_few)
    ] = key(
        "Variants for `compare`: {name: {parameter or path: value}}.",
        does=Trait.NOTHING,
        default_factory=dict,
        form_help="Variants of the model, to compare with it.",
    )

    # Drawing lies above the model, so the library's front door supplies it.
    drawn_by: ClassVar[Callable[[Network], Any]]

    _order: list[str] = PrivateAttr(default_factory=list)
    _origin: Origin = PrivateAttr(default_factory=Origin)

    def __init__(self, /, *nodes: Node, **keys: Any) -> None:
        super().__init__(**keys)
        for node in self:
            node._context = self.context
        for node in nodes:
            self.add(node)

    @property
    def origin(self) -> Origin:
        """The file that it was read from, if any."""
        return self._origin

    def locating(self) -> AbstractContextManager[None]:
        """Gives an error raised inside it this model's file, line and words."""
        return self._origin.locating(self)

    def context(self) -> Context:
        """What its expressions can refer to: its names, the time unit, the clock and files."""
        parameters = {}
        for name, value in self.parameters.items():
            with under("parameters", name):
                parameters[name] = expression(value)
        nodes = [node for section in self._sections() for node in section.values()]
        readable = Readable(
            stations=tuple(self.stations),
            sources=tuple(self.sources),
            joins=tuple(self.joins),
            pools=tuple(self.pools),
            classes=tuple(self.classes),
            variables=tuple(self.variables),
            attributes=job_attributes(nodes, self.classes.values()),
            server_attributes=server_attributes(self.stations.values()),
            measures=tuple(self.measures),
        )
        folder, root = self._origin.folder, self._origin.root
        return Context(
            parameters, self.time_unit, folder, self.run.clock, root=root, readable=readable
        )

    @property
    def words(self) -> Vocabulary:
        """What it calls its jobs and servers."""
        return Vocabulary.of(self)

    def pool_units(self, name: str) -> Any:
        """A pool's units as written, in either of its forms."""
        pool = self.pools[name]
        return pool.units if isinstance(pool, PoolKeys) else pool

    def _sections(self) -> tuple[Mapping[str, Node], ...]:
        return self.sources, self.stations, self.joins

    def _names(self) -> list[str]:
        """In the order added, allowing for nodes put into or taken out of a section directly."""
        if len(self._order) != len(self) or not all(name in self for name in self._order):
            present = [name for section in self._sections() for name in section]
            self._order = list(
                dict.fromkeys([*(name for name in self._order if name in self), *present])
            )
        return self._order

    def add(self, node: Node) -> int:
        """Adds a node and returns its index."""
        if not isinstance(node, Source | Station | Join):
            raise InputError(
                f"a network holds a Source, a Station or a Join, not {shorten(repr(node))}."
            )
        require_free(node.name, node.path, taken=node.name in self or node.name in self.pools)
        if len(self._order) != len(self):
            self._names()
        getattr(self, node.section())[node.name] = node
        node._context = self.context
        self._order.append(node.name)
        return len(self._order) - 1

    def __len__(self) -> int:
        return sum(map(len, self._sections()))

    def __iter__(self) -> Iterator[Node]:  # type: ignore[override]
        return iter([self[name] for name in self._names()])

    def __contains__(self, node: object) -> bool:
        name = getattr(node, "name", node)
        return name in self.sources or name in self.stations or name in self.joins

    def __getitem__(self, which: str | int | Node) -> Any:
        """The node with this name or index."""
        if isinstance(which, Node):
            which = which.name
        if isinstance(which, str):
            for nodes in self._sections():
                if which in nodes:
                    return nodes[which]
            raise UnknownNodeError(
                f"there is no node '{shorten(which)}'. {suggest(which, self._names())}"
            )
        if (
            not isinstance(which, Integral)
            or isinstance(which, bool)
            or not -len(self) <= which < len(self)
        ):
            raise UnknownNodeError(
                f"there is no node {shorten(repr(which))}. The network has {len(self)}, from 0."
            )
        in_step = len(self._order) == len(self) and self._order[which] in self
        return self[(self._order if in_step else self._names())[which]]

    def index(self, node: str | Node) -> int:
        """The node's place in the order added, from 0."""
        return self._names().index(self[node].name)

    def connect(self, origin: str | int | Node, target: str | int | Node, weight: Any = 1) -> None:
        """Adds a route, which jobs leaving `origin` take with probability `weight`.

        The target may be "exit" or "lost".
        """
        node = self[origin]
        name = target if isinstance(target, str) and target in (EXIT, LOST) else self[target].name
        earlier = node.to if isinstance(node.to, dict) else dict(node.connections)
        with under(*node.path, "to"):
            if isinstance(node.to, list):
                raise InputError(
                    "it picks from a list, which has no weights. Change its `to` instead."
                )
            if name in earlier:
                raise InputError(f"it is already connected to {name}. Change its `to` instead.")
            added = {name: keys.amount(weight)}
        if isinstance(weight, float | int):
            Reader(Scope(Context()), node.path).number(weight, "to", name)
        with under(*node.path):
            node.to = added
        # Checking the earlier routes again would make a hub take the square of its targets to
        # connect.
        vars(node)["to"] = earlier | vars(node)["to"]

    def normalize_weights(self) -> None:
        """Scales each node's weights so that they sum to 1."""
        for node in self:
            owners = [node, *(getattr(node, "per_class", None) or {}).values()]
            lists = [owner.to for owner in owners if isinstance(owner.to, list)]
            branches = [item for items in lists for item in items if isinstance(item, Branch)]
            for owner in owners + branches:
                if isinstance(owner.to, dict):
                    with under(*node.path, "to"):
                        owner.to = _normalized(owner.to)

    def source_files(self) -> list[Path]:
        """The model's own file, and the data files that it reads."""
        return [
            *map(Path, filter(None, [self._origin.file])),
            *(self._origin.folder / name for name in data_files(self.written())),
        ]

    def copy_with(self, data: Mapping[str, Any]) -> Network:
        """A network made from these keys, with this one's data files and line numbers."""
        with self._origin.locating(data):
            network = Network(**data)
        network._origin = self._origin
        network._order = list(self._order)
        return network

    def written(self) -> dict[str, Any]:
        return {"format": self.format, **super().written()}

    def __repr__(self) -> str:
        return (
            f"<Network {self.name or ''}".rstrip()
            + f": {shorten(', '.join(self._names())) or 'no nodes'}>"
        )

    __str__ = __repr__

    def plot(self) -> Any:
        """The diagram. It shows itself in a notebook, and has `svg` and `save(path)`."""
        return Network.drawn_by(self)

    def _repr_html_(self) -> str | None:
        with suppress(InputError):  # one that is too large to draw is shown as text
            return str(self.plot()._repr_html_())
        return None


def without_wording(keys: Mapping[str, Any]) -> dict[str, Any]:
    """A model's keys, less those that only bear on how its figures are told."""

    def kept(own: Any) -> Any:
        return {k: v for k, v in own.items() if k not in WORDING} if isinstance(own, dict) else own

    found: dict[str, Any] = kept(dict(keys))
    if "run" in found:
        found["run"] = kept(found["run"])
    if isinstance(stations := found.get("stations"), dict):
        found["stations"] = {name: kept(own) for name, own in stations.items()}
    return found


def require_free(name: str, path: KeyPath, taken: bool) -> None:
    """Refuses a name for a node or a pool that is reserved, or that another already has."""
    if name in (EXIT, SYSTEM):
        raise InputError(f"the name '{name}' is reserved. Choose another.", path)
    if taken:
        raise InputError(
            f"the name '{name}' is already taken by a node or a pool. Choose another.", path
        )


def _normalized(weights: dict[str, Any]) -> dict[str, Any]:
    if not all(isinstance(weight, int | float) for weight in weights.values()):
        total_text = " + ".join(f"({weight})" for weight in weights.values())
        return {target: f"({weight}) / ({total_text})" for target, weight in weights.items()}
    total = sum(weights.values())
    if not 0 < total < math.inf or min(weights.values()) < 0:
        raise InputError(
            "the weights can't be scaled. They must be finite, not negative, and not all 0."
        )
    return {target: weight / total for target, weight in weights.items()}
