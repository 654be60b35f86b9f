// Codes a sheet. The page moves on only once the server has written the answer.

import { nameOf, part, show, showChoices, showSignIn } from "./view.js";

const FACTION_KEYS = "123456789abdefghijklmopqrstvwxyz"; // One for each of 32 factions.
const OTHERS = [
  { key: "n", label: "none" },
  { key: "c", label: "can't tell" },
];

let token = location.hash.slice(1) || sessionStorage.token || "";
let sheet, choices, at, busy;
let history = [];

async function ask(path, body) {
  const options = { headers: { Authorization: `Bearer ${token}` } };
  if (body) Object.assign(options, { method: "POST", body: JSON.stringify(body) });
  const reply = await fetch(`api/${path}`, options).catch(() => {
    throw new Error("The label command does not answer. If it has stopped, start it again.");
  });
  if (reply.status === 401) showSignIn();
  if (!reply.ok) throw Object.assign(new Error(await reply.text()), { status: reply.status });
  return reply;
}

function go(to) {
  const blank = sheet.accounts.findIndex(({ label }) => !label);
  at = to < sheet.accounts.length || blank < 0 ? to : blank;
  show(sheet, at, history.length > 0);
}

async function load(account) {
  sheet = await (await ask("sheet")).json();
  sessionStorage.token = token;
  choices = [...sheet.factions.map((label, n) => ({ key: FACTION_KEYS[n], label })), ...OTHERS];
  history = [];
  showChoices(choices, choose);
  const found = sheet.accounts.findIndex((row) => row.account === account);
  go(found < 0 ? sheet.accounts.length : found);
}

async function save(row, label) {
  try {
    await ask("answer", { account: row.account, label, was: row.label });
  } catch (error) {
    if (error.status === 409) await load(row.account).catch(() => {});
    throw new Error(`Not saved. ${error.message}`);
  }
  row.label = label;
  part("saved").textContent = `Saved: ${nameOf(row)}, ${label || "no label"}`;
}

// A key that is pressed before the next account shows must not answer for it.
async function alone(job) {
  if (busy) return;
  busy = true;
  try {
    await job();
    part("fault").textContent = "";
  } catch (error) {
    part("fault").textContent = error.status === 401 && !token ? "" : error.message;
  }
  busy = false;
}

function choose(label) {
  alone(async () => {
    const row = sheet.accounts[at];
    const was = row.label;
    await save(row, label);
    history.push({ at, was });
    const next = sheet.accounts.findIndex((other, n) => n > at && (was || !other.label));
    go(next < 0 ? sheet.accounts.length : next);
  });
}

part("undo").onclick = () =>
  alone(async () => {
    await save(sheet.accounts[history.at(-1).at], history.at(-1).was);
    go(history.pop().at);
  });
part("back").onclick = () => alone(() => go(at - 1));
part("next").onclick = () => alone(() => go(at + 1));
part("sign-in").onsubmit = (event) => {
  event.preventDefault();
  token = part("token").value.trim();
  alone(load);
};

addEventListener("keydown", (event) => {
  if (part("controls").hidden || event.repeat || event.altKey) return;
  const key = event.key.toLowerCase();
  const held = event.ctrlKey || event.metaKey;
  const buttons = held ? { z: "undo" } : { u: "undo", arrowleft: "back", arrowright: "next" };
  // A French keyboard's top row gives digits only with Shift.
  const digit = event.code.match(/^Digit(\d)$/)?.[1];
  const choice = !held && at < sheet.accounts.length && choices.find((c) => c.key === (digit ?? key));
  if (buttons[key]) part(buttons[key]).click();
  else if (choice) choose(choice.label);
  else return;
  event.preventDefault();
});
addEventListener("hashchange", () => location.reload());

alone(load);
