// Outer scopes and packages say least, so they go first. Of a dotted name, "Class.method" stays.
const OUTER_SCOPE = /^.*?(::|\/|\.(?=.*\.))(?=..)/;

// Characters that take two columns: East Asian scripts and forms, and emoji.
const WIDE = /[\u1100-\u115f\u2e80-\ud7a3\uf900-\ufaff\ufe30-\ufe6f\uff00-\uff60\u{20000}-\u{3ffff}\p{EPres}]/gu;

const columnsOf = (text: string) => text.replace(WIDE, "xx").length;

function cutTo(text: string, room: number): string {
  let kept = "";
  let columns = 0;
  for (const character of text) {
    columns += columnsOf(character);
    if (columns + 1 > room) break;
    kept += character;
  }
  return `${kept}…`;
}

/** A frame's label in `room` columns: with its figure where that fits, and empty where nothing useful does. */
export function fitLabel(name: string, room: number, figure: () => string = () => ""): string {
  if (room < 3) return "";
  const columns = columnsOf(name);
  if (columns > room) {
    let kept = name;
    const scoped = !name.startsWith("[") && !name.includes(" (");
    while (scoped && columnsOf(kept) > room && OUTER_SCOPE.test(kept)) kept = kept.replace(OUTER_SCOPE, "");
    return columnsOf(kept) > room ? cutTo(kept, room) : kept;
  }
  const suffix = columns + 6 < room ? figure() : "";
  return suffix && columns + suffix.length + 3 <= room ? `${name} · ${suffix}` : name;
}
