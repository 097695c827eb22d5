"""A scenario file: Rasa's format, plus optional keys of ours."""

from typing import Any

from pydantic import Field, model_validator

from rasa_convsim.scenario.checked import Checked, CheckedGoals
from rasa_convsim.scenario.customer import Customer
from rasa_convsim.scenario.gated import Gated
from rasa_convsim.scenario.judged import Judged, JudgedGoals
from rasa_convsim.scenario.setup import Setup
from rasa_convsim.values import Count, Many, Text


class Goals(CheckedGoals, JudgedGoals):
    """What must be true of the whole conversation."""


class Step(Checked, Judged):
    """One scripted turn, or a stretch that is left to the simulated user. Its checks see its own turns only."""

    user: Text | None = None
    simulate: Count | None = None
    metadata: dict[str, Any] = Field(default_factory=dict)

    @model_validator(mode="after")
    def _one_speaker(self) -> "Step":
        if (self.user is None) == (self.simulate is None):
            raise ValueError('a step needs either "user" (what is said) or "simulate" (how many turns at most)')
        return self


class Scenario(Gated):
    """One customer's conversation, and what must hold of it."""

    name: Text
    type: Text | None = None
    tags: Many[Text] = ()
    simulation_context: Text | None = None
    persona: Text | None = None
    max_turns: Count | None = None
    stop_when: Many[Text] = ()
    user: Customer | None = None
    steps: tuple[Step, ...] = ()
    setup: Setup = Field(default_factory=Setup)
    goals: Goals = Field(default_factory=Goals)

    @model_validator(mode="after")
    def _playable(self) -> "Scenario":
        if self.simulated and self.simulation_context is None and self.user is None:
            steps = ' to brief the user of its "simulate" step' if self.steps else ', or "steps"'
            raise ValueError(f'a scenario needs "simulation_context" or "user"{steps}')
        return self

    @property
    def simulated(self) -> bool:
        """Whether any of its turns are left to a simulated user."""
        return not self.steps or any(step.simulate for step in self.steps)

    @property
    def checked_parts(self) -> list[Step | Goals]:
        """The steps, then the goals."""
        return [*self.steps, self.goals]
