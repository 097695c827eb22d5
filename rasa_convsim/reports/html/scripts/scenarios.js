// The list of scenarios with their runs, and its search and filters.

const FILTERS = ["q", "verdict", "outcome", "label", "tag", "cause", "warning"];
const labelsOf = (run) => run.labels.map(([name, value]) => `${name}: ${value}`);
const hasCause = (run, cause) => isFinal(run) && run.check === cause.check && cause.scenarios.includes(run.slug);
const worstFirst = Object.keys(VERDICTS).flatMap((verdict) =>
  suite.scenarios.filter((each) => each.verdict === verdict).sort((a, b) => a.passed * b.counted - b.passed * a.counted),
);

/** The groups of the headline's tally, in its words, and the flaky scenarios. */
const GROUPS = { failed: "failed", no_verdict: "without a verdict", known_failure: "known to fail", flaky: "flaky", skipped: "skipped", passed: "passed" };
const isIn = (group) => (scenario) => (group === "flaky" ? scenario.flaky : scenario.verdict === group);

/** The runs of a scenario that the filter lets through; null where the scenario itself is left out. */
function matchingRuns(scenario, filter) {
  if (filter.tag && !scenario.tags.includes(filter.tag)) return null;
  if (filter.verdict && !isIn(filter.verdict)(scenario)) return null;
  const own = searchable([scenario.name, scenario.slug, scenario.reason, ...scenario.tags].join("\n"));
  const sought = searchable(filter.q).split(/\s+/).filter((word) => !own.includes(word));
  const cause = suite.causes[filter.cause];
  const runs = (runsBySlug.get(scenario.slug) ?? []).filter(
    (run) =>
      (!filter.outcome || (run.outcome === filter.outcome && isFinal(run))) &&
      (!filter.label || labelsOf(run).includes(filter.label)) &&
      (!filter.warning || run.warnings.includes(filter.warning)) &&
      (!cause || hasCause(run, cause)) &&
      sought.every((word) => searchText(run).includes(word)),
  );
  const asksOfRuns = filter.outcome || filter.label || filter.warning || cause || sought.length;
  return runs.length || !asksOfRuns ? runs : null;
}

function scenarioRow({ scenario, runs }) {
  const [times, chance] = scenario.inARow ?? [];
  return el(
    "li.scenario",
    badge(VERDICTS[scenario.verdict], scenario.word),
    el(
      ".about",
      scenarioLink(scenario.name, runs),
      el(
        ".tags.quiet",
        words("span", scenario.slug),
        scenario.flaky && el("span.tag.warn", chance > 0 ? `flaky: ${percent(chance)} chance of ${times} passes in a row` : "flaky"),
      ),
      words(".quiet", scenario.reason),
    ),
    passRate(scenario, VERDICTS[scenario.verdict].tone),
    runGrid(runs),
  );
}

function scenariosCard(parameters) {
  const filter = Object.fromEntries(FILTERS.map((key) => [key, parameters.get(key) ?? ""]));
  const list = el("");
  const status = el(".status", { role: "status" });
  const change = (changes) => {
    Object.assign(filter, changes);
    noteAddress(address("", filter));
    draw();
  };

  const search = el("input", {
    type: "search",
    dir: "auto",
    value: filter.q,
    placeholder: "Search any name or message",
    "aria-label": "Search",
    oninput: () => change({ q: search.value }),
  });
  const toggles = Object.entries(GROUPS).flatMap(([group, word]) => {
    const count = suite.scenarios.filter(isIn(group)).length;
    const onclick = () => change({ verdict: filter.verdict === group ? "" : group });
    const look = VERDICTS[group] ?? { sign: "≈", tone: "warn" };
    return count ? el("button", { type: "button", value: group, onclick }, sign(look), `${number(count)} ${word}`) : [];
  });
  const choice = (key, all, values, name = (value) => value) => {
    const options = [...new Set(values)].sort().map((value) => el("option", { value, selected: value === filter[key] }, name(value)));
    const attributes = { "aria-label": all, onchange: (event) => change({ [key]: event.target.value }) };
    return options.length > 0 && el("select", attributes, el("option", { value: "" }, all), options);
  };

  function draw() {
    const shown = worstFirst.map((scenario) => ({ scenario, runs: matchingRuns(scenario, filter) })).filter((each) => each.runs);
    const runs = shown.flatMap((each) => each.runs).filter(isFinal);
    const cause = suite.causes[filter.cause];
    toggles.forEach((toggle) => toggle.setAttribute("aria-pressed", toggle.value === filter.verdict));
    fill(list, firstFew("ul.rows", shown, 100, scenarioRow));
    fill(
      status,
      Object.values(filter).some(Boolean) && [
        shown.length ? `${plural(runs.length, "run")} in ${plural(shown.length, "scenario")}` : "Nothing matches",
        cause && [" failed first on ", words("code", cause.check)],
        filter.warning && [" warned of ", words("code", filter.warning)],
        ". ",
        el("a", { href: "#?all" }, "Clear the filters"),
      ],
    );
  }

  draw();
  const tags = choice("tag", "All tags", suite.scenarios.flatMap((scenario) => scenario.tags));
  const variants = choice("label", "All variants", finalRuns.flatMap(labelsOf));
  const outcomes = choice("outcome", "All runs", finalRuns.map((run) => run.outcome), (outcome) => `Runs: ${outcome}`);
  return card("Scenarios", "passed runs, with 95% intervals", el(".toolbar", toggles), el(".toolbar", search, outcomes, variants, tags), status, list);
}
