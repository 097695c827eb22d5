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

BOOKKEEPING_SLOTS = frozenset(
    {"requested_slot", "session_started_metadata", "flow_hashes", "consecutive_silence_timeouts"}
)

KNOWLEDGE_BASE_SLOTS = frozenset(
    {"knowledge_base_last_object", "knowledge_base_last_object_type", "knowledge_base_listed_objects"}
)
"""Rasa adds these to a domain that has `action_query_knowledge_base`."""

PRO_ACTIONS = frozenset(
    {
        "action_agent_request_user_input",
        "action_ask_interrupted_flow_to_continue",
        "action_cancel_flow",
        "action_cancel_interrupted_flows",
        "action_clarify_flows",
        "action_clean_stack",
        "action_continue_interrupted_flow",
        "action_correct_flow_slot",
        "action_extract_slots",
        "action_hangup",
        "action_repeat_bot_messages",
        "action_reset_routing",
        "action_run_slot_rejections",
        "action_send_text",
        "action_trigger_chitchat",
        "action_trigger_search",
    }
)

PRO_SLOTS = frozenset(
    {
        "confirm_slot_correction",
        "continue_conversation",
        "continue_interrupted_flow_confirmation",
        "csat_score",
        "interrupted_flow_to_continue",
        "language",
        "max_clarification_options",
        "route_session_to_calm",
        "silence_timeout",
    }
)

STEERING_TOOLS = frozenset(
    {"activate", "cancel", "complete", "correct", "hangup", "listen", "resolve_tool_confirmation", "set_fields"}
)
"""Mantle's own tools, with which its model steers the conversation."""

TOOLS = STEERING_TOOLS | {"cannot_help", "search_knowledge"}

FALLBACKS = frozenset(
    {
        "action_default_ask_affirmation",
        "action_default_ask_rephrase",
        "action_default_fallback",
        "action_two_stage_fallback",
        "cannot_help",
        "nlu_fallback",
        "pattern_cannot_handle",
        "pattern_internal_error",
    }
)
"""The intents, actions, flows and tools by which an assistant gives up on a message."""
