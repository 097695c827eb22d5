scenario:
  name: General questions are answered, and contact advice suits the channel
  type: happy_path
  tags: [general]
  setup:
    metadata: {channel: mobile}
  steps:
    - user: When are you open?
      assertions:
        - bot_uttered: {text_matches: Monday to Friday}
    - user: Where is your branch?
      assertions:
        - bot_uttered: {utter_name: utter_branch_map}
    - user: Is there a transfer limit?
      assertions:
        - bot_uttered: {text_matches: 'up to \$2,000'}
    - user: Can I talk to a person?
      assertions:
        - bot_uttered: {utter_name: utter_contact_in_app}
    - user: How can I call you?
      metadata: {channel: web}
      assertions:
        - bot_uttered: {utter_name: utter_contact_by_phone}
