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
        "action_cancel_flow",
        "action_cancel_interrupted_flows",
        "action_clarify_flows",
        "action_clean_stack",
        "action_continue_interrupted_flow",
        "action_correct_flow_slot",
        "action_default_capabilities",
        "action_extract_slots",
        "action_handoff_metric",
        "action_hangup",
        "action_repeat_bot_messages",
        "action_reset_routing",
        "action_run_slot_rejections",
        "action_send_text",
        "action_send_text_update",
        "action_trigger_chitchat",
        "action_trigger_search",
    }
)

PRO_SLOTS = frozenset(
    {
        "confirm_correction",
        "continue_conversation",
        "continue_interrupted_flow_confirmation",
        "csat_score",
        "interrupted_flow_to_continue",
        "language",
        "max_clarification_options",
        "mocked_datetime",
        "route_session_to_calm",
        "silence_timeout",
    }
)

PRO_INTENTS = frozenset({"session_end", "silence_timeout"})

PATTERNS = frozenset(
    {
        "pattern_cancel_flow",
        "pattern_cannot_handle",
        "pattern_chitchat",
        "pattern_clarification",
        "pattern_code_change",
        "pattern_collect_information",
        "pattern_completed",
        "pattern_continue_interrupted",
        "pattern_correction",
        "pattern_customer_satisfaction",
        "pattern_external_agent_processing",
        "pattern_human_handoff",
        "pattern_internal_error",
        "pattern_repeat_bot_messages",
        "pattern_restart",
        "pattern_search",
        "pattern_session_end",
        "pattern_session_start",
        "pattern_skip_question",
        "pattern_user_silence",
        "pattern_validate_slot",
    }
)

CALM_RESPONSES = frozenset(
    {
        "utter_agent_busy",
        "utter_ask_continue_conversation",
        "utter_ask_continue_interrupted_flow_confirmation",
        "utter_ask_csat_score",
        "utter_ask_interrupted_flow_to_continue",
        "utter_ask_rephrase",
        "utter_ask_still_there",
        "utter_boolean_slot_rejection",
        "utter_can_do_something_else",
        "utter_cannot_handle",
        "utter_categorical_slot_rejection",
        "utter_clarification_no_options_rasa",
        "utter_clarification_options_rasa",
        "utter_closing_words",
        "utter_corrected_previous_input",
        "utter_csat_thank_you_satisfied",
        "utter_csat_thank_you_unsatisfied",
        "utter_float_slot_rejection",
        "utter_flow_cancelled_rasa",
        "utter_flow_continue_interrupted",
        "utter_free_chitchat_response",
        "utter_human_handoff_not_available",
        "utter_inform_code_change",
        "utter_inform_hangup",
        "utter_internal_error_rasa",
        "utter_no_knowledge_base",
        "utter_no_relevant_answer_found",
        "utter_skip_question_answer",
        "utter_user_input_empty_error_rasa",
        "utter_user_input_too_long_error_rasa",
    }
)

MANTLE_RESPONSES = frozenset(
    {
        "utter_ask_csat_score",
        "utter_ask_wants_to_continue",
        "utter_ask_wants_to_resume",
        "utter_decline_in_domain_out_of_scope",
        "utter_decline_out_of_domain_out_of_scope",
        "utter_hangup_goodbye",
        "utter_incoming_message_rejected",
        "utter_inform_hangup",
        "utter_model_call_error",
        "utter_model_request_hook_error",
        "utter_outgoing_text_rejected",
        "utter_precondition_unmet",
        "utter_set_memory_button_skipped",
        "utter_silence_timeout_check_in",
        "utter_thank_you_for_feedback",
        "utter_tool_call_hook_error",
    }
)

SKILL_PREFIXES = ("default_", "builtin_")
"""Mantle's own skills begin with one or the other, depending on the release."""

SKILLS = frozenset(
    prefix + name
    for prefix in SKILL_PREFIXES
    for name in (
        "completed",
        "continue_interrupted",
        "customer_satisfaction",
        "session_start",
        "silence_timeout",
        "silence_timeout_hangup",
        "unsupported_request_handler",
    )
)

OWN_FLOW_PREFIXES = ("pattern_", *SKILL_PREFIXES)
"""The flows and skills that begin so are Rasa's, and no task of a customer's."""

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
