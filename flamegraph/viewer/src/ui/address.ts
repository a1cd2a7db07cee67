// All that a view shows is decided by the part of the URL after "#", so a view can be linked and Back works.

export type Changes = Record<string, string | number | undefined>;

export const parameters = () => new URLSearchParams(location.hash.slice(1));
export const parameter = (name: string) => parameters().get(name) ?? "";

/** The parameter where it is one of the options, else the first of them. */
export function choice<Option extends string>(name: string, options: readonly Option[]): Option {
  return options.find((option) => option === parameter(name)) ?? options[0];
}

function changed(next: URLSearchParams, changes: Changes): string {
  for (const [name, value] of Object.entries(changes)) {
    if (value === undefined || value === "") next.delete(name);
    else next.set(name, String(value));
  }
  return `#${next}`;
}

/** A link to another view, which keeps only the case and the theme. `earlier` is how that view was left. */
export function linkTo(changes: Changes, earlier?: URLSearchParams): string {
  return changed(new URLSearchParams(earlier), { case: parameter("case"), theme: parameter("theme"), ...changes });
}

/** Corrects the address, with no step in the history and no effect on the view. */
export function amend(changes: Changes): void {
  const address = changed(parameters(), changes);
  if (address !== changed(parameters(), {})) history.replaceState(null, "", address);
}

/** Changes the current view. Typing replaces the history's entry, so that Back does not undo it letter by letter. */
export function change(changes: Changes, entry: "push" | "replace" = "push"): void {
  const address = changed(parameters(), changes);
  if (address === (location.hash || "#")) return;
  if (entry === "push") history.pushState(null, "", address);
  else history.replaceState(null, "", address);
  dispatchEvent(new PopStateEvent("popstate"));
}
