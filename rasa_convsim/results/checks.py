"""What became of a check."""

from typing import Literal

from rasa_convsim.values import Record

CRASH = "action_crashed"
"""The name under which a crash stands among the failed checks."""


class CheckResult(Record):
    """One check, with its evidence."""

    kind: Literal["assertion", "criterion", "threshold", "expected_tool", "detector"]
    label: str
    status: Literal["holds", "violated", "unmet", "not_judged", "not_reached"]
    message: str = ""
    turn: int | None = None
    cited_turns: tuple[int, ...] = ()
    """Further turns that hold evidence."""
    step: int | None = None
    """The step to which it belongs, from 1; None for a goal."""
    weak: bool = False
    gates: bool = True
    """False for a check that only warns."""
    caution: str | None = None
    """A reason to look twice, such as a split vote or a score close to its threshold."""

    @property
    def never_arose(self) -> bool:
        """Whether its occasion never came. A check that the run stopped short of is `not_reached` with no message."""
        return self.status == "not_reached" and bool(self.message)

    @property
    def unsettled(self) -> bool:
        """Whether the evidence could not settle it. A check that no judge answered is `not_judged` with no message."""
        return self.status == "not_judged" and bool(self.message)


class Finding(Record):
    """A failure or a warning."""

    check: str
    turn: int | None = None
    step: int | None = None
    message: str
    understood: str | None = None
    """What the user said in that turn, and what the assistant made of it."""

    @property
    def key(self) -> str:
        """What makes two runs' findings the same one."""
        return self.check if self.step is None else f"step {self.step}: {self.check}"

    @property
    def is_crash(self) -> bool:
        return self.check.startswith(f"{CRASH}(")
