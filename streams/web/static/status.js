// Whether the figures can be trusted right now: the pill in the header, and the banners.

import { byId, element, show, words } from "./dom.js";
import { counted } from "./format.js";

export const isReplay = (summary) => summary.stream.expire_days === null;

export function showStatus(state) {
  const problems = findProblems(state);
  const [tone, label] = problems[0] ?? usualStatus(state.summary);
  byId("status").dataset.tone = tone;
  show("status", label);
  show(
    "alerts",
    problems.map(([tone, label, ...detail]) =>
      element("p", { "data-tone": tone }, element("strong", {}, `${label}. `), detail),
    ),
  );
}

function usualStatus(summary) {
  if (!summary?.model.version) return ["wait", "Warming up"];
  return ["good", isReplay(summary) ? "Replay" : "Live"];
}

/** The gravest first. The texts hold no running clock, as a screen reader speaks each change. */
function findProblems({ summary, lost, recovering }) {
  const old = summary ? "The figures below are the last that arrived. " : "";
  if (lost) return [["bad", "Connection lost", `${old}Trying again.`]];
  if (recovering && summary)
    return [["warn", "Recovering", `${old}The server is reading its state back.`]];
  if (!summary) return [];
  const { source, model, stream } = summary;
  return [
    stream.missing.length && [
      "bad",
      "Incomplete",
      `${stream.missing.length} of ${counted(stream.partitions, "partition")} did not report, `,
      "so accounts are missing or out of date. Check the workers.",
    ],
    source.silent && [
      "warn",
      "Source silent",
      "No post has arrived for a while, so the figures are not moving. Check the collector.",
    ],
    model.error && [
      "warn",
      "Retraining failed",
      model.version ? `Model ${model.version} is still in use. ` : "There is no model yet. ",
      words(model.error),
    ],
    !model.version &&
      summary.accounts.decided && [
        "wait",
        "Warming up",
        "No model is trained yet, so these shares rest on the seeds alone.",
      ],
  ].filter(Boolean);
}
