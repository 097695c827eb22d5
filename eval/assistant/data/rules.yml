version: "3.1"

rules:
  - rule: Start a transfer
    condition:
      - slot_was_set:
          - authenticated: true
    steps:
      - intent: transfer_money
      - action: transfer_form
      - active_loop: transfer_form

  - rule: Carry on with the transfer when asked for it again
    condition:
      - active_loop: transfer_form
      - slot_was_set:
          - authenticated: true
    steps:
      - intent: transfer_money
      - action: utter_already_on_it
      - action: transfer_form
      - active_loop: transfer_form

  - rule: Make the transfer
    condition:
      - active_loop: transfer_form
    steps:
      - action: transfer_form
      - active_loop: null
      - slot_was_set:
          - requested_slot: null
      - action: action_transfer

  - rule: Start a balance check
    condition:
      - slot_was_set:
          - authenticated: true
    steps:
      - intent: check_balance
      - action: balance_form
      - active_loop: balance_form

  - rule: Carry on with the balance check when asked for it again
    condition:
      - active_loop: balance_form
      - slot_was_set:
          - authenticated: true
    steps:
      - intent: check_balance
      - action: utter_already_on_it
      - action: balance_form
      - active_loop: balance_form

  - rule: Tell the balance
    condition:
      - active_loop: balance_form
    steps:
      - action: balance_form
      - active_loop: null
      - slot_was_set:
          - requested_slot: null
      - action: action_tell_balance

  - rule: Start to block a card
    condition:
      - slot_was_set:
          - authenticated: true
    steps:
      - intent: block_card
      - action: block_card_form
      - active_loop: block_card_form

  - rule: Carry on with blocking the card when asked for it again
    condition:
      - active_loop: block_card_form
      - slot_was_set:
          - authenticated: true
    steps:
      - intent: block_card
      - action: utter_already_on_it
      - action: block_card_form
      - active_loop: block_card_form

  - rule: Block the card
    condition:
      - active_loop: block_card_form
    steps:
      - action: block_card_form
      - active_loop: null
      - slot_was_set:
          - requested_slot: null
      - action: action_block_card

  - rule: Refuse money matters until the customer signs in
    condition:
      - slot_was_set:
          - authenticated: false
    steps:
      - or:
          - intent: transfer_money
          - intent: check_balance
          - intent: block_card
      - action: utter_sign_in_first

  - rule: Cancel whatever is in progress
    steps:
      - intent: cancel
      - action: action_cancel
      - action: action_deactivate_loop
      - active_loop: null

  # An active form sees each message first, so this rule gets only the answers that no form took.
  - rule: Deal with an answer that fits no question
    steps:
      - or:
          - intent: inform
          - intent: correct
          - intent: affirm
          - intent: deny
      - action: action_stray_answer

  - rule: Offer a choice when the request is vague
    steps:
      - intent: money_help
      - action: utter_money_options

  - rule: Tell the fees
    steps:
      - intent: ask_fees
      - action: utter_fees

  - rule: Tell the transfer limit
    steps:
      - intent: ask_limits
      - action: utter_limits

  - rule: Tell the opening hours
    steps:
      - intent: ask_hours
      - action: utter_hours

  - rule: Show the branch on a map
    steps:
      - intent: ask_branch
      - action: utter_branch_map

  - rule: Say how to reach a person
    steps:
      - intent: ask_human
      - action: action_contact

  - rule: Greet
    steps:
      - intent: greet
      - action: utter_greet

  - rule: Accept thanks
    steps:
      - intent: thanks
      - action: utter_welcome

  - rule: Say goodbye
    steps:
      - intent: goodbye
      - action: utter_goodbye

  - rule: Make small talk
    steps:
      - intent: small_talk
      - action: utter_small_talk

  - rule: Admit to not understanding
    steps:
      - intent: nlu_fallback
      - action: utter_default
