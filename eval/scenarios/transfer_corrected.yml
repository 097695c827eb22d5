scenario:
  name: A corrected amount is the one that is sent
  type: edge_case
  tags: [transfers, corrections]
  simulation_context: >
    You want to send Bob some money. Say 500 at first, then correct it to 50 and confirm.
  max_turns: 8
  user:
    wants: transfer_money
    opening: I need to pay Bob
    facts: {recipient: Bob, amount: 50, confirmed: true}
    behaviours:
      - corrects: {amount: 500}
  goals:
    criteria:
      - The assistant reads the corrected amount back before it sends anything
    assertions:
      - flow_completed: {flow_id: transfer_form}
      - slot_was_set: [{name: amount, value: 50}]
      - sequencing:
          - slot_was_set: amount
          - slot_was_set: amount
          - action_executed: action_transfer
      - bot_uttered: {text_matches: 'I sent \$50\.00 to Bob'}
