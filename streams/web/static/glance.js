// The first glance: who leads, each share with its interval, and what stands behind them.

import { bar, byId, element, figures, show, swatch, words } from "./dom.js";
import { ago, count, counted, date, percent, range } from "./format.js";
import { isReplay } from "./status.js";

export function showGlance({ summary, factions, colours, now, zone }) {
  const ranked = [...factions].sort(([, a], [, b]) => b.share - a.share);
  const hasShares = ranked[0][1].share !== null;
  const [headline, standfirst] = hasShares ? verdict(summary, ranked) : waiting(summary);
  show("headline", headline);
  show("standfirst", standfirst);
  document.title = `${byId("headline").textContent} · ${summary.campaign}`;

  // In a crowded field, bars out of 100% would all be stubs.
  const scale =
    factions.size > 2 ? Math.min(1, 1.1 * Math.max(...ranked.map(([, f]) => f.high))) : 1;
  // Two factions keep their places, so that a close race does not make them jump.
  const rows = factions.size > 2 ? ranked : [...factions];
  show(
    "shares",
    rows.map(([name, score]) => row(name, score, colours.get(name), scale || 1)),
  );

  const { accounts, posts, source } = summary;
  show(
    "basis",
    figures([
      ["Accounts decided", count(accounts.decided)],
      ["Undecided", count(accounts.undecided)],
      ["Posts", count(posts.counted)],
      // An archive is as fresh as its posts, however lately it was read.
      isReplay(summary)
        ? ["Posts up to", date(summary.window?.end, zone)]
        : ["Newest post", ago(source.last_post, now)],
    ]),
  );
  show(
    "notes",
    summary.notes.map((note) => element("li", {}, note)),
  );
}

function verdict({ leader }, [[first, top], ...others]) {
  if (leader === null) {
    const [rival] = others.reduce((a, b) => (b[1].high > a[1].high ? b : a));
    const pair = [words(first), " and ", words(rival)];
    return ["Too close to call", ["The 95% intervals of ", pair, " overlap."]];
  }
  // From the shares as printed, so that a reader's own subtraction agrees.
  const [second, next] = others[0];
  const lead = parseFloat(percent(top.share)) - parseFloat(percent(next.share));
  return [
    [words(leader), ` leads by ${lead.toFixed(1)} points`],
    ["Its 95% interval lies clear above that of ", words(second), "."],
  ];
}

/** The summary's notes give the exact cause. */
function waiting({ posts, model, findings }) {
  if (!posts.counted) {
    return Object.values(posts.skipped).some(Boolean)
      ? ["No usable posts yet", "Records were skipped. Health, below, gives the reasons."]
      : ["Waiting for posts", "Shares appear here once a collector or feed sends some."];
  }
  const held = counted(posts.counted, "post");
  if (!model.version) return ["Warming up", `The first model is learning from ${held}.`];
  if (posts.classified || findings.seeds.some((seed) => seed.accounts)) {
    return ["Not enough evidence yet", `Too few accounts show a side in ${held}.`];
  }
  return ["No seeded posts yet", `There is nothing to learn from in ${held}.`];
}

function row(name, score, colour, scale) {
  const ends = { "--from": score.low / scale, "--to": score.high / scale };
  return element(
    "li",
    { "--colour": colour },
    swatch(colour, name),
    element("span.share", {}, percent(score.share)),
    bar(score.share / scale, score.low !== null && element("div.whisker", ends)),
    element(
      "span.small",
      {},
      `${counted(score.accounts, "account")} · ${counted(score.posts, "post")}`,
    ),
    element("span.range", {}, range(score)),
  );
}
