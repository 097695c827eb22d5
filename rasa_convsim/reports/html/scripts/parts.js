// Small pieces that both views use. Every outcome has a sign and a word as well as a colour.

/** The worst first. */
const OUTCOMES = {
  failed: { sign: "✕", tone: "bad" },
  exhausted: { sign: "∞", tone: "bad" },
  error: { sign: "!", tone: "warn" },
  invalid: { sign: "?", tone: "odd" },
  skipped: { sign: "–", tone: "idle" },
  passed: { sign: "✓", tone: "good" },
};
const VERDICTS = {
  failed: OUTCOMES.failed,
  no_verdict: OUTCOMES.error,
  known_failure: { sign: "✕", tone: "odd" },
  skipped: OUTCOMES.skipped,
  passed: OUTCOMES.passed,
};
const BOUNDS = { "0-100": [0, 100], "1-5": [1, 5], "yes/no": [0, 1] };

const sign = (look) => el(`span.sign.${look.tone}`, { "aria-hidden": "true" }, look.sign);
const badge = (look, word) => el(`span.badge.${look.tone}`, el("span", { "aria-hidden": "true" }, look.sign), word);
const outcomeBadge = (run) => badge(OUTCOMES[run.outcome], run.outcome);
const tag = (text) => words("span.tag", text);

/** A scenario's name, which opens the run that fails anew, or else the first that did not pass, or else the first. */
function scenarioLink(name, runs = []) {
  const troubled = runs.filter((run) => isFinal(run) && !["passed", "skipped"].includes(run.outcome));
  const first = troubled.find((run) => run.failsAnew) ?? troubled[0] ?? runs[0];
  return el(first ? "a.name" : "span.name", { dir: "auto", href: first && address(first.link) }, name);
}

/** A command, which one click selects. */
const command = (title, text) => el("", el(".caption", title), el("code.command", text));

function card(title, aside, ...content) {
  return el("section.card", { "aria-label": title }, el("header", el("h2", title), words("span.quiet", aside)), content);
}

/** The first few items, and the rest folded away. */
function firstFew(selector, items, count, draw) {
  const rest = items.slice(count);
  const more = rest.length > 0 && el("details.more", el("summary", `${number(rest.length)} more`), el(selector, rest.map(draw)));
  return [el(selector, items.slice(0, count).map(draw)), more];
}

/** A track from 0 to 1, with a dot at the value, a band over a range and a tick at a limit. */
function gauge({ value, range, limit, tone }) {
  return el(
    `.gauge.${tone}`,
    { "aria-hidden": "true" },
    range && el(".band", { "--from": range[0], "--to": range[1] }),
    limit != null && el(".limit", { "--at": limit }),
    el(".dot", { "--at": value }),
  );
}

function passRate({ passed, counted, interval }, tone) {
  if (!counted) return el(".rate.quiet", "no run counts");
  const spread = `${percent(interval[0])}–${percent(interval[1])}`;
  return el(
    ".rate",
    { title: `${passed} of ${counted} passed; 95% interval ${spread}` },
    el(".figures", el("b", `${passed}/${counted}`), el("span.quiet", spread)),
    gauge({ value: passed / counted, range: interval, tone }),
  );
}

function metricGauge(metric, missed) {
  const [low, high] = BOUNDS[metric.scale];
  const share = (score) => Math.min(1, Math.max(0, (score - low) / (high - low)));
  const gated = metric.threshold != null;
  return gauge({
    value: share(metric.score),
    range: metric.range?.map(share),
    limit: gated ? share(metric.threshold) : null,
    tone: missed ? "bad" : gated ? "good" : "info",
  });
}

function thresholdText({ threshold, scale, lower_is_better }) {
  if (threshold == null) return lower_is_better ? "lower is better" : "no threshold";
  return scale === "yes/no" ? "must be yes" : `must be ${lower_is_better ? "≤" : "≥"} ${threshold}`;
}

/** One cell for each run. A grid is one stop for the Tab key, and the arrow keys move within it. */
function runGrid(runs, current, addressOf = (run) => address(run.link)) {
  const cells = runs.map((run) => {
    const { sign, tone } = OUTCOMES[run.outcome];
    const label = `${runName(run)}: ${run.outcome}${run.replaced ? ", replaced" : run.repeat ? ", a repeat" : ""}`;
    const attributes = {
      href: addressOf(run),
      title: [label, run.check ?? run.reason].filter(Boolean).join("\n"),
      "aria-label": label,
      "aria-current": run === current && "page",
      tabindex: run === (current ?? runs[0]) ? 0 : -1,
    };
    return el(`a.cell.${tone}${isFinal(run) ? "" : ".replaced"}`, attributes, sign);
  });
  return el(".grid", { role: "group", "aria-label": "Runs", onkeydown: moveInGrid, onfocusin: moveTabStop }, cells);
}

function moveTabStop({ target, currentTarget: grid }) {
  grid.querySelector("[tabindex='0']").tabIndex = -1;
  target.tabIndex = 0;
}

function moveInGrid(event) {
  const { previousElementSibling: ArrowLeft, nextElementSibling: ArrowRight, parentElement: grid } = event.target;
  const next = { ArrowLeft, ArrowRight, Home: grid.firstChild, End: grid.lastChild }[event.key];
  if (next === undefined || event.altKey || event.metaKey) return;
  event.preventDefault();
  next?.focus();
}
