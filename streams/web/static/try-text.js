// The box that asks the current model about one text.

import { byId, element, show, small, swatch, table, words } from "./dom.js";
import { percent } from "./format.js";

export function offerToClassify(currentColours) {
  let latest = 0;
  byId("try").onsubmit = async (event) => {
    event.preventDefault();
    const asked = ++latest;
    const shown = await ask(byId("text").value).then(
      (answer) => explained(answer, currentColours()),
      (error) => element("p", {}, error.message),
    );
    if (asked === latest) show("answer", shown);
  };
  byId("text").onkeydown = (event) => {
    if (event.key === "Enter" && (event.ctrlKey || event.metaKey)) byId("try").requestSubmit();
  };
}

async function ask(text) {
  const body = JSON.stringify({ text: text.toWellFormed() });
  const response = await fetch("api/classify", { method: "POST", body }).catch(() => {
    throw new Error("The server cannot be reached.");
  });
  if (response.status === 413) throw new Error("The text is far too long for a post. Shorten it.");
  if (!response.ok) throw new Error(await response.text());
  return response.json();
}

function explained({ faction, confidence, reasons }, colours) {
  const named = (name) => swatch(colours.get(name), name);
  const row = (reason) => [words(reason.term), named(reason.faction), reason.weight.toFixed(2)];
  return [
    element(
      "p.verdict",
      {},
      faction === null ? "Undecided" : [named(faction), `, confidence ${percent(confidence, 0)}`],
    ),
    reasons.length
      ? table("Reasons", ["Term", "Points to", "Weight"], reasons.map(row))
      : small("No term in it points to a side."),
  ];
}
