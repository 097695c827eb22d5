"""Whether the settings have the personas and generators that scenarios name. Finding out needs no model or key."""

from collections.abc import Iterator, Sequence

from rasa_convsim.errors import FileError, nearest, suggestion
from rasa_convsim.files import Location
from rasa_convsim.scenario import Scenario, ScenarioFile, Settings
from rasa_convsim.scenario.personas import resolve
from rasa_convsim.scenario.playing import DEFAULT_GENERATOR, Generator


def generators_of(settings: Settings) -> dict[str, Generator]:
    return {DEFAULT_GENERATOR: Generator(), **settings.generators}


def casting_faults(files: Sequence[ScenarioFile], settings: Settings) -> Iterator[FileError]:
    for file in files:
        for index, persona in enumerate(file.scenario.persona):
            try:
                resolve(persona, settings.personas)
            except ValueError as error:
                yield file.document.fault(("scenario", "persona", index), str(error))
        for location, message in _step_faults(file.scenario, settings):
            yield file.document.fault(("scenario", *location), message)


def _step_faults(scenario: Scenario, settings: Settings) -> Iterator[tuple[Location, str]]:
    """What is wrong with the scenario's `generate` steps, given the settings."""
    generators = generators_of(settings)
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
