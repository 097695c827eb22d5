version: "3.1"
intents: [greet, order, do, note, ghost, garble]
entities: [size, colour]
slots:
  size:
    type: text
    influence_conversation: false
    mappings: [{type: from_entity, entity: size}]
  colour:
    type: text
    influence_conversation: false
    mappings: [{type: from_entity, entity: colour}]
  note:
    type: any
    mappings: [{type: custom, action: action_take_note, intent: note}]
forms:
  order_form:
    required_slots: [size, colour]
responses:
  utter_greet: [{text: Hello}, {text: Hi}, {text: Hey}, {text: Welcome}, {text: Good day}, {text: Ahoy, channel: slack}]
  utter_ask_size:
    - text: Which size?
      buttons: [{title: Small, payload: '/order{{"size": "S"}}'}]
  utter_ordered: [{text: "One {colour} shirt in {size}"}]
  utter_garbled: [{text: "An open { brace"}]
actions:
  - action_do
  - action_ghost
  - action_take_note
  - action_ask_colour
  - action_session_start
  - validate_order_form
