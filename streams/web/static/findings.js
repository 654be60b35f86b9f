// Why the shares are what they are: terms, seeds, self-training, regions and moves.

import { bar, byId, element, empty, show, small, swatch, table, words } from "./dom.js";
import { count, counted, percent, range } from "./format.js";

const TERMS_SHOWN = 8;

export function showFindings({ summary, colours }) {
  showTerms(summary.findings, colours);
  showSeeds(summary.findings, colours);
  showTraining(summary.findings);
  showRegions(summary.regions, colours);
  showMoves(summary, colours);
}

function showTerms(findings, colours) {
  const terms = new Map(Object.entries(findings.terms));
  const suggestions = new Map(Object.entries(findings.suggestions));
  byId("terms").style.setProperty(
    "--columns",
    Math.ceil(colours.size / Math.ceil(colours.size / 4)),
  );
  if (![...terms.values(), ...suggestions.values()].flat().length) {
    return show(
      "terms",
      empty("A term is shown once many accounts use it and it favours one side."),
    );
  }
  const column = ([name, colour]) =>
    element(
      "div",
      { "--colour": colour },
      element("h3", {}, swatch(colour, name)),
      termList((terms.get(name) ?? []).slice(0, TERMS_SHOWN)),
      suggested(suggestions.get(name) ?? []),
    );
  show("terms", [...colours].map(column));
}

function termList(terms) {
  if (!terms.length) return small("No term stands out yet.");
  const most = Math.max(...terms.map((term) => term.accounts));
  const item = ({ term, accounts, lean }) =>
    element(
      "li",
      {},
      element("span", {}, words(term)),
      element("span.small", {}, `${count(accounts)} · ${percent(lean, 0)}`),
      bar(accounts / most),
    );
  return element("ol", {}, terms.map(item));
}

function suggested(hashtags) {
  const chip = ({ term, accounts, lean }) =>
    element(
      "span.chip",
      { title: `${counted(accounts, "account")}, ${percent(lean, 0)} on this side` },
      words(term),
    );
  return hashtags.length && element("div.chips", {}, small("Suggested seeds"), hashtags.map(chip));
}

function showSeeds({ seeds }, colours) {
  if (!seeds.length) return show("seeds", empty("Seeds are checked at each training."));
  const tag = (tone, text) => element("span.tag", { "data-tone": tone }, text);
  const row = ({ seed, faction, accounts, shift, opponents, hijacked }) => [
    [
      swatch(colours.get(faction), seed),
      element("span.small", {}, " ", words(faction)),
      hijacked ? tag("bad", "hijacked") : !accounts && tag("wait", "unused"),
    ],
    count(accounts),
    percent(opponents, 0),
    percent(shift).replace("%", "\u00a0pt"),
  ];
  const worstFirst = [...seeds].sort((a, b) => b.hijacked - a.hijacked || b.accounts - a.accounts);
  show(
    "seeds",
    table("Seeds", ["Seed", "Accounts", "Opponents", "Shift"], worstFirst.map(row)),
    small(
      "Opponents: its users who otherwise look like another side. Shift: the most that a share moves without it.",
    ),
  );
}

function showTraining({ iterations, stopped }) {
  const row = ({ iteration, labelled, left, ratio, accuracy }) => [
    count(iteration),
    count(labelled),
    count(left),
    percent(ratio, 0),
    percent(accuracy),
  ];
  show(
    "training",
    iterations.length
      ? table(
          "Iterations",
          ["Iteration", "Labelled", "Left", "Ratio", "Accuracy"],
          iterations.map(row),
        )
      : empty("No iteration has run."),
    stopped && small(`Why it stopped: ${stopped}`),
    iterations.length &&
      small("Accuracy is agreement with labels that were held back, not with the truth."),
  );
}

function showRegions(regions, colours) {
  const row = ([name, { accounts, factions }]) => [
    words(name),
    accounts === null ? "too few" : count(accounts),
    ...[...colours.keys()].map((faction) => {
      const score = factions[faction];
      return [percent(score.share), small(range(score))];
    }),
  ];
  const rows = Object.entries(regions).map(row);
  const headings = [
    "Region",
    "Accounts",
    ...[...colours].map(([name, colour]) => swatch(colour, name)),
  ];
  byId("regions-card").hidden = !rows.length;
  show("regions", table("Shares by region", headings, rows));
}

function showMoves({ moves, window }, colours) {
  const row = ({ region, faction, before, after, clear }) => [
    words(region ?? "Everywhere"),
    swatch(colours.get(faction), faction),
    ...[before, after].map((score) => [percent(score.share), small(range(score))]),
    clear ? "Yes" : "No",
  ];
  const hours = `${window?.hours} h`;
  const headings = ["Where", "Gained most", `The ${hours} before`, `Last ${hours}`, "Clear move"];
  byId("moves-card").hidden = !moves.length;
  show("moves", table("Moves between the last two windows", headings, moves.map(row)));
}
