// The list of scenarios with their runs, and its search and filters.

const FILTERS = ["q", "outcome", "label", "tag", "cause", "warning"];
const labelsOf = (run) => run.labels.map(([name, value]) => `${name}: ${value}`);
const hasCause = (run, cause) => !run.replaced && run.check === cause.check && cause.scenarios.includes(run.slug);
const worstFirst = Object.keys(VERDICTS).flatMap((verdict) =>
  suite.scenarios.filter((each) => each.verdict === verdict).sort((a, b) => a.passed * b.counted - b.passed * a.counted),
);

/** The runs of a scenario that the filter lets through; null where the scenario itself is left out. */
function matchingRuns(scenario, filter) {
  if (filter.tag && !scenario.tags.includes(filter.tag)) return null;
  const own = [scenario.name, scenario.slug, scenario.reason, ...scenario.tags].join("\n").toLowerCase();
  const sought = filter.q.toLowerCase().split(/\s+/).filter((word) => !own.includes(word));
  const cause = suite.causes[filter.cause];
  const runs = (runsBySlug.get(scenario.slug) ?? []).filter(
    (run) =>
      (!filter.outcome || (run.outcome === filter.outcome && !run.replaced)) &&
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
        scenario.flaky && el("span.tag.warn", times > 1 && chance > 0 ? `flaky: ${percent(chance)} chance of ${times} passes in a row` : "flaky"),
      ),
      words(".quiet", scenario.reason),
    ),
    passRate(scenario, VERDICTS[scenario.verdict].tone),
    runGrid(runs),
  );
}

function scenariosCard(parameters) {
  const filter = Object.fromEntries(FILTERS.map((key) => [key, parameters.get(key) ?? ""]));
  const list = el("ul.rows");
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
  const byOutcome = grouped(finalRuns, (run) => run.outcome);
  const toggles = Object.keys(OUTCOMES)
    .filter((outcome) => byOutcome.has(outcome))
    .map((outcome) => {
      const onclick = () => change({ outcome: filter.outcome === outcome ? "" : outcome });
      const count = el("span.quiet", number(byOutcome.get(outcome).length));
      return el("button", { type: "button", value: outcome, onclick }, sign(OUTCOMES[outcome]), outcome, " ", count);
    });
  const choice = (key, all, values) => {
    const options = [...new Set(values)].sort().map((value) => el("option", { value, selected: value === filter[key] }, value));
    const attributes = { "aria-label": all, onchange: (event) => change({ [key]: event.target.value }) };
    return options.length > 0 && el("select", attributes, el("option", { value: "" }, all), options);
  };

  function draw() {
    const shown = worstFirst.map((scenario) => ({ scenario, runs: matchingRuns(scenario, filter) })).filter((each) => each.runs);
    const runs = shown.flatMap((each) => each.runs).filter((run) => !run.replaced);
    const cause = suite.causes[filter.cause];
    toggles.forEach((toggle) => toggle.setAttribute("aria-pressed", toggle.value === filter.outcome));
    fill(list, shown.map(scenarioRow));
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
  return card("Scenarios", "passed runs, with 95% intervals", el(".toolbar", search, toggles, variants, tags), status, list);
}
