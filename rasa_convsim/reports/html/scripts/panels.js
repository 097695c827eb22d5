// The inspector's cards: the state at a turn, the checks, and the judge's view. `jump` goes to a turn.

/** The worst first. Any other mark is undecided. */
const MARKS = { FAIL: OUTCOMES.failed, WARN: OUTCOMES.error, "WEAK PASS": { sign: "✓", tone: "warn" }, PASS: OUTCOMES.passed };

function turnButtons(numbers, jump) {
  const button = (number) => el("button.jump", { type: "button", onclick: () => jump(number) }, turnName(number));
  return numbers.filter((number) => number != null).map(button);
}

/** The flows and slots as they stood when a turn ended. Each turn carries only the slots that it changed. */
function stateAt(turn, { turns, isMantle }) {
  const slots = new Map(turns.filter((each) => each.number <= turn.number).flatMap((each) => each.slots));
  const changed = new Map(turn.slots);
  const initial = new Map(suite.initialValues.filter(([name]) => slots.get(name) == null && !turn.emptied?.includes(name)));
  const emptied = suite.initialValues.filter(([name]) => turn.emptied?.includes(name)).map(([name]) => [name, "null"]);
  const row = ([name, value]) => {
    const note = changed.has(name) && el("span.tag.warn", value === null ? "emptied" : "changed");
    return el("tr", el("th", { scope: "row" }, name), el("td", words("code", value, 160), " ", note, initial.has(name) && tag("initial value")));
  };
  const held = [...new Map([...slots, ...initial, ...emptied])].filter(([name, value]) => value !== null || changed.has(name));
  const isEngines = ([name]) => isMantle && name.startsWith("system.");
  const [own, engines] = [held.filter((each) => !isEngines(each)), held.filter(isEngines)];
  const flows = turn.flows.map(([flow, state]) => words(`span.tag.${state === "active" ? "info" : "idle"}`, `${flow}: ${state}`));
  return [
    el("h3", isMantle ? "Skills" : "Flows"),
    flows.length ? el(".tags.flows", flows) : el("p.quiet.flows", "None is active."),
    turn.asks && el("p.quiet", "Waiting for ", el("code", turn.asks)),
    el("h3", isMantle ? "Memory" : "Slots"),
    own.length ? el("table.pairs.slots", own.map(row)) : el("p.quiet.slots", "None has been set."),
    engines.length > 0 && el("details", el("summary.quiet", "The engine's own"), el("table.pairs.slots", engines.map(row))),
  ];
}

function checksCard({ checks, turns, judgeError }, jump) {
  const rank = (check) => ({ FAIL: 0, WARN: 1, "WEAK PASS": 2, PASS: 4 })[check.mark] ?? 3;
  const row = (check) => {
    const look = MARKS[check.mark] ?? OUTCOMES.skipped;
    // What never happened has no turn of its own; the end is where it was found missing.
    const end = check.mark === "FAIL" && !check.turns.length && turns.length > 0;
    return el(
      "li.check",
      sign(look),
      el(
        "",
        words(".label", check.label),
        words(".quiet", check.message, check.mark === "PASS" && check.kind !== "criterion" ? 200 : undefined),
        check.place && el("code.place", check.place),
        words(".tinted.warn", check.caution),
        el(
          ".tags",
          el(`span.mark.tinted.${look.tone}`, check.mark),
          el("span.quiet", check.step == null ? check.kind : `${check.kind}, step ${check.step}`),
          turnButtons(check.turns, jump),
          end && el("button.jump", { type: "button", onclick: () => jump(turns.at(-1).number) }, "At the end"),
        ),
      ),
    );
  };
  const passed = checks.filter((check) => check.mark.endsWith("PASS")).length;
  return card(
    "Checks",
    checks.length ? `${passed} of ${checks.length} passed` : "none",
    words("p.foot.tinted.warn", judgeError),
    el("ul.rows", [...checks].sort((a, b) => rank(a) - rank(b)).map(row)),
  );
}

function judgeCard({ summary, metrics, faults, error }, jump) {
  if (!summary && !metrics.length && !faults.length && !error) return null;
  const points = (title, list) => list.length > 0 && [el("h3", title), el("ul.points", list.map((text) => words("li", text)))];
  const fault = ({ kind, reason, turns }) =>
    el("li.check", sign(OUTCOMES.error), el("", el("b", spaced(kind)), words(".quiet", reason), el(".tags", turnButtons(turns, jump))));
  const metric = (each) => {
    const missed = each.threshold != null && (each.lower_is_better ? each.score > each.threshold : each.score < each.threshold);
    const limit = el(missed ? "span.tinted.bad" : "span.quiet", missed && "✕ ", thresholdText(each));
    const figures = el(".figures", el("span", spaced(each.name), " ", el("b", each.shown)), limit);
    return el("li", figures, metricGauge(each, missed), words(".quiet", each.reason));
  };
  return card(
    "The judge's view",
    null,
    words("p.foot.tinted.warn", error),
    summary && el(".inset", words("p", summary.reason), points("Strengths", summary.strengths), points("To improve", summary.improvements)),
    el("ul.rows", faults.map(fault), metrics.map(metric)),
  );
}

function answersCard({ assessment: { answers }, turns }, jump) {
  const turnOf = (step) => turns.findLast((turn) => turn.user?.step === step)?.number;
  const side = (title, text) => el("", el(".caption", title), el(".bubble", { dir: "auto" }, shortened(text || "(nothing)")));
  const row = ({ step, expected, actual, agrees }) =>
    el(
      "li.answer",
      el(
        ".tags",
        agrees ? badge(OUTCOMES.passed, "agrees") : badge(OUTCOMES.failed, "differs"),
        step != null && [`Step ${step}`, turnButtons([turnOf(step)], jump)],
      ),
      side("Expected", expected),
      side("Actual", actual),
    );
  return answers.length > 0 && card("Expected and actual answers", null, el("ul.rows", answers.map(row)));
}

function commandsCard({ commands }) {
  return commands.length > 0 && card("Commands", "from the folder where the suite ran", el(".inset", commands.map((each) => command(...each))));
}

function aboutCard({ context, about }) {
  const row = ([name, text]) => el("tr", el("th", { scope: "row" }, name), words("td", text));
  return card("About this run", null, el(".inset", words("p", context), el("table.pairs", about.map(row))));
}
