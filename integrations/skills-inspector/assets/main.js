// Shows the view that the address names.

import { catalogueView } from "./catalogue.js";
import { fill, h, load } from "./dom.js";
import { playgroundView } from "./playground.js";
import { overlapsView, selectionView } from "./selection.js";
import { ask, session } from "./session.js";
import { usageView } from "./usage.js";

// Each gives its element, and what to do when only the parameters change.
const VIEWS = new Map([
  ["catalogue", catalogueView],
  ["playground", playgroundView],
  ["selection", selectionView],
  ["overlaps", overlapsView],
  ["usage", usageView],
]);

const [main, agents] = ["main", "#agent"].map((selector) => document.querySelector(selector));
let shown = {};

function show() {
  const [asked, query] = location.hash.slice(1).split("?");
  const name = VIEWS.has(asked) ? asked : "catalogue";
  const parameters = () => Object.fromEntries(new URLSearchParams(query));
  document.querySelector("dialog")?.close();
  if (shown.name === name && shown.update) return shown.update(parameters());
  for (const tab of document.querySelectorAll("nav a")) tab.ariaCurrent = tab.hash === `#${name}` ? "page" : null;
  const view = (shown = { name });
  load(main, async () => {
    await introduce();
    const { element, update } = await VIEWS.get(name)(parameters());
    view.update = update;
    return element;
  });
}

async function introduce() {
  const about = (session.about = await ask("about"));
  session.agent = (about.agents.find(({ name }) => name === session.agent) ?? about.agents[0])?.name;
  document.title = `${about.title} · inspector`;
  fill(document.querySelector("#title"), about.title);
  fill(
    agents,
    about.agents.map(({ name }) => h("option", { value: name }, name)),
  ).value = session.agent;
}

agents.addEventListener("change", () => {
  session.agent = agents.value;
  shown = {};
  show();
});
addEventListener("hashchange", show);
show();
