"""What each tool takes. A class's docstring is what the agent reads of its tool."""

from typing import Annotated, Any, Literal

from pydantic import ConfigDict, Field

from rasa_convsim.values import Count, Many, UserInput

Name = Annotated[str, Field(min_length=1)]


class Arguments(UserInput):
    """One call's arguments."""

    model_config = ConfigDict(use_attribute_docstrings=True)


class ListScenarios(Arguments):
    """List the project's scenarios: slug, name, tags and file."""


class ValidateScenario(Arguments):
    """Check scenario files and the settings, and their names against the assistant. Quick: loads no model."""

    scenario_path: Name | None = None
    """A file, folder or slug. By default, all scenarios."""
    domain_folder: Name | None = None
    """As Rasa's tool takes it. The domain is found without it, and a warning says if that is another one."""


class DescribeProject(Arguments):
    """Say what the assistant can do: its tasks, slots, responses, actions and intents. Quick: loads no model."""

    matching: Name | None = None
    """Only the parts whose name, text or file holds these letters."""


class TalkToAssistant(Arguments):
    """Send messages to the assistant in one new conversation, and see what it understood, did and said.

    Nothing is checked or saved. To go on with a conversation, send it again with the further messages.
    """

    messages: Annotated[Many[Name], Field(min_length=1, max_length=50)]
    """What the user says, in order. A button's title presses it."""
    rasa_server_url: Name | None = None
    """Talk to this running server instead of the project's files."""


class WaitForResult(Arguments):
    """Get the reply of the latest call that ran the assistant. Use it when such a call timed out: its work goes on.

    It waits for up to 25 seconds. While `done` is false, call it again.
    """


class EvaluateAgent(Arguments):
    """Run scenarios against the assistant as it now stands on disk, and say why runs failed.

    Failures come first, grouped by cause, each with the turns around it. No Rasa server is needed.
    If the call times out, do not repeat it: call wait_for_result.
    """

    scenario_paths: Many[Name] = ()
    """Files, folders or slugs. By default, all scenarios."""
    run_count: Count | None = None
    """Runs of each scenario. By default as in the settings, or 1."""
    parallelism: Count | None = None
    """Conversations at a time."""
    experiment_timestamp: Name | None = None
    """The name of the folder in eval/results. A number is added to one that is taken."""
    rasa_server_url: Name | None = None
    """Test this running server instead of the project's files."""
    show_tracker_events: bool = False
    """Show actions, slots and flows for every quoted turn, not only the failing one."""
    tags: Many[Name] = ()
    """Only scenarios with one of these tags."""
    seed: int | None = None
    """The same seed gives the same offline users."""
    train: bool = False
    """Train a model first. Needed only when a warning says that the model may be out of date."""
    user: Literal["llm", "offline"] | None = None
    """Who plays the customer. The offline user calls no LLM."""
    assertions_only: bool = False
    """Call no LLM judge."""
    baseline: Name | None = None
    """An earlier results_dir, or its name. Only what got worse then fails, and `diff` has what else changed."""

    @classmethod
    def spelt_out(cls, data: Any) -> Any:
        # Rasa's published skill file calls these two by other names.
        names = {"scenario_path": "scenario_paths", "experiment_id": "experiment_timestamp"}
        return {key if names.get(key) in data else names.get(key, key): value for key, value in data.items()}


class ReadRun(Arguments):
    """Read one run whole: every check, and every turn with what was understood and done."""

    run_file: Name
    """A run's JSON file, such as eval/results/NAME/SLUG/run_1.json or NAME/SLUG/run_1.json."""


class CompareResults(Arguments):
    """Say what the assistant does otherwise, and which scenarios regressed or were fixed, between two results."""

    before: Name
    """The earlier results_dir, or its name."""
    after: Name
    """The later results_dir, or its name."""


class PinRun(Arguments):
    """Turn a run into a short scripted scenario that fails as it did. Call it before mending the fault."""

    run_file: Name
    """A run's JSON file."""
    out: Name
    """The scenario file to write, such as eval/scenarios/amount_kept.yml. It must be new."""
    check: Name | None = None
    """Which of the run's failed checks to pin. By default, the earliest."""


class ExploreAgent(Arguments):
    """Look for crashes, loops and dead ends with no scenario and no LLM, and write a scenario for each fault.

    It holds hundreds of conversations, in which custom actions really run unless the settings stub them.
    """

    out: Name = "eval/findings"
    """The folder for those scenarios."""
    run_count: Count | None = None
    """At most so many conversations."""
    seed: int | None = None
    """The same seed repeats the search."""
