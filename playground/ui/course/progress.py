"""How far the user has come in the course, and the state in which they left each lesson."""

from contextlib import suppress
from functools import cached_property
from pathlib import Path

from msgspec.structs import replace

from playground.document.document import Document
from playground.errors import PlaygroundError
from playground.formats import nnpg
from playground.formats.examples import Example, course, example_paths
from playground.ui.preferences import own_folder, preferences


class CourseProgress:
    @cached_property
    def lessons(self) -> list[Example]:
        return course()

    @property
    def done(self) -> set[str]:
        return set(str(preferences().value("course/done", "")).split())

    @property
    def begun(self) -> bool:
        return preferences().contains("course/last")

    def place_of(self, document: Document) -> int | None:
        """Which lesson of the course a document is, from 0."""
        if document.lesson is None or document.lesson.hand_in:
            return None
        titles = [lesson.title for lesson in self.lessons]
        return titles.index(document.title) if document.title in titles else None

    def upcoming(self) -> int:
        """The lesson that was open last or, if that is done, the next that is not."""
        names, done = [lesson.name for lesson in self.lessons], self.done
        last = preferences().value("course/last")
        start = names.index(last) if last in names else 0
        places = [*range(start, len(names)), *range(start)]
        return next((place for place in places if names[place] not in done), 0)

    def visit(self, place: int) -> None:
        preferences().setValue("course/last", self.lessons[place].name)

    def finish(self, place: int) -> None:
        if (name := self.lessons[place].name) not in (done := self.done):
            preferences().setValue("course/done", " ".join(sorted(done | {name})))

    def fresh(self, place: int) -> Document:
        return nnpg.load(example_paths()[self.lessons[place].name])

    def keep(self, place: int, document: Document) -> bool:
        """Whether it could be kept. One whose lesson was rewritten belongs in a file of its own."""
        with suppress(PlaygroundError, OSError):
            if document.lesson in (self.fresh(place).lesson, self.resumed(place).lesson):
                self._path(place).parent.mkdir(parents=True, exist_ok=True)
                nnpg.save(document, self._path(place))
                return True
        return False

    def resumed(self, place: int) -> Document:
        """As it was left. The text stays too: a newer one may speak of another network."""
        fresh = self.fresh(place)
        try:
            left = nnpg.load(self._path(place))
            return replace(left, title=fresh.title, subject=fresh.subject)
        except PlaygroundError:
            return fresh

    def _path(self, place: int) -> Path:
        return own_folder("course") / f"{self.lessons[place].name}{nnpg.SUFFIX}"
