// A form from a schema. It checks nothing: what is typed goes to the dispatcher, which is what is being tried.

import { h, select } from "./dom.js";

const own = (object, key) => (object && Object.hasOwn(object, key) ? object[key] : undefined);

function kindOf(schema) {
  const kinds = [schema.type ?? []].flat().filter((kind) => kind !== "null");
  return kinds.length === 1 ? kinds[0] : null;
}

/** Such as `integer, 1 to 50`. */
export function typeOf(schema) {
  const kind = schema.enum ? schema.enum.map((value) => JSON.stringify(value)).join(" | ") : kindOf(schema);
  const [least, most] = [schema.minimum, schema.maximum].map((bound) =>
    typeof bound === "number" && Math.abs(bound) < 2 ** 31 - 1 ? bound : null,
  );
  const range =
    least != null && most != null
      ? `${least} to ${most}`
      : least != null
        ? `from ${least}`
        : most != null && `up to ${most}`;
  const name = kind === "array" && schema.items ? `list of ${kindOf(schema.items) ?? "values"}` : (kind ?? "JSON");
  return [name, schema.format, schema.pattern, range].filter(Boolean).join(", ");
}

function isJson(text) {
  try {
    return (JSON.parse(text), true);
  } catch {
    return false;
  }
}

/** Each control gives its element, its JSON text or nothing, and a way to set it. */
function control(schema, path, { isRequired, isSecret }) {
  const kind = kindOf(schema);
  if (kind === "object" && Object.keys(schema.properties ?? {}).length)
    return fields(schema, `${path}.`, {}, isRequired);
  const attributes = { name: path, "aria-label": path, autocomplete: "off", spellcheck: "false" };
  const placeholder = schema.default === undefined ? null : `${JSON.stringify(schema.default)} by default`;
  const choices = schema.enum ?? (kind === "boolean" ? [true, false] : null);
  if (choices) {
    const element = select(
      attributes,
      [["", placeholder ?? "–"], ...choices.map((value) => [JSON.stringify(value), String(value)])],
      "",
    );
    return { element, read: () => element.value, write: (value) => (element.value = JSON.stringify(value) ?? "") };
  }
  const isText = kind === "string";
  const element = isSecret
    ? h("input", { ...attributes, type: "password" })
    : h(isText ? "textarea" : "textarea.code", { ...attributes, placeholder, rows: 1 });
  return {
    element,
    read: () =>
      element.value && (!isText && isJson(element.value) ? element.value.trim() : JSON.stringify(element.value)),
    write: (value) => (element.value = value == null ? "" : isText ? value : JSON.stringify(value)),
  };
}

/** A control cannot show `null`, `""` or `{}`, so it sends an example's until someone types in it. */
function keepingBlanks({ element, read, write }) {
  let blank = "";
  element.addEventListener("input", () => (blank = ""));
  return {
    element,
    read: () => blank || read(),
    write(value) {
      blank = ["null", '""', "{}"].find((text) => text === JSON.stringify(value)) ?? "";
      write(value);
    },
  };
}

export function fields(schema, prefix = "", rules = {}, isRequired = true) {
  const all = Object.entries(schema.properties ?? {}).map(([name, inner]) => {
    const needs = { isRequired: schema.required?.includes(name), isSecret: own(rules, name)?.secret };
    const { element, read, write } = keepingBlanks(control(inner, prefix + name, needs));
    const label = h(
      ".line",
      h("b.name", name),
      needs.isRequired && h("span.required", { title: "required" }, "*"),
      h("span.quiet.clipped", typeOf(inner)),
    );
    const help = inner.description && h("p.quiet", inner.description);
    return { name, read, write, element: h(".field", { "data-path": prefix + name }, label, help, element) };
  });
  return {
    element: h(
      ".fields",
      all.map(({ element }) => element),
    ),
    read() {
      const members = all.map(({ name, read }) => [name, read()]).filter(([, text]) => text);
      return members.length || isRequired
        ? `{${members.map(([name, text]) => `${JSON.stringify(name)}: ${text}`).join(", ")}}`
        : "";
    },
    write: (values) => all.forEach(({ name, write }) => write(own(values, name))),
  };
}
