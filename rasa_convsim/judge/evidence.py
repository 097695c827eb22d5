"""A conversation as the judge reads it, in the forms that Rasa's prompt variables have."""

from collections.abc import Iterator

from rasa_convsim.conversation import Conversation, Said, Turn, show_fact, show_said, show_value


def transcript(conversation: Conversation) -> str:
    """A line for each message. A silence gets a line too, and no message can pose as a further line."""
    return "\n".join(" ".join(line.split()) for turn in conversation.turns for line in _spoken(turn))


def ledger(conversation: Conversation) -> str:
    """What the tracker recorded, under a heading for each turn."""
    lines = []
    for turn in conversation.turns:
        lines.append(f"[T{turn.number}] user: {show_value(turn.user.text)}" if turn.user else "[pre-T1]")
        lines += [f"  {show_fact(fact)}" for fact in turn.facts if not isinstance(fact, Said)]
    return "\n".join(lines)


def _spoken(turn: Turn) -> Iterator[str]:
    if turn.user:
        yield f"User: [{turn.user.button}]" if turn.user.button else f"User: {turn.user.text}"
        if not turn.replies:
            yield "Bot: (no reply)"
    yield from (f"Bot: {show_said(said)}" for said in turn.replies)
