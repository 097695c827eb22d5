"""What a test is: scenarios, settings, and finding and checking their files."""

from rasa_convsim.scenario.customer import Behaviour, Customer
from rasa_convsim.scenario.gated import GateSettings
from rasa_convsim.scenario.loading import ScenarioFile, is_folder_name
from rasa_convsim.scenario.models import Scenario, Step
from rasa_convsim.scenario.settings import Conftest, Settings
from rasa_convsim.scenario.variants import Variant, variants_of
from rasa_convsim.scenario.workspace import Workspace, open_settings, open_workspace

__all__ = [
    "Behaviour",
    "Conftest",
    "Customer",
    "GateSettings",
    "Scenario",
    "ScenarioFile",
    "Settings",
    "Step",
    "Variant",
    "Workspace",
    "is_folder_name",
    "open_settings",
    "open_workspace",
    "variants_of",
]
