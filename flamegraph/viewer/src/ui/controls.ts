// Controls that each stand for one parameter of the address. Their ids let the focus survive a rebuild.
import { html } from "../shared/dom";
import { type Changes, change, choice, parameter } from "./address";
import type { View } from "./view";

export type Options = readonly (readonly [value: string, label: string])[];

const chosen = (name: string, options: Options) =>
  choice(
    name,
    options.map(([value]) => value),
  );

/** `also` lists the parameters that lose their meaning with this one. */
export function buttons(name: string, label: string, options: Options, also: Changes = {}): HTMLElement | false {
  return (
    options.length > 1 &&
    html(
      "div",
      { class: "buttons", role: "group", "aria-label": label },
      options.map(([value, text]) =>
        html(
          "button",
          {
            id: `${name}-${value}`,
            "aria-pressed": String(value === chosen(name, options)),
            onclick: () => change({ ...also, [name]: value }),
          },
          text,
        ),
      ),
    )
  );
}

export function menu(name: string, label: string, options: Options, current = chosen(name, options)) {
  const select: HTMLSelectElement = html(
    "select",
    { id: `menu-${name}`, "aria-label": label, onchange: () => change({ [name]: select.value }) },
    options.map(([value, text]) => html("option", { value, selected: value === current }, text)),
  );
  return options.length > 1 && select;
}

export function checkbox(name: string, label: string): HTMLElement {
  const checked = parameter(name) !== "";
  const onchange = () => change({ [name]: checked ? "" : "1" });
  return html("label", { class: "check" }, html("input", { id: name, type: "checkbox", checked, onchange }), label);
}

export function searchBox(label: string): View {
  const input: HTMLInputElement = html("input", {
    id: "search",
    type: "search",
    placeholder: `${label}  ( / )`,
    "aria-label": label,
    spellcheck: "false",
    autocomplete: "off",
    oninput: () => change({ q: input.value }, parameter("q") && input.value ? "replace" : "push"),
  });
  return {
    content: input,
    follows: ["q"],
    update() {
      if (input.value !== parameter("q")) input.value = parameter("q");
    },
  };
}
