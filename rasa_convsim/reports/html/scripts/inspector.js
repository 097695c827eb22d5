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

/** Another run's address, as this one is being read: at the turn that the reader chose, or side by side. */
function likeThis(run) {
  const { parameters } = currentAddress();
  const beside = parameters.get("beside");
  const other = beside && (beside in BASELINE_SIDES ? beside : run.counterpart && decoded(run.counterpart));
  return address(run.link, { beside: other, turn: parameters.get("turn") });
}

function runHeader(run, details, isBeside) {
  const siblings = runsBySlug.get(run.slug);
  const other = run.counterpart && runAt(run.counterpart);
  const attempts = siblings.filter((each) => each !== run && each.variant === run.variant && each.index === run.index);
  const attempt = (each) => el("a.tag", { href: address(each.link) }, `attempt ${each.attempt}: ${each.outcome}`);
  const kind = other?.outcome === run.outcome ? "another" : ({ passed: "a passing", failed: "a failing" }[other?.outcome] ?? "another");
  const button = (text, beside) => el("a.button", { href: address(run.link, { beside }) }, text);
  return el(
    "header.run-header",
    el("a.back", { href: memory.overview }, "← Overview"),
    el(
      ".title",
      !isOnlyCoverage(run) && outcomeBadge(run),
      el("h1", { dir: "auto", tabindex: -1 }, isOnlyCoverage(run) ? "A conversation that reached something new" : (scenarios.get(run.slug)?.name ?? run.slug)),
      isBeside && button("Show this run alone"),
      !isBeside && details.baseline && button("Set beside the baseline", "baseline"),
      !isBeside && other && button(`Set beside ${kind} run`, decoded(other.link)),
      details.rasaInspector && el("a.button", { href: details.rasaInspector, target: "_blank", rel: "noreferrer" }, "Rasa Inspector ↗"),
    ),
    el(
      ".tags.quiet",
      words("span", `${run.slug} · ${runName(run)}`),
      labelsOf(run).map(tag),
      run.replaced && tag("replaced, so not counted"),
      run.repeat && tag("a repeat that confirms a failure, so not counted"),
      attempts.map(attempt),
    ),
    siblings.length > 1 && !isOnlyCoverage(run) && runGrid(siblings, run, likeThis),
  );
}

/** Why the run did not simply pass. Further failures mostly follow from the first, and stand among the checks. */
function verdictBox(run, { failures, warnings, sign: troubleSign }, jump) {
  const box = (look, { check, message, place, understood, turn, isNew }) => {
    const title = el(".tags", words("b", check), isNew && el("span.tag.bad", "new since the baseline"));
    const text = el("", title, words("", message), place && el("code.place", place), understood && words(".quiet", `It understood ${understood}`));
    return el(`.remark.${look.tone}`, sign(look), text, turnButtons([turn], jump));
  };
  return el(
    ".why",
    run.reason && box(OUTCOMES[run.outcome], { check: run.reason }),
    failures[0] && box(OUTCOMES.failed, failures[0]),
    [troubleSign, ...warnings.filter((each) => each.turn == null)].map((each) => each && box(OUTCOMES.error, each)),
  );
}

/** The transcript and the card of state, which follow one chosen turn. */
function stepper(run, details, first) {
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
    fill(state, stateAt(turns[at], details));
  }
  function choose(index) {
    show(index);
    if (turns.length) noteAddress(address(run.link, { turn: turns[at].number }));
    const siblings = runsBySlug.get(run.slug);
    document.querySelectorAll(".run-header .cell").forEach((cell, each) => cell.setAttribute("href", likeThis(siblings[each])));
  }
  function step(by) {
    choose(at + by);
    rows[at]?.scrollIntoView({ block: "nearest" });
  }
  const indexOf = (number) => turns.filter((turn) => turn.number < number).length;
  function reveal() {
    rows[at]?.focus({ preventScroll: true });
    rows[at]?.scrollIntoView({ block: "nearest" });
  }
  function jump(number) {
    choose(indexOf(number));
    reveal();
  }

  show(indexOf(first ?? 0));
  const { reason, detail } = details.ending;
  const ending = words("p.ending", [ENDINGS[reason] ?? `Ended: ${spaced(reason)}`, detail].filter(Boolean).join(": "));
  return {
    jump,
    reveal,
    step,
    transcript: card("Conversation", "← and → step through the turns", el("ol.turns", rows), ending),
    state: turns.length > 0 && el("section.card.state", { "aria-label": "State" }, el("header", place, back, forward), state),
  };
}

function inspector(run, parameters) {
  const details = detailsOf(run);
  const pair = pairOf(run, details, parameters.get("beside"));
  const chosen = parameters.has("turn") ? Number(parameters.get("turn")) : null;
  const go = (by) => () => {
    const siblings = runsBySlug.get(run.slug);
    const next = siblings[siblings.indexOf(run) + by];
    if (!next) return;
    document.activeElement.blur();
    location.hash = likeThis(next);
  };
  const header = runHeader(run, details, pair != null);
  const title = `${run.slug} ${runName(run)}`;
  const keys = { Escape: () => (location.hash = memory.overview), n: go(1), p: go(-1) };
  if (pair) {
    const { content, shown } = besideView(run, details, pair, chosen);
    return { title, keys, shown, content: [header, content] };
  }

  const first = chosen ?? details.troubledTurn;
  const { jump, reveal, step, transcript, state } = stepper(run, details, first);
  const { assessment } = details;
  const [back, forward] = [() => step(-1), () => step(1)];
  const main = [transcript, assessment && answersCard(details, jump), commandsCard(details)];
  const side = [state, checksCard(details, jump), assessment && judgeCard(assessment, jump), aboutCard(details)];
  return {
    title,
    content: [header, !isOnlyCoverage(run) && verdictBox(run, details, jump), el(".columns.inspector", el(".stack", main), el("aside.stack", side))],
    shown: () => first != null && reveal(),
    keys: { ...keys, ArrowLeft: back, ArrowRight: forward, k: back, j: forward },
  };
}
