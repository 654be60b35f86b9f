// Lets a reader point at a time on a trend, by pointer or keyboard, to read its figures or pick it.

const STEPS = { ArrowLeft: -1, ArrowRight: 1, PageUp: -10, PageDown: 10, Home: -1e9, End: 1e9 };

let pointed = null; // A plot, and a time on it.
let parsed = { text: "", readouts: [] };

/** Each readout is [across, time, caption, figures]. */
function readoutsOf(plot) {
  const text = plot.dataset.readouts ?? "[]";
  if (text !== parsed.text) parsed = { text, readouts: JSON.parse(text) };
  return parsed.readouts;
}

/** The place of the time pointed at. Without one, it is the last. */
function placeOn(plot) {
  const readouts = readoutsOf(plot);
  const place = readouts.findIndex(([, time]) => plot === pointed?.plot && time === pointed.time);
  return place < 0 ? readouts.length - 1 : place;
}

export function showReadout(plot = pointed?.plot) {
  if (!plot?.dataset.readouts) return;
  const [across, , caption, figures] = readoutsOf(plot)[placeOn(plot)];
  const readout = plot.previousElementSibling;
  // Spoken only while the plot has the focus: otherwise each update would interrupt.
  readout.ariaLive = plot === document.activeElement ? "polite" : null;
  readout.querySelectorAll(".caption, .figure").forEach((node, place) => {
    const text = [caption, ...figures][place];
    if (node.textContent !== text) node.textContent = text;
  });
  plot.style.setProperty("--cursor", `${100 * across}%`);
  plot.style.setProperty("--pointing", plot === pointed?.plot ? "block" : "none");
}

export function offerToPoint(root, onPick) {
  const on = (type, handle) =>
    root.addEventListener(type, (event) => {
      const plot = event.target.closest("[data-readouts]");
      if (!plot) return;
      handle(event, plot, readoutsOf(plot));
      showReadout(plot);
    });
  const follow = ({ clientX }, plot, readouts) => {
    const { left, width } = plot.querySelector(".drawing").getBoundingClientRect();
    const off = ([across]) => Math.abs(across - (clientX - left) / width);
    pointed = { plot, time: readouts.reduce((a, b) => (off(b) < off(a) ? b : a))[1] };
  };
  // The last time is no pick: the page then goes on following the newest window.
  const pick = (plot, readouts) => onPick(placeOn(plot) < readouts.length - 1 ? pointed.time : "");

  on("pointermove", follow);
  on("click", (event, plot, readouts) => {
    follow(event, plot, readouts);
    pick(plot, readouts);
  });
  on("pointerout", ({ pointerType }) => pointerType === "mouse" && (pointed = null));
  on("focusout", () => (pointed = null));
  on("keydown", (event, plot, readouts) => {
    if (event.key === "Enter") return pick(plot, readouts);
    if (!Object.hasOwn(STEPS, event.key)) return;
    event.preventDefault();
    const place = Math.max(0, Math.min(readouts.length - 1, placeOn(plot) + STEPS[event.key]));
    pointed = { plot, time: readouts[place][1] };
  });
}
