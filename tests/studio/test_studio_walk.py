"""A random walk of edits gives the same file however late the replies come, and no stale figure.

SOJOURN_WALKS=20 takes more and longer walks.
"""

import os
import random
import re

import pytest
from studio.user import expect

WALKS = int(os.environ.get("SOJOURN_WALKS", "1"))
STEPS = 24 if WALKS == 1 else 60

# Each name keeps its first word when it is changed, so that it can be found in a stale page.
MODEL = """\
time_unit: min
parameters: {pace: 2}
classes: {Gold: , Plain: }
pools: {Crew: 3, Tools: 3}
sources:
  Door:
    rate: timetable([6, 12, 9], every=1 h) / hour
    limit: 6
    class: {Gold: 0.5, Plain: 0.5}
    to:
      - {if: Desk.waiting >= 2, to: Annex}
      - {if: Annex.jobs >= 3, to: Till}
      - {to: Desk}
stations:
  # the busy one
  Desk:
    servers: 1
    service: lognormal(mean=9, sd=4)
    to: {Till: 0.5, exit: 0.5}
  Annex:
    servers: 2
    service: lognormal(mean=pace, sd=1)
    uses: Crew
    to: {Till: 0.5, exit: 0.5}
  Till:
    servers: 3
    service: lognormal(mean=3, sd=1)
    to: exit
run: {replications: 2}
"""
STATIONS = "Desk", "Annex", "Till"

# Notes the figures whenever any are in sight unfaded, with the step that they should follow.
WATCH = """
window.unfaded = () => [...document.querySelectorAll("#figures:not(.stale) .value, .remark")]
  .map((own) => own.textContent).filter((text) => /\\d/.test(text)).join("|");
window.look = () => window.walked != null && unfaded() && noteFigures(window.walked, unfaded());
new MutationObserver(look).observe(document, {
  subtree: true, childList: true, attributes: true, characterData: true });
"""


class NotThereError(Exception):
    """The page has no such control at this point of the walk."""


class Walker:
    """Without `may_wait` it takes the page as it is. Otherwise it waits only for each control."""

    def __init__(self, user, may_wait):
        self.user, self.page, self.form, self.may_wait = user, user.page, user.form, may_wait

    def find(self, locator):
        if not self.may_wait and not (locator.count() and locator.first.is_enabled()):
            raise NotThereError
        return locator.first

    def labelled(self, pattern, scope=None):
        return self.find((scope or self.form).get_by_label(re.compile(f"^{pattern}$")))

    def enter(self, pattern, text, scope=None):
        box = self.labelled(pattern, scope)
        box.fill(str(text))
        box.press("Enter")

    def pick(self, menu, start):
        option = self.find(menu.locator("option", has_text=re.compile(f"^{start}")))
        menu.select_option(index=option.evaluate("own => own.index"))

    def at(self, name):
        """Which also takes the focus, so that no box holds on to its text."""
        self.pick(self.labelled("Editing"), name)

    def servers(self, station, number):
        self.at(station)
        self.enter("Servers", number)

    def spread(self, station, number):
        self.at(station)
        self.enter("Std deviation.*", f"1.{number}")

    def name(self, station, number):
        self.at(station)
        self.enter("Name", f"{station} {number}")

    def chance(self, station, number):
        self.at(station)
        self.enter("Probability of exit", f"0.{number}")

    def rate(self, _, number):
        self.at("Door")
        for hour in (number % 3, (number + 1) % 3):
            self.enter(f"From 0{hour}:00", number + hour)

    def threshold(self, _, number):
        self.at("Door")
        self.enter("Value", number, self.rule("Desk" if number % 2 else "Annex"))

    def rule(self, station):
        reads = self.page.locator("option:checked", has_text=f" at {station}")
        return self.find(self.form.locator("section.card").filter(has=reads))

    def reorder(self, _, number):
        """Only while nothing else can have moved the rules, since it goes by their numbers."""
        self.user.settle()
        self.at("Door")
        self.labelled("Move rule 2 up").click()
        self.threshold(_, number)

    def new_rule(self, *_):
        self.at("Door")
        self.find(self.form.get_by_role("button", name="Add a rule")).click()

    def units(self, _, number):
        self.at("Annex")
        self.enter("Units of Crew.*", 1 + number % 2)

    def class_name(self, _, number):
        self.at("Door")
        self.enter("Probability of Gold.*", f"0.{number}")
        self.at("The whole model")
        if not (box := self.form.get_by_label(re.compile("^Name of Gold"))).count():
            self.form.locator("summary", has_text="Gold").click()
        box.fill(f"Gold {number}")
        box.press("Enter")

    def unroute(self, *_):
        self.at("Desk")
        self.labelled("Remove Till.*").click()

    def parameter_name(self, _, number):
        self.at("The whole model")
        self.enter("Name of pace.*", f"pace_{number}")

    def slide(self, _, number):
        slider = self.find(self.page.locator("#sliders [type=range]"))
        for value in (1.5, 2 + number % 9 / 10 + 0.1):
            slider.fill(f"{value:.2g}")

    def comment(self, _, number):
        self.page.get_by_role("tab", name="YAML").click()
        self.page.locator("#text").press("Control+Home")
        self.page.keyboard.insert_text(f"# note {number}\n")
        self.page.get_by_role("tab", name="Form").click()

    def nudge(self, station, _):
        self.find(self.page.locator(f'.node[data-name^="{station}"]')).press("Shift+ArrowDown")
        self.user.settle()  # the next would start from where the node is drawn

    def add(self, station, _):
        self.at(station)
        self.user.press("+ Station")
        self.at(station)

    def delete(self, *_):
        self.at("Till")
        self.user.press("Delete this station")

    def undo(self, *_):
        self.find(self.page.locator("#undo")).click()

    def redo(self, *_):
        self.undo()
        self.page.locator("#redo").click()

    def reload(self, *_):
        self.page.reload()
        expect(self.page.locator("#file-name")).to_have_text("mine.yaml")
        if not self.may_wait:
            expect(self.page.locator("#chosen")).to_be_enabled()


