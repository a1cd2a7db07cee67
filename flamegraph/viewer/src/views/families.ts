// Plots across cases that belong together: the values of a parameter, phases, and latency percentiles.
import { type ReportedCase, cases } from "../model/report";
import { type Case, type Growth, SIDES } from "../model/result";
import { type Child, html } from "../shared/dom";
import { pairedBars, scatterPlot, spansDecades } from "../ui/plots";

const PERCENTILE = /(^|[^a-z])(p\d+(\.\d+)?|max)$/i;

/** The entries of the same benchmark and head whose parameters, but for `free`, are the same. */
function relatives({ entry, words }: ReportedCase, free?: string): Case[] {
  const fixed = ({ params }: Case) => JSON.stringify(Object.entries(params).filter(([name]) => name !== free));
  return cases
    .filter((other) => other.entry.name === entry.name && other.words.revision === words.revision)
    .map((other) => other.entry)
    .filter((other) => fixed(other) === fixed(entry));
}

function bars(title: string, members: Case[], label: (member: Case) => string): Child {
  const rows = members.map((member) => ({
    label: label(member),
    unit: member.unit,
    base: member.base?.median ?? null,
    head: member.head?.median ?? null,
  }));
  return rows.length > 1 && pairedBars(title, rows);
}

function parameterPlot(reported: ReportedCase, name: string): Child {
  const { metric, phase, unit } = reported.entry;
  const members = relatives(reported, name).filter((other) => other.metric === metric && other.phase === phase);
  const place = (member: Case) => Number(member.params[name]);
  if (members.length < 3 || !members.every((member) => Number.isFinite(place(member)))) {
    return bars(`By ${name}`, members, (member) => member.params[name]);
  }
  members.sort((left, right) => place(left) - place(right));
  return scatterPlot({
    title: `By ${name}`,
    unit,
    xLabel: name,
    xTicks: members.map((member) => [place(member), member.params[name]]),
    logarithmicX: spansDecades(members.map(place)),
    series: SIDES.map((side) => {
      const dots = members.flatMap((member) => {
        const y = member[side]?.median ?? null;
        return y === null ? [] : { x: place(member), y };
      });
      return { side, dots, lines: [dots] };
    }),
  });
}

export function familyPlots(reported: ReportedCase): Child {
  const family = relatives(reported);
  const phases = family.filter((member) => member.phase !== null);
  const percentiles = family.filter((member) => member.phase === null && PERCENTILE.test(member.metric));
  return [
    Object.keys(reported.entry.params).map((name) => parameterPlot(reported, name)),
    bars("By phase", phases, (member) => member.phase ?? ""),
    bars("Latency percentiles", percentiles, (member) => member.metric.replace(/^latency_/, "")),
  ];
}

export function growthPlot(growth: Growth): Child {
  const places = [...new Set(SIDES.flatMap((side) => growth[side].points.map(([x]) => x)))].sort((a, b) => a - b);
  const plot = scatterPlot({
    title: growth.subject,
    unit: growth.unit,
    xLabel: `${growth.parameter}; a line is a fitted power`,
    xTicks: places.map((x) => [x, String(x)]),
    // On two logarithmic axes a power is a straight line.
    logarithmicX: places[0] > 0,
    logarithmicY: places[0] > 0,
    series: SIDES.map((side) => {
      const { points, factor, exponent } = growth[side];
      const line = factor > 0 ? places.map((x) => ({ x, y: factor * x ** exponent })) : [];
      return { side, dots: points.map(([x, y]) => ({ x, y })), lines: [line] };
    }),
  });
  return html("div", {}, plot, html("p", {}, growth.sentence));
}
