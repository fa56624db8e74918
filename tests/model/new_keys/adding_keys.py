"""A pytest plugin that adds keys to Sojourn as a contributor would: one field each, and no more.

It puts them into the source of the model's classes as that is imported. The engine has no code for
them, so a run goes as it would without them.
"""

import ast
import sys
from importlib.machinery import PathFinder, SourceFileLoader

UNCLASSIFIED = 'mystery: Amount | None = key("Nobody has said what it does.")'
FIELDS = {
    "Network": UNCLASSIFIED,
    "RunSettings": UNCLASSIFIED,
    "JobClass": UNCLASSIFIED,
    "Source": UNCLASSIFIED,
    "Breakdown": UNCLASSIFIED,
    "Visit": UNCLASSIFIED
    + """
new_setup: Amount | None = key("Before service.", value_kinds.RANDOM_TIME, does=Trait.SETS_PACE)
new_start_if: Amount | None = key("Else it waits.", does=Trait.HOLDS | Trait.READS_STATE)
new_timeout: Amount | None = key("A deadline.", value_kinds.LENGTH, does=Trait.REMOVES)
new_on_timeout: Ways | None = key(
    "Where it goes.", value_kinds.diversion(Trait.REMOVES, Branch), does=Trait.MOVES_JOBS
)
new_split: Amount | None = key("Into parts.", value_kinds.count(), does=Trait.MOVES_JOBS)
cleaners: Weighted | None = key("Afterwards.", pool_kinds.UNITS, does=Trait.HOLDS)
""",
    "Station": """
bare: float | None = Field(None, description="Made without key().")
new_speed: Amount | None = key("Of work.", value_kinds.number(None), does=Trait.SETS_PACE)
colour: Name | None = key("In the diagram.", does=Trait.NOTHING)
""",
}
GROUPS = "key_groups", "station_groups", "nodes", "network", "settings"
MODULES = {f"sojourn.model.{name}" for name in GROUPS}


class Loader(SourceFileLoader):
    def get_code(self, name):
        tree = ast.parse(self.get_source(name))
        for group in (node for node in tree.body if isinstance(node, ast.ClassDef)):
            group.body += ast.parse(FIELDS.get(group.name, "")).body
        return compile(tree, self.path, "exec")


class Finder:
    @staticmethod
    def find_spec(name, path, target=None):
        if name not in MODULES:
            return None
        spec = PathFinder.find_spec(name, path)
        spec.loader = Loader(name, spec.origin)
        return spec


sys.meta_path.insert(0, Finder)
