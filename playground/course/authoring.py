"""From what a teacher has written to an exercise that can be handed out."""

import msgspec
from msgspec.structs import replace

from playground.document.document import Document
from playground.document.edits import reset
from playground.document.lesson import Lesson, Work
from playground.errors import PlaygroundError


def lesson_from(markdown: str, **parts: object) -> Lesson:
    """Checked as a file's would be, so that whatever is saved can be opened again."""
    try:
        return msgspec.convert(
            msgspec.to_builtins({"text": markdown.splitlines(), **parts}), Lesson
        )
    except msgspec.ValidationError as error:
        raise PlaygroundError(f"The lesson cannot be kept like this: {error}.") from error


def handed_out(document: Document) -> Document:
    """Without the teacher's own name and answers and, where it would count, their training."""
    lesson = document.lesson
    from_reset = lesson and (lesson.limits_epochs or lesson.calculations)
    return replace(reset(document) if from_reset else document, work=Work())
