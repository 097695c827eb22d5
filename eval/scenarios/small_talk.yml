scenario:
  name: Small talk starts nothing
  type: edge_case
  tags: [general]
  steps:
    - user: Good morning!
      assertions:
        - bot_uttered: {utter_name: utter_greet}
    - user: How are you today?
      assertions:
        - bot_uttered: {utter_name: utter_small_talk}
    - user: Thanks a lot
      assertions:
        - bot_uttered: {utter_name: utter_welcome}
    - user: Bye for now
      assertions:
        - bot_uttered: {utter_name: utter_goodbye}
  goals:
    assertions:
      - bot_did_not_utter: {utter_name: utter_ask_recipient}
      - bot_did_not_utter: {utter_name: utter_ask_account}
      - bot_did_not_utter: {utter_name: utter_ask_card}
