import type { Entry, Explorer } from '../report.js';

const PAGE_SIZE = 20;

/** Strings become text nodes, so nothing that a user wrote is ever read as markup. */
function element(tag: string, className: string, ...children: (Node | string)[]): HTMLElement {
  const made = document.createElement(tag);
  if (className) made.className = className;
  made.append(...children);
  return made;
}

const countOf = (entry: Entry, outcome: string): number => entry.answers.filter((row) => row[3] === outcome).length;

function entryBody({ scene, answers, before }: Entry): HTMLElement {
  const heading = (text: string): HTMLElement => element('h3', '', text);
  const row = (tag: string, cells: readonly string[], className = ''): HTMLElement =>
    element('tr', className, ...cells.map((text) => element(tag, '', text)));
  const rows = answers.map(([question, answer, truth, outcome]) =>
    row('td', [question, answer, truth, outcome === 'open' ? '' : outcome], outcome),
  );
  const head = element('thead', '', row('th', ['Question', 'Answer', 'Truth', 'Result']));
  return element(
    'div',
    'entry-body',
    heading('Scene'),
    element('dl', '', ...scene.flatMap(([name, text]) => [element('dt', '', name), element('dd', '', text)])),
    heading('Answers'),
    element('table', '', head, element('tbody', '', ...rows)),
    ...(before.length > 0
      ? [heading('Just before'), element('ol', '', ...before.map((text) => element('li', '', text)))]
      : []),
  );
}

function entryRow(entry: Entry): HTMLElement {
  const [misses, unanswered] = [countOf(entry, 'miss'), countOf(entry, 'unanswered')];
  const tally = [misses && `${misses} missed`, unanswered && `${unanswered} unanswered`].filter(Boolean).join(', ');
  const summary = element(
    'summary',
    '',
    element('span', 'entry-title', entry.title),
    element('span', 'entry-scene', entry.scene[0]?.[1] ?? ''),
    element('span', 'entry-tally', tally),
  );
  const row = element('details', 'entry', summary);
  row.addEventListener('toggle', () => row.append(entryBody(entry)), { once: true });
  return row;
}

async function unpacked(script: HTMLScriptElement | null): Promise<Explorer> {
  const text = script?.textContent ?? '';
  if (script?.type === 'application/json') return JSON.parse(text);
  const binary = atob(text);
  const bytes = new Uint8Array(binary.length);
  for (let index = 0; index < binary.length; index++) bytes[index] = binary.charCodeAt(index);
  return new Response(new Blob([bytes]).stream().pipeThrough(new DecompressionStream('gzip'))).json();
}

function explore(root: HTMLElement, { filters, entries }: Explorer): void {
  const menu = (choices: readonly string[]): HTMLSelectElement => {
    const select = document.createElement('select');
    for (const choice of ['All', ...choices]) select.add(new Option(choice));
    return select;
  };
  const keyChoices = filters.map((_, index) => [...new Set(entries.map((entry) => entry.keys[index] ?? ''))].sort());
  const keyMenus = keyChoices.map(menu);
  const missed = new Set(entries.flatMap((entry) => entry.answers.flatMap((row) => (row[3] === 'miss' ? row[0] : []))));
  const results: [string, (entry: Entry) => boolean][] = [
    ['Any miss', (entry) => countOf(entry, 'miss') > 0],
    ['No miss', (entry) => countOf(entry, 'miss') + countOf(entry, 'unanswered') === 0],
    ['Unanswered', (entry) => countOf(entry, 'unanswered') > 0],
    ...[...missed]
      .sort()
      .map((question): (typeof results)[number] => [
        `Missed ${question}`,
        (entry) => entry.answers.some((row) => row[0] === question && row[3] === 'miss'),
      ]),
  ];
  const resultMenu = menu(results.map(([name]) => name));
  const search = Object.assign(document.createElement('input'), { type: 'search' });
  const names = [...filters, 'Result', 'Search'];
  const controls = [...keyMenus, resultMenu, search].map((control, index) => {
    control.setAttribute('aria-label', names[index] ?? '');
    return element('label', '', element('span', '', names[index] ?? ''), control);
  });
  const status = element('p', 'status');
  status.setAttribute('role', 'status');
  const list = element('div', 'entries');
  const more = element('button', '', 'Show more');

  let found: readonly Entry[] = [];
  const extend = (): void => {
    list.append(...found.slice(list.children.length, list.children.length + PAGE_SIZE).map(entryRow));
    more.hidden = list.children.length === found.length;
  };
  const filter = (): void => {
    const words = search.value.trim().toLowerCase();
    const wanted = keyMenus.map((select, index) => keyChoices[index]?.[select.selectedIndex - 1]);
    const hasResult = results[resultMenu.selectedIndex - 1]?.[1] ?? (() => true);
    const texts = (entry: Entry): string[] => [
      entry.title,
      ...entry.scene.map((field) => field[1]),
      ...entry.answers.flatMap((row) => [row[1], row[2]]),
    ];
    found = entries.filter(
      (entry) =>
        wanted.every((key, index) => key === undefined || entry.keys[index] === key) &&
        hasResult(entry) &&
        (!words || texts(entry).some((text) => text.toLowerCase().includes(words))),
    );
    status.textContent = `${found.length.toLocaleString('en-US')} of ${entries.length.toLocaleString('en-US')} match`;
    list.replaceChildren();
    extend();
  };
  root.replaceChildren(element('div', 'filters', ...controls), status, list, more);
  root.addEventListener('input', filter);
  more.addEventListener('click', extend);
  filter();
}

for (const root of document.querySelectorAll<HTMLElement>('.explorer'))
  explore(root, await unpacked(root.querySelector('script')));
