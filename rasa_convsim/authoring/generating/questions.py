"""Questions with expected answers, each tied to a passage that really is in its source."""

from collections import Counter
from collections.abc import Iterator, Sequence
from functools import partial
from itertools import pairwise
from pathlib import Path
from typing import Any

from rasa_convsim.authoring.draft import Batch, Data, ScenarioDraft
from rasa_convsim.authoring.generating.asking import TAG, Assignment
from rasa_convsim.authoring.generating.catalog import spread
from rasa_convsim.authoring.generating.documents import DocumentText
from rasa_convsim.llm import Prompt

_EXCERPT_CHARACTERS = 6_000
_SHORTEST_PASSAGE = 12


def question_assignments(sources: Sequence[DocumentText], total: int, brief: str) -> Iterator[Assignment]:
    """An assignment for each excerpt, with the questions spread evenly over the documents, and within each."""
    prompt = Prompt(Path(__file__).with_name("questions.jinja2"))
    for source, share in _shares(sources, total).items():
        for text, count in _shares(_excerpts(source.text), share).items():
            add = partial(_add_question, DocumentText(source.name, text))
            yield Assignment(prompt.render(brief=brief, text=text, count=count), count, "questions", add)


def _shares(items: Sequence[Any], total: int) -> Counter[Any]:
    rounds, rest = divmod(total, len(items))
    return Counter([*items] * rounds + spread(items, rest))


def _excerpts(text: str) -> list[str]:
    """Pieces of much the same length, since a lone title or footer would give no question."""
    length = len(text) // -(-len(text) // _EXCERPT_CHARACTERS)
    cuts = [0]
    while len(text) - cuts[-1] > 1.5 * length:
        # At the end of a line where one is near, so that no sentence is halved.
        aim = cuts[-1] + length
        cuts.append(max(text.rfind("\n", aim - length // 4, aim), 0) or aim)
    return [piece for start, end in pairwise([*cuts, len(text)]) if (piece := text[start:end].strip())]


def _add_question(excerpt: DocumentText, item: Data, batch: Batch) -> None:
    parts = map(item.get, ("question", "passage", "answer"))
    question, passage, answer = (" ".join(part.split()) if isinstance(part, str) else "" for part in parts)
    if not (question and answer) or question.startswith("/"):
        batch.left_out.append(f'an entry for {excerpt.name}: it needs a "question", a "passage" and an "answer"')
    elif len(passage) < _SHORTEST_PASSAGE or passage not in " ".join(excerpt.text.split()):
        batch.left_out.append(f'"{question}": its passage is not in {excerpt.name}; it must be copied exactly')
    else:
        step = {"user": question, "expected_answer": answer, "reference": passage}
        scenario = {"name": question, "type": "knowledge", "tags": [TAG], "steps": [step]}
        batch.drafts.append(ScenarioDraft(scenario, comment=f"The reference is a passage of {excerpt.name}."))
