// Numbers and times as the page prints them. A missing figure is a dash, never a zero.

const DASH = "–";

export const count = (value) => (value === null ? DASH : Math.round(value).toLocaleString("en"));

export const counted = (value, noun) => `${count(value)} ${noun}${value === 1 ? "" : "s"}`;

export const percent = (fraction, digits = 1) =>
  fraction === null ? DASH : `${(100 * fraction).toFixed(digits)}%`;

export const range = ({ low, high }) => (low === null ? "" : `${percent(low)} to ${percent(high)}`);

export const seconds = (isoTime) => Date.parse(isoTime) / 1000;

export function duration(length) {
  const units = [
    [86400, "days"],
    [3600, "h"],
    [60, "min"],
  ];
  const [size, name] = units.find(([size]) => length >= 2 * size) ?? [1, "s"];
  return `${Math.floor(Math.max(0, length) / size)} ${name}`;
}

/** By the server's clock: the clock of a screen on a wall may be wrong. */
export const ago = (isoTime, now) => (isoTime ? `${duration(now - seconds(isoTime))} ago` : DASH);

export const span = (hours) =>
  hours > 48 && hours % 24 === 0
    ? `${hours / 24} d`
    : hours >= 1
      ? `${+hours.toFixed(1)} h`
      : `${+(hours * 60).toFixed(1)} min`;

export const date = (isoTime, timeZone) =>
  isoTime ? new Date(isoTime).toLocaleDateString("en-GB", { dateStyle: "medium", timeZone }) : DASH;

export const moment = (time, timeZone) =>
  new Date(time * 1000).toLocaleString("en-GB", {
    day: "numeric",
    month: "short",
    year: "numeric",
    hour: "2-digit",
    minute: "2-digit",
    timeZoneName: "short",
    timeZone,
  });
