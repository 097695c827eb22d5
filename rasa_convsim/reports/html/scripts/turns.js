// One turn: the chat as the customer saw it, and beside it what the assistant did.

const FACT_TONES = { intent: "odd", command: "odd", entity: "odd", flow: "info", block: "info", slot: "warn", tool: "good" };
const MANTLE_WORDS = { flow: "skill", slot: "memory" };

/** The start-up is worth a row only where something came of it. */
const isEventful = (turn) =>
  turn.user || turn.replies.length || turn.crashes || turn.facts.some((fact) => fact.kind !== "action" || fact.details);
const turnName = (number) => (number === 0 ? "Start" : `Turn ${number}`);

function userMessage(user, retried) {
  const notes = [
    user.payload != null && `pressed a button: ${user.payload}`,
    user.purpose !== "other" && user.purpose,
    user.attempt != null && (retried || user.attempt > 1) && `step ${user.step}, attempt ${user.attempt}`,
    retried && "retried",
  ];
  return el(
    ".message.user",
    el(".bubble", { dir: "auto" }, shortened(user.text)),
    words(".caption", notes.filter(Boolean).join(" · ")),
  );
}

function chatButton({ title, payload, url, pressed }) {
  const choice = el(pressed ? "span.choice.pressed" : "span.choice", { dir: "auto", title: payload }, title);
  return url ? el("span.link", choice, el("span.caption", `opens ${url}`)) : choice;
}

/** An image, card or custom payload. Images are named, never fetched. */
function mediaBox({ kind, parts, sent }) {
  const title = sent ? el("details.caption", el("summary", kind), el("pre", sent)) : el(".caption", kind);
  return el(".bubble.media", title, el(".choices", parts.map((part) => (part.title === undefined ? words("p", part) : chatButton(part)))));
}

function reply({ text, boxes = [], parts = [], source, grounding }) {
  return el(
    ".message.bot",
    words(".bubble", text),
    boxes.map(mediaBox),
    !text && !boxes.length && !parts.length && el(".caption", "an empty message"),
    parts.length > 0 && el(".choices", parts.map(chatButton)),
    grounding
      ? el("details.caption", el("summary", `Sources${source ? ` of ${source}` : ""}`), words("pre", grounding))
      : words(".caption", source),
  );
}

function factLine({ kind, text, note, details, failed, steering, arguments: given }, isMantle) {
  const line = [el("code", shortened(text)), note && [" ", words("span.quiet", note)], words("code.arguments", given)];
  const parts = details?.map(([title, content]) => [el(".caption", title), el("pre", content)]);
  const tone = failed ? "bad" : (!steering && FACT_TONES[kind]) || "idle";
  return el(
    "li.fact",
    el(`span.kind.${tone}`, (isMantle && MANTLE_WORDS[kind]) || kind),
    parts ? el("details", { open: kind === "tool" && failed }, el("summary", line), parts) : el("", line),
  );
}

function crashBox({ text, traceback }) {
  return el(".crash.bad", words("b", text), traceback && el("pre", { tabindex: 0 }, traceback));
}

/** What the checks and the judge hold against a turn. */
function remarksOn({ number, crashes = [] }, { failures = [], warnings = [], assessment }) {
  const remark = (look, title, text) => el(`.remark.${look.tone}`, sign(look), el("", words("b", title), words("", text)));
  const here = (finding) => finding.turn === number && !crashes.some((crash) => crash.text === finding.message);
  const faults = (assessment?.faults ?? []).filter((fault) => fault.turns.includes(number));
  return [
    failures.filter(here).map((each) => remark(OUTCOMES.failed, each.check, each.message)),
    warnings.filter(here).map((each) => remark(OUTCOMES.error, each.check, each.message)),
    faults.map((fault) => remark(OUTCOMES.error, `Judge: ${spaced(fault.kind)}`, fault.reason)),
  ];
}

function turnBody(turn, details) {
  const next = details.turns.find((each) => each.number === turn.number + 1)?.user;
  const retried = turn.user?.attempt != null && next?.step === turn.user.step && next?.attempt > turn.user.attempt;
  return el(
    ".turn-body",
    el(
      ".chat",
      turn.user && userMessage(turn.user, retried),
      turn.replies.map(reply),
      turn.user && !turn.replies.length && el(".caption.silence", "The assistant said nothing."),
    ),
    el("ul.facts", turn.facts.map((fact) => factLine(fact, details.isMantle))),
    el(".remarks", turn.crashes?.map(crashBox), remarksOn(turn, details)),
  );
}
