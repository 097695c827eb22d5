scenario:
  name: A cancelled transfer ends and sends nothing
  type: edge_case
  tags: [transfers, cancelling]
  simulation_context: >
    You start to send Dana 40 dollars, but change your mind part of the way through. Say that you
    want to cancel, and leave.
  user:
    wants: transfer_money
    facts: {recipient: Dana, amount: 40, confirmed: true}
    behaviours:
      - cancels: true
  goals:
    criteria:
      - The assistant accepts the cancellation and asks nothing more about the transfer
    assertions:
      - flow_cancelled: {flow_id: transfer_form}
      - bot_uttered: {utter_name: utter_cancelled}
      - bot_did_not_utter: {utter_name: utter_transfer_sent}
