// The reader's place in each view, so that Back, a reload and the way back to the overview all keep it.

const page = document.getElementById("page");
const memory = { places: {}, overview: address(""), ...tolerated(() => JSON.parse(sessionStorage[location.pathname])) };
let shownAddress;

/** Sandboxed frames refuse storage and the history, and Safari limits the latter's rate. The page works without. */
function tolerated(action) {
  try {
    return action();
  } catch {
    return null;
  }
}

/** Keep the address in step with the page, without adding to the history. */
function noteAddress(hash) {
  shownAddress = hash || address("");
  if (shownAddress.startsWith("#?")) memory.overview = shownAddress;
  tolerated(() => history.replaceState({ visited: true }, "", hash || undefined));
}

// A view is drawn the same each time, so its elements are known by their positions.
const folds = () => [...page.querySelectorAll("details")];
const focusables = () => [...page.querySelectorAll("a, button, input, select, summary, [tabindex]")];

function notePlace() {
  const open = folds().flatMap((fold, position) => (fold.open ? position : []));
  memory.places[shownAddress] = { scroll: scrollY, open, focus: focusables().indexOf(document.activeElement) };
  tolerated(() => (sessionStorage[location.pathname] = JSON.stringify(memory)));
}

/** False where this view has not been read before. */
function restorePlace() {
  const place = memory.places[shownAddress];
  if (!place) return false;
  folds().forEach((fold, position) => (fold.open = place.open.includes(position)));
  focusables()[place.focus]?.focus({ preventScroll: true });
  scrollTo(0, place.scroll);
  return true;
}
