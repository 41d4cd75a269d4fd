// Calling a skill, and seeing what a model would.

import { badge, card, dialog, duration, empty, fill, h, json, load, plural, prose, spaced, tabs } from "./dom.js";
import { fields } from "./form.js";
import { ask, catalogue, go, link, session } from "./session.js";

const REPAIRS = {
  no_arguments: "nothing was read as no arguments",
  code_fence: "a code fence was taken off",
  python_literal: "Python's literals were read as JSON",
  trailing_comma: "a trailing comma was dropped",
  comment: "a comment was dropped",
  bare_key: "a key had no quotes",
  raw_newline: "a raw line break was escaped",
  decoded: "JSON in a string was decoded",
  text_to_number: "text became a number",
  float_to_integer: "a float became an integer",
  to_boolean: "it became a boolean",
  integer_to_text: "an integer became text",
  wrapped: "one value became a list",
  unwrapped: "a list of one became its value",
  key_spelling: "the key was spelt otherwise",
  value_spelling: "the value was spelt otherwise",
  blank_dropped: "a blank counted as absent",
  date: "the date was rewritten",
};

export async function playgroundView(parameters) {
  const { skills } = await catalogue();
  // One version for each name: the agent's, if it has one.
  const byName = new Map([...skills, ...skills.filter((skill) => !skill.hidden)].map((skill) => [skill.name, skill]));
  const { user, scopes } = session.about.agents.find(({ name }) => name === session.agent);
  const picker = h("input.name", {
    list: "skills",
    "aria-label": "Skill",
    placeholder: "Type a skill's name",
    onfocus: () => picker.select(),
  });
  picker.addEventListener("change", () => go("playground", { skill: picker.value }));
  const who = [
    `as \`${session.agent}\``,
    user && `for \`${user}\``,
    `with ${scopes.length ? scopes.map((scope) => `\`${scope}\``).join(" ") : "no scopes"}`,
  ];
  const body = h("");
  function update({ skill: name = skills.find((skill) => !skill.hidden)?.name }) {
    picker.value = name ?? "";
    load(body, async () => (byName.has(name) ? bench(byName.get(name)) : empty("There is no such skill.")));
  }
  update(parameters);
  const options = h(
    "datalist",
    { id: "skills" },
    [...byName.keys()].map((value) => h("option", { value })),
  );
  return {
    element: h(".page", h(".heading", picker, options, h("span.quiet", prose(who.filter(Boolean).join(" ")))), body),
    update,
  };
}

async function bench({ name, version, hidden }) {
  const { spec } = await ask("skill", { name, version });
  const form = fields(spec.parameters, "", spec.parameter_rules);
  const raw = h("textarea.code.raw", { "aria-label": "Arguments as text", spellcheck: "false", hidden: true });
  const answer = h(".answer", empty("Run the skill to see what the model would get."));
  let isEdited = false;
  raw.addEventListener("input", () => (isEdited = true));
  form.element.addEventListener("input", () => (isEdited = false));

  function switchTo(mode) {
    if (mode === "raw" && !isEdited) raw.value = form.read();
    [raw.hidden, form.element.hidden] = [mode !== "raw", mode === "raw"];
  }

  function use(example) {
    form.write(example.arguments);
    [raw.value, isEdited] = [JSON.stringify(example.arguments), false];
  }

  async function run(skill, text) {
    const call = { agent: session.agent, skill, arguments: text };
    await load(answer, async () => {
      let outcome = await ask("call", call);
      if (outcome.asks && !(await confirmed(call, outcome.asks, spec))) return empty("It was not run.");
      if (outcome.asks) outcome = await ask("call", { ...call, is_confirmed: true });
      for (const field of form.element.querySelectorAll(".field")) {
        const isOwn = (path) => path === field.dataset.path || path.startsWith(`${field.dataset.path}[`);
        field.classList.toggle("faulty", skill === name && outcome.faults.some(isOwn));
      }
      return told(
        outcome,
        (skill, values) => run(skill, JSON.stringify(values)),
        skill === "query_task_result" && JSON.parse(text).task_id,
      );
    });
  }

  const submit = (event) => {
    event.preventDefault();
    run(name, raw.hidden ? form.read() : raw.value);
  };
  const examples = spec.examples?.map((example) =>
    h("button.chip", { type: "button", onclick: () => use(example) }, `“${example.utterance}”`),
  );
  const input = card(
    [h("span.grow", "Arguments"), tabs({ form: "Form", raw: "Raw text" }, "form", switchTo)],
    examples && h(".line.wrap", h("span.quiet", "Fill from"), examples),
    form.element,
    raw,
    h(".line", h("button.primary", spec.effects.read_only ? "Run" : "Run…"), h("span.quiet", "Ctrl + Enter")),
  );
  return [
    h("p.description", spec.description, " ", h("a", { href: link("catalogue", { skill: name, version }) }, "Details")),
    hidden &&
      h(
        "p.notice",
        prose(`The agent \`${session.agent}\` does not get this: ${hidden}. You can see how it is refused.`),
      ),
    h(
      ".columns",
      h(
        "form",
        {
          onsubmit: submit,
          onkeydown: (event) => event.key === "Enter" && (event.ctrlKey || event.metaKey) && submit(event),
        },
        input,
      ),
      card("What the model gets", answer),
    ),
  ];
}

