"""A scenario file: Rasa's format, plus optional keys of ours."""

from math import prod
from typing import Any

from pydantic import Field, ValidationError, model_validator

from rasa_convsim.checks.backend import backend_checks, has_deadline
from rasa_convsim.errors import suggestion
from rasa_convsim.project.callables import CallableName
from rasa_convsim.project.sections import as_list, as_map
from rasa_convsim.scenario.checked import Checked, CheckedGoals
from rasa_convsim.scenario.customer import Customer
from rasa_convsim.scenario.gated import Gated
from rasa_convsim.scenario.judged import Judged, JudgedGoals
from rasa_convsim.scenario.personas import Persona
from rasa_convsim.scenario.placeholders import placeholders
from rasa_convsim.scenario.playing import DEFAULT_GENERATOR, GuardRule, Times
from rasa_convsim.scenario.setup import Setup
from rasa_convsim.values import Count, Many, Text, problem

MAX_VARIANTS = 1_000


class Goals(CheckedGoals, JudgedGoals):
    """What must be true of the whole conversation."""

    @model_validator(mode="after")
    def _backend_has_no_deadline(self) -> "Goals":
        if any(map(has_deadline, self.assertions)):
            raise ValueError('the backend is read before and after the whole run; move "backend" out of "within_turns"')
        return self


class Step(Checked, Judged):
    """One scripted or generated turn, or a stretch left to the simulated user. Its checks see its own turns only."""

    user: Text | None = None
    generate: Text | None = None
    """The instruction; without one, the generator's own is used."""
    generator: Text | None = None
    """Set on every generated step."""
    variables: dict[str, Any] = Field(default_factory=dict)
    retries: Times = 0
    simulate: Count | None = None
    metadata: dict[str, Any] = Field(default_factory=dict)

    @classmethod
    def spelt_out(cls, data: Any) -> Any:
        if not isinstance(data, dict) or data.get("generate") is None:
            return data
        if data["generate"] is False:
            raise ValueError('"generate" takes an instruction, or true for the generator\'s own')
        instruction = None if data["generate"] is True else data["generate"]
        return {**data, "generate": instruction, "generator": data.get("generator") or DEFAULT_GENERATOR}

    @model_validator(mode="after")
    def _one_speaker(self) -> "Step":
        if sum(each is not None for each in (self.user, self.generator, self.simulate)) != 1:
            raise ValueError(
                'a step needs either "user" (what is said), "generate" (what an LLM is to say) '
                'or "simulate" (how many turns at most)'
            )
        if self.generator is None and (self.retries or self.variables):
            raise ValueError(f'only a "generate" step has "{"retries" if self.retries else "variables"}"; remove it')
        if any(backend_checks(self.assertions)):
            raise ValueError('the backend is read before and after the whole run; move "backend" to the goals')
        return self


class Scenario(Gated):
    """One customer's conversation, and what must hold of it."""

    name: Text
    type: Text | None = None
    tags: Many[Text] = ()
    simulation_context: Text | None = None
    persona: Many[Persona] = ()
    """Several give the scenario a variant each."""
    played_by: CallableName | None = None
    unguarded: Many[GuardRule] = ()
    max_turns: Count | None = None
    stop_when: Many[Text] = ()
    user: Customer | None = None
    steps: tuple[Step, ...] = ()
    setup: Setup = Field(default_factory=Setup)
    goals: Goals = Field(default_factory=Goals)

    @classmethod
    def spelt_out(cls, data: Any) -> Any:
        """With a `value_refused` goal for each value that the user gives to be refused."""
        behaviours = as_list(as_map(as_map(data).get("user")).get("behaviours"))
        pairs = [pair for each in behaviours for pair in as_map(as_map(each).get("refused")).items()]
        goals = (data.get("goals") or {}) if pairs else None
        if not isinstance(goals, dict) or not isinstance(own := goals.get("assertions") or [], list):
            return data
        checks = [{"value_refused": {"name": slot, "value": value}} for slot, value in pairs]
        return {**data, "goals": {**goals, "assertions": [*own, *(each for each in checks if each not in own)]}}

    @model_validator(mode="after")
    def _playable(self) -> "Scenario":
        # After other steps, the conversation so far is brief enough.
        opens = not self.steps or self.steps[0].simulate
        if opens and self.simulation_context is None and self.user is None and self.played_by is None:
            steps = ' to brief the user of its "simulate" step' if self.steps else ', or "steps"'
            raise ValueError(f'a scenario needs "simulation_context" or "user"{steps}')
        return self

    @model_validator(mode="after")
    def _variants_differ(self) -> "Scenario":
        choices = [self.persona, *(self.user.fact_values.values() if self.user else ())]
        if prod(len(each) or 1 for each in choices) > MAX_VARIANTS:
            raise ValueError(f"its personas and facts multiply to more than {MAX_VARIANTS:,} variants; list fewer")
        labels = [persona.label for persona in self.persona]
        problems = [
            problem(f'the persona "{label}" is listed twice; remove one', "persona", index)
            for index, label in enumerate(labels)
            if label in labels[:index]
        ]
        if self.user and (facts := self.user.facts):
            # A misspelt one in a prohibition would hold for ever.
            unknown = ((place, name) for place, name in placeholders(self) if name not in facts)
            problems += [problem(f'no fact "{name}"; {suggestion(name, facts)}', *place) for place, name in unknown]
        if problems:
            raise ValidationError.from_exception_data("Scenario", problems)
        return self

    @property
    def simulated(self) -> bool:
        """Whether any of its turns are left to a simulated user."""
        return not self.steps or any(step.simulate for step in self.steps)

    @property
    def checked_parts(self) -> list[Step | Goals]:
        """The steps, then the goals."""
        return [*self.steps, self.goals]
