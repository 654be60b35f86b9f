// The box that asks the current model about one text.

import { byId, show } from "./dom.js";

const TIMEOUT_MS = 10_000;

const say = (text, kind = "") => ["p", { class: kind }, [text]];

export function offerToClassify() {
  const [form, box, answer] = [byId("try").querySelector("form"), byId("text"), byId("judgement")];
  let latest = 0;
  // An answer belongs to one text, and goes when that changes.
  box.oninput = () => {
    latest++;
    show(answer, []);
  };
  box.onkeydown = (event) => {
    if (event.key === "Enter" && (event.ctrlKey || event.metaKey)) form.requestSubmit();
  };
  form.onsubmit = async (event) => {
    event.preventDefault();
    const asked = ++latest;
    show(answer, [say("Waiting for the model…", "small")]);
    const shown = await ask(box.value).then(explained, (error) => [say(error.message)]);
    if (asked === latest) show(answer, shown);
  };
}

async function ask(text) {
  const body = JSON.stringify({ text: text.toWellFormed() });
  const waiting = new AbortController();
  setTimeout(() => waiting.abort(), TIMEOUT_MS);
  const request = { method: "POST", body, signal: waiting.signal };
  const response = await fetch("api/classify", request).catch(() => {
    const slow = waiting.signal.aborted;
    throw new Error(slow ? "No answer came in time. Try again." : "The server cannot be reached.");
  });
  if (response.status === 413) throw new Error("The text is far too long for a post. Shorten it.");
  if (!response.ok) throw new Error(await response.text());
  return response.json();
}

function explained({ faction, confidence, reasons }) {
  const isolated = (text) => ["bdi", {}, [text]];
  const row = (tag, cells) => ["tr", {}, cells.map((cell) => [tag, {}, [isolated(cell)]])];
  const rows = reasons.map((r) => row("td", [r.term, r.faction, r.weight.toFixed(2)]));
  const verdict = [isolated(faction), `, confidence ${Math.round(100 * confidence)}%`];
  return [
    ["p", { class: "verdict" }, faction === null ? ["Undecided"] : verdict],
    rows.length
      ? ["table", {}, [row("th", ["Term", "Speaks for", "Weight"]), ...rows]]
      : say("No term in it points to a side.", "small"),
  ];
}
