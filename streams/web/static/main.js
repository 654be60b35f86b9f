// Holds what the server has sent, and shows it.

import { factionColours } from "./colours.js";
import { connect } from "./connection.js";
import { byId, element, show, words } from "./dom.js";
import { showFindings } from "./findings.js";
import { seconds } from "./format.js";
import { showGlance } from "./glance.js";
import { showHealth } from "./health.js";
import { showStatus } from "./status.js";
import { showTrend } from "./trend.js";
import { offerToClassify } from "./try-text.js";

const state = {
  summary: null,
  received: 0,
  series: null,
  colours: null,
  lost: false,
  recovering: false,
};
// Choices live in the address, so that a screen on a wall can be given them as a link.
const choices = new URLSearchParams(location.search);

function render() {
  const { summary, lost, recovering } = state;
  document.documentElement.dataset.theme = byId("theme").value;
  document.body.classList.toggle("has-summary", summary !== null);
  document.body.classList.toggle("stale", lost || recovering);
  showStatus(state);
  if (!summary) {
    show("headline", recovering ? "Warming up" : "Connecting");
    return show("standfirst", recovering && "The server is starting, or reading its state back.");
  }
  const factions = new Map(Object.entries(summary.factions));
  state.colours = factionColours(factions, byId("glance"));
  const page = {
    ...state,
    // The server may have come back with another campaign, whose series has yet to arrive.
    series: sameFactions(state.series?.points[0]?.cumulative ?? summary, summary)
      ? state.series
      : null,
    factions,
    now: seconds(summary.time) + (Date.now() - state.received) / 1000,
    view: document.querySelector("[name=view]:checked").value,
    period: byId("period").value,
    zone: byId("zone").value,
  };
  show("campaign", words(summary.campaign));
  for (const part of [showGlance, showTrend, showFindings, showHealth]) part(page);
}

const sameFactions = (a, b) => String(Object.keys(a.factions)) === String(Object.keys(b.factions));

function offerChoices() {
  const zones = new Set([Intl.DateTimeFormat().resolvedOptions().timeZone, "UTC"]);
  show(
    "zone",
    [...zones].map((zone) => element("option", { value: zone }, zone.replaceAll("_", " "))),
  );
  for (const name of ["theme", "view", "period", "zone"]) {
    for (const option of byId(name).querySelectorAll("option, input")) {
      if (option.value === choices.get(name)) option.selected = option.checked = true;
    }
    byId(name).onchange = ({ target }) => {
      choices.set(name, target.value);
      history.replaceState(null, "", `?${choices}`);
      render();
    };
  }
}

function update(changes) {
  Object.assign(state, changes);
  render();
}

function onSummary(summary) {
  // A replay that has ended repeats its last summary, which must go on ageing.
  if (summary && summary.time !== state.summary?.time) state.received = Date.now();
  update({ summary: summary ?? state.summary, lost: false, recovering: !summary });
}

offerChoices();
offerToClassify(() => state.colours);
document.documentElement.dataset.theme = byId("theme").value;
connect({
  onSummary,
  onSeries: (series) => update({ series }),
  onLost: () => update({ lost: true }),
});
