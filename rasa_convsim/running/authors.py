"""The generators that a suite's `generate` steps call."""

from collections.abc import Sequence

from rasa_convsim.llm import ModelChoice, Prompt
from rasa_convsim.running.providers import Providers
from rasa_convsim.scenario import Scenario, Workspace
from rasa_convsim.scenario.casting import generators_of
from rasa_convsim.users.custom import Function
from rasa_convsim.users.generated import GENERATOR_PROMPT, Author
from rasa_convsim.users.llm_user import PromptedLlm


def authors_for(scenarios: Sequence[Scenario], workspace: Workspace, providers: Providers | None) -> dict[str, Author]:
    """The generators that these scenarios use and that can be called; without providers, only functions can."""
    used = {step.generator for scenario in scenarios for step in scenario.steps}
    authors: dict[str, Author] = {}
    for name, generator in generators_of(workspace.conftest.convsim).items():
        if name in used and generator.function:
            authors[name] = Function.load(generator.function, workspace.root)
        elif name in used and providers and (choice := generator.llm or providers.choice("simulation")):
            llm = providers.llm("simulation", _at_temperature(choice, generator.temperature))
            prompt = Prompt(workspace.prompt_file(generator.prompt) or GENERATOR_PROMPT)
            authors[name] = PromptedLlm(llm, prompt)
    return authors


def _at_temperature(choice: ModelChoice, temperature: float | None) -> ModelChoice:
    return choice if temperature is None else choice.model_copy(update={"temperature": temperature})
