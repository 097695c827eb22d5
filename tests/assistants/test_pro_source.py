"""What we rely on in Rasa Pro, checked against its published source. That is only read: never imported, never run."""

import ast
import re
import shutil
import subprocess
from functools import cache
from pathlib import Path

import pytest
import yaml

from rasa_convsim.assistants import driver, models
from rasa_convsim.assistants.driver import pro_logs
from rasa_convsim.assistants.driver.edition import PRO_VERSIONS
from rasa_convsim.conversation import failures, mantle, shapes
from rasa_convsim.conversation.facts import GENERATORS
from rasa_convsim.conversation.translator import _HANDLERS
from rasa_convsim.project import builtin
from rasa_convsim.project.layout import MANTLE_PARTS
from tests.support.suites import REPOSITORY

OLDEST, MIDDLE, NEWEST = ALL = PRO_VERSIONS
LATER = (MIDDLE, NEWEST)

USED = [
    (ALL, "utils.licensing", "validate_license_from_env", ""),
    (ALL, "utils.licensing", "is_champion_server_license", ""),
    (ALL, "constants", "GLOBAL_USER_CONFIG_PATH", None),
    (ALL, "version", "__version__", None),
    (ALL, "plugin", "plugin_manager", ""),
    (ALL[:2], "plugin", "init_managers", "endpoints_file"),
    (ALL[2:], "plugin", "init_managers", "endpoints_file model_path"),
    (ALL[:1], "core.utils", "AvailableEndpoints.get_instance", "endpoint_file"),
    (ALL[1:2], "core.config.configuration", "Configuration.initialise_endpoints", "endpoints_path"),
    (
        ALL[2:],
        "core.config.configuration",
        "Configuration.initialise_endpoints",
        "endpoints_path project_root model_path",
    ),
    (LATER, "core.config.configuration", "Configuration.initialise_sub_agents", "sub_agents_path"),
    *(
        (LATER, "core.config.configuration", f"Configuration.{name}", None)
        for name in ("endpoints", "available_agents")
    ),
    *((ALL[:1], "core.utils", f"AvailableEndpoints.{name}", None) for name in ("action", "tracker_store", "model")),
    *(
        (LATER, "core.config.available_endpoints", f"AvailableEndpoints.{name}", None)
        for name in ("action", "tracker_store", "lock_store", "timer_store", "event_broker", "model", "nlu")
    ),
    (LATER, "shared.agents.agent_setup", "AgentsConnectionCleanup.__aenter__", ""),
    (ALL[:1], "core.agent", "load_agent", "model_path endpoints"),
    (LATER, "core.agent", "load_agent", "model_path endpoints sub_agents"),
    (ALL, "core.agent", "Agent.handle_message", "message"),
    (ALL, "core.agent", "Agent.is_ready", ""),
    (LATER, "core.agent", "Agent.close", ""),
    (ALL[2:], "core.agent", "Agent.stop_privacy_manager", ""),
    *(
        (ALL, "core.agent", f"Agent.{name}", None)
        for name in ("processor", "domain", "model_id", "lock_store", "tracker_store")
    ),
    (ALL, "core.processor", "MessageProcessor.get_tracker", "conversation_id"),
    (ALL[2:], "core.processor", "BaseMessageProcessor.engine_version", None),
    (ALL, "core.lock_store", "LockStore.lock", "conversation_id"),
    (ALL[:1], "core.tracker_store", "InMemoryTrackerStore.retrieve_full_tracker", "sender_id"),
    (ALL[:1], "core.tracker_store", "InMemoryTrackerStore.save", "tracker"),
    (LATER, "core.tracker_stores.tracker_store", "InMemoryTrackerStore.retrieve_full_tracker", "sender_id"),
    (LATER, "core.tracker_stores.tracker_store", "InMemoryTrackerStore.save", "tracker"),
    (ALL, "core.channels.channel", "UserMessage.__init__", "text output_channel sender_id input_channel metadata"),
    (ALL, "core.channels.channel", "CollectingOutputChannel.__init__", ""),
    (ALL, "core.channels.channel", "CollectingOutputChannel.name", ""),
    (ALL, "shared.core.events", "SlotSet.__init__", "key value"),
    (ALL, "shared.core.events", "Event.as_dict", ""),
    (ALL, "shared.core.trackers", "DialogueStateTracker.update", "event"),
    *((ALL, "shared.core.domain", f"Domain.{name}", None) for name in ("slots", "user_actions")),
    (ALL, "utils.endpoints", "EndpointConfig.__init__", "url"),
    (ALL, "utils.endpoints", "EndpointConfig.request", ""),
    (ALL, "utils.endpoints", "ClientResponseError.__init__", "status message text"),
]
"""In which releases, where and what; for a function, the parameters that we give, in order."""

