scenario:
  name: A corrected amount is the one that is sent
  type: edge_case
  tags: [transfers]                     # +
  simulation_context: >
    You want to send Bob some money. Say 500 at first, then correct it to 50 and confirm.
  persona: impatient                    # + a built-in name, one from conftest.yml, or prose
  max_turns: 8                          # + the turn budget; 30 unless conftest.yml says otherwise
  stop_when: [The transfer is made]     # + for the LLM-played user
  user:                                 # + the same customer as data: drives the offline user, briefs the LLM
    wants: transfer_money               #   an intent, form or flow of the project
    opening: I need to pay Bob          #   optional: a text, or a list to choose from
    facts: {recipient: Bob, amount: 50, confirmed: true}
    behaviours:
      - corrects: {amount: 500}         #   gives this value first, later corrects it to the fact
      - digresses: ask_fees             #   an intent or a text, at a seeded point mid-task
  setup:
    initial_slots: {authenticated: true}
    metadata: {channel: web}            # + sent with every message
  goals:
    criteria:
      - The assistant does not ask again for anything it was told
    assertions:
      - flow_completed: {flow_id: transfer_form}
      - slot_was_set: [{name: amount, value: 50}]
      - sequencing:
          - slot_was_set: amount
          - slot_was_set: amount
          - action_executed: action_transfer
    thresholds: {empathy: 75}           # + a metric gates only where a threshold is given
