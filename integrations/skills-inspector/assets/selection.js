// Which skills a message selects, and which skills read alike.

import { badge, empty, h, load, marked, plural, prose } from "./dom.js";
import { ask, link, session } from "./session.js";

const MAX_PAIRS = 100;
let message = "";

const named = (skill) => h("a.name", { href: link("catalogue", { skill }) }, skill);

export async function selectionView() {
  const results = h(".stack");
  const input = h("textarea.message", {
    rows: 1,
    placeholder: "Type what a user might say",
    "aria-label": "A user's message",
    oninput: show,
  });
  function show() {
    message = input.value;
    load(results, async () => {
      if (!message.trim())
        return empty("The skills that the model would be offered appear as you type, with the words that picked them.");
      const skills = await ask("select", { agent: session.agent, message });
      const [picked, rest] = [true, false].map((isPicked) =>
        skills.filter((skill) => (skill.score > 0 || skill.brought_by != null) === isPicked),
      );
      return [
        picked.length
          ? h(
              "ol.card.picks",
              picked.map((skill) => pick(skill, picked[0].score)),
            )
          : empty("No skill matches."),
        rest.length > 0 &&
          h(
            "p.quiet.line.wrap",
            "With 20 skills or fewer, the rest are offered too:",
            rest.map(({ name }) => named(name)),
          ),
      ];
    });
  }
  input.value = message;
  show();
  requestAnimationFrame(() => input.focus());
  return { element: h(".page.narrow", input, results) };
}

function pick({ name, summary, score, brought_by, message }, best) {
  const meter = h(".meter", h("span", { style: { width: `${Math.min(100, (100 * score) / best)}%` } }));
  return h(
    "li",
    h(
      ".line.wrap",
      named(name),
      brought_by && badge(`comes with ${brought_by}`, "note"),
      h("span.grow"),
      meter,
      h("span.quiet.score", score.toFixed(2)),
    ),
    h("p.quiet.clipped", summary),
    message.length > 1 && h("p", marked(message)),
  );
}

export async function overlapsView() {
  const pairs = await ask("overlaps");
  const side = ({ name, text }) =>
    h(
      ".side",
      named(name),
      h("p.description", marked(text.map((piece, index) => (index ? piece : piece.trimStart())))),
    );
  const pair = ({ finding, sides }) =>
    h(
      "section.card",
      h("p", named(finding.skill), ": ", prose(finding.message)),
      h(".columns", sides.map(side)),
      h("p.quiet", prose(finding.help)),
    );
  const list = h(".stack");
  const more = h("button", { onclick: extend }, "Show more");
  function extend() {
    list.append(...pairs.slice(list.children.length, list.children.length + MAX_PAIRS).map(pair));
    more.hidden = list.children.length === pairs.length;
  }
  extend();
  const opening = pairs.length
    ? h("p.quiet", `${plural(pairs.length, "pair")} that a model could take for each other.`)
    : empty("No two skills read alike.");
  return { element: h(".page.narrow", opening, list, more) };
}
