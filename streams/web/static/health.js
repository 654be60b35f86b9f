// How the stream and the model are doing.

import { element, figures, show, small } from "./dom.js";
import { ago, count, counted } from "./format.js";

export function showHealth({ summary: { stream, model, posts, method }, now }) {
  const rate = stream.posts_per_second;
  show(
    "health",
    figures([
      ["Posts a second", rate < 10 ? rate.toFixed(1) : count(rate)],
      ["Lag", counted(stream.lag, "record")],
      ["Method", method],
      [
        "Model",
        model.version ? `${model.version}, ${model.settled ? "settled" : "learning"}` : "none yet",
      ],
      ["Trained", ago(model.trained, now)],
      ["Posts classified", count(posts.classified)],
      ["Duplicates", count(posts.duplicate)],
      ["Removed", count(posts.removed)],
    ]),
  );
  const skipped = Object.entries(posts.skipped).filter(([, records]) => records);
  const chip = ([reason, records]) =>
    element("span.chip", {}, `${reason.replaceAll("_", " ")} `, element("b", {}, count(records)));
  show(
    "skipped",
    element(
      "div.chips",
      {},
      small(skipped.length ? "Skipped records" : "No record has been skipped."),
      skipped.sort(([, a], [, b]) => b - a).map(chip),
    ),
  );
}
