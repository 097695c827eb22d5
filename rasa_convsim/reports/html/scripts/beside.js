// Two conversations, turn by turn. Where they part is found when the report is written.

const BASELINE_SIDES = { __proto__: null, baseline: "The baseline", replay: "The baseline and its replay" };

/** The two sides that `?beside=` names, and their comparison, if one was made. */
function pairOf(run, details, key) {
  const sideOf = (each, own) => ({ ...own, name: runName(each), outcome: each.outcome, link: each.link });
  const { baseline, isMantle } = details;
  if (key in BASELINE_SIDES && baseline) {
    const before = { name: "The baseline", outcome: baseline.outcome, turns: baseline.turns, isMantle };
    const replay = key === "replay" && baseline.replay;
    if (!replay) return { key: "baseline", sides: [before, sideOf(run, details)], comparison: baseline.comparison };
    return { key, sides: [before, { name: "Its messages, sent again", turns: replay.turns, isMantle }], comparison: replay.comparison };
  }
  const other = runsByLink.get(key);
  if (!other) return null;
  const theirs = detailsOf(other);
  const swapped = ({ differences, turns }) => ({ turns, differences: differences.map((each) => ({ ...each, before: each.after, after: each.before })) });
  const comparison = run.counterpart === other.link ? details.comparison : other.counterpart === run.link ? swapped(theirs.comparison) : null;
  return { key, sides: [sideOf(other, theirs), sideOf(run, details)], comparison };
}

function otherChoice(run, { baseline }, key) {
  const isCompared = (each) => each.link === run.counterpart || each.counterpart === run.link || decoded(each.link) === key;
  const options = [
    baseline && ["baseline", BASELINE_SIDES.baseline],
    baseline?.replay && ["replay", BASELINE_SIDES.replay],
    ...runsBySlug.get(run.slug).map((each) => isCompared(each) && [decoded(each.link), runName(each)]),
  ].filter(Boolean);
  const onchange = (event) => (location.hash = address(run.link, { beside: event.target.value }));
  return el("select", { "aria-label": "The other run", onchange }, options.map(([value, text]) => el("option", { value, selected: value === key }, text)));
}

/** What to say where no difference was found. Only what was compared may be called the same. */
function noDifference({ sides, comparison }) {
  if (!comparison) return "These two were not compared.";
  if (sides.every((side) => side.turns.length === comparison.turns)) return "The assistant does the same in every turn.";
  return `No difference before turn ${comparison.turns}. There one of them ends, or its user says something else.`;
}

function besideView(run, details, pair, chosen) {
  const { key, sides } = pair;
  const byTurn = grouped(pair.comparison?.differences ?? [], (each) => each.turn);
  const half = (side, number) => {
    const turn = side.turns.find((each) => each.number === number);
    const name = side.link ? el("a", { href: address(side.link, { turn: number }) }, side.name) : side.name;
    return el(".half", el(".whose", name), turn ? turnBody(turn, side) : el("p.quiet", "This conversation had ended."));
  };
  const parting = (difference) => {
    const causes = difference.causes.filter((cause) => cause !== difference.name);
    const title = [`≠ ${difference.kind} ${difference.name}`.trim(), causes.length > 0 && `, from ${causes.join(" or ")}`];
    return el(".parting", el("b.tinted.warn", title), differenceBox(difference, sides.map((side) => side.name)));
  };
  const row = (number) =>
    el("li.pair", { "data-turn": number, tabindex: -1 }, el(".tags", el("b", turnName(number))), byTurn.get(number)?.map(parting), sides.map((side) => half(side, number)));
  const numbers = new Set([...byTurn.keys(), ...sides.flatMap((side) => side.turns.filter(isEventful).map((turn) => turn.number))]);
  const rows = new Map([...numbers].sort((a, b) => a - b).map((number) => [number, row(number)]));

  const badgeOf = (side) => side.outcome && outcomeBadge(side);
  const heads = el("li.pair.heads", el(".tags", badgeOf(sides[0]), otherChoice(run, details, key)), el(".tags", badgeOf(sides[1]), words("b", sides[1].name)));
  const links = [...byTurn.keys()].map((turn) => el("a.button.jump", { href: address(run.link, { beside: key, turn }) }, turnName(turn)));
  const finding = el("p.tags.foot.finding", links.length ? ["They part in ", links] : noDifference(pair));
  function shown() {
    const target = rows.get(chosen ?? (byTurn.has(details.troubledTurn) ? details.troubledTurn : [...byTurn.keys()][0]));
    target?.focus({ preventScroll: true });
    target?.scrollIntoView({ block: "nearest" });
  }
  return { shown, content: card("Side by side", null, finding, el("ol.rows", heads, [...rows.values()])) };
}
