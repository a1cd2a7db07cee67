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

// A short unit, such as "ms", is no plural.
const singular = (unit: string) => (/^[a-z-]{3,}s$/.test(unit) ? unit.replace(/(ss|ch)es$|s$/, "$1") : unit);

/** Takes the units of profiles and of scores. */
export function formatValue(value: number, unit: string): string {
  if (unit === "nanoseconds" || unit === "ns" || unit === "ns/op") return formatDuration(value);
  const bytes = /^(?:bytes|B)(\/.*)?$/.exec(unit);
  if (bytes) return inStepsOfThousand(value, [" B", " kB", " MB", " GB", " TB"]) + (bytes[1] ?? "");
  const exact = Number.isInteger(value) && Math.abs(value) < 1e7 && !unit.includes("/");
  const figure = exact ? String(value).replace(/\B(?=(\d{3})+$)/g, ",") : formatCount(value);
  return `${figure} ${figure === "1" ? singular(unit) : unit}`.trim();
}

export const formatDelta = (value: number, unit: string) =>
  (value < 0 ? "−" : value > 0 ? "+" : "") + formatValue(Math.abs(value), unit);

// Costs are stored with about seven digits.
const ROUNDING = 1e-6;

export const difference = (base: number, head: number) =>
  Math.abs(head - base) > ROUNDING * Math.max(base, head) ? head - base : 0;

export function formatPercent(fraction: number): string {
  const size = Math.abs(100 * fraction);
  if (!(size >= 0.005)) return "0%";
  return `${fraction < 0 ? "−" : ""}${size.toFixed(size >= 9.95 ? 0 : size >= 0.095 ? 1 : 2)}%`;
}

export function formatChange(base: number, head: number, unit: string): string {
  const delta = difference(base, head);
  return `${formatValue(base, unit)} → ${formatValue(head, unit)}, ${delta ? formatDelta(delta, unit) : "the same"}`;
}
