import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from rasa_convsim.llm.replies import UnusableReply, json_object

values = st.recursive(
    st.none() | st.booleans() | st.integers() | st.text() | st.sampled_from(["</think>", '{"ok": 1}', "```"]),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.text(), inner, max_size=3),
    max_leaves=5,
)
objects = st.dictionaries(st.text(), values, max_size=3)


@settings(max_examples=50)
@given(objects, st.sampled_from(["%s", "```json\n%s\n```", '<think>{"ok": false}?</think>\n%s', "%s Hope {it} helps."]))
def test_an_object_is_found_in_its_wrapping(reply, wrapping):
    assert json_object(wrapping % json.dumps(reply, ensure_ascii=False)) == reply


@settings(max_examples=50)
@given(objects, st.data())
def test_no_part_of_an_object_is_taken_for_the_whole(reply, data):
    text = json.dumps(reply)

    with pytest.raises(UnusableReply):
        json_object(text[: data.draw(st.integers(0, len(text) - 1))])


@pytest.mark.parametrize(
    "reply",
    [
        '<think>Perhaps {"ok": true}, but',
        '{"ok": true} No, wait: {"ok": false}',
        '[{"ok": true}, {"ok": false}]',
        '{"ok": false, "ok": true}',
        '{"score": NaN}',
        '{"score": 1e999}',
        pytest.param('{"a":' * 30_000, id="deep"),
    ],
)
def test_a_draft_or_a_reply_in_two_minds_is_unusable(reply):
    with pytest.raises(UnusableReply):
        json_object(reply)


def test_thinking_that_the_prompt_opened_is_passed_over():
    assert json_object('Perhaps {"ok": true}. No.</think>{"ok": false}') == {"ok": False}
