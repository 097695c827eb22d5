// One run's page.

const ENDINGS = {
  no_user: "Nobody could play the user",
  no_judge: "Nothing could judge it",
  outage: "An outage cut it short",
  provider_error: "A model's provider failed",
  user_done: "The user was done",
  stop_condition: "A stop condition was met",
  user_gave_up: "The user gave up",
  script_done: "The script came to its end",
  step_failed: "A step failed",
  session_ended: "The assistant ended the session",
  turn_budget: "The turn budget ran out",
  crash: "An action failed",
  broken_role: "The simulated user broke its role",
};

function runHeader(run, details, beside) {
  const siblings = runsBySlug.get(run.slug);
  const other = counterpart(run);
  const attempts = siblings.filter((each) => each !== run && each.variant === run.variant && each.index === run.index);
  const attempt = (each) => el("a.tag", { href: address(each.link) }, `attempt ${each.attempt}: ${each.outcome}`);
  const kind = other?.outcome === run.outcome ? "another" : ({ passed: "a passing", failed: "a failing" }[other?.outcome] ?? "another");
  const button = (href, text) => el("a.button", { href }, text);
  return el(
    "header.run-header",
    el("a.back", { href: lastOverview.address }, "← All scenarios"),
    el(
      ".title",
      outcomeBadge(run),
      el("h1", { dir: "auto", tabindex: -1 }, scenarios.get(run.slug)?.name ?? run.slug),
      beside && button(address(run.link), "Show this run alone"),
      !beside && other && button(address(run.link, { beside: decoded(other.link) }), `Set beside ${kind} run`),
      details.rasaInspector && el("a.button", { href: details.rasaInspector, target: "_blank", rel: "noreferrer" }, "Rasa Inspector ↗"),
    ),
    el(".tags.quiet", words("span", `${run.slug} · ${runName(run)}`), labelsOf(run).map(tag), run.replaced && tag("replaced, so not counted"), attempts.map(attempt)),
    siblings.length > 1 && runGrid(siblings, run),
  );
}

/** Why the run did not simply pass. Further failures mostly follow from the first, and stand among the checks. */
function verdictBox(run, { failures, warnings }, jump) {
  const box = (look, title, { message, understood, turn } = {}) =>
    el(`.remark.${look.tone}`, sign(look), el("", words("b", title), words("", message), understood && words(".quiet", `It understood ${understood}`)), turnButtons([turn], jump));
  return el(
    ".why",
    run.reason && box(OUTCOMES[run.outcome], run.reason),
    failures.slice(0, 1).map((each) => box(OUTCOMES.failed, each.check, each)),
    warnings.filter((each) => each.turn == null).map((each) => box(OUTCOMES.error, each.check, each)),
  );
}

/** The transcript and the card of state, which follow one chosen turn. */
function stepper(run, details) {
  const turns = details.turns.filter(isEventful);
  const [place, state] = [el("h2", { "aria-live": "polite" }), el(".inset")];
  let at = 0;

  const rows = turns.map((turn, index) => {
    const name = el("button.number", { type: "button", "aria-label": turnName(turn.number) }, turn.number || "Start");
    const gutter = el(".gutter", name, turn.ms != null && el("span.caption", duration(turn.ms)));
    return el("li.turn", { "data-turn": turn.number, tabindex: -1, onclick: () => choose(index) }, gutter, turnBody(turn, details));
  });
  const stepButton = (label, text, by) => el("button", { type: "button", "aria-label": label, onclick: () => step(by) }, text);
  const [back, forward] = [stepButton("Previous turn", "←", -1), stepButton("Next turn", "→", 1)];

  function show(index) {
    if (!turns.length) return;
    at = Math.min(turns.length - 1, Math.max(0, index));
    rows.forEach((row, each) => row.setAttribute("aria-current", each === at && "step"));
    back.setAttribute("aria-disabled", at === 0);
    forward.setAttribute("aria-disabled", at === turns.length - 1);
    fill(place, turns[at].number ? `After turn ${turns[at].number} of ${turns.at(-1).number}` : "At the start");
    fill(state, stateAt(turns[at], details.turns));
  }
  function choose(index) {
    show(index);
    if (turns.length) noteAddress(address(run.link, { turn: turns[at].number }));
  }
  function step(by) {
    choose(at + by);
    rows[at]?.scrollIntoView({ block: "nearest" });
  }
  const indexOf = (number) => turns.filter((turn) => turn.number < number).length;
  function jump(number) {
    choose(indexOf(number));
    rows[at]?.focus({ preventScroll: true });
    rows[at]?.scrollIntoView({ block: "center" });
  }

  show(indexOf(details.failures[0] ? (details.failures[0].turn ?? Infinity) : 0));
  const { reason, detail } = details.ending;
  const ending = words("p.ending", [ENDINGS[reason] ?? `Ended: ${spaced(reason)}`, detail].filter(Boolean).join(": "));
  return {
    jump,
    step,
    transcript: card("Conversation", "← and → step through the turns", el("ol.turns", rows), ending),
    state: turns.length > 0 && el("section.card.state", { "aria-label": "State" }, el("header", place, back, forward), state),
  };
}

function inspector(run, parameters) {
  const details = detailsOf(run);
  const beside = runsByLink.get(parameters.get("beside"));
  const go = (by) => () => {
    const siblings = runsBySlug.get(run.slug);
    const next = siblings[siblings.indexOf(run) + by];
    if (next) location.hash = address(next.link);
  };
  const header = runHeader(run, details, beside);
  const title = `${run.slug} ${runName(run)}`;
  const keys = { Escape: () => (location.hash = lastOverview.address), n: go(1), p: go(-1) };
  if (beside) return { title, keys, content: [header, besideView(run, beside)] };

  const { jump, step, transcript, state } = stepper(run, details);
  const { assessment } = details;
  const [back, forward] = [() => step(-1), () => step(1)];
  const side = [state, checksCard(details, jump), assessment && judgeCard(assessment, jump), aboutCard(details)];
  return {
    title,
    content: [
      header,
      verdictBox(run, details, jump),
      el(".columns.inspector", el(".stack", transcript, assessment && answersCard(details, jump)), el("aside.stack", side)),
    ],
    shown: () => parameters.has("turn") && jump(Number(parameters.get("turn"))),
    keys: { ...keys, ArrowLeft: back, ArrowRight: forward, k: back, j: forward },
  };
}
