"""Questions with expected answers, each tied to a passage that really is in its source."""

from collections import Counter
from collections.abc import Sequence
from functools import partial
from itertools import pairwise
from pathlib import Path
from typing import Any

from rasa_convsim.authoring.draft import Batch, ScenarioDraft
from rasa_convsim.authoring.generating.asking import TAG, ask_for_drafts
from rasa_convsim.authoring.generating.catalog import spread
from rasa_convsim.authoring.generating.documents import DocumentText
from rasa_convsim.llm import Llm, Meter, Prompt

_EXCERPT_CHARACTERS = 6_000
_SHORTEST_PASSAGE = 12


def assignments(sources: Sequence[DocumentText], count: int) -> list[tuple[DocumentText, int]]:
    """Excerpts, and how many questions to ask of each: evenly over the documents, and within each."""
    rounds, rest = divmod(count, len(sources))
    shares = Counter(spread(range(len(sources)), rest))
    planned: list[tuple[DocumentText, int]] = []
    for index, source in enumerate(sources):
        wanted = rounds + shares[index]
        excerpts = spread(_excerpts(source.text), wanted)
        each, extra = divmod(wanted, max(len(excerpts), 1))
        planned += [(DocumentText(source.name, text), each + (n < extra)) for n, text in enumerate(excerpts)]
    return planned


async def write_questions(llm: Llm, excerpt: DocumentText, count: int, brief: str, meter: Meter, seed: int) -> Batch:
    prompt = Prompt(Path(__file__).with_name("questions.jinja2")).render(brief=brief, text=excerpt.text, count=count)
    return await ask_for_drafts(llm, prompt, "questions", partial(_add_question, excerpt), meter, seed)


def _excerpts(text: str) -> list[str]:
    """Pieces of much the same length, since a lone title or footer would give no question."""
    length = len(text) // -(-len(text) // _EXCERPT_CHARACTERS)
    cuts = [0]
    while len(text) - cuts[-1] > 1.5 * length:
        # At the end of a line where one is near, so that no sentence is halved.
        aim = cuts[-1] + length
        cuts.append(max(text.rfind("\n", aim - length // 4, aim), 0) or aim)
    return [piece for start, end in pairwise([*cuts, len(text)]) if (piece := text[start:end].strip())]


def _add_question(excerpt: DocumentText, item: Any, batch: Batch) -> None:
    parts = [item.get(key) if isinstance(item, dict) else None for key in ("question", "passage", "answer")]
    question, passage, answer = (" ".join(part.split()) if isinstance(part, str) else "" for part in parts)
    if not (question and answer) or question.startswith("/"):
        batch.left_out.append(f'an entry for {excerpt.name}: it needs a "question", a "passage" and an "answer"')
    elif len(passage) < _SHORTEST_PASSAGE or passage not in " ".join(excerpt.text.split()):
        batch.left_out.append(f'"{question}": its passage is not in {excerpt.name}; it must be copied exactly')
    else:
        step = {"user": question, "expected_answer": answer, "reference": passage}
        scenario = {"name": question, "type": "knowledge", "tags": [TAG], "steps": [step]}
        batch.drafts.append(ScenarioDraft(scenario, comment=f"The reference is a passage of {excerpt.name}."))
