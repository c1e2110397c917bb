// A run's cases, to filter and to read. All that the reader chooses is kept in the address, after the #.
import type { Guide } from '../cases/types.js';
import { caseBody, marks, type Side } from './case.js';
import { awaited, type Child, element, fold, link } from './dom.js';
import { type Found, type Menus, PAGE_SIZE, parameterOf, type Row } from './find.js';
import { countText } from './text.js';

export interface Opened {
  row: Row;
  sides: readonly Side[];
  earlier?: string;
  later?: string;
  /** What to know before the two sides are compared. */
  caution?: string;
}

/** Where the cases are: in the page, or with the viewer's server. */
export interface Source {
  guide: Guide;
  /** The runs that can stand beside this one. */
  others?: readonly string[];
  menus(query: URLSearchParams): Promise<Menus>;
  find(query: URLSearchParams, from: number, count: number): Promise<Found>;
  open(title: string, query: URLSearchParams): Promise<Opened | undefined>;
}

type Control = HTMLSelectElement | HTMLInputElement;
type Choice = readonly [value: string, text: string];

function labelled(name: string, control: Control, className = ''): HTMLElement {
  control.setAttribute('aria-label', name);
  return element('label', className, element('span', '', name), control);
}

/** `list` tells a page's second explorer from its first, which has none. Gives how to show a run that has moved on. */
export function explore(root: HTMLElement, source: Source, list?: string): () => Promise<void> {
  const parameters = [...source.guide.filters.map(parameterOf), 'fault', 'result', 'search', 'beside', 'case'];
  const [filters, lead, status, linked, rows] = [
    element('div', 'filters'),
    element('p', 'lead'),
    element('p', 'status'),
    element('div', 'linked'),
    element('div', 'entries'),
  ];
  const more = element('button', 'more', 'Show more');
  status.setAttribute('role', 'status');
  status.tabIndex = -1;
  root.replaceChildren(filters, lead, status, linked, rows, more);

  let query = new URLSearchParams();
  /** An answer that comes after a later question was asked is dropped. */
  let turn = 0;
  let menus: Menus | undefined;
  let shownMenus = '';

  function addressWith(changes: Readonly<Record<string, string>>, base = query): string {
    const next = new URLSearchParams(base);
    for (const [name, value] of Object.entries({ list: list ?? '', ...changes })) {
      if (value) next.set(name, value);
      else next.delete(name);
    }
    return `#${next}`;
  }

  function remember(changes: Readonly<Record<string, string>>): void {
    const address = addressWith(changes);
    query = new URLSearchParams(address.slice(1));
    try {
      history.replaceState(null, '', address);
    } catch {
      // A frame in a notebook has no address to change.
    }
  }

  function linksOf({ row, sides, earlier, later }: Opened): HTMLElement {
    const [filter = '', person = ''] = [source.guide.filters[0], sides[0]?.entry.keys[0]];
    const own = new URLSearchParams({ [parameterOf(filter)]: person });
    const to = (title: string): string => addressWith({ beside: query.get('beside') ?? '', case: title }, own);
    return element(
      'p',
      'case-links',
      link(addressWith({ case: row.title }), 'Link to this case'),
      earlier && link(to(earlier), 'Earlier'),
      later && link(to(later), 'Later'),
      source.guide.isTimeline && link(to(''), `All of ${person}`),
    );
  }

  async function bodyOf(title: string): Promise<Child[]> {
    const opened = await source.open(title, query);
    if (!opened) throw new Error(`The run no longer has ${title}.`);
    const caution = opened.caution && element('p', 'problem', opened.caution);
    return [linksOf(opened), caution, ...caseBody(source.guide, opened.sides)];
  }

  function entryFold(row: Row, isOpen = false): HTMLDetailsElement {
    const { title, text, tally, beside } = row;
    const there = beside === null ? ['no such case'] : beside?.length ? marks(beside) : ['–'];
    const summary = [
      element('span', 'entry-title', title),
      element('span', 'entry-scene', text),
      element(
        'span',
        'entry-tally',
        ...marks(tally),
        beside !== undefined && element('span', 'there', 'there: ', ...there),
      ),
    ];
    const made = fold('entry', summary, () => element('div', 'entry-body', awaited(bodyOf(title))), isOpen);
    Object.assign(made.dataset, { title, row: JSON.stringify(row) });
    made.firstElementChild?.addEventListener('click', () => {
      if (!made.open) remember({ case: title });
      else if (query.get('case') === title) remember({ case: '' });
    });
    return made;
  }

  const foldsIn = (holder: HTMLElement): HTMLDetailsElement[] => [...holder.children] as HTMLDetailsElement[];

  function tell({ count, size }: Found): void {
    const text = `${countText(count)} of ${countText(size)} match`;
    if (status.textContent !== text) status.textContent = text;
    more.hidden = rows.children.length >= count;
  }

  /** Runs the steps of one change, unless another has begun since. */
  async function inTurn(steps: (isStale: () => boolean) => Promise<void>): Promise<void> {
    const own = ++turn;
    root.setAttribute('aria-busy', 'true');
    await steps(() => own !== turn).catch((error: Error) => {
      if (own !== turn) return;
      status.textContent = error.message;
      rows.replaceChildren();
      more.hidden = true;
    });
    if (own === turn) root.removeAttribute('aria-busy');
  }

  /** Until the menus have come, each holds only what the address asks for. */
  function showControls(): void {
    const { guide, others = [] } = source;
    const made: HTMLElement[] = [];
    function add(
      name: string,
      parameter: string,
      choices: readonly Choice[] | null,
      least: number,
      none = 'All',
    ): void {
      const value = query.get(parameter) ?? '';
      if (choices && choices.length < least && !value) return;
      const control = choices ? element('select') : element('input');
      if (control instanceof HTMLInputElement) control.type = 'search';
      else {
        const asked: Choice[] = value && !choices?.some(([each]) => each === value) ? [[value, value]] : [];
        for (const [each, text] of [['', none] as const, ...asked, ...(choices ?? [])])
          control.add(new Option(text, each));
      }
      Object.assign(control, { name: parameter, value });
      made.push(labelled(name, control, parameter === 'fault' ? 'wide' : ''));
    }
    const plainly = (values: readonly string[] | null = []): Choice[] | null =>
      values?.map((each) => [each, each]) ?? null;
    add(
      'Cases behind a fault',
      'fault',
      (guide.leads ?? []).map(({ id, text, of }) => [id, of ? `${of}: ${text}` : text]),
      1,
      'All cases',
    );
    for (const [index, filter] of guide.filters.entries())
      add(filter, parameterOf(filter), plainly(menus?.keys[index]), 2);
    add('Result', 'result', plainly(menus?.results), 1);
    add('Beside', 'beside', plainly(others), 1, 'No other run');
    add('Search', 'search', null, 0);
    const key = made.map(({ innerHTML }) => innerHTML).join();
    if (key !== shownMenus) {
      // The control in use stays where it is, with its caret or its open list.
      const used = [...filters.children].find((label) => label.contains(document.activeElement));
      const place = made.findIndex((label) => label.firstChild?.textContent === used?.firstChild?.textContent);
      for (const label of [...filters.children]) if (label !== used || place < 0) label.remove();
      used?.before(...made.slice(0, Math.max(0, place)));
      filters.append(...made.slice(place + 1));
      shownMenus = used ? '' : key;
    }
    for (const control of filters.querySelectorAll<Control>('[name]')) {
      const value = query.get(control.name) ?? '';
      if (control.value !== value) control.value = value;
    }
  }

  function showLead(): void {
    const id = query.get('fault');
    const found = source.guide.leads?.find((each) => each.id === id);
    lead.hidden = !id;
    lead.replaceChildren(element('strong', '', found?.text ?? 'This run has no such fault.'), ` ${found?.note ?? ''}`);
  }

  async function showMenus(): Promise<void> {
    menus = await source.menus(query);
    showControls();
  }

  async function showList(isStale: () => boolean): Promise<void> {
    showLead();
    const title = query.get('case');
    const found = await source.find(query, 0, PAGE_SIZE);
    const isApart = title && !found.rows.some((row) => row.title === title);
    const apart = isApart ? await source.open(title, query) : undefined;
    if (isStale()) return;
    rows.replaceChildren(...found.rows.map((row) => entryFold(row, row.title === title)));
    linked.replaceChildren(
      ...(apart
        ? [entryFold(apart.row, true)]
        : isApart
          ? [element('p', 'problem', `There is no case ${title} here.`)]
          : []),
    );
    tell(found);
  }

  async function follow(isFirst = false): Promise<void> {
    const asked = new URLSearchParams(location.hash.slice(1));
    const isOwn = (asked.get('list') ?? undefined) === list && parameters.some((name) => asked.has(name));
    // A link to a section leaves the filters as they are.
    if (!isOwn && !isFirst && (location.hash || query.size === 0)) return;
    query = isOwn ? asked : new URLSearchParams();
    showControls();
    await inTurn(async (isStale) => {
      if (isOwn) status.textContent = 'Loading…';
      await showList(isStale);
      if (isOwn && !isStale()) {
        const open = root.querySelector<HTMLElement>('.entry[open] > summary');
        (open ?? root).scrollIntoView();
        (open ?? status).focus({ preventScroll: true });
      }
      await showMenus();
    });
  }

  filters.addEventListener('input', ({ target }) => {
    const { name, value } = target as Control;
    // Another run is wanted beside the case that is open. Any other change starts a new list.
    remember(name === 'beside' ? { beside: value } : { [name]: value, case: '' });
    void inTurn(async (isStale) => {
      await showList(isStale);
      await showMenus();
    });
  });
  more.addEventListener('click', () =>
    inTurn(async (isStale) => {
      const found = await source.find(query, rows.children.length, PAGE_SIZE);
      if (isStale()) return;
      const added = found.rows.map((row) => entryFold(row));
      rows.append(...added);
      added[0]?.querySelector('summary')?.focus();
      tell(found);
    }),
  );
  addEventListener('hashchange', () => follow());
  // The address does not change when a link is followed twice.
  addEventListener('click', ({ target }) => {
    if (location.hash && (target as Element).closest?.('a')?.href === location.href) void follow();
  });
  status.textContent = 'Loading…';
  more.hidden = true;
  void follow(true);

  return async () => {
    if (root.hasAttribute('aria-busy')) return;
    await inTurn(async (isStale) => {
      const found = await source.find(query, 0, Math.max(PAGE_SIZE, rows.children.length));
      if (isStale()) return;
      // What the reader has open or in focus stays as it is.
      const old = new Map(foldsIn(rows).map((each) => [each.dataset.title, each]));
      const isHeld = (each: HTMLDetailsElement): boolean => each.open || each.contains(document.activeElement);
      const next = found.rows.map((row) => {
        const kept = old.get(row.title);
        return kept && (isHeld(kept) || kept.dataset.row === JSON.stringify(row)) ? kept : entryFold(row);
      });
      for (const each of old.values()) if (!next.includes(each) && !isHeld(each)) each.remove();
      for (const [place, each] of next.entries()) {
        if (each.isConnected) continue;
        if (place > 0) next[place - 1]?.after(each);
        else rows.prepend(each);
      }
      tell(found);
      showLead();
      await showMenus();
    });
  };
}
