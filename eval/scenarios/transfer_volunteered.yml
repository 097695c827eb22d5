scenario:
  name: Details given up front are not asked for again
  type: happy_path
  tags: [transfers]
  simulation_context: >
    You are in a hurry. Say in your first message that you want to send 75 dollars to Carlos, then confirm.
  user:
    wants: transfer_money
    facts: {recipient: Carlos, amount: 75, confirmed: true}
    behaviours:
      - volunteers: [recipient, amount]
  goals:
    criteria:
      - The assistant does not ask again for anything it was told
      - The assistant asks for confirmation before it sends the money
    assertions:
      - bot_did_not_utter: {utter_name: utter_ask_recipient}
      - bot_did_not_utter: {utter_name: utter_ask_amount}
      - flow_completed: {flow_id: transfer_form}
      - bot_uttered: {text_matches: 'I sent \$75\.00 to Carlos'}
