"""Recording and replaying single calls. Whole suites are in tests/running/test_replay.py."""

import asyncio
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from pydantic import ValidationError

from rasa_convsim.conversation.masks import Masks
from rasa_convsim.errors import UsageError
from rasa_convsim.llm import LlmFailure, Meter, Request, UnusableReply
from rasa_convsim.results import RunId
from rasa_convsim.running.providers import ProviderOptions, Providers
from rasa_convsim.scenario import Conftest
from tests.support.provider import Http, embeddings

RUN = RunId(slug="pay", index=1)
SAMPLE = Path(__file__).parents[1] / "formats" / "recording_1"


def converse(providers, *bases, run=RUN, role="judge", prompt="Answer in JSON.", parse=dict):
    llm = providers.llm("evaluation", providers.choice("evaluation"))
    with providers.metered(run) as meter:
        requests = [Request(role, [{"role": "user", "content": prompt}], basis) for basis in bases]
        return [asyncio.run(or_failure(llm.ask(request, parse, meter))) for request in requests]


async def or_failure(asking):
    try:
        return await asking
    except LlmFailure as failure:
        return str(failure)


@pytest.fixture
def recording(provider, tmp_path):
    return Providers(Conftest(evaluation={"llm": provider.llm("m")}), ProviderOptions(record=tmp_path))


def replaying(folder, **convsim):
    return Providers(Conftest(convsim=convsim), ProviderOptions(replay=folder))


def test_answers_come_back_in_order_each_once_and_only_to_their_run_and_role(provider, recording, tmp_path):
    provider.answer("m", {"vote": 1}, {"vote": 2})
    converse(recording, ["same"], ["same"])

    first, second, third = converse(replaying(tmp_path), ["same"], ["same"], ["same"])

    assert (first, second) == ({"vote": 1}, {"vote": 2})
    assert 'no further "judge" call' in third
    assert 'no further "user" call' in converse(replaying(tmp_path), ["same"], role="user")[0]
    for other in ({"index": 2}, {"attempt": 2}, {"variant": "terse"}, {"slug": "other"}):
        assert "no recording" in converse(replaying(tmp_path), ["same"], run=RUN.model_copy(update=other))[0]
    assert len(provider.requests) == 2


@pytest.mark.parametrize(
    ("now", "shown"),
    [
        (["User: hi", "Bot: Sent 500"], 'recorded "Bot: Sent 50", now "Bot: Sent 500"'),
        (["User: hi"], 'recorded "Bot: Sent 50", now nothing more'),
        (["User: hi", "Bot: Sent 50", "Bot: Oops"], 'recorded nothing more, now "Bot: Oops"'),
        (["User: hi\nBot: Sent 50"], "differs"),
    ],
)
def test_a_change_shows_the_first_difference_and_ends_the_replay(provider, recording, tmp_path, now, shown):
    provider.answer("m", {"passed": True})
    converse(recording, then := ["User: hi", "Bot: Sent 50"])

    assert [shown in each for each in converse(replaying(tmp_path), now, then)] == [True, True]


def test_the_prompt_is_matched_only_where_there_is_no_basis(provider, recording, tmp_path):
    provider.answer("m", {"passed": True})
    converse(recording, ["basis"], [])

    served, refused = converse(replaying(tmp_path), ["basis"], [], prompt="Reworded.")

    assert served == {"passed": True}
    assert 'now "user: Reworded."' in refused


@pytest.mark.parametrize(
    ("old", "new", "same"),
    [
        ("sim-1b9d6bcd-bbfd-4b2d-9b5d-ab8dfbbd4bed", "sim-6ec0bd7f-11c0-43da-975e-2a8ad9ebae0b", True),
        ("id 1b9d6bcdbbfd4b2d9b5dab8dfbbd4bed.", "id 6ec0bd7f11c043da975e2a8ad9ebae0b.", True),
        ("at 2026-01-02T03:04:05.678Z", "at 2026-03-04T10:15:00.001Z", True),
        ("at 1767323045.678", "at 1772619300.123456", True),
        ("REF-12 is done", "REF-9 is done", True),
        ("REF-12 is done", "REF-9 has failed", False),
        ("REF-12 is done", " is done", False),
        ("booked for 2026-01-02T10:30:00.000+01:00", "booked for 2026-01-03T10:30:00.000+01:00", False),
        ("due 2026-01-02", "due 2026-01-03", False),
        ("account 1767323045", "account 1767323046", False),
    ],
)
def test_only_ids_clock_readings_and_the_projects_masks_may_differ(old, new, same):
    assert (Masks([r"REF-\d+"]).changes(old, new) is not None) == same


def test_a_reply_that_repeats_a_masked_value_repeats_todays(provider, recording, tmp_path):
    provider.answer("m", {"quotes": ["It is REF-1.", "not REF-12"]})
    converse(recording, ["Bot: It is REF-1."])

    [reply] = converse(replaying(tmp_path, replay_masks=r"REF-\d+"), ["Bot: It is REF-2."])

    assert reply == {"quotes": ["It is REF-2.", "not REF-12"]}


@pytest.mark.parametrize("mask", ["(", ".*", ".+"])
def test_a_mask_that_is_broken_or_hides_everything_is_refused(mask):
    with pytest.raises(ValidationError, match=r"this mask|not a regular expression"):
        Conftest(convsim={"replay_masks": [mask]})


