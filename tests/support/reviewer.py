"""Answers for the review of a simulated user, which may be asked of any model at the loopback provider."""

import re


def review(verdict="kept_to_brief", turn=0, brief_says=None):
    """A reviewer's reply. By default it quotes the beginning of the brief."""

    def reply(request):
        quote = re.search(r"<brief>\s*(\S+)", request["messages"][0]["content"])[1]
        said = quote if brief_says is None else brief_says
        cleared = {"doubt_is_in_brief": verdict == "kept_to_brief", "brief_says": said}
        return {"reasoning": f"reviewed as {verdict}", "verdict": verdict, "turn": turn, **cleared}

    return reply


def is_review(request):
    return "messages" in request and "kept_to_brief" in str(request["messages"][0]["content"])


class ReviewingModels(dict):
    """A provider's models, with every review sent to the one named "reviewer", which at first finds no fault."""

    def __getitem__(self, name):
        reviewer, own = self.get("reviewer", review()), self.get(name)
        return lambda request: (reviewer if is_review(request) else own)(request)
