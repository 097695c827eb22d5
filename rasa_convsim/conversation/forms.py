"""Rasa Open Source's forms, told as flows. Rasa has no stack of forms, so "parked" is our idea."""

from dataclasses import dataclass, replace

from rasa_convsim.conversation.facts import FlowChanged

_NOT_AN_INTERRUPTION = ("action_deactivate_loop", "action_listen")


@dataclass(frozen=True)
class Forms:
    """The state of the forms. Each event gives the next state and the flow changes on the way."""

    active: str | None = None
    parked: tuple[str, ...] = ()
    """Forms that another form displaced; they may never come back."""
    requested: str | None = None
    running: bool = False
    """The latest action is the active form itself."""
    filled: bool = False
    """In this run the form has asked for nothing more."""
    rejected: bool = False
    interrupted: bool = False
    unbroken: bool = False
    """The form has rejected no message since it last ran."""

    def on_action(self, name: str) -> "Step":
        if self.active is None:
            return replace(self, running=False), []
        state = replace(self, running=name == self.active, filled=False, rejected=False)
        state = replace(state, unbroken=self.unbroken or state.running)
        if state.running and self.interrupted:
            return replace(state, interrupted=False), [FlowChanged(flow=name, change="resumed")]
        if not state.running and self.rejected and not self.interrupted and name not in _NOT_AN_INTERRUPTION:
            return replace(state, interrupted=True), [FlowChanged(flow=self.active, change="interrupted")]
        return state, []

    def on_rejection(self, name: str) -> "Step":
        return (replace(self, rejected=True, unbroken=False) if name == self.active else self), []

    def on_request(self, slot: str | None) -> "Step":
        return replace(self, requested=slot, filled=self.running and slot is None), []

    def on_loop(self, name: str | None) -> "Step":
        if name == self.active:
            return self, []
        if name is None:
            ended = FlowChanged(flow=str(self.active), change="completed" if self.filled else "cancelled")
            return Forms(parked=self.parked, running=self.running), [ended]
        changes = [FlowChanged(flow=self.active, change="interrupted")] if self.active and not self.interrupted else []
        changes.append(FlowChanged(flow=name, change="resumed" if name in self.parked else "started"))
        parked = tuple(form for form in (*self.parked, self.active) if form and form != name)
        return Forms(active=name, parked=parked, running=True, unbroken=True), changes

    def on_reset(self) -> "Step":
        return Forms(), [FlowChanged(flow=form, change="cancelled") for form in (self.active, *self.parked) if form]


Step = tuple[Forms, list[FlowChanged]]
