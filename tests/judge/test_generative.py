"""The two assertions on generated answers."""

import pytest

from tests.judge.test_rulings import TALK, talk
from tests.support.provider import Http

GROUNDED = {"assertions": [{"generative_response_is_grounded": {"threshold": 0.8, "ground_truth": "500 euros"}}]}
RELEVANT = {"assertions": [{"generative_response_is_relevant": {"threshold": 0.7}}]}
CHAT = {"small_talk": True}


def answers(*entries):
    return {"answers": [{"answer_index": index, **entry} for index, entry in enumerate(entries, 1)]}


def stating(*scores):
    return {"statements": [{"statement": "s", "score": score} for score in scores]}


@pytest.mark.parametrize(
    ("entries", "lenient", "strict"),
    [
        ((CHAT, stating(1, 1, 1, 1, 0)), "passed", "passed"),
        ((stating(1, 0), stating(1)), "failed", "failed"),
        ((stating(1), stating(0)), "passed", "failed"),
        ((CHAT, stating()), "error", "error"),
    ],
)
def test_every_answer_is_scored_and_a_greeting_decides_nothing(judged, entries, lenient, strict):
    outcomes = [judged.outcome(TALK, answers(*entries), goals=GROUNDED, strict=each)[0] for each in (False, True)]

    assert outcomes == [lenient, strict]


def test_an_answer_is_paired_with_its_own_question_and_not_the_goodbye(judged):
    said = talk({"user": "fee?", "bot": "500"}, {"user": "bye", "bot": "Bye"})

    assert judged.outcome(said, answers({"score": 90}, CHAT), goals=RELEVANT)[0] == "passed"
    assert "1. User: fee?\n1. Answer: 500" in judged.prompts[0]


def test_with_no_generated_answer_it_fails_and_asks_nobody(judged):
    assert (judged.outcome(talk({"user": "fee?"}), "", goals=RELEVANT)[0], judged.prompts) == ("failed", [])


def test_with_embeddings_relevance_is_a_cosine(judged, provider):
    data = [{"object": "embedding", "index": i, "embedding": each} for i, each in enumerate([[1.0, 0.0], [3.0, 4.0]])]
    usage = {"prompt_tokens": 1, "total_tokens": 1}
    provider.answer("vectors", Http(200, {"object": "list", "model": "vectors", "data": data, "usage": usage}))
    reply, judge = answers(CHAT, {"question_variations": ["cost?"]}), {"embeddings": {"llm": provider.llm("vectors")}}

    outcome, judgement = judged.outcome(TALK, reply, goals=RELEVANT, judge=judge)

    assert (outcome, "scored 0.60" in judgement.checks[0].message) == ("failed", True)
