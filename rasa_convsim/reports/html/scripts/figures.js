// The overview's cards of figures. Each is left out where the suite has nothing for it.

function breakdownCard({ name, rates }) {
  const row = (rate) => {
    const runs = el("a", { dir: "auto", href: address("", { label: `${name}: ${rate.value}` }) }, rate.value);
    return el("li.measure", runs, passRate(rate, "info"));
  };
  return card(`By ${name}`, "over all scenarios", firstFew("ul.rows", rates, 8, row));
}

function metricsCard() {
  const row = (metric) => {
    const [, top] = BOUNDS[metric.scale];
    const mean = metric.scale === "yes/no" ? `${percent(metric.score)} yes` : `${number(metric.score)}/${top}`;
    const runs = plural(metric.runs, "run");
    const standing = metric.missed ? el("span.tinted.bad", `✕ missed in ${metric.missed} of ${runs}`) : runs;
    return el(
      "li.measure",
      el("", words("", spaced(metric.name)), el(".quiet", standing)),
      el(".rate", el(".figures", el("b", mean), el("span.quiet", thresholdText(metric))), metricGauge(metric, metric.missed)),
    );
  };
  return suite.metrics.length > 0 && card("Metrics", "mean and range", firstFew("ul.rows", suite.metrics, 6, row));
}

function replyTimesCard() {
  if (!suite.replyTimes) return null;
  const { bins, median, p95, slowest } = suite.replyTimes;
  const most = Math.max(...bins.map(([, count]) => count));
  const row = ([from, count]) =>
    el("li", el("span.quiet", `from ${duration(from)}`), el(".bar", { "--share": count / most }), number(count));
  return card(
    "Reply times",
    `median ${duration(median)}, 95% within ${duration(p95)}`,
    el("ul.histogram", bins.map(row)),
    el("a.foot", { href: address(slowest.link, { turn: slowest.turn }) }, `Slowest reply: ${duration(slowest.ms)}`),
  );
}

function billCard() {
  if (!suite.bill.llm_calls) return null;
  const cells = (share) => [number(share.llm_calls), number(share.tokens), dollars(share.cost_usd)];
  const row = (name, share) => el("tr", el("th", { scope: "row" }, name), cells(share).map((text) => el("td", text)));
  return card(
    "Bill",
    "without the assistant's own models",
    el(
      "table.bill",
      el("thead", el("tr", ["Role", "Calls", "Tokens", "Cost"].map((text) => el("th", text)))),
      el("tbody", suite.bill.shares.map((share) => row(share.role, share))),
      el("tfoot", row("total", suite.bill)),
    ),
  );
}

function coverageCard() {
  const row = ({ kind, reached, missed, unfinished }) => {
    const names = (title, list) => list.length > 0 && el(".tags", el("span.quiet", title), list.map(tag));
    const all = reached.length + missed.length;
    const summary = el("summary", spaced(kind), el("b", `${reached.length}/${all}`));
    const bar = el(".track", el(".bar", { "--share": all ? reached.length / all : 0 }));
    const lists = [names("Missed", missed), names("Never finished", unfinished), names("Reached", reached)];
    return el("li.coverage", el("details", summary, ...lists), bar);
  };
  return suite.coverage.length > 0 && card("Coverage", "reached by any run", el("ul.rows", suite.coverage.map(row)));
}
