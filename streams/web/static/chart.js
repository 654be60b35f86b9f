// Draws the trend with uPlot: a line and a band for each faction, gaps, and changes of seeds.

const TIME_LABELS = [
  // The step in seconds and its label; then what to add at a new year, month and day.
  [365 * 86400, "{YYYY}", null, null, null, null, null, null, 1],
  [28 * 86400, "{MMM}", "\n{YYYY}", null, null, null, null, null, 1],
  [86400, "{D} {MMM}", "\n{YYYY}", null, null, null, null, null, 1],
  [60, "{HH}:{mm}", "\n{D} {MMM} {YYYY}", null, "\n{D} {MMM}", null, null, null, 1],
  [0.001, "{HH}:{mm}:{ss}", "\n{D} {MMM} {YYYY}", null, "\n{D} {MMM}", null, null, null, 1],
];
const COLUMNS = ["share", "low", "high"];
const NAME_LENGTH = 14;

/** uPlot's data: the times, and then the share, low and high of each faction. */
export function columnsOf(times, groups, names) {
  const column = (name, figure) => groups.map((group) => group.factions[name][figure]);
  return [times, ...names.flatMap((name) => COLUMNS.map((figure) => column(name, figure)))];
}

/** `look` is what cannot change without a new chart. `marks()` gives the gaps and seed changes. */
export function createChart(box, look, marks, onCursor) {
  const { colours, zone, muted, rule, size, family } = look;
  const axis = { stroke: muted, font: `${size}px ${family}`, ticks: { show: false } };
  const labels = colours.map(([name]) => shortened(name));
  const ruler = Object.assign(document.createElement("canvas").getContext("2d"), {
    font: `600 ${axis.font}`,
  });
  const labelRoom = Math.max(...labels.map((label) => ruler.measureText(label).width)) + 1.6 * size;
  const options = {
    width: box.clientWidth,
    height: box.clientHeight,
    padding: [size, labelRoom, 0, 0],
    legend: { show: false },
    cursor: { y: false, drag: { x: false }, points: { show: false } },
    tzDate: (time) => uPlot.tzDate(new Date(time * 1000), zone),
    scales: {
      x: {
        range: (_, first, last) => (first === last ? [first - 3600, last + 3600] : [first, last]),
      },
      y: { range: (chart) => shareRange(chart.data) },
    },
    axes: [
      { ...axis, values: TIME_LABELS, space: 6.5 * size, size: 3.3 * size, grid: { show: false } },
      {
        ...axis,
        values: (_, ticks) => ticks.map((tick) => `${Math.round(100 * tick)}%`),
        incrs: [0.01, 0.02, 0.05, 0.1, 0.2, 0.25, 0.5],
        space: 3.5 * size,
        size: 3.6 * size,
        grid: { stroke: rule, width: 1 },
      },
    ],
    series: [{}, ...colours.flatMap(([, colour]) => lineAndEdges(colour, size))],
    bands: colours.map(([, colour], index) => ({
      series: [3 * index + 3, 3 * index + 2],
      fill: colour.replace(")", " / 0.18)"),
    })),
    hooks: {
      drawAxes: [(chart) => drawMarks(chart, marks(), look)],
      draw: [(chart) => drawLabels(chart, labels, look)],
      setCursor: [(chart) => onCursor(chart.cursor.idx)],
    },
  };
  return new uPlot(options, [], box);
}

function shortened(name) {
  const letters = [...name];
  return letters.length > NAME_LENGTH ? `${letters.slice(0, NAME_LENGTH - 1).join("")}…` : name;
}

function lineAndEdges(colour, size) {
  // A point with no neighbour has no line, and would not be seen.
  const alone = ({ data }, index) =>
    data[index].flatMap((value, at, all) =>
      value !== null && (all[at - 1] ?? all[at + 1] ?? null) === null ? [at] : [],
    );
  const points = { show: true, filter: alone, size: size / 2, fill: colour };
  const edge = { stroke: "transparent", points: { show: false } };
  return [{ stroke: colour, width: size / 5, points }, { ...edge }, { ...edge }];
}

