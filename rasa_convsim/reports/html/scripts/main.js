// Showing the view that the address names, and passing keys to it.

let view = null;

function missing(link) {
  const back = el("a", { href: "#" }, "All scenarios");
  const text = el("p", "This report holds no run ", words("code", link), ". ", back);
  return { title: "No such run", content: el("section.card.inset", el("h1", { tabindex: -1 }, "No such run"), text), keys: {} };
}

function route(event) {
  const { link, parameters } = currentAddress();
  const leavesOverview = view?.isOverview && link;
  const returns = view && !view.isOverview && !link;
  if (leavesOverview) Object.assign(lastOverview, { address: new URL(event.oldURL).hash || "#", scroll: scrollY });

  const run = runsByLink.get(link);
  view = { isOverview: !link, ...(run ? inspector(run, parameters) : link ? missing(link) : overview(parameters)) };
  document.title = `${view.title} · rasa-convsim`;
  const page = fill(document.getElementById("page"), view.content);
  if (event) page.querySelector("h1").focus({ preventScroll: true });
  scrollTo(0, returns ? lastOverview.scroll : 0);
  if (!returns) view.shown?.();
}

function pressKey(event) {
  const taken = event.defaultPrevented || event.ctrlKey || event.metaKey || event.altKey;
  if (taken || event.target.closest("input, select, pre") || !view.keys[event.key]) return;
  event.preventDefault();
  view.keys[event.key]();
}

function switchTheme() {
  const root = document.documentElement;
  root.dataset.theme = root.dataset.theme === "dark" ? "light" : "dark";
}

function followSystemTheme() {
  const dark = matchMedia("(prefers-color-scheme: dark)");
  const follow = () => (document.documentElement.dataset.theme = dark.matches ? "dark" : "light");
  dark.addEventListener("change", follow);
  follow();
}

history.scrollRestoration = "manual";
addEventListener("hashchange", route);
addEventListener("keydown", pressKey);
document.getElementById("theme").addEventListener("click", switchTheme);
followSystemTheme();
route();
