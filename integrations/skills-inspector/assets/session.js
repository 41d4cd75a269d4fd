// The server, the chosen agent, and the address bar.

export const session = { about: null, agent: null };

// A number that JavaScript would round stays as its text.
const exact = (_, value, parsed) =>
  Number.isInteger(value) && !Number.isSafeInteger(value) && parsed ? JSON.rawJSON(parsed.source) : value;

export async function ask(name, body = {}) {
  const request = { method: "POST", headers: { "content-type": "application/json" }, body: JSON.stringify(body) };
  const response = await fetch(`api/${name}`, request).catch(() => {
    throw new Error("The program does not answer. If you started it again, open the address that it printed.");
  });
  const text = await response.text();
  if (!response.ok) throw new Error(text);
  return /\d{16}/.test(text) ? JSON.parse(text, exact) : JSON.parse(text);
}

export function link(view, parameters = {}) {
  const query = new URLSearchParams(Object.entries(parameters).filter(([, value]) => value != null && value !== ""));
  return `#${view}${query.size ? `?${query}` : ""}`;
}

export const go = (view, parameters) => (location.hash = link(view, parameters));

/** Every version of every skill, each with why this agent does not get it, if it does not. */
export async function catalogue() {
  const { skills, hidden, versions, findings } = await ask("catalogue", { agent: session.agent });
  const [reasons, chosen] = [hidden, versions].map((byName) => new Map(Object.entries(byName)));
  for (const skill of skills) {
    const version = chosen.get(skill.name) ?? skill.version;
    skill.hidden = reasons.get(skill.name) ?? (version === skill.version ? null : `it gets version ${version}`);
  }
  return { skills, findings };
}