/** Holds every share and most of each band: the first few intervals can span almost everything. */
function shareRange([, ...columns]) {
  const shown = columns.flatMap((column, index) => {
    const known = column.filter((value) => value !== null);
    return index % 3 ? known.slice(Math.floor(known.length / 10)) : known;
  });
  if (!shown.length) return [0, 1];
  return [Math.max(0, Math.min(...shown) - 0.03), Math.min(1, Math.max(...shown) + 0.03)];
}

function drawMarks(chart, { gaps, seedChanges }, { muted, size, family }) {
  const { ctx, bbox } = chart;
  const scale = uPlot.pxRatio;
  const x = (time) => chart.valToPos(time, "x", true);
  let labelledTo = -Infinity;
  const label = (text, at) => {
    const width = ctx.measureText(text).width;
    const left = Math.min(at + 4 * scale, bbox.left + bbox.width - width - 4 * scale);
    if (left < labelledTo) return;
    ctx.fillText(text, left, bbox.top + 3 * scale);
    labelledTo = left + width + 6 * scale;
  };
  ctx.save();
  ctx.font = `${0.9 * size * scale}px ${family}`;
  Object.assign(ctx, {
    fillStyle: muted,
    strokeStyle: muted,
    lineWidth: scale,
    textAlign: "left",
    textBaseline: "top",
  });
  ctx.setLineDash([4 * scale, 4 * scale]);
  const all = [...gaps, ...seedChanges.map((start) => ({ start }))].sort(
    (a, b) => a.start - b.start,
  );
  for (const { start, end } of all) {
    const from = Math.max(x(start), bbox.left);
    const to = Math.min(x(end ?? start), bbox.left + bbox.width);
    if (from > to) continue;
    ctx.beginPath();
    if (end === undefined) {
      ctx.moveTo(from, bbox.top);
      ctx.lineTo(from, bbox.top + bbox.height);
      ctx.stroke();
    } else {
      ctx.globalAlpha = 0.18;
      ctx.fillRect(from, bbox.top, Math.max(to - from, 2 * scale), bbox.height);
      ctx.globalAlpha = 1;
    }
    label(end === undefined ? "Seeds changed" : "Gap", from);
  }
  ctx.restore();
}

/** Names at the ends of the lines, so that colour is never the only way to tell them apart. */
function drawLabels(chart, labels, { colours, ink, size, family }) {
  const { ctx, bbox, data } = chart;
  const unit = size * uPlot.pxRatio;
  const ends = labels
    .map((label, index) => ({
      label,
      colour: colours[index][1],
      share: data[3 * index + 1]?.findLast((v) => v !== null),
    }))
    .filter(({ share }) => share !== undefined)
    .sort((a, b) => b.share - a.share)
    .map((end) => ({ ...end, y: chart.valToPos(end.share, "y", true) }));
  // Push crowded names down, and then back up from the foot of the chart.
  ends.reduce((above, end) => (end.y = Math.max(end.y, above + 1.2 * unit)), -Infinity);
  ends.reduceRight(
    (below, end) => (end.y = Math.min(end.y, below - 1.2 * unit)),
    bbox.top + bbox.height + 1.2 * unit,
  );
  ctx.save();
  Object.assign(ctx, {
    font: `600 ${unit}px ${family}`,
    textAlign: "left",
    textBaseline: "middle",
  });
  const right = bbox.left + bbox.width;
  for (const { label, colour, y } of ends) {
    ctx.fillStyle = colour;
    ctx.beginPath();
    ctx.arc(right + 0.65 * unit, y, 0.3 * unit, 0, 2 * Math.PI);
    ctx.fill();
    ctx.fillStyle = ink;
    ctx.fillText(label, right + 1.3 * unit, y);
  }
  ctx.restore();
}
