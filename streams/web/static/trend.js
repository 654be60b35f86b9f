// The trend card: its controls, the chart, and the figures at the cursor.

import { columnsOf, createChart } from "./chart.js";
import { byId, element, show, swatch, words } from "./dom.js";
import { counted, moment, percent, range, seconds, span } from "./format.js";

const MARKS_LISTED = 3;
const THIN = 0.01; // Of the accounts.
const STEPS = {
  ArrowLeft: -1,
  ArrowRight: 1,
  PageUp: -10,
  PageDown: 10,
  Home: -Infinity,
  End: Infinity,
};

const box = byId("chart");
let chart = null;
let drawn = {};
let current = null; // What is on show: the times, groups, marks, colours and zone.

export function showTrend({ summary, series, colours, view, period, zone }) {
  if (series) show("window-name", `${span(series.window_hours)} window`);
  const points = pointsIn(series?.points ?? [], period);
  const groups = points.map((point) => point[view]);
  const marks = {
    gaps: summary.source.gaps.map((gap) => ({
      ...gap,
      start: seconds(gap.start),
      end: seconds(gap.end),
    })),
    seedChanges: summary.model.seeds_changed.map(seconds),
  };
  current = { times: points.map((point) => seconds(point.time)), groups, marks, colours, zone };
  listMarks(current);

  const hasShares = groups.some(({ factions }) =>
    Object.values(factions).some((f) => f.share !== null),
  );
  box.hidden = byId("readout").hidden = byId("chart-key").hidden = !hasShares;
  byId("chart-empty").hidden = hasShares;
  if (!hasShares) return;
  const basis =
    view === "window" ? `the ${span(series.window_hours)} before it` : "everything up to it";
  show(
    "chart-key",
    `Each point covers ${basis}, as the current model judges it. Bands are 95% intervals. Times are in ${zone}.`,
  );
  draw({ series, view, period });
}

/** By default the chart leaves out a thin start: one misdated post would stretch it over years. */
function pointsIn(points, period) {
  const last = points.at(-1);
  if (period === "all") return points;
  if (period === "main") {
    return points.filter((point) => point.cumulative.accounts >= THIN * last.cumulative.accounts);
  }
  return points.filter((point) => seconds(point.time) >= seconds(last.time) - period * 86400);
}

function draw(shown) {
  const { times, groups, marks, colours, zone } = current;
  const { color: muted, fontSize, fontFamily: family } = getComputedStyle(byId("chart-key"));
  const { color: ink, borderTopColor: rule } = getComputedStyle(byId("trend"));
  const look = {
    colours: [...colours],
    zone,
    ink,
    muted,
    rule,
    size: Math.round(parseFloat(fontSize)),
    family,
  };
  const wanted = { look: JSON.stringify(look), marks: JSON.stringify(marks), ...shown };
  if (Object.keys(wanted).every((key) => wanted[key] === drawn[key])) return;
  if (wanted.look !== drawn.look) {
    chart?.destroy();
    chart = createChart(box, look, () => current.marks, showReadout);
  }
  drawn = wanted;
  chart.setData(columnsOf(times, groups, [...colours.keys()]));
  showReadout(chart.cursor.idx);
}

function showReadout(index) {
  const { times, groups, colours, zone } = current;
  const at = Math.min(index ?? Infinity, times.length - 1);
  if (at < 0) return;
  const { accounts, factions } = groups[at];
  const basis = accounts === null ? "too few accounts to show" : counted(accounts, "account");
  const figure = ([name, colour]) => {
    const score = factions[name];
    const share = element("b", {}, ` ${percent(score.share)} `);
    return element(
      "span",
      {},
      swatch(colour, name),
      share,
      element("span.small", {}, range(score)),
    );
  };
  show(
    "readout",
    element("p.small", {}, `${moment(times[at], zone)} · ${basis}`),
    [...colours].map(figure),
  );
}

function listMarks({ marks: { gaps, seedChanges }, zone }) {
  const lines = [
    ...gaps.map(({ start, end, reason }) => [
      start,
      `Collection gap from ${moment(start, zone)} to ${moment(end, zone)}`,
      reason && [": ", words(reason)],
    ]),
    ...seedChanges.map((time) => [time, `Seeds changed at ${moment(time, zone)}`]),
  ].sort(([a], [b]) => b - a);
  const earlier = lines.length - MARKS_LISTED;
  show(
    "marks",
    lines.slice(0, MARKS_LISTED).map(([, ...text]) => element("li", {}, text)),
    earlier > 0 && element("li", {}, `And ${earlier} earlier.`),
  );
}

box.onkeydown = (event) => {
  if (!Object.hasOwn(STEPS, event.key)) return;
  event.preventDefault();
  const last = current.times.length - 1;
  const index = Math.max(0, Math.min(last, (chart.cursor.idx ?? last) + STEPS[event.key]));
  chart.setCursor({ left: chart.valToPos(current.times[index], "x"), top: 1 });
};
// Spoken only while the chart has the focus: otherwise each update would interrupt.
box.onfocus = () => (byId("readout").ariaLive = "polite");
box.onblur = () => {
  byId("readout").ariaLive = null;
  chart.setCursor({ left: -10, top: -10 });
};
new ResizeObserver(() => {
  if (box.clientWidth) chart?.setSize({ width: box.clientWidth, height: box.clientHeight });
}).observe(box);
