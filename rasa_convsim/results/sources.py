"""What the project's files held when a suite ran, as far as the behaviour diff needs it."""

from pydantic import Field

from rasa_convsim.conversation.variations import Variation
from rasa_convsim.values import Record


class Sources(Record):
    """Files are named from the project's folder."""

    root: str = "."
    """That folder, as seen from where the command ran."""
    digests: dict[str, str] = Field(default_factory=dict)
    """By file. Empty where the files may not be what was tested, as on a server."""
    places: dict[str, tuple[str, int]] = Field(default_factory=dict)
    """The file and line that define each action, response and flow."""
    responses: dict[str, tuple[Variation, ...]] = Field(default_factory=dict)
    fixed_times: tuple[str, ...] = ()
    """The dates and times that its code and responses spell out, and that so do not come from the clock."""

    def changed_since(self, earlier: "Sources") -> list[str] | None:
        """The files that were edited, added or removed; None where that is not known."""
        if not (self.digests and earlier.digests):
            return None
        return sorted({file for file, _ in self.digests.items() ^ earlier.digests.items()})
