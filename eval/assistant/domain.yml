version: "3.1"

intents:
  - transfer_money
  - check_balance
  - block_card
  - money_help
  - inform
  - correct
  - affirm
  - deny
  - cancel
  - ask_fees
  - ask_limits
  - ask_hours
  - ask_branch
  - ask_human
  - greet
  - thanks
  - goodbye
  - small_talk

entities:
  - recipient
  - amount
  - account
  - card

slots:
  authenticated:
    type: bool
    initial_value: true
    mappings:
      - type: custom
  recipient:
    type: text
    influence_conversation: false
    mappings:
      - type: from_entity
        entity: recipient
        conditions:
          - active_loop: transfer_form
  amount:
    type: float
    influence_conversation: false
    mappings:
      - type: from_entity
        entity: amount
        conditions:
          - active_loop: transfer_form
  confirmed:
    type: bool
    influence_conversation: false
    mappings:
      - type: from_intent
        intent: affirm
        value: true
        conditions:
          - active_loop: transfer_form
            requested_slot: confirmed
      - type: from_intent
        intent: deny
        value: false
        conditions:
          - active_loop: transfer_form
            requested_slot: confirmed
  account:
    type: text
    influence_conversation: false
    mappings:
      - type: from_entity
        entity: account
        conditions:
          - active_loop: balance_form
  card:
    type: text
    influence_conversation: false
    mappings:
      - type: from_entity
        entity: card
        conditions:
          - active_loop: block_card_form
  block_confirmed:
    type: bool
    influence_conversation: false
    mappings:
      - type: from_intent
        intent: affirm
        value: true
        conditions:
          - active_loop: block_card_form
            requested_slot: block_confirmed
      - type: from_intent
        intent: deny
        value: false
        conditions:
          - active_loop: block_card_form
            requested_slot: block_confirmed

forms:
  transfer_form:
    # "What does it cost to send 900?" names an amount, but answers nothing.
    ignored_intents: [cancel, ask_fees, ask_limits]
    required_slots: [recipient, amount, confirmed]
  balance_form:
    ignored_intents: [cancel, ask_fees, ask_limits]
    required_slots: [account]
  block_card_form:
    ignored_intents: [cancel, ask_fees, ask_limits]
    required_slots: [card, block_confirmed]

actions:
  - validate_transfer_form
  - validate_balance_form
  - validate_block_card_form
  - action_ask_confirmed
  - action_transfer
  - action_tell_balance
  - action_block_card
  - action_cancel
  - action_stray_answer
  - action_contact

responses:
  # Transfers
  utter_ask_recipient:
    - text: Who would you like to pay?
    - text: Who should get the money?
  utter_ask_amount:
    - text: How much would you like to send to {recipient}?
    - text: How much should {recipient} get?
  utter_ask_confirmed:
    - text: Send {amount} to {recipient} from your checking account?
      buttons:
        - {title: "Yes", payload: /affirm}
        - {title: "No", payload: /deny}
  utter_unknown_recipient:
    - text: "I can only pay your saved payees: {payees}."
  utter_invalid_amount:
    - text: I need an amount above zero, in dollars and cents, such as 25 or 19.99.
  utter_over_limit:
    - text: That is over the limit of {limit} for one transfer.
  utter_over_balance:
    - text: Your checking account only holds {balance}.
  utter_transfer_sent:
    - text: Done. I sent {amount} to {recipient}.
    - text: I sent {amount} to {recipient}. It should arrive within the hour.
  utter_transfer_declined:
    - text: All right, no money has left your account.

  # Balances
  utter_ask_account:
    - text: Which account would you like to check?
      buttons:
        - {title: Checking, payload: '/inform{{"account":"checking"}}'}
        - {title: Savings, payload: '/inform{{"account":"savings"}}'}
        - {title: Business, payload: '/inform{{"account":"business"}}'}
  utter_unknown_account:
    - text: You have no account by that name.
  utter_balance:
    - text: Your {account} account holds {balance}.
    - text: Right now your {account} account holds {balance}.

  # Cards
  utter_ask_card:
    - text: Which card should I block?
      buttons:
        - {title: Debit card, payload: '/inform{{"card":"debit"}}'}
        - {title: Credit card, payload: '/inform{{"card":"credit"}}'}
  utter_ask_block_confirmed:
    - text: Block your {card} card? This cannot be undone.
      buttons:
        - {title: "Yes", payload: /affirm}
        - {title: "No", payload: /deny}
  utter_unknown_card:
    - text: You have no card of that kind.
  utter_card_blocked:
    - text: Your {card} card ending in {digits} is blocked. A new one will reach you in five working days.
  utter_card_kept:
    - text: All right, your {card} card stays active.

  # Questions
  utter_fees:
    - text: Transfers to your saved payees are free of charge.
    - text: It is free of charge to pay any of your saved payees.
  utter_limits:
    - text: You can send up to $2,000.00 in one transfer.
  utter_hours:
    - text: Our branch is open Monday to Friday, from 9 am to 5 pm.
  utter_branch_map:
    - custom:
        map: {label: "Larkfield Bank, 12 Mill Street", latitude: 44.48, longitude: -73.21}
  utter_contact_in_app:
    - text: Tap Help, then Call us, and the app will put you through to a colleague.
  utter_contact_by_phone:
    - text: You can reach a colleague on 555-0142, day and night.

  # Everything else
  utter_money_options:
    - text: Of course. What would you like to do?
      buttons:
        - {title: Check a balance, payload: /check_balance}
        - {title: Send money, payload: /transfer_money}
        - {title: Block a card, payload: /block_card}
  utter_sign_in_first:
    - text: Please sign in first. Until then I can only answer general questions.
  utter_already_on_it:
    - text: Yes, we are doing that now.
  utter_cancelled:
    - text: Okay, I have cancelled that.
    - text: No problem, that is cancelled.
  utter_nothing_in_progress:
    - text: We have nothing in progress. I can check a balance, send money or block a card.
  utter_not_an_answer:
    - text: Sorry, I cannot use that as an answer. Say "cancel" if you would like to stop.
  utter_greet:
    - text: Hello, and welcome to Larkfield Bank.
    - text: Hi! This is the Larkfield Bank assistant.
  utter_welcome:
    - text: You are welcome.
    - text: Glad to help.
  utter_goodbye:
    - text: Goodbye!
    - text: Take care, and see you next time.
  utter_small_talk:
    - text: I am only a bot, and banking is all I know, but I am having a fine day.
    - text: I am a bot, so I do not get out much. Banking is more my subject.
  utter_default:
    - text: Sorry, I did not understand that.
    - text: Sorry, I did not catch that. Could you put it another way?

session_config:
  session_expiration_time: 60
  carry_over_slots_to_new_session: true
