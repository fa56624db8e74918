"""XML as elements that know their line, with readers that refuse whatever is not expected."""

from __future__ import annotations

import re
from collections.abc import Collection, Iterator
from dataclasses import dataclass, field
from xml.sax import ContentHandler, SAXParseException
from xml.sax.xmlreader import AttributesImpl, Locator

import defusedxml.sax

from sojourn import limits
from sojourn.errors import InputError, plain, shorten

_NUMBER = re.compile(r"[-+]?(\d+(\.\d*)?|\.\d+)([eE][-+]?\d+)?", re.ASCII)
_STORED_ANSWERS = ("results", "solutions")


def inexpressible(feature: str, line: int, cure: str = "Change it in JMT.") -> InputError:
    """The error for a feature of JMT's that Sojourn has no exact equal of."""
    return InputError(f"Sojourn can't express {feature}. {cure}", line=line)


@dataclass(eq=False)
class Element:
    """A tag with what is inside it. Each reader refuses at its line."""

    tag: str
    attributes: dict[str, str]
    line: int
    children: list[Element] = field(default_factory=list)
    pieces: list[str] = field(default_factory=list)

    def __str__(self) -> str:
        return f"<{shorten(self.tag)}>"

    @property
    def text(self) -> str:
        """What stands before its first child, without the space around it."""
        return "".join(self.pieces).strip()

    def refusal(self, cause: str) -> InputError:
        """An error at its line."""
        return InputError(cause, line=self.line)

    def unrecognised(self, what: str) -> InputError:
        """The error for something that might change the model in an unknown way."""
        return self.refusal(
            f"Sojourn doesn't recognise {what}, so it can't translate the model exactly. Remove it."
        )

    def expect(self, attributes: str = "", children: str = "") -> Element:
        """Refuses any attribute or child but those named."""
        for name in self.attributes:
            if name not in attributes.split() and not name.startswith(("xmlns", "xsi:")):
                raise self.unrecognised(f"the attribute '{shorten(name)}' of {self}")
        for child in self.children:
            if child.tag not in children.split():
                raise child.unrecognised(f"{child} inside {self}")
        return self

    def all(self, tag: str) -> list[Element]:
        """Its children with this tag, in order."""
        return [child for child in self.children if child.tag == tag]

    def optional(self, tag: str) -> Element | None:
        """Its only child with this tag, or None. Two are refused."""
        found = self.all(tag)
        if len(found) > 1:
            raise found[1].refusal(
                f"{found[1]} is given twice, here and on line {found[0].line}. Remove one."
            )
        return found[0] if found else None

    def one(self, tag: str) -> Element:
        """Its only child with this tag, which it must have."""
        if (found := self.optional(tag)) is None:
            raise self.refusal(f"{self} has no <{tag}>. Save the model again in JMT.")
        return found

    def get(self, attribute: str, default: str | None = None) -> str:
        """An attribute, which it must have unless there is a default."""
        if (text := self.attributes.get(attribute, default)) is None:
            raise self.refusal(f"{self} has no {attribute}. Save the model again in JMT.")
        return text.strip()

    def known(self, text: str, names: Collection[str], what: str) -> str:
        """The name, if the model has a `what` by that name."""
        if text not in names:
            raise self.refusal(
                f"it names the {what} '{shorten(text)}', which the model doesn't have. Correct it."
            )
        return text

    def to_number(self, text: str, what: str, least: float = 0.0, whole: bool = False) -> float:
        """Text of this element's as a number. `what` names it in the message."""
        if not _NUMBER.fullmatch(text) or abs(float(text)) > limits.LARGEST_NUMBER:
            raise self.refusal(
                f"{what} is '{shorten(text)}', but it must be a number, such as 2 or 0.5."
            )
        if float(text) < least or (whole and not float(text).is_integer()):
            demand = "a whole number" if float(text) >= least else f"at least {plain(least)}"
            raise self.refusal(f"{what} is {shorten(text)}, but it must be {demand}.")
        return float(text)

    def integer(self, attribute: str, least: float = 0.0, default: str | None = None) -> int:
        """An attribute that must be a whole number."""
        return int(self.to_number(self.get(attribute, default), attribute, least, whole=True))

    def to_flag(self, text: str, what: str) -> bool:
        """Text of this element's that must be true or false."""
        if text.lower() not in ("true", "false"):
            raise self.refusal(f"{what} is '{shorten(text)}', but it must be true or false.")
        return text.lower() == "true"


def by_name(elements: list[Element], what: str, attribute: str = "name") -> dict[str, Element]:
    """Names lose the spaces round them, which nobody could see or type in an address."""
    found: dict[str, Element] = {}
    for element in elements:
        if not (name := element.get(attribute)):
            raise element.refusal(f"a {what} has an empty name. Name it in JMT.")
        if found.setdefault(name, element) is not element:
            raise element.refusal(
                f"the {what} '{shorten(name)}' is also on line {found[name].line}. Rename one."
            )
    return found


