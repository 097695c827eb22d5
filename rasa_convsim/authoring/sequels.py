"""What the user says once a form is filled, such as the "yes" to "shall I place this order?"."""

import re

from rasa_convsim.project import Project
from rasa_convsim.project.routes import Stretch
from rasa_convsim.users.wish import yes_and_no

_ASKS_TO_CONFIRM = re.compile(r"confirm|summar|best(ä|ae)tig", re.IGNORECASE)


def sequels(project: Project, action: str) -> list[Stretch]:
    """The turns for which a rule or story waits after this action, and that start no form."""
    tales, closed = project.routes.tales, yes_and_no(project)
    turns = (each for tale in tales for each in tale.stretches[1:] if not each.active)
    shown = [each for each in turns if each.previous and each.previous.actions[-1:] == [action]]
    # Many projects answer "yes" by a rule that does not say to what.
    rules = (tale for tale in tales if tale.is_rule and not tale.slots and _ASKS_TO_CONFIRM.search(action))
    free = (each for rule in rules for each in rule.stretches[1:2] if not (each.active or rule.stretches[0].steps))
    found = shown or [each for each in free if closed.issuperset(each.intents)]
    return [each for each in found if project.domain.forms.keys().isdisjoint(each.actions)]
