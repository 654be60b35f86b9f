// Tells the server the reader's choices, and shows the sections that it sends back.

import { connect } from "./connection.js";
import { byId, show, updated } from "./dom.js";
import { offerToPoint, showReadout } from "./pointing.js";
import { offerToClassify } from "./try-text.js";

// Choices live in the address, so that a screen on a wall can be given them as a link.
const choices = new URLSearchParams(location.search);
const sections = byId("sections");

function onPage(page) {
  if (!page) {
    const label = sections.firstChild ? "Recovering" : "Warming up";
    return showTrouble("warn", label, "The server is starting, or reading its state back.");
  }
  document.body.classList.remove("stale");
  showStatus(...page.status, page.alerts);
  show(byId("campaign"), [page.campaign]);
  for (const section of [...sections.children]) {
    if (!Object.hasOwn(page.sections, section.id)) section.remove();
  }
  // A section that has not changed comes as null.
  Object.entries(page.sections).forEach(([id, tree], place) => {
    const section = tree ? updated(byId(id), tree, sections.namespaceURI) : byId(id);
    const here = sections.children[place];
    if (here !== section) sections.insertBefore(section, here ?? null);
  });
  showReadout();
  byId("try").hidden = false;
  document.title = `${sections.querySelector("h2").textContent} · ${page.campaign}`;
}

function showTrouble(tone, label, detail) {
  const old = sections.firstChild ? "The figures below are the last that arrived. " : "";
  const words = [["strong", {}, [`${label}. `]], old + detail];
  document.body.classList.add("stale");
  showStatus(tone, label, [["p", { class: "note", "data-tone": tone }, words]]);
}

function showStatus(tone, label, alerts) {
  byId("status").dataset.tone = tone;
  show(byId("status"), [label]);
  show(byId("alerts"), alerts);
}

function choose(name, value) {
  if (value) choices.set(name, value);
  else choices.delete(name);
  history.replaceState(null, "", `?${choices}`);
  apply();
}

function apply() {
  const [view, period, zone] = ["view", "period", "zone"].map((name) => byId(name).value);
  document.documentElement.dataset.theme = byId("theme").value;
  byId("csv").search = new URLSearchParams({ period });
  const query = new URLSearchParams({ view, period, zone, at: choices.get("at") ?? "" });
  connect(query, { onPage, onLost: () => showTrouble("bad", "Connection lost", "Trying again.") });
}

const local = Intl.DateTimeFormat().resolvedOptions().timeZone;
const zones = [choices.get("zone") || local, local, "UTC", ...Intl.supportedValuesOf("timeZone")];
for (const zone of new Set(zones)) byId("zone").add(new Option(zone.replaceAll("_", " "), zone));
for (const name of ["theme", "view", "period", "zone"]) {
  for (const option of byId(name).options) option.selected ||= option.value === choices.get(name);
  byId(name).onchange = ({ target }) => choose(name, target.value);
}
offerToClassify();
offerToPoint(sections, (time) => choose("at", time));
apply();
