// The embedded results, and the addresses within the page: "#run?turn=3&beside=run" and "#?q=words".

const suite = JSON.parse(document.getElementById("suite-data").textContent);
const runData = document.querySelectorAll(".run-data");
suite.runs.forEach((run, position) => (run.position = position));

const scenarios = new Map(suite.scenarios.map((scenario) => [scenario.slug, scenario]));
const runsBySlug = grouped(suite.runs, (run) => run.slug);
const runsByLink = new Map(suite.runs.map((run) => [decoded(run.link), run]));
const finalRuns = suite.runs.filter((run) => !run.replaced);

/** Where the reader left the overview, so that coming back keeps the filters and the place. */
const lastOverview = { address: "#", scroll: 0 };

/** A run's transcript and checks, which stay unparsed until they are wanted. */
const detailsOf = (run) => JSON.parse(runData[run.position].textContent);

function runName(run) {
  const attempt = run.replaced || run.attempt > 1 ? `, attempt ${run.attempt}` : "";
  return `${run.variant} run ${run.index}${attempt}`.trim();
}

function decoded(text) {
  try {
    return decodeURIComponent(text);
  } catch {
    return text;
  }
}

function address(link, parameters = {}) {
  const query = new URLSearchParams(Object.entries(parameters).filter(([, value]) => value != null && value !== ""));
  return `#${link}${String(query) && `?${query}`}`;
}

function currentAddress() {
  const [link, ...query] = location.hash.slice(1).split("?");
  return { link: decoded(link), parameters: new URLSearchParams(query.join("?")) };
}

/** Keep the address in step with the page, without adding to the history. */
function noteAddress(hash) {
  try {
    history.replaceState(null, "", hash);
  } catch {
    // Sandboxed frames refuse this, and Safari limits its rate. The page works without it.
  }
}

/** All that a search looks through, gathered on the first search. */
function searchText(run) {
  if (run.searchText === undefined) {
    const { turns, failures, warnings } = detailsOf(run);
    const said = turns.map((turn) => [
      [turn.user?.text, turn.user?.button],
      [...turn.replies, ...turn.facts, ...(turn.crashes ?? [])].map((each) => [each.text, each.buttons, each.traceback]),
      turn.facts.map((fact) => fact.details?.map(([, content]) => content)),
    ]);
    const found = [...failures, ...warnings].map((each) => [each.check, each.message]);
    run.searchText = [run.variant, run.labels, run.reason, found, said].flat(Infinity).join("\n").toLowerCase();
  }
  return run.searchText;
}