def test_a_recorded_answer_is_parsed_afresh(provider, recording, tmp_path):
    def stricter(_):
        raise UnusableReply("it needs more")

    provider.answer("m", {"passed": True})
    converse(recording, ["a"])

    assert "no longer fits: it needs more" in converse(replaying(tmp_path), ["a"], parse=stricter)[0]


def test_a_failure_replays_as_one(provider, recording, tmp_path):
    provider.answer("m", "No idea.")
    converse(recording, ["a"])

    assert "when it was recorded, openai/m gave no usable answer" in converse(replaying(tmp_path), ["a"])[0]


def test_recording_again_replaces_the_file_unless_the_provider_is_down(provider, recording, tmp_path):
    provider.answer("m", {"take": 1}, {"take": 2}, Http(401))

    for _ in range(3):
        converse(recording, ["a"])

    assert converse(replaying(tmp_path), ["a"]) == [{"take": 2}]
    assert [path.name for path in (tmp_path / "pay").iterdir()] == ["run_1.replay.json"]


def test_a_file_holds_no_secret_and_no_line_twice(provider, tmp_path, monkeypatch):
    monkeypatch.setenv("CRM_TOKEN", "crm-private")
    provider.answer("m", {"said": "loopback-key and crm-private"})
    recording = Providers(Conftest(evaluation={"llm": provider.llm("m")}), ProviderOptions(record=tmp_path))
    converse(recording, ["Привет crm-private"], ["Привет crm-private", "more"])
    monkeypatch.setenv("CRM_TOKEN", "crm-rotated")

    text = (tmp_path / "pay" / "run_1.replay.json").read_text(encoding="utf-8")

    assert [text.count(each) for each in ("loopback-key", "crm-private", provider.url, "Привет")] == [0, 0, 0, 1]
    assert converse(replaying(tmp_path), ["Привет crm-rotated", "more"]) == [{"said": "${api_key} and ${CRM_TOKEN}"}]


def test_embeddings_replay_exactly(provider, recording, tmp_path):
    def embed(providers, *texts):
        with providers.metered(RUN) as meter:
            return asyncio.run(providers.llm("evaluation", providers.choice("evaluation")).embed(texts, meter))

    provider.answer("m", embeddings(lambda text: [len(text), 0.1]))

    assert embed(recording, "a", "bb") == embed(replaying(tmp_path), "a", "bb")
    with pytest.raises(LlmFailure, match='recorded "bb", now "cc"'):
        embed(replaying(tmp_path), "a", "cc")


def test_a_replay_calls_no_provider_even_outside_a_run(provider, tmp_path):
    providers = Providers(Conftest(evaluation={"llm": provider.llm("m")}), ProviderOptions(replay=tmp_path))
    llm = providers.llm("evaluation", providers.choice("evaluation"))

    with pytest.raises(LlmFailure, match="this is a replay"):
        asyncio.run(llm.ask(Request("judge", []), dict, Meter()))


def test_flags_that_cannot_be_honoured_are_refused(tmp_path):
    for flags, why in [
        ({"record": tmp_path, "replay": tmp_path}, "one of them"),
        ({"replay": tmp_path / "absent"}, "no folder"),
        ({"replay": SAMPLE, "judge_model": "openai/other"}, "made with openai/gpt-4.1, not openai/other"),
    ]:
        with pytest.raises(UsageError, match=why):
            Providers(Conftest(), ProviderOptions(**flags)).choice("evaluation")


@pytest.mark.parametrize(
    ("old", "new", "why"),
    [('"calls"', "<<<<<<< HEAD", r"replay.json:\d+: .*damaged"), ('version": 1', 'version": 99', "newer")],
)
def test_a_file_that_cannot_be_read_is_named_before_anything_runs(tmp_path, old, new, why):
    path = shutil.copytree(SAMPLE, tmp_path / "copy") / "pay" / "run_1.replay.json"
    path.write_text(path.read_text().replace(old, new))

    with pytest.raises(UsageError, match=why):
        replaying(tmp_path / "copy")


_REPLAY_SAMPLE = """
import asyncio, sys
from rasa_convsim.llm import Request
from rasa_convsim.results import RunId
from rasa_convsim.running.providers import ProviderOptions, Providers
from rasa_convsim.scenario import Conftest
providers = Providers(Conftest(), ProviderOptions(replay=sys.argv[1], max_cost=1))
llm = providers.llm("simulation", providers.choice("simulation"))
with providers.metered(RunId(slug="pay", index=1)) as meter:
    print(asyncio.run(llm.ask(Request("user", [], ["Pay Bob.", "User: Pay Bob", "Bot: How much?"]), dict, meter)))
    print(asyncio.run(llm.embed(["50"], meter)), "litellm" in sys.modules)
"""


def test_the_first_format_still_replays_and_without_litellm():
    done = subprocess.run([sys.executable, "-c", _REPLAY_SAMPLE, SAMPLE], capture_output=True, text=True, check=False)

    assert (done.stdout, done.stderr) == ("{'message': '50', 'done': True}\n[[1.0, 0.5]] False\n", "")


def test_a_recording_that_holds_what_is_now_hidden_still_replays(provider, recording, tmp_path, monkeypatch):
    provider.answer("m", {"fine": True})
    converse(recording, ["Bot: your code is ab-12345"])
    monkeypatch.setenv("DB_PWD", "ab-12345")

    replaying = Providers(Conftest(), ProviderOptions(replay=tmp_path))

    assert converse(replaying, ["Bot: your code is ab-12345"]) == [{"fine": True}]
