// Draws the page. Whatever comes from the sheet is set as text.

export const part = (id) => document.getElementById(id);

function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

export function showChoices(choices, choose) {
  part("choices").replaceChildren(
    ...choices.map(({ key, label }) => {
      const hint = element("kbd", { ariaHidden: "true" }, key.toUpperCase());
      const properties = { value: label, ariaKeyShortcuts: key, onclick: () => choose(label) };
      return element("button", properties, hint, label);
    }),
  );
}

export const nameOf = ({ handle, account }) => (handle ? `@${handle}` : account);

function post(line) {
  const [, day, text] = line.match(/^(?:(\d{4}-\d\d-\d\d) )?(.*)$/s);
  const date = day ? [element("time", { className: "small" }, day)] : [];
  return element("li", {}, ...date, element("p", { dir: "auto" }, text));
}

function about({ posts, post_count: count }) {
  if (!posts.length) return "The sheet has none of its posts.";
  if (Number(count) > posts.length) return `${posts.length} of its ${count} posts`;
  return posts.length === 1 ? "1 post" : `${posts.length} posts`;
}

export function show({ name, accounts }, at, canUndo) {
  const account = accounts[at];
  const coded = accounts.filter(({ label }) => label).length;
  part("name").textContent = name;
  part("count").textContent = `${coded} of ${accounts.length} coded`;
  Object.assign(part("progress"), { max: accounts.length, value: coded });
  part("sign-in").hidden = true;
  part("controls").hidden = false;
  part("done").hidden = Boolean(account);
  for (const id of ["account", "question", "choices"]) part(id).hidden = !account;
  part("back").disabled = at === 0;
  part("undo").disabled = !canUndo;
  // Passing over hard accounts would leave a sample that is no longer random.
  part("next").disabled = !account?.label;
  if (!account) return;
  part("who").textContent = nameOf(account);
  part("about").textContent = `Account ${at + 1} · ${about(account)}`;
  part("posts").replaceChildren(...account.posts.map(post));
  for (const button of part("choices").children) {
    button.ariaPressed = String(button.value === account.label);
  }
  part("scroller").scrollTop = 0;
  // So that the arrow keys and the space bar scroll the posts, and repeat no answer.
  part("scroller").focus();
}

export function showSignIn() {
  for (const id of ["account", "done", "controls"]) part(id).hidden = true;
  part("sign-in").hidden = false;
  part("token").focus();
}
