// Faction colours: the campaign's own, and otherwise a palette that colour-blind readers can tell apart.

// Okabe and Ito's eight, with grey for their black so that it shows on a dark page.
const PALETTE = [
  "#0072b2",
  "#d55e00",
  "#009e73",
  "#cc79a7",
  "#e69f00",
  "#56b4e9",
  "#777777",
  "#f0e442",
];
const MIN_DISTANCE = 90;
const MIN_CONTRAST = 1.8;

const channels = (hex) => [1, 3, 5].map((at) => parseInt(hex.slice(at, at + 2), 16));
const distance = (a, b) => Math.hypot(...a.map((value, index) => value - b[index]));

/** Pairs of a name and [red, green, blue]. */
function assign(factions) {
  const chosen = [...factions.values()].filter((f) => f.colour).map((f) => channels(f.colour));
  const clashes = (colour) => chosen.some((other) => distance(colour, other) < MIN_DISTANCE);
  const spare = PALETTE.map(channels).sort((a, b) => clashes(a) - clashes(b));
  let next = 0;
  return [...factions].map(([name, { colour }]) => [
    name,
    colour ? channels(colour) : spare[next++ % spare.length],
  ]);
}

function luminance(colour) {
  const [red, green, blue] = colour.map((value) => (value / 255) ** 2.2);
  return 0.2126 * red + 0.7152 * green + 0.0722 * blue + 0.05;
}

/** A black party on a dark page, or a yellow one on white, is shaded until it can be seen. */
function visibleOn(background, colour) {
  const behind = luminance(background);
  const towards = behind < 0.5 ? 255 : 0;
  const contrast = () => Math.max(luminance(colour) / behind, behind / luminance(colour));
  while (contrast() < MIN_CONTRAST)
    colour = colour.map((value) => value + (towards - value) * 0.05);
  return `rgb(${colour.map(Math.round).join(" ")})`;
}

/** A Map from each faction's name to a CSS colour that shows on `card`. */
export function factionColours(factions, card) {
  const background = getComputedStyle(card).backgroundColor.match(/\d+/g).map(Number);
  return new Map(assign(factions).map(([name, colour]) => [name, visibleOn(background, colour)]));
}
