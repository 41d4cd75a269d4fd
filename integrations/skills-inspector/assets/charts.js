// Charts over the periods of a report.

import { fill, h, moment, svg } from "./dom.js";

const [HEIGHT, TOP, BOTTOM, LEFT] = [190, 10, 24, 52];

/** Round steps from zero, or with `least` from there. */
export function linear(most, least = 0) {
  const rough = Math.max(most - least, 1) / 4;
  const step = [1, 2, 5, 10]
    .map((factor) => factor * 10 ** Math.max(0, Math.floor(Math.log10(rough))))
    .find((step) => step >= rough);
  const [from, to] = [Math.floor(least / step) * step, Math.ceil(Math.max(most, least + 1) / step) * step];
  return {
    ticks: Array.from({ length: (to - from) / step + 1 }, (_, index) => from + index * step),
    share: (value) => (value - from) / (to - from),
  };
}

export function logarithmic(values) {
  const powers = (values.length ? values : [1]).map((value) => Math.log10(Math.max(value, 1)));
  const from = Math.floor(Math.min(...powers));
  const to = Math.max(Math.ceil(Math.max(...powers)), from + 1);
  return {
    ticks: Array.from({ length: to - from + 1 }, (_, index) => 10 ** (from + index)),
    share: (value) => (Math.log10(Math.max(value, 1)) - from) / (to - from),
  };
}

/**
 * `series` is `{ label, tone, values, isDashed }`, with a value or null for each period. `format` words a value,
 * and `open` gets a period that is clicked.
 */
export function chart({ usage, series, scale, format, isStacked, open }) {
  const periods = usage.over_time.length;
  const [plot, tip] = [h(".plot"), h(".tip", { hidden: true })];
  const start = (period) => usage.from_ms + period * usage.period_ms;
  const y = (value) => TOP + (HEIGHT - TOP - BOTTOM) * (1 - scale.share(value));

  function draw(width) {
    const slot = (width - LEFT) / periods;
    const x = (period) => LEFT + slot * (period + 0.5);
    const grid = scale.ticks.map((tick) => [
      svg("line.grid", { x1: LEFT, x2: width, y1: y(tick), y2: y(tick) }),
      svg("text", { x: LEFT - 8, y: y(tick) + 4, "text-anchor": "end" }, format(tick)),
    ]);
    const every = Math.ceil(130 / slot);
    const times = usage.over_time.map(
      (_, period) =>
        period % every === 0 &&
        x(period) + 90 < width + slot / 2 &&
        svg("text", { x: x(period) - slot / 2, y: HEIGHT - 6 }, moment(start(period), usage.period_ms < 60e3)),
    );
    const targets = usage.over_time.map((stats, period) => {
      const actions = {
        onpointerenter: () => explain(period, x(period), width),
        onclick: () => stats.calls && open(start(period), start(period + 1)),
      };
      return svg("rect.target", {
        x: x(period) - slot / 2,
        y: TOP,
        width: slot,
        height: HEIGHT - TOP - BOTTOM,
        ...actions,
      });
    });
    const marks = isStacked ? bars(x, Math.min(slot * 0.72, 48)) : series.map((one) => line(one, x));
    fill(
      plot,
      svg(
        "svg",
        {
          width,
          height: HEIGHT,
          role: "img",
          "aria-label": series.map(({ label }) => label).join(", "),
          onpointerleave: () => (tip.hidden = true),
        },
        grid,
        times,
        marks,
        targets,
      ),
      tip,
    );
  }

  function bars(x, width) {
    const sums = Array(periods).fill(0);
    return series.map(({ tone, values }) =>
      values.map((value, period) => {
        const [low, high] = [y(sums[period]), y((sums[period] += value))];
        return (
          value > 0 &&
          svg(`rect.bar.${tone}`, {
            x: x(period) - width / 2,
            y: Math.min(high, low - 1),
            width,
            height: Math.max(low - high, 1),
          })
        );
      }),
    );
  }

  // A period with no value is a gap, and a value between gaps is a dot.
  function line({ tone, values, isDashed }, x) {
    const step = (value, period) =>
      value == null ? "" : `${values[period - 1] == null ? "M" : "L"}${x(period)},${y(value)}`;
    const isAlone = (value, period) => value != null && values[period - 1] == null && values[period + 1] == null;
    return [
      svg(`path.curve.${tone}`, { d: values.map(step).join(""), "stroke-dasharray": isDashed && "3 4" }),
      values.map(
        (value, period) => isAlone(value, period) && svg(`circle.bar.${tone}`, { cx: x(period), cy: y(value), r: 2.5 }),
      ),
    ];
  }

  function explain(period, at, width) {
    const rows = series.map(
      (one) =>
        one.values[period] != null &&
        h(".line", swatch(one), h("span.grow", one.label), h("b", format(one.values[period]))),
    );
    fill(tip, h("p.quiet", moment(start(period), usage.period_ms < 60e3)), rows).hidden = false;
    Object.assign(
      tip.style,
      at < width / 2 ? { left: `${at + 16}px`, right: "" } : { left: "", right: `${width - at + 16}px` },
    );
  }

  new ResizeObserver(([{ contentRect }]) => contentRect.width > LEFT && draw(contentRect.width)).observe(plot);
  return [
    plot,
    h(
      ".legend",
      series.map((one) => h("span.line", swatch(one), one.label)),
    ),
  ];
}

const swatch = ({ tone, isDashed }) => h(`i.swatch.${tone}${isDashed ? ".dashed" : ""}`);

export function sparkline(periods) {
  const most = Math.max(1, ...periods.map(({ calls }) => calls));
  const height = (calls) => (20 * calls) / most;
  const bars = periods.map(({ calls, succeeded, unfinished }, x) => [
    svg("rect.bar.calm", { x, y: 20 - height(calls), width: 0.8, height: height(calls) }),
    svg("rect.bar.internal", { x, y: 20 - height(calls), width: 0.8, height: height(calls - succeeded - unfinished) }),
  ]);
  return (
    periods.length > 0 &&
    svg("svg.spark", { viewBox: `0 0 ${periods.length} 20`, preserveAspectRatio: "none", "aria-hidden": true }, bars)
  );
}
