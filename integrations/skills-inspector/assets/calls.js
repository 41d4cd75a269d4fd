// The drill-down: single calls, the latest first.

import { badge, count, dialog, duration, empty, h, json, load, moment, spaced } from "./dom.js";
import { ask } from "./session.js";

export function showCalls(title, asked) {
  const body = h(".stack");
  const drawer = dialog(
    "drawer",
    h(".stack", h(".heading", h("h2.grow", title), h("button", { onclick: () => drawer.close() }, "Close")), body),
  );
  const show = (skip) =>
    load(body, async () => {
      const { total, page, calls } = await ask("calls", { ...asked, skip });
      const turn = (label, to) => h("button", { disabled: to < 0 || to >= total, onclick: () => show(to) }, label);
      const place = `${count(skip + 1)} to ${count(Math.min(skip + page, total))} of ${count(total)}`;
      if (calls.length === 0)
        return empty(
          total ? "These records have gone from the source. Refresh the report." : "There are no such calls.",
        );
      return [
        h(".line", h("span.quiet.grow", place), turn("Later", skip - page), turn("Earlier", skip + page)),
        h(".calls", calls.map(call)),
      ];
    });
  show(0);
}

function call(texts) {
  const records = texts.map((text) => JSON.parse(text));
  const [first, last] = [records[0], records.at(-1)];
  const isUnfinished = last.kind === "start" || (last.kind === "call" && last.task && !last.class);
  const ending = last.class
    ? badge(spaced(last.reason), last.class)
    : isUnfinished
      ? badge("unfinished")
      : badge("succeeded", "good");
  const line = h(
    ".line.wrap",
    h("b.name", first.skill),
    ending,
    first.repairs && badge("repaired", "note"),
    h("span.grow"),
    h("span.quiet", [first.agent, duration(last.latency_us), moment(first.time, true)].join(" · ")),
  );
  const details = h("details", h("summary", line, h("p.quiet.clipped", String(last.summary))));
  details.addEventListener("toggle", () => details.append(...texts.map(json)), { once: true });
  return details;
}
