"""What a test is: scenarios, settings, and finding and checking their files."""

from rasa_convsim.scenario.customer import Behaviour, Customer
from rasa_convsim.scenario.loading import ScenarioFile, is_folder_name
from rasa_convsim.scenario.models import Scenario, Step
from rasa_convsim.scenario.settings import Conftest, Settings
from rasa_convsim.scenario.workspace import Workspace, open_workspace

__all__ = [
    "Behaviour",
    "Conftest",
    "Customer",
    "Scenario",
    "ScenarioFile",
    "Settings",
    "Step",
    "Workspace",
    "is_folder_name",
    "open_workspace",
]
