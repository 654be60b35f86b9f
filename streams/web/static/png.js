// Saves a chart as PNG, by drawing the SVG that the link beside the button offers.

const SCALE = 2;

document.documentElement.classList.add("scripted");
document.addEventListener("click", async ({ target }) => {
  if (!target.matches(".png")) return;
  const { href, download } = target.previousElementSibling;
  // A browser would reuse an earlier image from the same address, though the figures have moved.
  const src = href.startsWith("data:") ? href : `${href}&drawn=${Date.now()}`;
  const image = Object.assign(new Image(), { src });
  await image.decode();
  const size = { width: SCALE * image.width, height: SCALE * image.height };
  const canvas = Object.assign(document.createElement("canvas"), size);
  canvas.getContext("2d").drawImage(image, 0, 0, size.width, size.height);
  const file = { href: canvas.toDataURL(), download: download.replace(/svg$/, "png") };
  Object.assign(document.createElement("a"), file).click();
});