ACTIONS = [
    *("servers", "spread", "name", "name", "chance", "rate", "rate", "threshold", "reorder"),
    *("new_rule", "units", "class_name", "unroute", "parameter_name", "slide", "comment"),
    *("nudge", "add", "delete", "undo", "undo", "undo", "redo", "reload", "reload"),
]


def step(walker, number, action, station):
    """The clock moves only between steps, so that what is undone together is the same in both."""
    walker.page.evaluate("() => (window.walked = null)")
    walker.page.clock.set_fixed_time(10**9 + 10 * number)
    getattr(walker, action)(station, number + 11)


def come_to_rest(user):
    user.settle()
    expect(user.page.locator("#status")).to_have_attribute(
        "data-status", re.compile("done|wrong|f")
    )
    return user.page.evaluate("() => unfaded()")


@pytest.mark.parametrize("seed", range(WALKS))
def test_late_replies_change_nothing_but_the_time(user, seed):
    page, chance, seen = user.page, random.Random(seed), set()
    user.site.was_stopped = True  # as a reload cuts requests off
    page.on("dialog", lambda prompt: prompt.accept())
    page.expose_function("noteFigures", lambda *noted: seen.add(noted))
    page.add_init_script(WATCH)
    page.reload()
    user.open(MODEL)
    walk, figures, queues = [], {}, []
    for number in range(STEPS):
        action, station = chance.choice(ACTIONS), chance.choice(STATIONS)
        try:
            step(Walker(user, may_wait=False), number, action, station)
        except NotThereError:
            continue
        walk.append((number, action, station))
        figures[number] = come_to_rest(user)
    expected = user.text()
    assert len(walk) > STEPS / 2 and len(set(figures.values())) > 2

    user.press("Open…")
    user.press("mine.yaml")
    user.press("Discard")
    expect(page.locator("#text")).to_have_value(MODEL)
    user.site.delay = lambda route: random.Random(len(user.site.asked)).choice([0, 0.1, 0.3, 0.9])
    for number, action, station in walk:
        step(Walker(user, may_wait=True), number, action, station)
        page.evaluate("number => ((window.walked = number), look())", number)
        queues.append(int(page.locator("body").get_attribute("data-waiting")))
        if chance.random() < 0.15:
            come_to_rest(user)
    assert come_to_rest(user) == figures[walk[-1][0]], walk
    assert user.text() == expected, walk
    assert max(queues) > 1
    assert seen and [own for own in seen if own[1] != figures[own[0]]] == [], walk
