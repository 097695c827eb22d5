import json
from functools import partial

import pytest

from tests.assistants.child import story
from tests.assistants.services import refusing, serving

BAD_SERVERS = {
    "down": refusing,
    "failing": partial(serving, "out of memory", 500),
    "not JSON": partial(serving, "<html>"),
    "wrong JSON": partial(serving, '{"text": 5}'),
}


def use_nlg(root, url):
    with (root / "endpoints.yml").open("a") as file:
        file.write(f"nlg:\n  url: {url}\n")


def test_ducklings_entities_reach_the_tracker(shop):
    with serving(json.dumps([{"start": 0, "end": 3, "dim": "number", "value": {"value": 2}}])) as url:
        shop.set_variables(RASA_DUCKLING_HTTP_URL=url)
        reply = shop.ask("two shirts")

    assert reply.outage is None
    assert [entity["value"] for entity in reply.events[0]["parse_data"]["entities"]] == [2]


@pytest.mark.parametrize("server", BAD_SERVERS)
def test_a_bad_duckling_is_an_outage_and_nothing_after_it_counts(shop, root, server):
    with BAD_SERVERS[server]() as url:
        shop.set_variables(RASA_DUCKLING_HTTP_URL=url)
        reply = shop.ask("/order", "a", validate_order_form="wait_for_ever")

    assert reply.outage.startswith("Duckling is down or answered badly: ")
    assert (reply.events, reply.crashes) == ((), ())
    assert not (root / "a.started").exists()


def test_the_projects_nlg_server_words_the_responses(child, root):
    use_nlg(root, "${SHOP_NLG}/nlg")
    with serving('{"text": "Ahoy"}') as url:
        child.set_variables(SHOP_NLG=url)
        child.connect(root)

        assert story(child.ask("hello")) == ["user: hello", "utter_greet", "bot: Ahoy", "action_listen"]


@pytest.mark.parametrize("server", BAD_SERVERS)
def test_a_bad_nlg_server_is_an_outage_not_a_crash(child, root, server):
    with BAD_SERVERS[server]() as url:
        use_nlg(root, f"{url}/nlg?token=secret")
        child.connect(root)
        reply = child.ask("hello")

    assert reply.outage.startswith(f"the NLG server at {url}/nlg is down or answered badly: ")
    assert "secret" not in reply.outage
    assert (story(reply), reply.crashes) == (["user: hello"], ())


def test_a_silent_nlg_server_is_an_outage_not_a_hung_action(child, root):
    with serving(None) as url:
        use_nlg(root, url)
        child.connect(root, turn_timeout=0.5)
        reply = child.ask("/order")

    assert (reply.outage, reply.crashes) == (f"the NLG server at {url} gave no answer within 0.5 s", ())
