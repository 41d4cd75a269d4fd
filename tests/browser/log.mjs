// A made-up day of audit records for the shop's skills, the same on every run but for its date.

let seed = 10;
const random = () => (seed = (seed * 16807) % 2147483647) / 2147483647;
const pick = (items) => items[Math.floor(random() ** 2 * items.length)];
const SKILLS = [
  ["order_get", 900],
  ["shipment_track", 42000],
  ["order_search", 3100],
  ["points_balance", 600],
  ["order_cancel", 15000],
  ["order_readdress", 8000],
];

export function day(extras = []) {
  const [records, end] = [[], Math.floor(Date.now() / 36e5) * 36e5];
  const start = end - 24 * 36e5;
  function call(time, conversation, [skill, latency], more = {}) {
    const isNew = skill === "order_search" && time > start + 13 * 36e5 && random() < 0.5;
    records.push({
      format_version: 1,
      id: String(records.length),
      kind: "call",
      time: new Date(time).toISOString(),
      agent: conversation % 5 ? "support" : "analyst",
      conversation: `c-${conversation}`,
      skill,
      version: isNew ? "2.0.0" : "1.0.0",
      arguments: { order_id: `2026A${1000 + (records.length % 9000)}` },
      ran: more.class !== "arguments",
      summary: '{"status":"in_transit"}',
      latency_us: Math.round((isNew ? latency / 3 : latency) * Math.exp(2.2 * random() ** 4)),
      ...more,
    });
  }
  const failure = (kind, reason, summary) => ({ class: kind, reason, summary });
  for (let time = start, conversation = 0; time < end - 6e4; conversation++) {
    const hour = (time - start) / 36e5;
    time += (random() * 12000) / (1.25 - Math.cos((hour / 24) * 2 * Math.PI));
    const [skill, luck] = [pick(SKILLS), random()];
    if (skill[0] === "shipment_track" && hour > 15 && hour < 16 && luck < 0.6)
      call(time, conversation, skill, {
        ...failure("internal", "timed_out", "The service timed out."),
        latency_us: 5e6,
      });
    else if (luck < 0.03)
      call(time, conversation, skill, {
        ...failure("arguments", "invalid_arguments", "It did not run."),
        faults: [["invalid", skill[0] === "order_search" ? "status" : "order_id"]],
      });
    else if (luck < 0.045)
      (call(time, conversation, SKILLS[0], failure("business", "rejected", "Not done: there is no such order.")),
        call(time + 900, conversation, SKILLS[2]));
    else if (luck < 0.048)
      (call(time, conversation, ["get_order", 20], {
        ...failure("arguments", "unknown_skill", "There is no such tool."),
        version: undefined,
      }),
        call(time + 900, conversation, SKILLS[0]));
    else if (luck < 0.049)
      for (let turn = 0; turn < 6; turn++)
        call(time + turn * 900, conversation, SKILLS[1], { arguments: { order_id: "2026A0001" } });
    else
      call(
        time,
        conversation,
        skill,
        luck > 0.9
          ? {
              repairs: [
                skill[0] === "order_search"
                  ? { kind: "text_to_number", path: "limit" }
                  : { kind: "key_spelling", path: "order_id" },
              ],
            }
          : {},
      );
  }
  for (let index = 0; index < 240; index++) call(start + 6.2 * 36e5 + index * 500, 1e6 + index, SKILLS[3]);
  for (const extra of extras) call(end - 1000, 2e6, SKILLS[0], extra);
  return records.map((record) => JSON.stringify(record) + "\n").join("");
}
