"""Users' names, cut to fit a picture and still told apart."""

from __future__ import annotations

import os
import re
from collections import Counter, defaultdict
from collections.abc import Iterable
from itertools import count

from sojourn.errors import shorten

FEWEST_LETTERS = 6  # that are worth cutting again


def told_apart(names: Iterable[str], most: int) -> dict[str, str]:
    """A label of at most `most` letters for each name. No two names get the same one.

    Names that begin alike lose the middle of what they share, and not the end where they differ.
    """
    labels = _cut(list(dict.fromkeys(names)), most)
    taken = Counter(labels.values())
    for name in [name for name, label in labels.items() if taken[label] > 1]:
        numbered = (f"{labels[name][: most - 7]}…({number})" for number in count(1))
        labels[name] = next(label for label in numbered if label not in taken)
        taken[labels[name]] = 1
    return labels


def _cut(names: list[str], most: int) -> dict[str, str]:
    alike = defaultdict(list)
    for name in names:
        alike[shorten(name, most)].append(name)
    labels: dict[str, str] = {}
    for label, group in alike.items():
        if len(group) == 1 or most < FEWEST_LETTERS:
            labels |= dict.fromkeys(group, label)
            continue
        shared = os.path.commonprefix(group)  # noqa: RUF071 (these are not paths)
        # The word before the one that differs stays too, as "ward" does in "ward 12".
        words = re.search(r"[^\W_]{0,8}[\W_]{0,2}[^\W_]{0,8}$", shared)
        start = len(shared)
        if words and len(words[0]) < most // 2 and not shared[words.start() - 1].isalnum():
            start = words.start()
        while start and shared[start - 1].isdigit() and len(shared) - start < most // 3:
            start -= 1
        longest = max(len(name) for name in group) - start
        head = shared[: max(most // 3, most - 1 - longest)].rstrip()
        ends = _cut([name[start:] for name in group], most - len(head) - 1)
        labels |= {name: f"{head}…{ends[name[start:]]}" for name in group}
    return {name: labels[name] for name in names}
