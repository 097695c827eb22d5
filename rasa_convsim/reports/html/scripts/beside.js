// Two runs of one scenario, turn by turn.

/** The run most worth setting beside this one: one with the opposite result, of the same variant if possible. */
function counterpart(run) {
  const others = runsBySlug.get(run.slug).filter((other) => other !== run);
  const opposite = others.filter((other) => other.outcome === (run.outcome === "passed" ? "failed" : "passed"));
  return opposite.find((other) => other.variant === run.variant) ?? opposite[0] ?? others[0];
}

/** What the assistant did in a turn. Wordings and confidences vary between healthy runs, so they are left out. */
function conduct(turn) {
  const facts = turn?.facts.map((fact) => [fact.kind, fact.text, fact.failed, fact.kind === "tool" && fact.details]);
  return JSON.stringify([facts, turn?.crashes]);
}

function besideView(run, other) {
  const sides = [run, other].map(detailsOf);
  const longer = sides[0].turns.length < sides[1].turns.length ? sides[1] : sides[0];
  const pairs = longer.turns
    .map(({ number }) => ({ number, turns: sides.map((side) => side.turns.find((turn) => turn.number === number)) }))
    .filter(({ turns }) => turns.some((turn) => turn && isEventful(turn)));
  const differs = ({ turns }) => conduct(turns[0]) !== conduct(turns[1]);
  const first = pairs.find(differs);
  const half = (turn, index) =>
    el(".half", el(".whose", runName([run, other][index])), turn ? turnBody(turn, sides[index]) : el("p.quiet", "This run had ended."));
  const row = (pair) => {
    const note = differs(pair) && el("span.tag.warn", pair === first ? "≠ first difference" : "≠ differs");
    return el("li.pair", el(".tags", el("b", turnName(pair.number)), note), pair.turns.map(half));
  };
  const options = runsBySlug
    .get(run.slug)
    .filter((each) => each !== run)
    .map((each) => el("option", { value: decoded(each.link), selected: each === other }, `${runName(each)}: ${each.outcome}`));
  const onchange = (event) => (location.hash = address(run.link, { beside: event.target.value }));
  const heads = el(
    "li.pair.heads",
    el(".tags", outcomeBadge(run), words("b", runName(run))),
    el(".tags", outcomeBadge(other), el("select", { "aria-label": "The other run", onchange }, options)),
  );
  const finding = first ? `the events first differ in turn ${first.number}` : "the same events in every turn";
  return card("Side by side", finding, el("ol.rows", heads, pairs.map(row)));
}
