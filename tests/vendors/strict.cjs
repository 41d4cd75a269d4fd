// OpenAI's own rewrite to strict mode must neither refuse nor change a schema that we call strict.
const assert = require("node:assert");
const { readFileSync } = require("node:fs");
const { toStrictJsonSchema } = require("openai/lib/transform");

let checked = 0;
for (const file of process.argv.slice(2)) {
  for (const { function: tool } of JSON.parse(readFileSync(file))) {
    if (!tool.strict) continue;
    assert.deepStrictEqual(toStrictJsonSchema(structuredClone(tool.parameters)), tool.parameters, tool.name);
    checked += 1;
  }
}
assert(checked > 0);
console.log(`${checked} strict schemas pass openai's toStrictJsonSchema`);
