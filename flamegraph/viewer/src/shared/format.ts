// Figures for views that are computed in the browser, in the style of support/text.h.

function inStepsOfThousand(value: number, units: readonly string[]): string {
  let step = 0;
  let scaled = value;
  for (; Math.abs(scaled) >= 999.5 && step + 1 < units.length; step++) scaled /= 1000;
  const size = Math.abs(scaled);
  if (step === 0 && Number.isInteger(scaled)) return `${scaled}${units[0]}`;
  return `${size >= 99.95 ? scaled.toFixed(0) : scaled.toPrecision(size < 0.1 ? 2 : 3)}${units[step]}`;
}

export const formatDuration = (nanoseconds: number) => inStepsOfThousand(nanoseconds, [" ns", " µs", " ms", " s"]);
export const formatCount = (count: number) => inStepsOfThousand(count, ["", " k", " M", " G", " T"]);

/** Takes the units of profiles and of scores. */
export function formatValue(value: number, unit: string): string {
  if (unit === "nanoseconds" || unit === "ns" || unit === "ns/op") return formatDuration(value);
  const bytes = /^(?:bytes|B)(\/.*)?$/.exec(unit);
  if (bytes) return inStepsOfThousand(value, [" B", " kB", " MB", " GB", " TB"]) + (bytes[1] ?? "");
  const exact = Number.isInteger(value) && Math.abs(value) < 1e7 && !unit.includes("/");
  return `${exact ? String(value).replace(/\B(?=(\d{3})+$)/g, ",") : formatCount(value)} ${unit}`.trim();
}

export const formatDelta = (value: number, unit: string) =>
  (value < 0 ? "−" : "+") + formatValue(Math.abs(value), unit);

export function formatPercent(fraction: number): string {
  const size = Math.abs(100 * fraction);
  if (!(size >= 0.005)) return "0%";
  return `${fraction < 0 ? "−" : ""}${size.toFixed(size >= 9.95 ? 0 : size >= 0.095 ? 1 : 2)}%`;
}

export const formatChange = (base: number, head: number, unit: string) =>
  `${formatValue(base, unit)} → ${formatValue(head, unit)}, ${formatDelta(head - base, unit)}`;

// Outer scopes and packages say least, so they go first. Of a dotted name, "Class.method" stays.
const OUTER_SCOPE = /^.*?(::|\/|\.(?=.*\.))(?=..)/;

/** A frame's label in `room` characters: with its figure where that fits, and empty where nothing useful does. */
export function fitLabel(name: string, room: number, figure: () => string): string {
  if (room < 3) return "";
  if (name.length > room) {
    let kept = name;
    const scoped = !name.startsWith("[") && !name.includes(" (");
    while (scoped && kept.length > room && OUTER_SCOPE.test(kept)) kept = kept.replace(OUTER_SCOPE, "");
    return kept.length > room ? `${kept.slice(0, Math.floor(room) - 1)}…` : kept;
  }
  const suffix = name.length + 6 < room ? figure() : "";
  return suffix && name.length + suffix.length + 3 <= room ? `${name} · ${suffix}` : name;
}
