"""Strategies for expressions: mostly well formed, with numbers from the edges of floats."""

from hypothesis import strategies as st

from sojourn.model.expressions.functions import FUNCTIONS

ORDINARY = ["1", "2", "3", "0.5", "0.25", "10", "0.1", "7"]
EXTREME = [
    "0",
    "-0.0",
    "-1",
    "1e-9",
    "1e-18",
    "1e-300",
    "5e-324",
    "1e9",
    "1e15",
    "1e18",
    "1e19",
    "1e308",
    "1e999",
]
NAMES = [
    "inf",
    "-inf",
    "nan",
    "hour",
    "p",
    "unknown",
    "lambda",
    "None",
    "exponential",
    "0.999999999999",
    "1e3",
]
TYPED = [
    "5 min",
    "20s",
    "1h 30m",
    "5m",
    "12/h",
    "20%",
    "1e999 h",
    "1e999%",
    "09:45",
    '"24:00"',
    "day 2 8:00",
    "9pm",
]
NAMES += TYPED
SHARES = ["[0.5, 0.5]", "[1, 0]", "[1e-300, 1]", "[0.999999, 0.000001]"]
TOKENS = [
    *"()[]{},.=+-*/%@<>&|^~!:;#'\"\\`$? \t\n\r\0\f\x85\xa0\u2028\ud800é²٣ǂ_",
    *(
        "**",
        "//",
        ":=",
        "...",
        "0x1f",
        "1_0",
        "1j",
        "007",
        "b''",
        "f'{p}'",
        "if",
        "for",
        "not",
        "await",
        "yield",
    ),
    *(
        " per ",
        "h",
        "min",
        "1,200",
        "file=",
        "column=",
        "once(",
        "min(",
        '"\\N{x}"',
        '"\\ud800"',
        '"\\0"',
        "9" * 400,
        "9" * 5000,
    ),
    *(
        "if ",
        " else ",
        " and ",
        " or ",
        "not ",
        " in ",
        "==",
        "<=",
        "job.",
        "here[",
        'node("',
        "abs(",
    ),
    *(f"{name}(" for name in FUNCTIONS),
    *ORDINARY,
    *NAMES,
]

plain_numbers = st.sampled_from(ORDINARY * 6 + EXTREME + NAMES)
numbers = st.one_of(
    plain_numbers,
    plain_numbers,
    plain_numbers,
    st.builds(
        "({} {} {})".format, plain_numbers, st.sampled_from([*"+-*/%<", "**"]), plain_numbers
    ),
)


def _lists(items, **sizes):
    return st.lists(items, **sizes).map(lambda chosen: f"[{', '.join(chosen)}]")


def _calls(names, times, numbers=numbers):
    by_kind = {
        "float": numbers,
        "Time": times,
        "Floats": _lists(numbers, min_size=2, max_size=2) | _lists(numbers, max_size=4),
        "list[Time]": _lists(times, min_size=2, max_size=2),
    }

    def call(name):
        function = FUNCTIONS[name]
        values = {
            k: st.sampled_from(SHARES) if k == "probabilities" else by_kind[v]
            for k, v in function.kinds.items()
        }
        required = {key: values.pop(key) for key in function.required}
        arguments = st.fixed_dictionaries(required, optional=values)
        return arguments.map(lambda given: f"{name}({', '.join(map('='.join, given.items()))})")

    return st.one_of(map(call, names))


_WRAPPERS = [
    name
    for name, function in FUNCTIONS.items()
    if any("Time" in kind for kind in function.kinds.values())
]


def _larger(inner):
    return st.one_of(
        _calls(_WRAPPERS, inner),
        st.builds("({} {} {})".format, inner, st.sampled_from("++-*/"), inner | numbers),
        st.builds("{}({})".format, st.sampled_from(["once", "once", "-", "min"]), inner),
    )


expressions = st.recursive(
    _calls([name for name in FUNCTIONS if name not in _WRAPPERS], numbers) | numbers,
    _larger,
    max_leaves=4,
)

READINGS = [
    "now",
    "pods",
    "job.size",
    "job.age",
    "job.waited",
    "job.visits",
    "job.number",
    "Desk.jobs",
    "here.free",
]
READINGS += ["Desk.busy_time", "timetable([1, 0], every=2)", "(job.class == 'a')", "live"]
STRAYS = [
    "job.sise",
    "job.class",
    "there.jobs",
    "server.x",
    "previous.size",
    "Desk[a].free",
    "In.jobs",
    "'a'",
]
OPERATORS = ["+", "-", "*", "/", "%", "**", "<", "<=", "==", "!=", "and", "or"]


def _logic(inner):
    return st.one_of(
        st.builds("({} {} {})".format, inner, st.sampled_from(OPERATORS), inner),
        st.builds("{} {} {}".format, inner, st.sampled_from(OPERATORS), inner),
        st.builds("({} if {} else {})".format, inner, inner, inner),
        st.builds("({} in [{}, 1])".format, inner, inner),
        st.builds("max({}, {})".format, inner, inner),
        st.builds(
            "{}({})".format,
            st.sampled_from(["abs", "floor", "exp", "log", "not", "once", "-"]),
            inner,
        ),
        _calls(list(FUNCTIONS), inner, inner | numbers),
    )


# With everything that only a run can work out.
rules = st.recursive(
    st.sampled_from(READINGS * 4 + STRAYS) | st.sampled_from(READINGS) | plain_numbers,
    _logic,
    max_leaves=5,
)


@st.composite
def damaged(draw, texts, pieces):
    """A text with a few stretches replaced."""
    text = draw(texts)
    for _ in range(draw(st.integers(1, 3))):
        start = draw(st.randoms(use_true_random=True)).randint(0, len(text))
        text = text[:start] + draw(pieces) + text[start + draw(st.integers(0, 6)) :]
    return text
