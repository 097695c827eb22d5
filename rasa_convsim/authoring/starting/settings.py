"""The first `conftest.yml`."""

from collections.abc import Sequence

from rasa_convsim.authoring.writing import yaml_text
from rasa_convsim.llm import suggested

_HEAD = """\
# Settings for rasa-convsim. As they stand, `rasa-convsim test` needs no LLM and no key.
convsim:
  # A weak pass fails, and a skipped scenario or an unjudged criterion leaves no verdict.
  strict: true
  # Each run words its messages differently, and strays at another point.
  # runs: 3
"""

_STUBS = """
  # Custom actions really run, with all their effects. A stub answers in place of one:
"""

_MODELS = f"""
# Name a model to have it play the customers, in place of the offline user.
# simulation:
#   llm:
#     provider: {suggested.PROVIDER}
#     model: {suggested.SIMULATOR}

# Name a model to have `criteria` judged.
# evaluation:
#   llm:
#     provider: {suggested.PROVIDER}
#     model: {suggested.JUDGE}
"""


def conftest_text(custom_actions: Sequence[str]) -> str:
    """Strict, with a stub for each action that does more than serve a form, ready to be uncommented."""
    serving = ("validate_", "action_ask_", "action_validate_slot_mappings", "action_session_start")
    stubs = {name: {"responses": [{"text": "Done."}]} for name in custom_actions if not name.startswith(serving)}
    lines = yaml_text({"stub_custom_actions": stubs}).splitlines(keepends=True)
    return _HEAD + (_STUBS + "".join(f"  # {line}" for line in lines) if stubs else "") + _MODELS
