// The report on audit records.

import { showCalls } from "./calls.js";
import { chart, linear, logarithmic, sparkline } from "./charts.js";
import {
  badge,
  card,
  count,
  duration,
  empty,
  h,
  load,
  moment,
  plural,
  prose,
  select,
  spaced,
  table,
  tabs,
} from "./dom.js";
import { ask, go, link, session } from "./session.js";

const SPANS = { 3600: "Hour", 86400: "Day", 604800: "Week", 2592000: "Month", "": "All" };
const ENDINGS = ["succeeded", "arguments", "business", "internal", "unfinished"];
const MAX_VERSIONS = 4;
const MAX_ROWS = 50;

const success = ({ calls, succeeded, unfinished }) =>
  calls > unfinished ? (100 * succeeded) / (calls - unfinished) : null;
// Rounded down, so that only a clean record reads 100.
const percent = (share) => (share == null ? "–" : `${Math.floor(share * 10 + 1e-9) / 10}%`);
const name = (text) => h("span.name", text);

export async function usageView(parameters) {
  if (!session.about.has_records) {
    const how =
      "There are no records to read. Start `inspect` with `--audit FILE` to record the calls made here, or with `--from` and a log or a database.";
    return { element: h(".page", empty(prose(how))) };
  }
  const element = h(".page");
  const update = (parameters) => load(element, () => report(parameters, () => update(parameters)));
  await update(parameters);
  return { element, update };
}

async function report(parameters, refresh) {
  const { last = "", skill, agent } = parameters;
  const asked = { last_seconds: Number(last) || null, filter: { skill, agent } };
  const usage = await ask("usage", asked);
  const change = (changes) => go("usage", { ...parameters, ...changes });
  const open = (title, filter) => () => showCalls(title, { ...asked, filter: { ...asked.filter, ...filter } });
  const agents = [...new Set([...usage.agents.map(([name]) => name), agent ?? []].flat())].map((name) => [name, name]);
  const heading = h(
    ".heading",
    skill
      ? [h("a", { href: link("usage", { last, agent }) }, "All skills"), h("span.quiet", "/"), h("h2.name", skill)]
      : h("h2", "All skills"),
    h("span.grow"),
    select(
      { "aria-label": "Calls of", onchange: ({ target }) => change({ agent: target.value }) },
      [["", "Every agent"], ...agents],
      agent ?? "",
    ),
    tabs(SPANS, last, (last) => change({ last })),
    h("button", { onclick: refresh }, "Refresh"),
    h("button.primary", { onclick: open("Latest calls") }, "Calls"),
  );
  const opening = [heading, skipped(usage.skipped)];
  if (usage.total.calls === 0) return [opening, empty("There are no such calls.")];
  return [
    opening,
    totals(usage.total),
    charts(usage, skill, (from_ms, until_ms) => open(`Calls from ${moment(from_ms, true)}`, { from_ms, until_ms })()),
    signals(usage, open),
    versions(usage, (one) =>
      skill ? open(`Version ${one.version}`, { version: one.version }) : () => change({ skill: one.skill }),
    ),
    h(".columns.lopsided", parametersCard(usage, open), failures(usage, open)),
  ];
}

function skipped(lines) {
  if (!lines) return null;
  const words = `${plural(lines.lines, "line")} of the log could not be read. Line ${count(lines.first_line)}: ${lines.cause}`;
  return h("p.notice", lines.is_torn ? "The log's last line is cut short, and was passed over." : words);
}

function totals(stats) {
  const figures = [
    ["Calls", count(stats.calls)],
    ["Succeeded", percent(success(stats))],
    ["Repaired", percent((100 * stats.repaired) / stats.calls)],
    ["Median", duration(stats.p50_us)],
    ["99th percentile", duration(stats.p99_us)],
  ];
  return h(
    "dl.totals",
    figures.map(([term, figure]) => h(".card", h("dt", term), h("dd", figure))),
  );
}