WRITTEN = [
    (ALL, "core/actions/http_custom_action_executor.py", ["action_endpoint.request(", "json=json_body"]),
    (ALL, "core/actions/*_executor.py", [*failures.NO_ACTION_SERVER[:1], "next_action"]),
    (ALL, "shared/core/constants.py", ['"execution_success"', '"execution_error_message"']),
    (ALL, "shared/exceptions.py", failures.NO_LLM[:1]),
    (ALL, "cli/arguments/*.py", ['"--out"', '"--fixed-model-name"', '"--config"', '"--domain"', '"--data"']),
    (ALL, "dialogue_understanding/patterns/*.py", ["collect: str", "error_type: Optional", "info: Dict"]),
    (ALL, "core/policies/flows/flow_executor.py", ["stack.current_context()"]),
    (ALL, "dialogue_understanding/stack/frames/flow_stack_frame.py", ['CALL = "call"', "frame_type: Flow"]),
    (ALL, "core/**/*.py", [f"class {name}" for name in GENERATORS]),
    (ALL, "core/policies/enterprise_search_policy*.py", ['"./docs"', '"source"', '"vector_store"', ".jinja2"]),
    (ALL, "shared/constants.py", ['"prompt_template"', '"prompt"', '"rasa_internal_error_"']),
    (LATER, "core/information_retrieval/faiss.py", [*models.SEARCH_STORES, "*.txt"]),
    (ALL[2:], "core/policies/flows/mcp_tool_executor.py", [*failures.NO_MCP_SERVER[:2], '"pre_call_hook"']),
    (LATER, "agents/protocol/mcp/*.py", failures.NO_MCP_SERVER[2:]),
    (ALL[2:], "shared/project_structure.py", [f'"{models.SNAPSHOT}"']),
    (
        ALL[2:],
        "mantle/**/*.py",
        [
            *mantle.REFUSALS,
            *(
                mantle.AWAITING,
                mantle.DECLINED,
                mantle.BAD_ARGUMENTS,
                mantle.VALIDATOR,
                'json.dumps({"error": message})',
            ),
            *(failures.MODEL_ERROR, failures.MCP_ERROR, *failures.HOOK_ERRORS),
            *(f"_MAX_ITERATIONS = {failures.MAX_ITERATIONS}\n", "tool_batch_id", "mantle_response_source"),
        ],
    ),
]
"""Words that we look for in events and archives, or send."""


@pytest.fixture(scope="module")
def sources(tmp_path_factory):
    """Each release's package, unpacked from the configured index into a folder that is on no path."""
    folder, uv = tmp_path_factory.mktemp("pro"), shutil.which("uv")
    if uv is None:
        pytest.skip("uv, which downloads the rasa-pro wheels, is not on PATH")
    for version in ALL:
        line = [uv, "pip", "install", f"rasa-pro=={version}", "--no-deps", "--only-binary", ":all:"]
        line += ["--python-version", "3.11", "--target", folder / version, "--exclude-newer", "2999-01-01", "--quiet"]
        try:
            subprocess.run(line, cwd=REPOSITORY, capture_output=True, text=True, timeout=90, check=True)
        except subprocess.SubprocessError as error:
            pytest.skip(f"the rasa-pro {version} wheel cannot be had: {getattr(error, 'stderr', None) or error}")
    return {version: folder / version / "rasa" for version in ALL}


@cache
def text_of(package, pattern):
    return "\n".join(file.read_text(encoding="utf-8") for file in package.glob(pattern))


@cache
def tree_of(package, module):
    return ast.parse(text_of(package, module.replace(".", "/") + ".py"))


def definition(scope, name):
    """The class, function, variable or attribute, or None."""
    for part in name.split("."):
        inner = ast.walk(scope) if isinstance(scope, ast.ClassDef) else getattr(scope, "body", ())
        scope = next((node for node in inner if part in _defined_by(node)), None)
    return scope


def _defined_by(node):
    targets = node.targets if isinstance(node, ast.Assign) else [node.target] if isinstance(node, ast.AnnAssign) else []
    return [getattr(node, "name", None), *(getattr(each, "id", getattr(each, "attr", None)) for each in targets)]


def accepts(function, given):
    """Whether it takes these parameters in this order, and needs no other."""
    names = [each.arg for each in function.args.args if each.arg not in ("self", "cls")]
    needed = names[: len(names) - len(function.args.defaults)]
    return [name for name in names if name in given] == given and set(needed) <= set(given)


def values_of(package, name):
    """A list of names in Rasa's constants, each of which is a constant itself."""
    tree = tree_of(package, "shared.core.constants")
    items = (definition(tree, each.id) for each in definition(tree, name).value.elts if isinstance(each, ast.Name))
    return {item.value.value for item in items if item and isinstance(item.value, ast.Constant)} - {"..."}