function confirmed(call, effects, spec) {
  const hasSecret = Object.values(spec.parameter_rules ?? {}).some((rules) => rules.secret);
  return new Promise((resolve) => {
    const question = dialog(
      "question",
      h(
        "form.stack",
        { method: "dialog" },
        h("h2", prose(`Run \`${call.skill}\` for real?`)),
        h("p", prose(`It runs as \`${call.agent}\`, on the program's own data.`)),
        h(
          ".line",
          effects.split(", ").map((effect) => badge(effect, "warning")),
        ),
        !hasSecret && h("pre", call.arguments),
        h(
          ".line",
          h("span.grow"),
          h("button", { autofocus: true }, "Cancel"),
          h("button.danger", { value: "yes" }, "Run it"),
        ),
      ),
    );
    question.addEventListener("close", () => resolve(question.returnValue === "yes"));
  });
}

function told(outcome, follow, polled) {
  const { text, repairs, reason, cause, handle } = outcome;
  const task = outcome.task ?? (text.startsWith('{"status":"running"') && polled);
  const media = ({ type, base64 }) =>
    h(type.startsWith("audio") ? "audio" : "img", { src: `data:${type};base64,${base64}`, controls: true, alt: type });
  const output = h(".output", h("pre", text));
  const indent = (mode) => fill(output, mode === "exact" ? h("pre", text) : json(text));
  const isJson = !reason && !handle && /^[{[].*[}\]]$/s.test(text);
  if (isJson) indent("indented");
  return [
    h(
      ".line.wrap",
      reason ? [badge(outcome.class, outcome.class), badge(spaced(reason))] : badge("succeeded", "good"),
      outcome.is_cached && badge("cached"),
      h(
        "span.quiet.grow",
        [outcome.version, duration(outcome.microseconds), plural(outcome.tokens, "token")].filter(Boolean).join(" · "),
      ),
      isJson && tabs({ indented: "Indented", exact: "Exact" }, "indented", indent),
    ),
    repairs.length > 0 &&
      h(
        "ul.findings.repairs",
        repairs.map(({ kind, path }) =>
          h("li", badge("repaired", "note"), h("p", path && [h("code", path), " "], REPAIRS[kind] ?? spaced(kind))),
        ),
      ),
    output,
    outcome.media.map(media),
    cause && h(".notice", h("p.quiet", "The cause, which the model is not told"), h("pre", cause)),
    handle && h("button", { onclick: () => follow("read_more", { handle }) }, "Read more"),
    task &&
      h(
        "button",
        { onclick: () => follow("query_task_result", { task_id: task, wait_seconds: 5 }) },
        "Ask for the result",
      ),
  ];
}
