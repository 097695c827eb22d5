version: "3.1"
rules:
  - rule: greet
    steps: [{intent: greet}, {action: utter_greet}]
  - rule: do
    steps: [{intent: do}, {action: action_do}]
  - rule: note
    steps: [{intent: note}, {action: utter_greet}]
  - rule: ghost
    steps: [{intent: ghost}, {action: action_ghost}]
  - rule: garble
    steps: [{intent: garble}, {action: utter_garbled}]
  - rule: clarify
    steps: [{intent: nlu_fallback}, {action: action_two_stage_fallback}, {active_loop: action_two_stage_fallback}]
  - rule: start an order
    steps: [{intent: order}, {action: order_form}, {active_loop: order_form}]
  - rule: finish an order
    condition: [{active_loop: order_form}]
    steps:
      - action: order_form
      - active_loop: null
      - slot_was_set: [{requested_slot: null}]
      - action: utter_ordered
