// The list of skills, and all about one of them.

import { badge, card, count, empty, fill, findings, h, json, load, plural, prose, tabs } from "./dom.js";
import { typeOf } from "./form.js";
import { ask, catalogue, link, session } from "./session.js";

const PROVIDERS = {
  openai: "OpenAI Chat",
  "openai-responses": "Responses",
  anthropic: "Anthropic",
  gemini: "Gemini",
  bedrock: "Bedrock",
  mcp: "MCP",
};
const AT_ONCE = 100;
const kept = { search: "", provider: "openai", strict: false };

export async function catalogueView(parameters) {
  const { skills, findings: general } = await catalogue();
  for (const skill of skills) skill.text = `${skill.name} ${skill.description} ${skill.words}`.toLowerCase();
  const [list, tally, detail] = [h(".list"), h("p.quiet.tally"), h(".detail")];
  const search = h("input", {
    type: "search",
    placeholder: "Search skills",
    "aria-label": "Search skills",
    oninput: filter,
  });
  const element = h(".catalogue", h("aside", h(".search", search, tally), list), detail);
  let chosen;

  function row(skill) {
    const current = skill === chosen && "true";
    const element = h(
      `a.row${skill.hidden ? ".dimmed" : ""}`,
      { href: link("catalogue", { skill: skill.name, version: skill.version }), "aria-current": current },
      h(
        ".line",
        h("b.name", skill.name),
        h("span.quiet", skill.version),
        h("span.grow"),
        skill.problems > 0 && badge(skill.problems, "warning"),
        effect(skill.effects),
      ),
      h("p.quiet.clipped", skill.description.split("\n")[0]),
    );
    return (skill.row = element);
  }

  // Rows are made as they come into view, so that thousands of skills cost no more than a hundred.
  function extend(rest) {
    list.append(...rest.slice(0, AT_ONCE).map(row));
    if (rest.length <= AT_ONCE) return;
    const watcher = new IntersectionObserver(
      ([last]) => last.isIntersecting && (watcher.disconnect(), extend(rest.slice(AT_ONCE))),
    );
    watcher.observe(list.lastChild);
  }

  function filter() {
    const words = (kept.search = search.value).toLowerCase().split(/\s+/).filter(Boolean);
    const inName = (skill) => words.filter((word) => skill.name.toLowerCase().includes(word)).length;
    const found = skills.filter((skill) => words.every((word) => skill.text.includes(word)));
    found.sort((a, b) => inName(b) - inName(a));
    const tokens = found.reduce((sum, skill) => sum + (skill.hidden ? 0 : skill.tokens), 0);
    fill(tally, `${plural(found.length, "skill")} · ${count(tokens)} tokens for ${session.agent}`);
    fill(list, found.length === 0 && empty("No skill matches.")).scrollTop = 0;
    extend(found);
  }

  function update({ skill: name, version }) {
    chosen?.row?.removeAttribute("aria-current");
    const named = skills.filter((skill) => skill.name === (name ?? skills[0]?.name));
    chosen = named.find((skill) => skill.version === version) ?? named.find((skill) => !skill.hidden) ?? named.at(-1);
    chosen?.row?.setAttribute("aria-current", "true");
    element.classList.toggle("has-choice", name != null);
    load(detail, async () => [
      h("a.back", { href: "#catalogue" }, "← All skills"),
      name == null && general.length > 0 && card("About the whole list", findings(general)),
      chosen ? await describe(chosen, named) : empty(name ? "There is no such skill." : "This program has no skills."),
    ]);
  }

  search.value = kept.search;
  filter();
  update(parameters);
  return { element, update };
}

function effect({ read_only, destructive }) {
  return read_only ? badge("read", "good") : destructive ? badge("destructive", "error") : badge("write", "note");
}

