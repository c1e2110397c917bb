// The explorers of a report, whose cases are all in its file.
import type { Entry, PackedExchanges } from '../cases/types.js';
import type { Explorer } from '../report.js';
import { openCatalogue } from './catalogue.js';
import { explore, type Source } from './explore.js';
import { menusOf, neighboursOf, placesFor, rowOf } from './find.js';
import { countText, joinedLines, withTexts } from './text.js';

async function unpacked<T>(script: HTMLScriptElement): Promise<T> {
  const text = script.textContent ?? '';
  if (script.type === 'application/json') return JSON.parse(text);
  const binary = atob(text);
  const bytes = new Uint8Array(binary.length);
  for (let index = 0; index < binary.length; index++) bytes[index] = binary.charCodeAt(index);
  return new Response(new Blob([bytes]).stream().pipeThrough(new DecompressionStream('gzip'))).json();
}

/** The exchanges stay packed until a case is opened. */
function sourceOf(explorer: Explorer, script?: HTMLScriptElement): Source {
  const { entries } = explorer;
  const entryAt = (place: number): Entry => entries[place] as Entry;
  const catalogue = openCatalogue(explorer);
  for (const entry of entries) catalogue.add(entry);
  let packed: Promise<PackedExchanges> | undefined;
  return {
    guide: explorer,
    menus: async () => menusOf(catalogue),
    async find(query, from, count) {
      const places = placesFor(catalogue, query);
      return {
        count: places.length,
        size: entries.length,
        rows: places
          .slice(from, from + count)
          .map(entryAt)
          .map(rowOf),
      };
    },
    async open(title) {
      const place = catalogue.places.get(title);
      if (place === undefined) return undefined;
      async function exchanges() {
        if (!script) return 'The run kept none: it asked no model, or had --no-exchanges.';
        packed ??= unpacked(script);
        const { lines, cases } = await packed;
        const own = cases.find(([each]) => each === title)?.[1];
        return (
          own?.map((exchange) => withTexts(exchange, (stretches) => joinedLines(lines, stretches))) ??
          `This file holds those of ${countText(cases.length)} other cases. omni view shows all that the run kept.`
        );
      }
      const entry = entryAt(place);
      return { row: rowOf(entry), sides: [{ name: '', entry, exchanges }], ...neighboursOf(catalogue, place, entryAt) };
    },
  };
}

for (const [place, root] of [...document.querySelectorAll<HTMLElement>('.explorer')].entries()) {
  const [cases, exchanges] = root.querySelectorAll('script');
  if (cases) explore(root, sourceOf(await unpacked(cases), exchanges), place > 0 ? String(place + 1) : undefined);
}