class Parameter:
    """A <parameter> or <subParameter>: a Java object that holds a value, or more such."""

    def __init__(self, element: Element) -> None:
        self.element = element.expect("name classPath array map", "value refClass subParameter")
        self.line = element.line
        self.name = shorten(element.get("name", ""))
        # The packages have moved between versions, and the classes' own names have not.
        self.kind = shorten(element.get("classPath").rpartition(".")[2])

    @property
    def is_null(self) -> bool:
        """Whether it is Java's null, which JMT writes for what is not set."""
        return bool(self.element.all("value")) and self.value == "null"

    @property
    def value(self) -> str:
        """The text of its <value>, which must be all that it holds."""
        return self.element.expect("name classPath array", "value").one("value").expect().text

    def number(self, least: float = 0.0) -> float:
        """Its value, which must be a number."""
        return self.element.to_number(self.value, self.name, least)

    def integer(self, least: int = 0) -> int:
        """Its value, which must be a whole number."""
        return int(self.element.to_number(self.value, self.name, least, whole=True))

    def flag(self) -> bool:
        """Its value, which must be true or false."""
        return self.element.to_flag(self.value, self.name)

    def parts(self, count: int | None = None) -> list[Parameter]:
        """The parameters inside it. With `count`, any other number of them is refused."""
        self.element.expect("name classPath array map", "refClass subParameter")
        parts = [Parameter(child) for child in self.element.all("subParameter")]
        if count not in (None, len(parts)):
            raise self.element.unrecognised(
                f"{self.kind} with {len(parts)} parameters, where JMT writes {count}"
            )
        return parts

    def by_class(self, classes: Collection[str], complete: bool = True) -> dict[str, Parameter]:
        """An array with an entry for each class.

        Each follows its class's name, or else they go in class order.
        """
        if not self.element.all("refClass") and len(parts := self.parts()) == len(classes):
            return dict(zip(classes, parts, strict=True))
        found = dict(self._entries(classes))
        if len(found) < len(self.element.all("refClass")):
            raise self.element.refusal(
                f"{self.name} must have one entry for each class. Save it again in JMT."
            )
        for name in (name for name in classes if complete and name not in found):
            raise self.element.refusal(
                f"{self.name} has no entry for class '{name}'. Save it again in JMT."
            )
        return {name: found[name] for name in classes if name in found}

    def _entries(self, classes: Collection[str]) -> Iterator[tuple[str, Parameter]]:
        names: list[str] = []
        for child in self.element.expect("name classPath array", "refClass subParameter").children:
            if child.tag == "refClass":
                names.append(child.known(child.expect().text, classes, "class"))
                continue
            if not names:
                raise child.refusal(
                    f"an entry of {self.name} names no class. Save it again in JMT."
                )
            yield from ((name, Parameter(child)) for name in names)
            names = []


class _Builder(ContentHandler):
    def __init__(self) -> None:
        super().__init__()
        self.open = [Element("", {}, 0)]
        self.skipping = 0

    def setDocumentLocator(self, locator: Locator) -> None:
        self.locator = locator

    def startElement(self, name: str, attrs: AttributesImpl) -> None:
        if self.skipping or (name in _STORED_ANSWERS and len(self.open) == 2):
            self.skipping += 1
            return
        element = Element(name, dict(attrs.items()), self.locator.getLineNumber() or 0)
        if len(self.open) > limits.MODEL_NESTING:
            raise element.refusal(f"elements can be nested at most {limits.MODEL_NESTING} deep.")
        self.open[-1].children.append(element)
        self.open.append(element)

    def endElement(self, name: str) -> None:
        if self.skipping:
            self.skipping -= 1
        else:
            self.open.pop()

    def characters(self, content: str) -> None:
        if not self.skipping and not self.open[-1].children:
            self.open[-1].pieces.append(content)


def parse_xml(content: bytes) -> Element:
    """The root element, without the results that JMT stores beside a model."""
    # Counted by their marks, before they take the time and memory to build.
    if sum(map(content.count, b"<=")) > limits.MODEL_VALUES:
        raise InputError(
            f"a model can hold at most {limits.MODEL_VALUES:,} tags and attributes. "
            "Make it smaller in JMT."
        )
    builder = _Builder()
    try:
        defusedxml.sax.parseString(content, builder, forbid_dtd=True)
    except InputError:
        raise
    except defusedxml.DefusedXmlException:
        cause = (
            "it has a DOCTYPE, which can define XML entities. "
            "JMT writes none, and Sojourn reads none. Remove it."
        )
        raise InputError(cause, line=builder.locator.getLineNumber()) from None
    except SAXParseException as error:
        cause = f"this is not valid XML ({error.getMessage()}). Save the model again in JMT."
        raise InputError(cause, line=error.getLineNumber()) from None
    except (LookupError, ValueError) as error:
        raise InputError(
            f"its encoding can't be read ({shorten(str(error))}). Save it as UTF-8.", line=1
        ) from None
    return builder.open[0].children[0]
