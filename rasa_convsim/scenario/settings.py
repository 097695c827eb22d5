"""`eval/conftest.yml`: Rasa's sections, and ours under `convsim:`, which Rasa ignores."""

from pathlib import Path
from typing import Any

from pydantic import Field, model_validator

from rasa_convsim.errors import FileErrors, nearest
from rasa_convsim.files import read_yaml
from rasa_convsim.files.text import HANDWRITTEN_MB
from rasa_convsim.llm import ModelChoice
from rasa_convsim.scenario.checked import CheckSettings
from rasa_convsim.scenario.exploring import ExploreSettings
from rasa_convsim.scenario.gated import GateSettings
from rasa_convsim.scenario.judged import JudgeSettings
from rasa_convsim.scenario.metrics import Limits, threshold_errors
from rasa_convsim.scenario.playing import UserSettings
from rasa_convsim.scenario.providers import ProviderSettings
from rasa_convsim.scenario.setup import AssistantSettings
from rasa_convsim.values import Count, Record, Text


class _Open(Record):
    """A section in which Rasa ignores unknown keys, so that we must too."""

    @model_validator(mode="before")
    @classmethod
    def _without_empty_keys(cls, data: Any) -> Any:
        return {key: value for key, value in data.items() if value is not None} if isinstance(data, dict) else data


class Simulation(_Open):
    llm: ModelChoice | None = None
    simulated_user_prompt: Text | None = None
    max_concurrent_llm_calls: Count = 3


class Evaluation(_Open):
    llm: ModelChoice | None = None
    criteria_judge_prompt: Text | None = None
    metrics_judge_prompt: Text | None = None
    max_concurrent_llm_calls: Count = 3


class Settings(
    AssistantSettings, UserSettings, CheckSettings, JudgeSettings, ProviderSettings, GateSettings, ExploreSettings
):
    """Our own section. A flag of the same name beats each of these."""

    project: Text | None = None
    """The assistant's folder, relative to the one that holds `eval/`."""


class Conftest(_Open):
    """The whole file. It is optional, as is each part."""

    simulation: Simulation = Field(default_factory=Simulation)
    evaluation: Evaluation = Field(default_factory=Evaluation)
    convsim: Settings = Field(default_factory=Settings)

    def threshold_errors(self, limits: Limits) -> dict[str, str]:
        """What is wrong with each threshold that these settings could give no score."""
        has_prompt = bool(self.evaluation.metrics_judge_prompt)
        return threshold_errors(limits, self.convsim.judge.own_metrics, has_prompt=has_prompt)


def read_conftest(path: Path) -> Conftest:
    """The settings, or every fault in them."""
    # A key is needed only when its model is about to be called, and a token only for the environment chosen.
    document = read_yaml(
        path, expands=lambda location: not {"llm", "environments"} & set(location), largest_mb=HANDWRITTEN_MB
    )
    if document.data is None:
        return Conftest()
    # Ignoring `evaluaton:` would leave every criterion unjudged, and `convsm:` would turn strictness off.
    unknown = [key for key in document.data if key not in Conftest.model_fields] if type(document.data) is dict else []
    faults = FileErrors()
    faults.found += [
        document.fault((key,), f'unknown key "{key}"; did you mean "{meant}"?')
        for key in unknown
        if (meant := nearest(key, Conftest.model_fields, likeness=0.8)) and meant not in document.data
    ]
    with faults.gathering():
        conftest = document.parse(Conftest)
        faults.found += [
            document.fault(("convsim", "judge", "thresholds", name), error)
            for name, error in conftest.threshold_errors(conftest.convsim.judge.thresholds).items()
        ]
    faults.raise_any()
    return conftest
