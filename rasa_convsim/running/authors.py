"""The generators that a suite's `generate` steps call."""

from collections.abc import Iterator, Sequence

from rasa_convsim.errors import nearest, suggestion
from rasa_convsim.files import Location
from rasa_convsim.llm import ModelChoice
from rasa_convsim.running.providers import Providers
from rasa_convsim.scenario import Scenario, Settings, Workspace
from rasa_convsim.scenario.playing import DEFAULT_GENERATOR, Generator
from rasa_convsim.users.custom import Function
from rasa_convsim.users.generated import Author, Model


def authors_for(scenarios: Sequence[Scenario], workspace: Workspace, providers: Providers | None) -> dict[str, Author]:
    """The generators that these scenarios use and that can be called; without providers, only functions can."""
    used = {step.generator for scenario in scenarios for step in scenario.steps}
    authors = {}
    for name, generator in _generators(workspace.conftest.convsim).items():
        if name in used and generator.function:
            authors[name] = Author(generator, Function.load(generator.function, workspace.root))
        elif name in used and providers and (choice := generator.llm or providers.choice("simulation")):
            llm = providers.llm("simulation", _at_temperature(choice, generator.temperature))
            authors[name] = Author(generator, Model.of(llm, workspace.prompt_file(generator.prompt)))
    return authors


def step_faults(scenario: Scenario, settings: Settings) -> Iterator[tuple[Location, str]]:
    """What is wrong with the scenario's `generate` steps, given the settings."""
    generators = _generators(settings)
    for index, step in enumerate(scenario.steps):
        if (name := step.generator) is None:
            continue
        if (generator := generators.get(name)) is None:
            yield ("steps", index, "generator"), f'no generator "{name}"; {suggestion(name, generators)}'
            continue
        if not (step.generate or generator.instruction or generator.prompt or generator.function):
            yield ("steps", index), f'the generator "{name}" has no instruction; give one under "generate"'
        for variable in step.variables.keys() - generator.variables.keys():
            if meant := nearest(variable, generator.variables.keys() - step.variables.keys(), likeness=0.8):
                yield ("steps", index, "variables", variable), f'no variable "{variable}"; did you mean "{meant}"?'


def _generators(settings: Settings) -> dict[str, Generator]:
    return {DEFAULT_GENERATOR: Generator(), **settings.generators}


def _at_temperature(choice: ModelChoice, temperature: float | None) -> ModelChoice:
    return choice if temperature is None else choice.model_copy(update={"temperature": temperature})
