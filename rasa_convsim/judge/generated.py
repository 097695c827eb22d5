"""Scoring generated answers for groundedness and relevance."""

import math
from collections.abc import Callable, Sequence
from functools import partial
from statistics import fmean
from typing import Any, TypeVar

from rasa_convsim.checks.generative import Answer, Generative, Grounded, Scored
from rasa_convsim.conversation import Conversation
from rasa_convsim.judge.evidence import inert
from rasa_convsim.judge.judge import Judge, built_in
from rasa_convsim.judge.reading import numbered, reason_in, whole_number
from rasa_convsim.judge.schemas import FLAG, NUMBER, TEXT, list_of, record
from rasa_convsim.judge.votes import polled
from rasa_convsim.llm import ChatMessage, LlmFailure, Meter, Request, UnusableReply

T = TypeVar("T")
Entry = dict[str, Any]

_FIELDS = {
    "grounded": {"statements": list_of(record(statement=TEXT, justification=TEXT, score=NUMBER))},
    "questions": {"question_variations": list_of(TEXT)},
    "relevant": {"reasoning": TEXT, "score": NUMBER},
}


async def score_answers(
    judge: Judge, assertion: Generative, answers: Sequence[Answer], whole: Conversation, meter: Meter
) -> list[list[Scored]]:
    """For each vote, the scores of the answers that are more than small talk."""

    async def ask(
        task: str, read: Callable[[Answer, Entry], T | None], seed: int | None, asked: Sequence[Answer] = answers
    ) -> list[T]:
        request = _request(task, _lines(assertion, asked, whole), judge, seed)
        if (found := await judge.llm.ask(request, partial(_read_all, task, read, asked), meter)) is not None:
            return found
        return [each for answer in asked for each in await ask(task, read, seed, [answer])]

    async def vote(seed: int | None) -> list[Scored]:
        if isinstance(assertion, Grounded):
            return await ask("grounded", _groundedness, seed)
        if judge.embedder is None:
            return await ask("relevant", _relevance, seed)
        return [await _likeness(judge, *each, meter) for each in await ask("questions", _questions, seed)]

    return await polled(vote, judge.votes) if answers else [[]]


def _lines(assertion: Generative, answers: Sequence[Answer], whole: Conversation) -> list[str]:
    lines = []
    for number, answer in enumerate(answers, 1):
        lines += [f"{number}. User: {inert(answer.question)}", f"{number}. Answer: {inert(answer.text)}"]
        if isinstance(assertion, Grounded):
            lines.append(f"{number}. Truth: {inert(assertion.truth(answer, whole)) or '(none)'}")
    return lines


def _read_all(
    task: str, read: Callable[[Answer, Entry], T | None], answers: Sequence[Answer], reply: Entry
) -> list[T] | None:
    """None where several were asked about and the reply has Rasa's shape, which speaks of one answer only."""
    bare = "answers" not in reply and bool(reply.keys() & _FIELDS[task].keys())
    if bare and len(answers) > 1:
        return None
    entries = [reply] if bare else numbered(reply, "answers", "answer_index", len(answers))
    found = (read(answer, entry) for answer, entry in zip(answers, entries, strict=True))
    return [each for each in found if each is not None]


def _request(task: str, lines: list[str], judge: Judge, seed: int | None) -> Request:
    messages: list[ChatMessage] = [
        {
            "role": "system",
            "content": built_in("answers").render(task=task, language=judge.language, today=judge.today),
        },
        {"role": "user", "content": "\n".join(["<answers>", *lines, "</answers>"])},
    ]
    schema = record(answers=list_of(record(answer_index=NUMBER, small_talk=FLAG, **_FIELDS[task])))
    return Request("judge", messages, [task, *lines], schema, seed)


def _groundedness(answer: Answer, entry: Entry) -> Scored | None:
    statements = entry.get("statements")
    if not statements and entry.get("small_talk") is True:
        return None
    if not (isinstance(statements, list) and statements and all(map(_is_statement, statements))):
        raise UnusableReply('an answer that is not "small_talk" needs "statements", each with a "score" of 0 or 1')
    unsupported = [str(each.get("statement")) for each in statements if not each["score"]]
    reason = f"unsupported: {'; '.join(unsupported)}" if unsupported else "every statement is supported"
    return Scored(answer.turn, fmean(each["score"] for each in statements), reason)


def _is_statement(item: Any) -> bool:
    return isinstance(item, dict) and whole_number(item.get("score"), 0, 1)


def _relevance(answer: Answer, entry: Entry) -> Scored | None:
    if entry.get("small_talk") is True:
        return None
    if not whole_number(entry.get("score"), 0, 100):
        raise UnusableReply('each answer needs "score", a whole number from 0 to 100')
    return Scored(answer.turn, entry["score"] / 100, reason_in(entry))


def _questions(answer: Answer, entry: Entry) -> tuple[Answer, list[str]] | None:
    if entry.get("small_talk") is True:
        return None
    questions = entry.get("question_variations")
    if not (isinstance(questions, list) and questions and all(type(q) is str and q.strip() for q in questions)):
        raise UnusableReply('each answer needs "question_variations", a list of three questions')
    return answer, questions


async def _likeness(judge: Judge, answer: Answer, questions: list[str], meter: Meter) -> Scored:
    assert judge.embedder is not None
    asked, *derived = vectors = await judge.embedder.embed([answer.question, *questions], meter)
    usable = all(len(vector) == len(asked) and 0 < math.hypot(*vector) < math.inf for vector in vectors)
    if len(derived) != len(questions) or not usable:
        raise LlmFailure(f"{judge.embedder.name} gave no usable embeddings")
    return Scored(answer.turn, fmean(_cosine(asked, each) for each in derived), f"it answers: {questions[0]}")


def _cosine(one: Sequence[float], other: Sequence[float]) -> float:
    return sum(a * b for a, b in zip(one, other, strict=True)) / (math.hypot(*one) * math.hypot(*other))
