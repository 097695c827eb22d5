scenario:
  name: Impossible amounts are refused, each with its reason
  type: edge_case
  tags: [transfers, validation]
  steps:
    - user: I want to send money
      assertions:
        - flow_started: transfer_form
    - user: Bob
      assertions:
        - slot_was_set: [{name: recipient, value: Bob}]
    - user: "-20"
      assertions:
        - bot_uttered: {utter_name: utter_invalid_amount}
        - slot_was_not_set: [{name: amount}]
    - user: 5000 dollars
      assertions:
        - bot_uttered: {utter_name: utter_over_limit}
        - slot_was_not_set: [{name: amount}]
    - user: $1,900
      assertions:
        - bot_uttered: {utter_name: utter_over_balance}
        - bot_uttered: {utter_name: utter_ask_amount}
    - user: let's say 900
      assertions:
        - slot_was_set: [{name: amount, value: 900}]
        - bot_uttered:
            utter_name: utter_ask_confirmed
            buttons:
              - {title: "Yes", payload: /affirm}
              - {title: "No", payload: /deny}
    - user: /affirm
      assertions:
        - action_executed: action_transfer
        - bot_uttered: {text_matches: 'I sent \$900\.00 to Bob'}