function charts(usage, skill, open) {
  const endings = ENDINGS.filter((ending) => usage.total[ending] > 0).map((ending) => ({
    label: ending,
    tone: ending,
    values: usage.over_time.map((stats) => stats[ending]),
  }));
  const groups = skill && usage.skills.length > 1 ? usage.skills.slice(0, MAX_VERSIONS) : [usage];
  const lines = (label, read, isDashed) =>
    groups.map(({ version, over_time }, index) => ({
      label: [version, label].filter(Boolean).join(" "),
      tone: `tone${index}`,
      values: over_time.map(read),
      isDashed,
    }));
  const known = (series) => series.flatMap(({ values }) => values).filter((value) => value != null);
  const latencies = [...lines("p50", (stats) => stats.p50_us), ...lines("p99", (stats) => stats.p99_us, true)];
  const shares = lines("succeeded", success);
  const most = Math.max(...usage.over_time.map(({ calls }) => calls));
  return [
    card(
      "Calls, by how they ended",
      chart({ usage, open, series: endings, scale: linear(most), format: count, isStacked: true }),
    ),
    h(
      ".columns",
      card(
        "Success rate",
        chart({ usage, open, series: shares, scale: linear(100, Math.min(90, ...known(shares))), format: percent }),
      ),
      card(
        "Latency",
        chart({ usage, open, series: latencies, scale: logarithmic(known(latencies)), format: duration }),
      ),
    ),
  ];
}

function signals({ loops, surges, wrong_picks }, open) {
  const list = (title, none, items) =>
    card(
      [h("span.grow", title), items.length > 0 && badge(items.length, "warning")],
      items.length
        ? h(
            ".signals",
            items.map(([what, detail, onclick]) => h("button", { onclick }, h("p", what), h("p.quiet", detail))),
          )
        : empty(none),
    );
  const conversation = (trail) => open("The conversation", { trail, skill: null });
  const loop = ({ skill, count, longest, trail }) => [
    name(skill),
    `${plural(count, "time")}, up to ${longest} calls in a row`,
    conversation(trail),
  ];
  const surge = ({ skill, from_ms, until_ms, peak, usual }) => [
    name(skill),
    `${moment(from_ms)}: ${count(peak)} a minute, usually ${usual}`,
    open("The surge", { skill, from_ms, until_ms }),
  ];
  const pick = ({ picked, instead, is_unknown, count, trail }) => [
    [name(picked), instead && [" → ", name(instead)]],
    plural(count, "time") + (is_unknown ? "; not offered" : ""),
    conversation(trail),
  ];
  return h(
    ".columns.three",
    list("Loops", "No call was repeated in vain.", loops.map(loop)),
    list("Surges", "No sudden rise.", surges.map(surge)),
    list("Likely wrong picks", "No skill seems to be taken for another.", wrong_picks.map(pick)),
  );
}

function versions({ skills }, open) {
  const some = (number) => (number ? count(number) : h("span.quiet", "–"));
  const row = (one) => {
    const { total } = one;
    const failures = ENDINGS.slice(1, 4).map((ending) => some(total[ending]));
    return [
      [
        [name(one.skill), " ", h("span.quiet", one.version)],
        sparkline(one.over_time),
        count(total.calls),
        percent(success(total)),
        ...failures,
        some(total.repaired),
        duration(total.p50_us),
        duration(total.p99_us),
      ],
      open(one),
    ];
  };
  const listed = (rows) =>
    table(
      ["Skill", "", ">Calls", ">Success", ">Arguments", ">Business", ">Internal", ">Repaired", ">p50", ">p99"],
      rows.map(row),
    );
  const busiest = listed(skills.slice(0, MAX_ROWS));
  const all =
    skills.length > MAX_ROWS &&
    h(
      "button",
      { onclick: () => (busiest.replaceWith(listed(skills)), all.remove()) },
      `Show all ${count(skills.length)}`,
    );
  return card("By skill and version", busiest, all);
}

function parametersCard({ parameters }, open) {
  const row = ({ skill, path, repaired, refused, mostly }) => [
    [
      path ? name(path) : h("span.quiet", "the whole text"),
      name(skill),
      spaced(mostly),
      count(repaired),
      count(refused),
    ],
    open(path || skill, { skill, parameter: path }),
  ];
  return card(
    "Parameters that models get wrong",
    parameters.length
      ? table(["Parameter", "Skill", "Mostly", ">Repaired", ">Refused"], parameters.map(row))
      : empty("None."),
  );
}

function failures({ reasons }, open) {
  const row = ([reason, calls]) => [[spaced(reason), count(calls)], open(`Failed: ${spaced(reason)}`, { reason })];
  return card("Why calls failed", reasons.length ? table(["Reason", ">Calls"], reasons.map(row)) : empty("None did."));
}
