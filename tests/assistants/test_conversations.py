from concurrent.futures import ThreadPoolExecutor

from tests.assistants.child import note, story


def test_each_reply_holds_only_its_own_events(shop):
    shop.open("a")
    asked = shop.send("a", "buy a shirt")
    shop.send("a", '/order{"size": "S"}')
    ordered = shop.send("a", '/order{"colour": "red"}')

    assert story(asked) == [
        "user: buy a shirt",
        "order_form",
        "active_loop",
        "requested_slot=size",
        "bot: Which size?",
        "action_listen",
    ]
    assert asked.events[-2]["data"]["buttons"] == [{"title": "Small", "payload": '/order{"size": "S"}'}]
    assert story(ordered)[0] == 'user: /order{"colour": "red"}'
    assert story(ordered)[-3:] == ["utter_ordered", "bot: One red shirt in S", "action_listen"]


def test_events_hold_nothing_but_json(shop):
    def kinds(value):
        inner = value.values() if isinstance(value, dict) else value if isinstance(value, list) else ()
        return {type(value)}.union(*map(kinds, inner))

    events = shop.ask("count with numpy").events

    assert events[0]["parse_data"]["counts"] == [1.5]
    assert kinds(list(events)) <= {dict, list, str, int, float, bool, type(None)}


def test_no_event_is_lost_at_a_restart_and_actions_see_only_the_new_session(shop):
    shop.ask("hello", "a")

    assert story(shop.send("a", "/restart")) == [
        "user: /restart",
        "action_restart",
        "restart",
        "action_session_start",
        "session_started",
        "action_listen",
    ]
    assert story(shop.send("a", "/session_start"))[:2] == ["user: /session_start", "action_session_start"]
    assert note(shop.send("a", "/do", action_do="look_around"))["events"] == [
        "action_session_start",
        "session_started",
        "action_listen",
        "user",
        "user_featurization",
    ]


def test_actions_run_in_the_projects_folder_and_see_the_rest_channel(shop):
    seen = note(shop.ask("/do", action_do="look_around"))

    assert (seen["config"], seen["channel"]) == (True, "rest")


def test_an_action_can_run_a_program(shop):
    assert note(shop.ask("/do", action_do="run_a_program")) == 4


def test_a_reminder_is_recorded_but_never_fires(shop):
    assert "reminder" in story(shop.ask("/do", "a", action_do="remind"))
    shop.send("a", "/do", action_do="dawdle")

    assert "utter_greet" not in note(shop.send("a", "/do", action_do="look_around"))["events"]


def test_the_seed_alone_picks_the_wording(shop):
    def greetings(name, seed):
        shop.open(name, seed)
        return tuple(story(shop.send(name, "hello"))[2] for _ in range(6))

    before = shop.random_state()
    alone = [greetings(f"alone {seed}", seed) for seed in range(4)]
    with ThreadPoolExecutor(4) as pool:
        together = list(pool.map(lambda seed: greetings(f"together {seed}", seed), range(4)))

    assert together == alone
    assert len(set(alone)) == 4
    assert shop.random_state() == before


def test_closing_frees_the_conversation(shop):
    shop.open("a")
    shop.send_and_keep_the_turn("a", "/do")
    assert "a" in shop.histories()

    shop.close("a")

    assert "a" not in shop.histories()
    assert shop.send("a", "hello").outage == 'no conversation "a" is open'


def test_a_name_in_use_cannot_be_opened_again(shop):
    shop.open("a", slots={"size": "M"})

    assert shop.open("a").outage == 'a conversation "a" is open already'
    assert "bot: Which colour?" in story(shop.send("a", "/order"))