async function describe(skill, versions) {
  const { name, version } = skill;
  const { spec, location, findings: found } = await ask("skill", { name, version });
  const flags = {
    ...spec.effects,
    ...spec.handling,
    confirm: spec.access?.confirm,
    read_only: false,
    destructive: false,
  };
  const facts = [
    ["Source", location && h("code", `${location.file}:${location.line}`)],
    ["Cost", plural(skill.tokens, "token")],
    ["Scopes", spec.access?.scopes?.map((scope) => h("code", scope)) ?? "None"],
    ["Only for", spec.access?.agents?.join(", ")],
    ["Not for", spec.access?.deny_agents?.join(", ")],
    ["Redacts", spec.redactions?.map(({ path }) => h("code", path))],
    [
      "Versions",
      versions.length > 1 &&
        versions.map(({ version }) => h("a", { href: link("catalogue", { skill: name, version }) }, version)),
    ],
  ];
  return [
    h(
      ".heading",
      h("h2.name", name),
      badge(version),
      effect(spec.effects),
      Object.keys(flags)
        .filter((flag) => flags[flag])
        .map((flag) => badge(flag.replace("_", " "))),
      h("span.grow"),
      session.about.has_records && h("a.button", { href: link("usage", { skill: name }) }, "Usage"),
      h("a.button.primary", { href: link("playground", { skill: name }) }, "Try it"),
    ),
    h("p.description", spec.description),
    skill.hidden && h("p.notice", prose(`The agent \`${session.agent}\` does not get this: ${skill.hidden}.`)),
    h(
      "dl.facts",
      facts.map(([term, value]) => value && h("", h("dt", term), h("dd", value))),
    ),
    found.length > 0 && card("Findings", findings(found)),
    h(".columns", h(".stack", parameters(spec), guidance(spec)), sent(skill)),
  ];
}

function parameters({ parameters: { properties = {}, required = [] }, parameter_rules: rules = {} }) {
  const item = ([name, schema]) => {
    const { secret, scope } = (Object.hasOwn(rules, name) && rules[name]) || {};
    const marks = [
      required.includes(name) && badge("required"),
      secret && badge("secret", "warning"),
      scope && badge(scope, "note"),
    ];
    return h(
      "li",
      h(".line", h("b.name", name), h("span.quiet", typeOf(schema)), marks),
      schema.description && h("p.quiet", schema.description),
    );
  };
  const all = Object.entries(properties);
  return card("Parameters", all.length ? h("ul.items", all.map(item)) : empty("It takes none."));
}

function guidance(spec) {
  const related = (kind) =>
    spec.relations
      ?.filter((relation) => relation.kind === kind)
      .map(({ skill }) => h("a.name", { href: link("catalogue", { skill }) }, skill));
  const quoted = (text) => `“${text}”`;
  const groups = [
    ["Use when", spec.when],
    ["Do not use when", spec.not_when],
    ["Examples", spec.examples?.map(({ utterance }) => quoted(utterance))],
    ["Not for", spec.counter_examples?.map(quoted)],
    ["Keywords", spec.keywords && [spec.keywords.join(", ")]],
    ["Call first", related("requires")],
    ["Pairs with", related("pairs_with")],
    ["Preferred over", related("prefer_over")],
  ].filter(([, lines]) => lines?.length);
  return (
    groups.length > 0 &&
    card(
      "Guidance",
      h(
        "ul.items",
        groups.map(([title, lines]) =>
          h(
            "li",
            h("p.quiet", title),
            lines.map((line) => h("p", line)),
          ),
        ),
      ),
    )
  );
}

function sent({ name, version }) {
  const body = h(".sent");
  const strict = h("input", {
    type: "checkbox",
    checked: kept.strict,
    onchange: () => show({ strict: strict.checked }),
  });
  function show(change) {
    Object.assign(kept, change);
    strict.disabled = ["gemini", "mcp"].includes(kept.provider);
    load(body, async () => {
      const {
        tool,
        tokens,
        is_offered,
        findings: found,
      } = await ask("sent", { name, version, agent: session.agent, provider: kept.provider, strict: kept.strict });
      const copy = h("button", { onclick: () => navigator.clipboard.writeText(tool) }, "Copy");
      const note = `${plural(tokens ?? 0, "token")}, ${is_offered ? `in the list of ${session.agent}` : "as declared"}`;
      return [findings(found), tool && [json(tool), h(".line", h("span.quiet.grow", note), copy)]];
    });
  }
  show();
  return card(
    [h("span.grow", "What the provider is sent"), h("label.check", strict, "Strict")],
    tabs(PROVIDERS, kept.provider, (provider) => show({ provider })),
    body,
  );
}
