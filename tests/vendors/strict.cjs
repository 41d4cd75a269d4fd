// OpenAI's own rewrite to strict mode must neither refuse nor change a schema that we call strict.
const assert = require("node:assert");
const { readFileSync } = require("node:fs");
const { toStrictJsonSchema } = require("openai/lib/transform");

// The rewrite lists `required` in the order of the properties, which means nothing.
const sorted = (schema) =>
  JSON.parse(JSON.stringify(schema), (key, value) => (key === "required" && Array.isArray(value) ? value.sort() : value));

let checked = 0;
for (const file of process.argv.slice(2)) {
  for (const { function: tool } of JSON.parse(readFileSync(file))) {
    if (!tool.strict) continue;
    assert.deepStrictEqual(sorted(toStrictJsonSchema(sorted(tool.parameters))), sorted(tool.parameters), tool.name);
    checked += 1;
  }
}
assert(checked > 0);
console.log(`${checked} strict schemas pass openai's toStrictJsonSchema`);
