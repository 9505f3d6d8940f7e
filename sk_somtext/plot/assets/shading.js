// The ways to shade the map. Each gives a unit's look, and the legend that explains it.

const MOST_IN_LEGEND = 60;
const tint = (colour, strength) => `color-mix(in srgb, ${colour} ${100 * strength}%, white)`;
const sizeCaption = ({ size }) => (size ? number(size) : "");

/** Shade from white to `colour`, as `values` go from `low` to their largest. */
function scale(values, colour, label, { low = 0, format = number, curve = Math.sqrt } = {}) {
  const high = largest(values);
  const shade = (share) => tint(colour, 0.06 + 0.94 * curve(share));
  const background = `linear-gradient(to right, ${[0, 0.1, 0.25, 0.5, 0.75, 1].map((at) => `${shade(at)} ${100 * at}%`)})`;
  const ramp = element("span", { className: "ramp", style: { background } });
  return {
    colourOf: (i) => shade((values[i] - low) / (high - low || 1)),
    legend: [`${label}:`, format(low), ramp, format(high)].map((part) =>
      part === ramp ? ramp : element("span", {}, part),
    ),
  };
}

function bySize() {
  const { colourOf, legend } = scale(
    gridUnits.map(({ size }) => size),
    "#7ab3ec",
    "Documents",
  );
  return {
    legend,
    lookOf: (unit, i) => ({
      colour: unit.size ? colourOf(i) : "white",
      caption: sizeCaption(unit),
    }),
  };
}

function byDistance() {
  const values = gridUnits.map(({ distance }) => distance);
  const options = {
    low: Math.min(...values),
    format: (value) => value.toFixed(2),
    curve: (share) => share,
  };
  const { colourOf, legend } = scale(values, "#55b5a5", "Distance to neighbours", options);
  return { legend, lookOf: (unit, i) => ({ colour: colourOf(i), caption: sizeCaption(unit) }) };
}

function byMatches(counts) {
  const { colourOf, legend } = scale(counts.slice(0, OFF_MAP), "#f59a23", "Matches");
  const lookOf = ({ listed }, i) =>
    counts[i]
      ? { colour: colourOf(i), caption: `${number(counts[i])} of ${number(listed)}` }
      : { colour: "white", caption: "", faint: true };
  return { legend, lookOf };
}

/** Shade by the share of the commonest class, or of the `chosen` one. */
function byClass(chosen, choose) {
  const legend = map.classes.slice(0, MOST_IN_LEGEND).map(({ name }, kind) =>
    element(
      "button",
      {
        id: `class-${kind}`,
        ariaPressed: kind === chosen,
        onclick: () => choose(kind === chosen ? null : kind),
      },
      swatch(kind),
      written("bdi", {}, name),
    ),
  );
  const more = map.classes.length - legend.length;
  if (more) legend.push(`and ${number(more)} more`);
  const lookOf = ({ mix, size }) => {
    const [kind, n] = mix.find(([kind]) => chosen === null || kind === chosen) ?? [];
    if (!n) return { colour: "white", caption: "", faint: true };
    return {
      colour: tint(map.classes[kind].colour, (0.55 * n) / size),
      caption: `${percent(n / size)} of ${number(size)}`,
    };
  };
  return { legend, lookOf };
}
