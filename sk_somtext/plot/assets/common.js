// What every other script uses. They are joined into one module, in the order that page.py lists.

const byId = (id) => document.getElementById(id);
const number = (n) => n.toLocaleString("en");
const counted = (n, noun) => `${number(n)} ${noun}${n === 1 ? "" : "s"}`;
const percent = (share) => (share < 0.005 ? "<1%" : `${Math.round(100 * share)}%`);
const clamp = (value, low, high) => Math.max(Math.min(value, high), low);
const largest = (values) => values.reduce((a, b) => Math.max(a, b), 0);

/** Make an element. Strings among the children become text, never markup. */
function element(tag, { style = {}, ...properties } = {}, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  for (const [name, value] of Object.entries(style)) made.style.setProperty(name, value);
  for (const child of children.flat()) if (child) made.append(child);
  return made;
}

/** Unpack one of the page's parts, which are gzip in base 64. */
function unpack(name) {
  const holder = byId(`part-${name}`);
  const binary = atob(holder.textContent);
  holder.remove();
  const bytes = new Uint8Array(binary.length);
  for (let i = 0; i < bytes.length; i++) bytes[i] = binary.charCodeAt(i);
  return new Response(new Response(bytes).body.pipeThrough(new DecompressionStream("gzip")));
}

const map = await unpack("map").json();
// The documents without a term are kept as one more unit, which is not on the grid.
const OFF_MAP = map.rows * map.columns;
const gridUnits = map.units.slice(0, OFF_MAP);

/** Make an element for the collection's own text, in its language and direction. */
const written = (tag, properties, ...children) =>
  element(tag, { dir: "auto", lang: map.language, ...properties }, ...children);

const swatch = (kind) =>
  element("span", { className: "swatch", style: { background: map.classes[kind].colour } });

/** Draw a unit's classes as one bar, the commonest first. */
function mixBar({ mix, size }) {
  let done = 0;
  const stops = mix.slice(0, 30).map(([kind, n]) => {
    const from = done;
    done += (100 * n) / size;
    return `${map.classes[kind].colour} ${from}% ${done}%`;
  });
  const background = `linear-gradient(to right, ${[...stops, `silver ${done}% 100%`]})`;
  return element("div", { className: "mix", style: { background } });
}
