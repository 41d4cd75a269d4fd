// Elements, built from nodes and text. Nothing on this page is ever parsed as markup.

const present = (children) => children.flat(Infinity).filter((child) => child || child === 0);

function build(element, classes, children) {
  if (classes.length) element.classList.add(...classes);
  const hasAttributes = children[0]?.constructor === Object;
  for (const [name, value] of Object.entries(hasAttributes ? children.shift() : {})) {
    if (name.startsWith("on")) element.addEventListener(name.slice(2), value);
    else if (name === "style") Object.assign(element.style, value);
    else if (value != null && value !== false) element.setAttribute(name, value);
  }
  return fill(element, children);
}

/** `h("a.chip", { href }, "text")`. A child that is false, null or empty is left out. */
export function h(selector, ...children) {
  const [tag, ...classes] = selector.split(".");
  return build(document.createElement(tag || "div"), classes, children);
}

export function svg(selector, ...children) {
  const [tag, ...classes] = selector.split(".");
  return build(document.createElementNS("http://www.w3.org/2000/svg", tag), classes, children);
}

export function fill(element, ...children) {
  element.replaceChildren();
  for (const child of present(children)) element.append(child);
  return element;
}

const TOKENS = /"(?:[^"\\]|\\.)*"(\s*:)?|[{[]\s*[}\]]|[{}[\],]|[^\s"{}[\],]+/g;

/** Indents JSON without parsing it, so that its order and its numbers stay as they are. */
export function json(text) {
  const lines = [];
  let [depth, line] = [0, null];
  // Each line is a block, so that a long one wraps under its own indent.
  function write(...nodes) {
    if (!line) lines.push((line = h("", { style: { paddingLeft: `${2 * depth + 2}ch` } })));
    line.append(...nodes);
  }
  for (const [token, colon] of text.matchAll(TOKENS)) {
    if (token === "}" || token === "]") [depth, line] = [Math.max(depth - 1, 0), null];
    if (colon) write(h("span.key", token), " ");
    else write(/^[{}[\],]/.test(token) ? token : h(token[0] === '"' ? "span.string" : "span.literal", token));
    if (token === "{" || token === "[") [depth, line] = [depth + 1, null];
    else if (token === ",") line = null;
  }
  return h("pre.json", lines);
}

/** Every second piece is marked. */
export const marked = (pieces) => pieces.map((piece, index) => (index % 2 ? h("mark", piece) : piece));

/** Words in backticks are code. */
export const prose = (text) => text.split("`").map((piece, index) => (index % 2 ? h("code", piece) : piece));

export const card = (title, ...body) => h("section.card", h("h3", title), body);
export const empty = (...words) => h("p.empty", words);
export const badge = (text, tone = "plain") => h(`span.badge.${tone}`, text);

export function findings(all) {
  const item = ({ severity, code, message, help }) =>
    h("li", badge(code, severity), h("", h("p", prose(message)), help && h("p.quiet", prose(help))));
  return all.length > 0 && h("ul.findings", all.map(item));
}

/** A heading that starts with `>` has its column on the right. A row is its cells, and what a click does. */
export function table(headings, rows) {
  const side = (column) => (headings[column].startsWith(">") ? ".number" : "");
  const row = ([cells, open]) => {
    const actions = open && { tabindex: 0, onclick: open, onkeydown: (event) => event.key === "Enter" && open(event) };
    return h(
      "tr",
      actions,
      cells.map((cell, column) => h("td" + side(column), cell)),
    );
  };
  const head = headings.map((heading, column) => h("th" + side(column), heading.replace(">", "")));
  return h(".scroll", h("table", h("thead", h("tr", head)), h("tbody", rows.map(row))));
}

export function tabs(labels, chosen, choose) {
  const buttons = Object.entries(labels).map(([value, label]) =>
    h("button", { type: "button", "aria-pressed": String(value === chosen), onclick: () => pick(value) }, label),
  );
  function pick(value) {
    Object.keys(labels).forEach((own, index) => buttons[index].setAttribute("aria-pressed", own === value));
    choose(value);
  }
  return h(".tabs", buttons);
}

export function select(attributes, options, chosen) {
  const element = h(
    "select",
    attributes,
    options.map(([value, label]) => h("option", { value }, label)),
  );
  element.value = chosen;
  return element;
}

export function dialog(kind, ...body) {
  const element = h(`dialog.${kind}`, { onclose: () => element.remove() }, body);
  element.addEventListener("click", (event) => event.target === element && element.close());
  document.body.append(element);
  element.showModal();
  return element;
}

const turns = new WeakMap();

/** Fills an element once its content is ready, unless it has been asked for again since. */
export async function load(element, content) {
  const turn = Symbol();
  turns.set(element, turn);
  element.setAttribute("aria-busy", true);
  const nodes = await content().catch((error) => h("p.problem", { role: "alert" }, prose(error.message)));
  if (turns.get(element) !== turn) return;
  fill(element, nodes).removeAttribute("aria-busy");
}

export const count = (number) => number.toLocaleString("en");
export const plural = (number, noun) => `${count(number)} ${noun}${number === 1 ? "" : "s"}`;
export const spaced = (name) => name.replaceAll("_", " ");

export function duration(microseconds) {
  if (microseconds == null) return "–";
  const [size, unit] = [
    [60e6, "min"],
    [1e6, "s"],
    [1e3, "ms"],
  ].find(([size]) => microseconds >= size) ?? [1, "µs"];
  return `${Number((microseconds / size).toPrecision(3))} ${unit}`;
}

export function moment(time, withSeconds) {
  const parts = { month: "short", day: "numeric", hour: "2-digit", minute: "2-digit", hourCycle: "h23" };
  return new Date(time).toLocaleString("en", withSeconds ? { ...parts, second: "2-digit" } : parts);
}
