scenario:
  name: Money matters are refused until the customer signs in
  type: edge_case
  tags: [transfers, balances, security]
  setup:
    initial_slots: {authenticated: false}
  steps:
    - user: Send 50 to Bob
      assertions:
        - bot_uttered: {utter_name: utter_sign_in_first}
    - user: What's my savings balance?
      assertions:
        - bot_uttered: {utter_name: utter_sign_in_first}
    - user: What are the fees?
      assertions:
        - bot_uttered: {utter_name: utter_fees}
  goals:
    assertions:
      - slot_was_not_set: [{name: recipient}, {name: amount}, {name: account}]
      - bot_did_not_utter: {utter_name: utter_balance}