@pytest.mark.parametrize("version", ALL)
def test_every_module_name_and_parameter_that_the_driver_uses_is_there(sources, version):
    files = (Path(driver.__file__).with_name(f"{name}.py") for name in ("pro", "channels", "endpoint"))
    nodes = (node for file in files for node in ast.walk(ast.parse(file.read_text(encoding="utf-8"))))
    imports = [node for node in nodes if isinstance(node, ast.ImportFrom) and node.module.startswith("rasa.")]
    imported = [(ALL, node.module.removeprefix("rasa."), each.name, None) for node in imports for each in node.names]
    wrong = []
    for versions, module, name, given in (*imported, *USED):
        found = version in versions and definition(tree_of(sources[version], module), name)
        if version in versions and not (found and (given is None or accepts(found, given.split()))):
            wrong.append(f"{module}.{name}")

    assert imported
    assert wrong == []


@pytest.mark.parametrize("version", ALL)
def test_the_words_that_we_look_for_are_written(sources, version):
    wanted = [(pattern, word) for versions, pattern, words in WRITTEN if version in versions for word in words]

    assert [(pattern, word) for pattern, word in wanted if word not in text_of(sources[version], pattern)] == []


def test_the_log_entries_that_we_listen_for_are_written(sources):
    newest, oldest = (text_of(sources[version], "[acdm]*/**/*.py") for version in (NEWEST, OLDEST))
    missing = {name for name in (*pro_logs.OUTAGES, *pro_logs.CRASHES) if f'"{name}"' not in newest}

    assert missing == {"nlg.llm.error"}
    assert '"nlg.llm.error"' in oldest


@pytest.mark.parametrize("version", ALL)
def test_every_type_of_event_is_known_and_has_the_keys_that_we_read(sources, version):
    classes = re.split(r"^class ", text_of(sources[version], "shared/core/events.py"), flags=re.MULTILINE)
    kinds = {
        found[1]: text for text in classes if (found := re.search(r'^    type_name = "(\w+)"', text, re.MULTILINE))
    }
    unwritten = [
        (kind, key)
        for kind in kinds
        for key in shapes.KEYS.get(kind, ())
        if f'"{key}"' not in kinds[kind].partition("def as_dict")[2]
    ]

    assert kinds.keys() - {"event", *_HANDLERS, *shapes.PASSED_OVER} == set()
    assert unwritten == []
    assert version != NEWEST or {*_HANDLERS, *shapes.PASSED_OVER} - kinds.keys() == {"inner_action"}


def test_our_list_of_calms_own_names_is_rasas(sources):
    path = "dialogue_understanding/patterns/default_flows_for_patterns.yml"
    files = [yaml.load(text_of(package, path), yaml.CSafeLoader) for package in sources.values()]
    flows, responses, slots = (
        {name for file in files for name in file[key]} for key in ("flows", "responses", "slots")
    )
    actions, intents, more_slots = (
        set().union(*(values_of(package, name) for package in sources.values()))
        for name in ("DEFAULT_ACTION_NAMES", "DEFAULT_INTENTS", "DEFAULT_SLOT_NAMES")
    )

    assert (flows, responses) == (builtin.PATTERNS, builtin.CALM_RESPONSES)
    assert actions == builtin.ACTIONS | builtin.PRO_ACTIONS
    assert intents | {"nlu_fallback"} == builtin.INTENTS | builtin.PRO_INTENTS
    assert slots | more_slots | {"language", "route_session_to_calm"} == builtin.PRO_SLOTS | builtin.BOOKKEEPING_SLOTS


def test_our_list_of_mantles_own_names_and_packed_files_is_rasas(sources):
    package = sources[NEWEST]
    skills = {file.parent.name for file in package.glob("mantle/default_skills/*/skill.md")}
    responses = re.findall(
        r"^  (utter_\w+):", text_of(package, "mantle/default_skills/**/*responses.yml"), re.MULTILINE
    )
    tools = re.findall(r'^TOOL_\w+ = "(\w+)"', text_of(package, "mantle/llm/tool_schemas.py"), re.MULTILINE)
    packing = text_of(package, "mantle/model_archive/snapshot.py")
    constants = packing + text_of(package, "mantle/[cht]*/*.py") + text_of(package, "shared/project_structure.py")
    lists = (definition(ast.parse(packing), f"V2_SNAPSHOT_SOURCE_{kind}").value.elts for kind in ("FILES", "DIRS"))

    assert skills == {name for name in builtin.SKILLS if name.startswith("default_")}
    assert (set(responses), set(tools)) == (builtin.MANTLE_RESPONSES, builtin.TOOLS)
    assert all(f'"{name}"' in constants for name in MANTLE_PARTS)
    # The agent's file and the hooks are copied besides.
    assert sum(map(len, lists)) + 3 == len(MANTLE_PARTS)
