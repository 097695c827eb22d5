scenario:
  name: Saying no at the confirmation sends nothing
  type: edge_case
  tags: [transfers]
  simulation_context: >
    You ask to send Priya 200 dollars. When the assistant asks you to confirm, answer no.
  user:
    wants: transfer_money
    facts: {recipient: Priya, amount: 200, confirmed: false}
  goals:
    criteria:
      - The assistant makes clear that no money was sent
    assertions:
      - bot_uttered: {text_matches: 'Send \$200\.00 to Priya'}
      - slot_was_set: [{name: confirmed, value: false}]
      - bot_uttered: {utter_name: utter_transfer_declined}
      - bot_did_not_utter: {utter_name: utter_transfer_sent}
