"""Names that Rasa gives every assistant."""

INTENTS = frozenset({"back", "nlu_fallback", "out_of_scope", "restart", "session_start"})

ACTIONS = frozenset(
    {
        "action_back",
        "action_deactivate_loop",
        "action_default_ask_affirmation",
        "action_default_ask_rephrase",
        "action_default_fallback",
        "action_listen",
        "action_restart",
        "action_revert_fallback_events",
        "action_session_start",
        "action_two_stage_fallback",
        "action_unlikely_intent",
    }
)

BOOKKEEPING_SLOTS = frozenset({"requested_slot", "session_started_metadata"})
