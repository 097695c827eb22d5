// Building elements. Strings only ever become text nodes, so nothing that anyone said is read as markup.

/** An element from "tag.class.class", optional attributes, and children. Null and false are left out of both. */
function el(selector, ...children) {
  const [tag, ...classes] = selector.split(".");
  const node = document.createElement(tag || "div");
  node.classList.add(...classes);
  const attributes = children[0]?.constructor === Object ? children.shift() : {};
  for (const [name, value] of Object.entries(attributes)) {
    if (value == null || value === false) continue;
    if (name.startsWith("on")) node.addEventListener(name.slice(2), value);
    else if (name.startsWith("--")) node.style.setProperty(name, value);
    else node.setAttribute(name, value);
  }
  return fill(node, children);
}

function fill(node, ...children) {
  node.replaceChildren();
  for (const child of children.flat(Infinity)) if (child != null && child !== false && child !== "") node.append(child);
  return node;
}

/** Someone's own words, which run in their own direction. Nothing, where there are none. */
const words = (selector, text, most) => (text ? el(selector, { dir: "auto" }, shortened(text, most)) : null);

/** A long text with all but its start folded away. */
function shortened(text, most = 1200) {
  const characters = text.length > most ? [...text] : [];
  if (characters.length <= most) return text;
  const rest = characters.splice(Math.min(240, most / 2));
  return [characters.join(""), el("details.folded", el("summary", `${number(rest.length)} more characters`), rest.join(""))];
}

const number = (value) => value.toLocaleString("en", { maximumFractionDigits: 1 });
const plural = (count, noun) => `${number(count)} ${noun}${count === 1 ? "" : "s"}`;
const duration = (ms) => (ms < 1000 ? `${Math.round(ms)} ms` : `${number(ms / 1000)} s`);
const dollars = (cost) => (cost == null ? "price unknown" : `$${cost.toFixed(cost >= 0.1 ? 2 : 4)}`);
const spaced = (name) => name.replaceAll("_", " ");

/** Only all is 100%, and only none is 0%. */
function percent(share) {
  if (share > 0 && share < 0.01) return "<1%";
  return share > 0.99 && share < 1 ? ">99%" : `${Math.round(share * 100)}%`;
}

function grouped(items, keyOf) {
  const groups = new Map();
  for (const item of items) {
    const key = keyOf(item);
    if (!groups.has(key)) groups.set(key, []);
    groups.get(key).push(item);
  }
  return groups;
}
