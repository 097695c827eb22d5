// The embedded results, and the addresses within the page: "#run?turn=3&beside=run" and "#?q=words".

const suite = JSON.parse(document.getElementById("suite-data").textContent);
const runData = document.querySelectorAll(".run-data");
suite.runs.forEach((run, position) => (run.position = position));

const scenarios = new Map(suite.scenarios.map((scenario) => [scenario.slug, scenario]));
const runsBySlug = grouped(suite.runs, (run) => run.slug);
const runsByLink = new Map(suite.runs.map((run) => [decoded(run.link), run]));
const runAt = (link) => runsByLink.get(decoded(link));
/** Replaced attempts, and repeats that only confirm a failure, are in no figure. */
const isFinal = (run) => !run.replaced && !run.repeat;
const finalRuns = suite.runs.filter(isFinal);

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
  // A bare "#" would scroll to the top before the reader's place is noted.
  return link && !String(query) ? `#${link}` : `#${link}?${query}`;
}

function currentAddress() {
  const [link, ...query] = location.hash.slice(1).split("?");
  return { link: decoded(link), parameters: new URLSearchParams(query.join("?")) };
}

/** All that a search looks through, gathered on the first search. */
function searchText(run) {
  if (run.searchText === undefined) {
    const { turns, failures, warnings } = detailsOf(run);
    const shown = (parts) => parts?.map((part) => (part.title === undefined ? part : [part.title, part.payload, part.url]));
    const said = turns.map((turn) => [
      [turn.user?.text, turn.user?.payload],
      turn.replies.map((each) => [each.text, each.source, shown(each.parts), each.boxes?.map((box) => shown(box.parts))]),
      turn.facts.map((fact) => [fact.text, fact.note, fact.details?.map(([, content]) => content)]),
      turn.crashes?.map((crash) => [crash.text, crash.traceback]),
    ]);
    const found = [...failures, ...warnings].map((each) => [each.check, each.message]);
    run.searchText = searchable([run.variant, run.labels, run.reason, found, said].flat(Infinity).join("\n"));
  }
  return run.searchText;
}

/** Nobody types direction marks. */
const searchable = (text) => text.toLowerCase().replace(/\p{Bidi_Control}/gu, "");
