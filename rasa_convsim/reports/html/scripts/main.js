// Showing the view that the address names, and passing keys to it.

let view = null;
const firstPage = suite.exploration ? explorationView : overview;

function missing(link) {
  const back = el("a", { href: address("") }, "Overview");
  const text = el("p", "This report holds no run ", words("code", link), ". ", back);
  return { title: "No such run", content: el("section.card.inset", el("h1", { tabindex: -1 }, "No such run"), text), keys: {} };
}

function route(event) {
  const { link, parameters } = currentAddress();
  const isInGrid = document.activeElement?.matches(".run-header .cell");
  const scroll = scrollY;
  if (view) notePlace();
  // Back, Forward and reload come to an entry of the history that has been marked.
  const returns = history.state?.visited || (view && !view.isOverview && location.hash === memory.overview);
  noteAddress(location.hash);

  const run = runsByLink.get(link);
  view = { isOverview: !link, ...(run ? inspector(run, parameters) : link ? missing(link) : firstPage(parameters)) };
  document.title = `${view.title} · rasa-convsim`;
  fill(page, view.content);
  if (event) page.querySelector("h1").focus({ preventScroll: true });
  const cell = page.querySelector(".cell[aria-current]");
  cell?.scrollIntoView({ block: "nearest" });
  if (returns && restorePlace()) return;
  // Whoever goes through the runs in their grid stays with it.
  scrollTo(0, isInGrid && cell ? scroll : 0);
  if (isInGrid && cell) cell.focus();
  else view.shown?.();
}

function pressKey(event) {
  const taken = event.defaultPrevented || event.ctrlKey || event.metaKey || event.altKey;
  if (taken || event.target.closest("input, select") || !view.keys[event.key]) return;
  event.preventDefault();
  view.keys[event.key]();
}

function switchTheme() {
  const root = document.documentElement;
  root.dataset.theme = memory.theme = root.dataset.theme === "dark" ? "light" : "dark";
}

function followSystemTheme() {
  const dark = matchMedia("(prefers-color-scheme: dark)");
  const follow = () => (document.documentElement.dataset.theme = memory.theme ?? (dark.matches ? "dark" : "light"));
  dark.addEventListener("change", follow);
  follow();
}

history.scrollRestoration = "manual";
addEventListener("hashchange", route);
addEventListener("pagehide", notePlace);
addEventListener("keydown", pressKey);
document.getElementById("theme").addEventListener("click", switchTheme);
followSystemTheme();
route();
