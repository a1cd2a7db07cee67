// Which samples a graph is drawn from.
import type { Func, Stacks } from "../model/unpack";
import type { Filter } from "../model/weights";
import { type Child, html } from "../shared/dom";
import { type Changes, change, parameter } from "../ui/address";
import { menu } from "../ui/controls";

const MOST_LABEL_VALUES = 1000;

const leftOut = () => parameter("without").split("\n").filter(Boolean);

export function leaveOut({ name }: Func, also: Changes): void {
  change({ ...also, without: [...leftOut(), name].join("\n") });
}

function restoreButton({ name, label }: Func): HTMLElement {
  const others = leftOut().filter((other) => other !== name);
  const onclick = () => change({ without: others.join("\n") });
  return html("button", { class: "chip", title: `Bring back ${name}`, onclick }, "Without ", html("code", {}, label));
}

/** A menu for each label that tells samples apart, such as the thread, and a button for each function left out. */
export function chooseFilter(stacks: Stacks): { filter: Filter; control: Child } {
  const labels: Filter["labels"] = [];
  const keys = new Set(stacks.labels.flatMap((set) => [...set.keys()]));
  const menus = [...keys].sort().map((key) => {
    const named = [...new Set(stacks.labels.flatMap((set) => set.get(key) ?? []))].sort();
    // A single phase still differs from the rest of the run.
    if (named.length < (key === "phase" ? 1 : 2) || named.length > MOST_LABEL_VALUES) return false;
    const wanted = parameter(`only-${key}`);
    if (named.includes(wanted)) labels.push([key, wanted]);
    return menu(`only-${key}`, key, [["", `Every ${key}`], ...named.map((value) => [value, value] as const)]);
  });
  const names = new Set(leftOut());
  const without = stacks.functions.filter(({ index, name }) => index > 0 && names.has(name));
  return { filter: { labels, without }, control: [menus, without.map(restoreButton)] };
}
