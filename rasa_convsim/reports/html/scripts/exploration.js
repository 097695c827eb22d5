// The first page of what `explore` found. Its conversations are unrelated, so nothing here is a pass rate.

/** A conversation that is kept only because it reached something new. Its outcome decides nothing. */
const isOnlyCoverage = (run) => suite.exploration != null && !scenarios.has(run.slug);

function findingsCard({ title, look, findings }) {
  const row = ({ name, sentence, slug, steps, notes, fields }) => {
    const [run] = runsBySlug.get(slug) ?? [];
    const said = el("ol.tags", steps.map((step) => words("li.tag", step, 200)));
    const text = [el("a.name", { dir: "auto", href: run && address(run.link) }, sentence), el("code.quiet", name), said];
    return el("li.check.found", sign(OUTCOMES[look]), el("", text, notes.map((note) => words(".tinted.warn", note)), fields.map((each) => command(...each))));
  };
  return card(title, null, el("ul.rows", findings.map(row)));
}

function conversationsCard() {
  const runs = suite.runs.filter(isOnlyCoverage);
  const row = (run) => {
    const said = detailsOf(run).turns.flatMap((turn) => turn.user?.text.slice(0, 60) ?? []);
    return el("li", el("a", { dir: "auto", href: address(run.link) }, said.join(" › ") || runName(run)));
  };
  return runs.length > 0 && card("Conversations", "those that reached something new", firstFew("ul.rows", runs, 5, row));
}

function explorationView() {
  const { tasks, groups, sections } = suite.exploration;
  const section = ([title, entries]) => card(title, null, firstFew("ul.rows", entries, 8, (entry) => words("li", entry)));
  return {
    title: suite.name,
    content: [
      el("section.card.headline", verdict(GATES[suite.exitCode] ?? OUTCOMES.error, tasks), suite.warnings.map(warningBox)),
      el(".columns", el(".stack", groups.map(findingsCard), sections.map(section), conversationsCard()), el(".stack", coverageCard())),
    ],
    keys: {},
  };
}
