// The first page: the verdict, then what failed, then everything else.

const GATES = { 0: OUTCOMES.passed, 1: OUTCOMES.failed };

const warningBox = (text) => el(".remark.warn", sign(OUTCOMES.error), words("", text));

function verdict(look, tally) {
  return el(".verdict", sign(look), el("", el("h1", { tabindex: -1 }, suite.verdict), el("p", tally), el("p.quiet", suite.about.join(" · "))));
}

function headline() {
  const { bill, replyTimes, notMade } = suite;
  const figure = (value, meaning) => el(".figure", el("b", value), el("span.quiet", meaning));
  const byOutcome = grouped(finalRuns, (run) => run.outcome);
  const count = (outcome) => byOutcome.get(outcome)?.length ?? 0;
  const planned = finalRuns.length + notMade;
  const share = ([outcome, { tone }]) => count(outcome) > 0 && el(`.${tone}`, { "--share": count(outcome), title: `${count(outcome)} ${outcome}` });
  const look = suite.shard && !suite.exitCode ? { sign: "✓", tone: "idle" } : (GATES[suite.exitCode] ?? OUTCOMES.error);
  return el(
    "section.card.headline",
    verdict(look, suite.tally),
    el(
      ".key-figures",
      planned > 0 && figure(`${number(count("passed"))} of ${number(planned)}`, "runs passed"),
      count("error") > 0 && figure(number(count("error")), "ended in an error"),
      notMade > 0 && figure(number(notMade), `of ${plural(planned, "planned run")} not made`),
      replyTimes && figure(duration(replyTimes.median), "median reply"),
      figure(bill.llm_calls ? dollars(bill.cost_usd) : "$0", plural(bill.llm_calls, "LLM call")),
    ),
    el(".shares", { "aria-hidden": "true" }, Object.entries(OUTCOMES).map(share), notMade > 0 && el(".not-made", { "--share": notMade })),
    suite.warnings.map(warningBox),
    suite.notes.length > 0 && el("ul.notes", suite.notes.map((note) => words("li", note))),
  );
}

function findingRow({ look, title, message, runs, filter }) {
  const slugs = [...new Set(runs.map((run) => run.slug))];
  const where = slugs.length > 2 ? plural(slugs.length, "scenario") : slugs.join(", ");
  return el(
    "li.cause",
    sign(look),
    el("", el("a.name", { dir: "auto", href: runs[0] && address(runs[0].link) }, title), words("", message), words(".quiet", `in ${where}`)),
    el("a.button", { href: address("", filter) }, plural(runs.length, "run")),
  );
}

/** Failures by their cause, then runs that ended some other way than passing, then warnings. */
function findings() {
  const failed = suite.causes.map((cause, index) => ({
    look: OUTCOMES.failed,
    title: cause.check,
    message: cause.message,
    runs: cause.scenarios.flatMap((slug) => runsBySlug.get(slug) ?? []).filter((run) => hasCause(run, cause)),
    filter: { cause: index },
  }));
  const titles = {
    exhausted: "The turn budget ran out",
    error: "An error left the run undecided",
    invalid: "The simulated user broke its role or left a check untested",
  };
  const troubled = Object.entries(titles).map(([outcome, title]) => {
    const runs = finalRuns.filter((run) => run.outcome === outcome);
    return { look: OUTCOMES[outcome], title, message: runs[0]?.reason, runs, filter: { outcome } };
  });
  const warnings = finalRuns.flatMap((run) => run.warnings.map((check) => ({ check, run })));
  const warned = [...grouped(warnings, (each) => each.check)].map(([check, group]) => ({
    look: OUTCOMES.error,
    title: `Warning: ${check}`,
    message: detailsOf(group[0].run).warnings.find((each) => each.check === check).message,
    runs: group.map((each) => each.run),
    filter: { warning: check },
  }));
  return [...failed, ...troubled, ...warned].filter((finding) => finding.runs.length);
}

function overview(parameters) {
  const found = findings();
  const list = scenariosCard(parameters);
  const figures = [suite.breakdown.map(breakdownCard), metricsCard(), replyTimesCard(), coverageCard(), billCard()];
  return {
    title: suite.name,
    content: [
      headline(),
      el(
        ".columns",
        el(".stack", behaviourCard(), baselineCard(), found.length > 0 && card("Findings", "grouped by cause", firstFew("ul.rows", found, 5, findingRow)), list),
        el(".stack", figures),
      ),
    ],
    shown: () => String(parameters) && list.scrollIntoView(),
    keys: { "/": () => list.querySelector("input").focus() },
  };
}
