// The overview's cards on the baseline: how each scenario's verdict stands to it, and what the assistant does otherwise.

const CHANGES = {
  regressed: { sign: "↓", tone: "bad" },
  new_failure: { sign: "✕", tone: "bad" },
  undecided: { sign: "?", tone: "warn" },
  within_chance: { sign: "≈", tone: "idle" },
  improved: { sign: "↑", tone: "good" },
  fixed: { sign: "↑", tone: "good" },
  changed: { sign: "≠", tone: "info" },
  new: { sign: "+", tone: "info" },
  gone: { sign: "–", tone: "idle" },
};

function baselineCard() {
  if (suite.baseline == null) return null;
  const notable = Object.keys(CHANGES).flatMap((kind) => suite.changes.filter((change) => change.kind === kind));
  const rate = (each) => (each ? `${each.passed}/${each.counted}` : "none");
  const row = (change) =>
    el(
      "li.change",
      badge(CHANGES[change.kind], change.kind.replace("_", " ")),
      el("", scenarioLink(scenarios.get(change.slug)?.name ?? change.slug, runsBySlug.get(change.slug)), words(".quiet", change.message)),
      el("b", `${rate(change.before)} → ${rate(change.after)}`),
    );
  return card(
    "Change from the baseline",
    `${suite.changes.length - notable.length} unchanged since ${suite.baseline}`,
    firstFew("ul.rows", notable, 5, row),
  );
}

/** The two sides of a difference, each under its name. */
function differenceBox({ before, after }, names) {
  const side = (text, name, tone) => el(`.${tone}`, el(".caption", name), words("", text) ?? el("i.quiet", "nothing"));
  return el(".difference", side(before, names[0], "idle"), side(after, names[1], "warn"));
}

function behaviourRow({ title, place, example, runs }) {
  const beside = ({ link, beside, turn }) => address(runsByLink.get(link)?.link ?? link, { beside, turn });
  const conversation = (each) => el("li", el("a", { dir: "auto", href: beside(each) }, `${each.link}, turn ${each.turn}`));
  return el(
    "li.behaviour",
    el("", el("a.name", { dir: "auto", href: beside(runs[0]) }, title), words(".quiet", place)),
    example.user && words("", `After "${example.user}":`, 200),
    differenceBox(example.difference, ["Before", "Now"]),
    firstFew("ul.conversations", runs, 3, conversation),
  );
}

function behaviourCard() {
  if (!suite.diff) return null;
  const { headline, changes, changedFiles } = suite.diff;
  const files = el("details.more", el("summary", `${plural(changedFiles.length, "file")} changed`), el(".tags.foot", changedFiles.map(tag)));
  return card("Behaviour against the baseline", headline, firstFew("ul.rows", changes, 5, behaviourRow), changedFiles.length > 0 && files);
}
